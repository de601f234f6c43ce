"""The cost of one candidate in branch swapping, timed within this process."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np

from benchmarks.timing import data
from parstools.formats import read
from parstools.formats.alignments.symbols import SymbolPolicy
from parstools.formats.source import Source
from parstools.methods.criteria import Objective
from parstools.methods.parsimony import Characters
from parstools.methods.search.halt import Halt
from parstools.methods.search.problem import ViewProblem
from parstools.methods.search.protocol import UNBOUNDED
from parstools.workers import Workers

Row = list[str]


def _per_candidate(name: str) -> Row:
    """One full sweep of TBR on a tree that it cannot improve, with no pruning of the walks."""
    alignment = read.read_alignment(Source(str(data(name)), Workers()), SymbolPolicy())
    climber = ViewProblem(
        Objective(Characters(alignment)).terms(np.arange(len(alignment)))
    ).climber(1, Halt())
    climber.grow()
    climber.climb(UNBOUNDED, everywhere=True)
    before, begun = climber.candidates, time.perf_counter()
    climber.climb(UNBOUNDED, everywhere=True)
    seconds, count = time.perf_counter() - begun, climber.candidates - before
    return [f"{count:,}", f"{1e9 * seconds / count:.1f}"]


TBR_HEADER = ["Data", "Candidates in a sweep", "Nanoseconds each"]
TBR: dict[str, Callable[[], Row]] = {
    name.partition(".")[0]: partial(_per_candidate, name)
    for name in ("Zanol2014.nex", "its354.fasta", "zilla500.fasta", "rax714.fasta")
}
