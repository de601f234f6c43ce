"""All that the strategy knows of a criterion, or of the kernels that climb under it.

A tree travels as its links (see kernels/search/links.py). Lengths are whole units, and lower is
better. A `slack` is how much worse than the best place so far a walk from a cut may get, before it
turns back. Any veto belongs to the Problem, so the strategy never meets a forbidden tree.
"""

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

    def sector(self, size: int, visited: np.ndarray) -> Self:
        """A climber on a connected part of this tree that has `size` leaves.

        `visited` has a byte for each inner node, and is marked so that sectors spread out.
        """

    def implant(self, inner: Self) -> None:
        """Give the sector of `inner` the arrangement that it has now."""

    def shape(self, collapse: bool) -> int:
        """A hash of the splits; with `collapse`, of those on which a change can fall."""

    def changeable(self, slots: np.ndarray) -> np.ndarray:
        """Whether any most parsimonious reconstruction has a change on each slot's branch."""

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

    def climber(self, seed: int, halt: Halt, moves: Moves = "tbr") -> Climber: ...
