"""examples/daily/Makefile: day after day, and killed at every step."""

import lzma
import os
import shutil
import signal
import subprocess
from itertools import count

from click.testing import CliRunner

from parstools.commands import cut, mst

from harness import ENVIRONMENT, ROOT, real_data, table

MAKE = ["make", "-s", "-f", str(ROOT / "examples" / "daily" / "Makefile"), "THRESHOLDS=1"]
GENOMES = {"a": "AAAAAAAAAAAA", "b": "AAAAAAAAAAAC", "c": "GGGGAAAAAAAA", "d": "GGGGGAAAAAAA"}
GENOMES |= {"masked": "AAAAAATTTAAA", "poor": "GGNNNNNNNNAA"}
# Stands in for each program that the Makefile calls. It counts the calls, and at the chosen one
# kills its process group, which is the run's own. To save time, a result of parstools is computed
# once for each earlier table; the collection is the same throughout.
STAND_IN = r"""#!/bin/bash
PATH=$REAL_PATH name=${0##*/}
echo "$name" >> "$CALLS"
mapfile calls < "$CALLS"
(( ${#calls[@]} >= KILL_AT )) && kill -9 0
[[ $name = pars-* ]] || exec "$name" "$@"
out=/dev/stdout
[[ ${@: -2:1} = -o ]] && out=${@: -1} && set -- "${@:1:$#-2}"
result=$CALLS.$(cksum <<< "$name $* $(< .work/clusters.tsv)").txt
[[ $name = pars-cut ]] || input=$(cat)
[ -e "$result" ] || { "$name" "$@" -o "$result" <<< "$input" || exit; }
cat "$result" > "$out"
"""


def collect(folder, names):
    (folder / "collection.fasta").write_text("".join(f">{n}\n{GENOMES[n]}\n" for n in names))
    os.utime(folder / "collection.fasta", (0, 0))  # as when an older copy is restored


def make(folder, *settings, **variables):
    return subprocess.run(
        [*MAKE, *settings],
        cwd=folder,
        env={**ENVIRONMENT, **variables},
        capture_output=True,
        text=True,
        start_new_session=True,
    )


def files_in(folder):
    return {
        str(path.relative_to(folder)): path.is_file() and path.read_bytes()
        for path in folder.rglob("*")
    }


def test_days_with_new_samples_with_none_and_with_a_withdrawal(tmp_path):
    def day(number, names):
        collect(tmp_path, names)
        done = make(tmp_path, f"DAY={number}", "MASK=mask.bed")
        assert done.returncode == 0, done.stderr
        rows = table((tmp_path / "changes" / f"{number}.tsv").read_text())
        return [(row["cluster"], row["event"], row["added"], row["removed"]) for row in rows]

    (tmp_path / "mask.bed").write_text("genome\t6\t9\n")
    first = ["a", "c", "masked", "poor"]
    assert day(1, first) == [("1", "new", "a,masked", ""), ("2", "new", "c", "")]
    assert [row["id"] for row in table((tmp_path / "quality.tsv").read_text())] == first
    assert day(2, first) == []
    assert day(3, ["a", "b", "masked"]) == [("1", "grew", "b", ""), ("2", "gone", "", "c")]

    (tmp_path / "clusters.tsv").unlink()
    lost = make(tmp_path)
    assert lost.returncode and "clusters.tsv is lost" in lost.stderr


def test_a_run_that_is_killed_at_any_step_and_run_again_gives_the_same_files(tmp_path):
    start, programs, calls = tmp_path / "start", tmp_path / "bin", tmp_path / "calls"
    start.mkdir(), programs.mkdir()
    for name in ("pars-seq", "pars-mst", "pars-cut", "cp", "mkdir", "mv", "rm", "tail"):
        (programs / name).write_text(STAND_IN)
        (programs / name).chmod(0o755)
    collect(start, "abc")
    assert make(start, "DAY=1").returncode == 0
    collect(start, "acd")  # later on the same day, so there are changes to lose or to double

    def run(folder, kill_at=1000):
        calls.write_text("")
        paths = {"PATH": f"{programs}:{ENVIRONMENT['PATH']}", "REAL_PATH": ENVIRONMENT["PATH"]}
        return make(folder, "DAY=1", **paths, CALLS=str(calls), KILL_AT=str(kill_at)).returncode

    whole = shutil.copytree(start, tmp_path / "whole")
    assert run(whole) == 0
    events = [row["event"] for row in table((whole / "changes" / "1.tsv").read_text())]
    assert events == ["new", "new", "shrank", "grew"]
    for step in count(1):
        folder = shutil.copytree(start, tmp_path / f"killed{step}")
        status = run(folder, step)
        assert status in (0, -signal.SIGKILL) and run(folder) == 0
        assert files_in(folder) == files_in(whole)
        if status == 0:
            break
    assert step > 15


def test_the_changes_of_thirteen_real_batches_account_for_every_sample(tmp_path):
    def call(command, options, text):
        result = CliRunner().invoke(command.main, options.split(), input=text)
        assert result.exit_code == 0, result.stderr
        return result.stdout

    with lzma.open(real_data("outbreaks/ncov418.fasta.xz"), "rt") as file:
        records = [f">{record}" for record in file.read().split(">")[1:]]
    state, added = tmp_path / "clusters.tsv", []
    state.write_text("id,threshold_2\n")
    options = f"--threshold 2 --previous {state}"
    for day in range(1, 14):
        tree = call(mst, "--incomplete fill", "".join(records[: len(records) * day // 13]))
        changes = table(call(cut, f"{options} --to changes", tree))
        state.write_text(call(cut, options, tree))
        ids = {row["id"]: row["threshold_2"] for row in table(state.read_text())}
        for row in changes:
            names = list(filter(None, row["added"].split(",")))
            assert {ids[name] for name in names} <= {row["cluster"]} and not row["removed"]
            added += names
        assert sorted(added) == sorted(ids)
    assert len(added) == 418
