"""What a file asks of a parsimony analysis, beyond weights and ordering."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from parstools.errors import listing
from parstools.model.check import require

MOST_COSTED_STATES = 128
_ROUNDING = 1e-9  # of a sum of two costs


@dataclass(frozen=True, eq=False)
class StepMatrix:
    """What a change between two states costs. It is a metric, so the root makes no difference."""

    name: str
    states: tuple[str, ...]  # spelled as the alphabet spells them
    costs: np.ndarray  # float64, states by states

    def __post_init__(self) -> None:
        require(self.costs.shape == (len(self.states),) * 2, "each pair of states needs a cost")
        fault = fault_in_costs(self.states, self.costs)
        require(fault is None, f"the step matrix {fault}")

    @property
    def key(self) -> tuple[tuple[str, ...], bytes]:
        """Equal for matrices that differ only in name."""
        return self.states, self.costs.tobytes()

    def costs_to(self, cell: Iterable[str]) -> np.ndarray:
        """By state: the cost of reaching the nearest of a cell's states."""
        return self.costs[[self.states.index(state) for state in cell]].min(axis=0)


def sites_by_matrix(matrices: Sequence[StepMatrix | None] | None) -> dict[StepMatrix, list[int]]:
    sites: dict[StepMatrix, list[int]] = {}
    for site, matrix in enumerate(matrices or ()):
        if matrix:
            sites.setdefault(matrix, []).append(site)
    return sites


def fault_in_costs(states: tuple[str, ...], costs: np.ndarray) -> str | None:
    """Why these costs are no step matrix, as the end of a sentence about it; None if they are."""

    def change(old: int, new: int) -> str:
        return f"{states[old]} to {states[new]} costs {costs[old, new]:g}"

    if len(states) > MOST_COSTED_STATES:
        return f"has over {MOST_COSTED_STATES} states"
    for old, new in np.argwhere(~np.isclose(costs, costs.T, rtol=0, atol=0, equal_nan=True)):
        return f"is asymmetric: {change(old, new)}, but {change(new, old)}"
    for old, new in np.argwhere(~np.isfinite(costs) | (costs < 0)):
        return f"has a cost that is no number from 0 up: {change(old, new)}"
    for state in np.flatnonzero(costs.diagonal()).tolist():
        return f"has a cost for no change: {change(state, state)}"
    detours = costs[:, :, None] + costs  # by old state, state between, and new state
    for old, between, new in np.argwhere(costs[:, None, :] > detours * (1 + _ROUNDING)):
        detour = f"{detours[old, between, new]:g} by way of {states[between]}"
        return f"breaks the triangle inequality: {change(old, new)}, but {detour}"
    return None


class Constraint(NamedTuple):
    """A split that a tree must have. Samples on neither side may go anywhere.

    Names that an alignment no longer has are passed over, so samples can be dropped freely.
    """

    inside: frozenset[str]
    outside: frozenset[str]
    is_forbidden: bool = False  # the tree must lack it; then each sample is on one side

    @property
    def sides(self) -> frozenset[frozenset[str]]:
        return frozenset([self.inside, self.outside])

    @property
    def is_trivial(self) -> bool:
        """Whether every tree has the split."""
        return min(len(self.inside), len(self.outside)) < 2

    def renamed(self, new_names: Mapping[str, str]) -> "Constraint":
        """Samples with no new name drop out."""
        inside, outside = (
            frozenset(new_names[name] for name in side if name in new_names)
            for side in (self.inside, self.outside)
        )
        return Constraint(inside, outside, self.is_forbidden)


def contradiction(constraints: Sequence[Constraint]) -> str | None:
    """In words, two that no tree can satisfy. Where samples float, three may clash unseen."""
    required = [each for each in constraints if not each.is_forbidden]
    splits = {each.sides for each in required}
    for each in constraints:
        if each.is_forbidden and each.sides in splits:
            return f"the group of {listing(sorted(each.inside))} is both forced and forbidden"
    bit_of = {name: 1 << at for at, name in enumerate(set().union(*set().union(*splits)))}
    masks = [[sum(map(bit_of.__getitem__, side)) for side in each.sides] for each in required]
    for second, (left, right) in enumerate(masks):
        for first, (one, other) in enumerate(masks[:second]):
            if left & one and left & other and right & one and right & other:
                groups = (listing(sorted(required[at].inside), 3) for at in (first, second))
                return "no tree has both the group of {} and that of {}".format(*groups)
    return None


class Analysis(NamedTuple):
    """Samples go by their names in the alignment."""

    outgroup: tuple[str, ...] = ()
    constraints: tuple[Constraint, ...] = ()  # those that are enforced
    concavity: float | None = None  # the K of implied weights

    def renamed(self, new_names: Mapping[str, str]) -> "Analysis":
        """Samples with no new name drop out, and so does whatever then says nothing."""
        outgroup = tuple(new_names[name] for name in self.outgroup if name in new_names)
        constraints = (each.renamed(new_names) for each in self.constraints)
        return Analysis(
            outgroup if len(outgroup) < len(new_names) else (),
            tuple(dict.fromkeys(each for each in constraints if not each.is_trivial)),
            self.concavity,
        )
