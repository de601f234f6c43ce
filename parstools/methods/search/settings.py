"""What a search is asked for, and what it finds."""

from typing import Literal, NamedTuple

from parstools.methods.search.halt import Halt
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
    hits: int = 1  # go on until the best length has been reached so often, independently
    tests: Literal["consensus", "bremer"] | None = None  # how far each clade is challenged
    tuning: Tuning = Tuning()

    def halts(self) -> tuple[Halt, Halt]:
        """For the whole search, and for its first stage. Their clocks start now."""
        whole = Halt(self.seconds)
        if self.tests and self.seconds is not None:  # half is kept for the tests
            return whole, Halt(self.seconds / 2)
        return whole, whole


class Consensus(NamedTuple):
    """The clades that no tree found to be as short lacks."""

    tree: Tree  # unrooted; with each clade's Bremer support, if that was sought
    clades: int
    untested: int  # of those, the ones that had no search of their own
    proven: bool
    # If the trees that are kept are too few to show it:
    false_clades: int = 0  # on which they agree
    trees_needed: int = 0  # if that is known


class Found(NamedTuple):
    trees: list[Tree]  # unrooted, without lengths
    length: int | float  # or the score, under implied weights
    proven: bool  # no tree is shorter
    more_ties: bool  # other trees are as short
    timed_out: bool = False
    hits: int = 1
    consensus: Consensus | None = None


def derived_seed(*numbers: int) -> int:
    """A seed for one task, from the run's seed and the task's place, but not its thread."""
    seed = 0
    for number in numbers:
        seed = ((seed ^ seed >> 31) * _MIXER + number + 1) % _WORD
    return (seed ^ seed >> 29) * _MIXER % _WORD
