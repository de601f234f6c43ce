"""Run shell commands in a scratch folder, and measure them."""

import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / "build" / "bench"
DATA = Path(os.environ["PARSTOOLS_DATA"]).resolve() if os.environ.get("PARSTOOLS_DATA") else None
ENVIRONMENT = {
    **os.environ,
    "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
    "PEERS": str(ROOT / "benchmarks" / "peer_scripts"),
}


class Skipped(Exception):
    """A peer or a data set is not at hand."""


class Timing(NamedTuple):
    wall: float
    cpu: float
    megabytes: float  # of the largest process
    output: str


def require(*needs: str) -> None:
    for need in needs:
        if need == "phangorn":
            probe = ["Rscript", "-e", "library(phangorn)"]
            found = (
                shutil.which("Rscript")
                and not subprocess.run(probe, capture_output=True).returncode
            )
        else:
            found = shutil.which(need, path=ENVIRONMENT["PATH"]) or find_spec(need)
        if not found:
            raise Skipped(f"no {need}")


def data(name: str) -> Path:
    if DATA is None:
        raise Skipped("PARSTOOLS_DATA is not set")
    return DATA / name


def _start(command: str, errors: int | None) -> "subprocess.Popen[str]":
    return subprocess.Popen(
        ["bash", "-e", "-o", "pipefail", "-c", command],
        cwd=FOLDER,
        env=ENVIRONMENT,
        stdout=subprocess.PIPE,
        stderr=errors,
        text=True,
    )


def once(command: str) -> Timing:
    """The output holds standard error too. GNU time measures, since a child of this large
    process would count its memory."""
    for old in re.findall(r"> ?(\w+\.out)\b", command):
        (FOLDER / old).unlink(missing_ok=True)
    quoted = "'" + command.replace("'", "'\\''") + "'"
    begun = time.perf_counter()
    process = _start(
        f"exec time -f '%U %S %M' -o usage bash -eo pipefail -c {quoted}", subprocess.STDOUT
    )
    output = process.communicate()[0]
    wall = time.perf_counter() - begun
    if process.returncode:
        raise RuntimeError(f"{command} failed: {output[-500:]}")
    user, system, kilobytes = map(float, (FOLDER / "usage").read_text().split())
    return Timing(wall, user + system, kilobytes / 1024, output)


def side_by_side(*commands: str, seconds: float = 3, rounds: int = 15) -> list[Timing]:
    """Medians. The commands take turns, each for `rounds` or until it has had `seconds`."""
    runs: list[list[Timing]] = [[] for _ in commands]
    for _ in range(rounds):
        for command, done in zip(commands, runs):
            if sum(run.wall for run in done) < seconds:
                done.append(once(command))
    return [
        Timing(
            *(statistics.median(run[field] for run in done) for field in range(3)), done[-1].output
        )
        for done in runs
    ]


def until(command: str, pattern: str, target: int) -> tuple[float, bool]:
    """The seconds until a line shows a score of at most `target`, and whether one ever did."""
    begun = time.perf_counter()
    with _start(f"exec {command}", subprocess.DEVNULL) as process:
        scores = (re.search(pattern, line) for line in process.stdout or ())
        reached = any(found and int(found[1]) <= target for found in scores)
        seconds = time.perf_counter() - begun
        process.kill()
    return seconds, reached
