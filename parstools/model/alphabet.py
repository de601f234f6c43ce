"""What the cells of an alignment mean."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from parstools.model.check import require

Kind = Literal["dna", "protein", "discrete", "traits", "alleles"]
MOLECULAR = ("dna", "protein")
MOST_CODES = 1 << 16
_RESIDUE_COUNTS = {"dna": 4, "protein": 20}


@dataclass(eq=False)
class Alphabet:
    """A cell holds a code, which stands for a set of states. Cells differ if these are disjoint.

    States are numbered from 0, in their natural order. In sequences all sites share one list of
    states; in tables each column has its own, and state 3 is each column's fourth word.
    """

    kind: Kind
    sets: list[tuple[int, ...]]  # by code, sorted; empty for missing
    states: list[str]  # empty when `site_states` is given
    site_states: list[list[str]] | None = None

    def __post_init__(self) -> None:
        require(len(self.sets) <= MOST_CODES, f"there can be only {MOST_CODES} codes")
        by_site = self.site_states or [self.states]
        state_count = max(map(len, by_site))
        for states in filter(None, self.sets):
            is_sorted = len(states) == 1 or list(states) == sorted(set(states))
            require(is_sorted and states[0] >= 0 and states[-1] < state_count, "a set is invalid")

    def states_at(self, site: int) -> list[str]:
        return self.states if self.site_states is None else self.site_states[site]

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.array([len(states) for states in self.sets], np.int32)

    @cached_property
    def is_known(self) -> np.ndarray:
        """By code: not missing, nor "any residue", as N is where a gap is a state."""
        return (self.sizes > 0) & (self.sizes < _RESIDUE_COUNTS.get(self.kind, MOST_CODES))

    @cached_property
    def arrays(self) -> tuple[np.ndarray, np.ndarray]:
        """For kernels: code c has the states members[offsets[c]:offsets[c + 1]]."""
        offsets = np.concatenate([[0], np.cumsum(self.sizes)]).astype(np.int32)
        members = [state for states in self.sets for state in states]
        return offsets, np.array([*members, 0], np.int32)


# For splits, and for the steps of ordered sites: code 0 is state 0, 1 is 1, and 2 is missing.
BINARY = Alphabet("discrete", [(0,), (1,), ()], ["0", "1"])
