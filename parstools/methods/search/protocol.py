"""All that the strategy knows of a criterion, or of the kernels that climb under it.

A tree travels as its links (see kernels/search/links.py). Lengths are whole units, and lower is
better. A `slack` is how much worse than the best place so far a walk from a cut may get, before it
turns back. Constraints belong to the Problem, and the strategy needs no word of them.

A split travels as its key, a hash of 64 bits that is the same in a sector as in the whole tree.
"""

from collections.abc import Sequence
from typing import Literal, Protocol, Self

import numpy as np

from parstools.methods.search.halt import Halt

Links = np.ndarray
Moves = Literal["nni", "spr", "tbr"]
UNBOUNDED = 2**61


class Climber(Protocol):
    """One tree, and its own random numbers. A thread has a climber to itself."""

    leaves: int
    moves: Moves
    length: int
    unpenalised_length: int  # without what the required splits add
    work: int  # done since the last restart: counted, never timed, in units of about a nanosecond

    def restart(self, seed: int) -> None:
        """Start the random numbers afresh."""

    def draw(self) -> int:
        """A random number of 64 bits."""

    def links(self) -> Links:
        """A copy."""

    def load(self, links: Links) -> None: ...

    def grow(self) -> None:
        """Build a new tree. Leaves come in random order, and each goes where it costs least."""

    def climb(self, slack: int, everywhere: bool = False) -> None:
        """Swap until nothing improves: on every branch, or only where the tree has changed."""

    def drift(self, slack: int, sweeps: int, hottest: float, coolest: float) -> int:
        """Swap every branch, `sweeps` times, as the temperature falls. Counts the moves uphill."""

    def perturb(self, halvings: int) -> None:
        """Ignore one character in 2**halvings, at random; or, given 0, heed them all again."""

    def fuse(self, donor: Links) -> int:
        """Take each region that the donor resolves at least as well. Counts differing splits."""

    def split_keys(self) -> tuple[np.ndarray, np.ndarray]:
        """For each inner branch, the key of its split, and the lower of its two slots."""

    def forbid(self, keys: Sequence[int]) -> None:
        """From now on make no move to a tree with any of these splits. Others are allowed again."""

    def escape(self) -> bool:
        """Lose the forbidden splits, each by the cheapest move. Tells whether that can be done."""

    def cheapest_exits(self, limits: np.ndarray, slack: int, radius: int) -> np.ndarray:
        """By the lower slot of each inner branch: the cheapest move that loses its split, if that
        adds less than its limit, which is then lowered to what it adds."""

    def make(self, move: np.ndarray) -> None: ...

    def sector(self, size: int, visited: np.ndarray, around: int = -1) -> Self:
        """A climber on a connected part of this tree that has `size` leaves.

        `visited` has a byte for each inner node, and is marked so that sectors spread out. Given a
        slot, the sector lies `around` its inner branch instead.
        """

    def implant(self, inner: Self) -> None:
        """Give the sector of `inner` the arrangement that it has now."""

    def shape(self, collapse: bool) -> int:
        """A hash of the splits; with `collapse`, of those on which a change can fall."""

    def has_change(self, always: bool) -> np.ndarray:
        """By the lower slot of each branch: whether any most parsimonious reconstruction has a
        change on it; or whether every one has, and it is an inner branch."""

    def neighbours(
        self, slack: int, collapse: bool, seen: set[int], room: int, patience: int
    ) -> list[Links]:
        """Up to `room` trees one move away that are no longer, and whose shapes are not yet in
        `seen`, to which they are added. Gives up after looking at `patience` trees."""


class Problem(Protocol):
    """Leaves under a criterion."""

    @property
    def leaves(self) -> int: ...

    @property
    def planes(self) -> int:
        """The size of what is known of a subtree, and so the cost of a step, in 64-byte planes."""

    @property
    def forbidden(self) -> tuple[int, ...]:
        """The keys of the splits that no tree may have."""

    def climber(self, seed: int, halt: Halt, moves: Moves = "tbr") -> Climber: ...
