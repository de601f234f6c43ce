"""What a search is asked for, and what it finds."""

from typing import NamedTuple

from parstools.methods.search.protocol import Moves
from parstools.methods.search.tuning import Tuning
from parstools.model.tree import Tree

# An odd number with well-mixed bits, for hashing.
_MIXER, _WORD = 0xD6E8FEB86659FD93, 2**64


class Settings(NamedTuple):
    seed: int = 1
    seconds: float | None = None
    target: float | None = None  # stop on reaching this length
    keep: int = 1
    collapse: bool = False  # drop the branches on which no change can fall
    exact: bool = False
    moves: Moves | None = None  # a plain climb with these
    starts: tuple[Tree, ...] = ()
    tuning: Tuning = Tuning()


class Found(NamedTuple):
    trees: list[Tree]  # unrooted, without lengths
    length: int | float
    proven: bool  # no tree is shorter
    more_ties: bool  # other trees are as short
    timed_out: bool = False


def derived_seed(*numbers: int) -> int:
    """A seed for one task, from the run's seed and the task's place, but not its thread."""
    seed = 0
    for number in numbers:
        seed = ((seed ^ seed >> 31) * _MIXER + number + 1) % _WORD
    return (seed ^ seed >> 29) * _MIXER % _WORD
