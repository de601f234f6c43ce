"""What every command promises."""

import gzip
import os
import pty
import random
import signal
import subprocess
import time
from importlib import import_module

import pytest
from click.testing import CliRunner

from parstools import __version__
from parstools.kernels import TARGETS

from harness import ENVIRONMENT, failure, fasta_of, output, shell, tree_of
from oracles import evolved_rows

# Each command line, and the example file that it reads.
CALLS = {
    "pars-alias --map map.tsv": "seqs.fasta",
    "pars-coal": "species.nwk",
    "pars-consensus": "genes.nwk",
    "pars-cut --threshold 5": "tree.nwk",
    "pars-dist": "seqs.fasta",
    "pars-draw": "tree.nwk",
    "pars-fitch -a seqs.fasta": "tree.nwk",
    "pars-fscore": "clusters.tsv",
    "pars-mrp": "genes.nwk",
    "pars-mst": "seqs.fasta",
    "pars-nj": "seqs.fasta",
    "pars-place -a seqs.fasta": "tree.nwk",
    "pars-quartet": "genes.nwk",
    "pars-search": "matrix.nex",
    "pars-seq --variable": "seqs.fasta",
    "pars-slink": "seqs.fasta",
    "pars-tree --ladderize": "genes.nwk",
}
each_call = pytest.mark.parametrize(("call", "path"), CALLS.items())


@each_call
def test_input_and_output_go_every_way(call, path, example):
    expected = output(f"{call} {path}", cwd=example)
    assert output(f"gzip -c {path} | {call} -q -o /dev/stdout", cwd=example) == expected
    assert output(f"{call} <(cat {path}) -o result && cat result", cwd=example) == expected
    assert output(f"{call} --version") == f"{call.split()[0]} {__version__}\n"


@each_call
def test_failures_are_one_line_and_leave_the_old_file(call, path, example):
    (example / "old").write_text("old")
    before = set(example.iterdir())
    cut_short = gzip.compress((example / path).read_bytes())[:-12]
    assert "empty" in failure(f"{call} -o old", cwd=example)
    assert "cut short" in failure(f"{call} - -o old", cut_short, cwd=example)
    assert "absent" in failure(f"{call} absent -o old", cwd=example)
    assert "--help" in failure(f"{call} --no-such-option", cwd=example, status=2)
    assert (example / "old").read_text() == "old" and set(example.iterdir()) == before
    assert "No space" in failure(f"{call} -q {path} > /dev/full", cwd=example)


@each_call
def test_a_command_can_be_called_within_a_process(call, path, example, monkeypatch):
    monkeypatch.chdir(example)
    name, *options = call.split()
    command = import_module(f"parstools.commands.{name.removeprefix('pars-')}").main
    expected = output(f"{call} {path}", cwd=example)
    handlers = list(map(signal.getsignal, [signal.SIGINT, signal.SIGTERM, signal.SIGPIPE]))
    runner = CliRunner()
    piped = runner.invoke(command, options, input=(example / path).read_bytes())
    assert (piped.exit_code, piped.stdout) == (0, expected)
    assert runner.invoke(command, [*options, path, "-o", "result"]).exit_code == 0
    assert (example / "result").read_text() == expected
    absent = runner.invoke(command, [*options, "absent"])
    assert (absent.exit_code, absent.stderr) == (1, f"{name}: absent: No such file or directory\n")
    assert runner.invoke(command, ["--no-such-option"]).exit_code == 2
    assert handlers == list(map(signal.getsignal, [signal.SIGINT, signal.SIGTERM, signal.SIGPIPE]))


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("pars-mst seqs.fasta >&-", "standard output: Bad file"),
        ("pars-mst <&-", "standard input: Bad file"),
        ("PARSTOOLS_CPU=quick pars-mst seqs.fasta", "PARSTOOLS_CPU must be one of"),
    ],
)
def test_a_broken_environment_gets_one_line(script, words, example):
    assert words in failure(script, cwd=example)


def test_compression_is_known_from_the_content(example):
    expected = output("pars-dist seqs.fasta", cwd=example)
    for ending in ("bz2", "xz", "zst"):
        output(f"pars-dist seqs.fasta -o m.{ending} && mv m.{ending} m", cwd=example)
        assert (example / "m").read_bytes() != expected.encode()
        assert output("pars-dist m", cwd=example) == expected
        assert "cut short" in failure("head -c -5 m | pars-dist", cwd=example)


def test_a_write_that_fails_midway_leaves_the_old_file(example):
    (example / "old").write_text("old")
    before = set(example.iterdir())
    assert "too large" in failure("ulimit -f 4; pars-dist seqs.fasta -o old", cwd=example)
    assert (example / "old").read_text() == "old" and set(example.iterdir()) == before


def test_output_follows_links_keeps_modes_and_feeds_fifos(example):
    script = """
        touch real; chmod 600 real; ln -s real link; pars-mst seqs.fasta -o link
        mkfifo fifo; pars-mst seqs.fasta -o fifo & cmp fifo real; wait
        test -L link -a -p fifo; ls -l real
    """
    assert output(script, cwd=example).startswith("-rw-------")


@pytest.fixture(scope="module")
def noise(tmp_path_factory):
    """An alignment with no signal, on which a search is long."""
    rng = random.Random(1)
    path = tmp_path_factory.mktemp("noise") / "noise.fa"
    path.write_text(fasta_of("".join(rng.choices("ACGT", k=300)) for _ in range(250)))
    return path


def test_a_closed_pipe_ends_quietly(noise):
    result = shell(f"pars-dist {noise} | head -n 1")
    assert (result.stdout, result.stderr) == ("  250\n", "")


def start_on_terminal(*arguments, cwd):
    """Returns once the command has drawn its progress bar."""
    terminal, its_end = pty.openpty()
    process = subprocess.Popen(
        arguments,
        stdout=subprocess.PIPE,
        stderr=its_end,
        cwd=cwd,
        env=ENVIRONMENT,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    os.close(its_end)
    shown = b""
    while b"%" not in shown:
        shown += os.read(terminal, 1000)
    return process, terminal, shown


@pytest.mark.parametrize("options", [[], ["-j1", "-o", "best.nwk"]])
def test_an_interrupted_search_writes_its_best_tree(options, noise, tmp_path):
    call = ["pars-search", "--target", "0", *options, noise]
    process, terminal, shown = start_on_terminal(*call, cwd=tmp_path)
    assert b"best length" in shown
    process.send_signal(signal.SIGINT)
    printed = process.communicate()[0].decode()
    assert process.returncode == -signal.SIGINT
    while b"interrupted; " not in shown:
        shown += os.read(terminal, 1000)
    assert [path.name for path in tmp_path.iterdir()] == ["best.interrupted.nwk"][: len(options)]
    text = (tmp_path / "best.interrupted.nwk").read_text() if options else printed
    assert len(tree_of(text).leaves) == 250


def test_an_interrupt_leaves_no_partial_file(noise, tmp_path):
    call = ["pars-search", "--bootstrap", "100000", "-j1", "-o", "trees.nwk", noise]
    process, _, _ = start_on_terminal(*call, cwd=tmp_path)
    while not list(tmp_path.iterdir()):
        time.sleep(0.01)
    process.send_signal(signal.SIGINT)
    assert process.wait() == -signal.SIGINT and not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "call",
    [
        "pars-search --target 0 -o best.nwk",  # which has a tree to rescue
        "pars-search --bootstrap 100000 -o trees.nwk",  # which has a file to remove
        "pars-search --bootstrap 100000",  # which has nothing to do first
    ],
)
def test_an_interrupt_stops_a_shell_loop(call, noise, tmp_path):
    script = f"for round in 1 2; do {call} {noise} > /dev/null; echo went on; exit; done"
    process, _, _ = start_on_terminal("bash", "-c", script, cwd=tmp_path)
    os.killpg(process.pid, signal.SIGINT)  # as Ctrl-C does
    assert (process.communicate()[0], process.returncode) == (b"", -signal.SIGINT)


def test_every_target_and_thread_count_gives_the_same_bytes(tmp_path):
    rng = random.Random(2)
    (tmp_path / "big.fa").write_text(fasta_of(evolved_rows(rng, 900, 1300, 0.01, 0.002)))
    (tmp_path / "small.fa").write_text(fasta_of(evolved_rows(rng, 45, 700, 0.3, 0.02)))
    script = """
        pars-dist $J big.fa | tee matrix | cksum
        pars-dist $J --model k80 --max 0.01 big.fa | cksum
        pars-slink $J matrix
        pars-nj $J big.fa
        pars-mst $J big.fa | pars-fitch $J -a big.fa --to changes
        pars-search $J --keep 5 small.fa
        pars-search $J --bootstrap 5 small.fa | tee trees | pars-mrp $J
    """
    outputs = {
        output(script, cwd=tmp_path, PARSTOOLS_CPU=target, J=f"-j{threads}")
        for target, threads in zip(TARGETS, (1, 3, 2))
    }
    assert len(outputs) == 1


def test_shell_completion():
    words = {"COMP_WORDS": "pars-dist --model j", "COMP_CWORD": 2}
    assert "jc69" in output("_PARS_DIST_COMPLETE=bash_complete pars-dist", **words)
