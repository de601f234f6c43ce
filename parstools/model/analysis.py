"""What a file asks of a parsimony analysis, beyond weights and ordering."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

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
    for state in np.flatnonzero(costs.diagonal()):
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


class Analysis(NamedTuple):
    """Samples go by their names in the alignment."""

    outgroup: tuple[str, ...] = ()
    constraints: tuple[Constraint, ...] = ()  # those that are enforced
    concavity: float | None = None  # the K of implied weights
