"""Step matrices: from the costs that a file declares to those that fit its alphabet."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from string import ascii_uppercase, digits
from typing import Protocol

import numpy as np

from parstools.errors import DataError
from parstools.formats.alignments.declarations import Unhonoured
from parstools.formats.alignments.symbols import MEANINGS
from parstools.model.alignment import Alignment
from parstools.model.alphabet import MOLECULAR
from parstools.model.analysis import MOST_COSTED_STATES, StepMatrix, fault_in_costs

GAP = "-"
UNNAMED = ""  # a fork in a tree of states


@dataclass(frozen=True, eq=False)
class CostTable:
    """Costs as they were written, which are checked only once they are used."""

    name: str
    states: tuple[str, ...]
    costs: np.ndarray
    place: str

    def table(self, kind: str, seen: frozenset[str]) -> "CostTable":
        return self

    def refusal(self, fault: str) -> Unhonoured:
        remedy = "mend its costs, or make its characters unordered"
        return Unhonoured(f"the step matrix '{self.name}' {fault}", self.place, remedy)


class Costs(Hashable, Protocol):
    def table(self, kind: str, seen: frozenset[str]) -> CostTable:
        """For a site of this kind, whose cells have these states."""


def along_tree(
    name: str, states: Sequence[str], links: Iterable[tuple[int, int]], place: str
) -> CostTable:
    """A change costs the number of links between its states."""
    if len(states) > MOST_COSTED_STATES:
        raise Unhonoured(f"the tree '{name}' has over {MOST_COSTED_STATES} states", place)
    costs = np.where(np.eye(len(states)), 0, np.inf)
    for one, other in links:
        costs[one, other] = costs[other, one] = 1
    for between in range(len(states)):
        costs = np.minimum(costs, costs[:, between, None] + costs[between])
    if np.isinf(costs).any():
        raise Unhonoured(f"the tree '{name}' does not link all its states", place)
    return CostTable(name, tuple(states), costs, place)


def fitted(
    declared: Sequence[Costs | None],
    alignment: Alignment,
    kinds: Sequence[str],
    gaps_count: bool,
    place_of: Callable[[int], str],
) -> list[StepMatrix | None] | None:
    """Each site's matrix. `kinds` is by site, and `place_of` says where a sample was read."""
    alphabet = alignment.alphabet
    sets = [frozenset(alphabet.states[state] for state in states) for states in alphabet.sets]
    distinct: dict[object, StepMatrix] = {}

    @cache
    def matrix_for(costs: Costs, kind: str, seen: frozenset[str]) -> StepMatrix | None:
        matrix = _matrix(costs.table(kind, seen), kind, alphabet.states, gaps_count)
        return matrix and distinct.setdefault(matrix.key, matrix)

    matrices: list[StepMatrix | None] = [None] * alignment.site_count
    costed = {site: costs for site, costs in enumerate(declared) if costs}
    for (site, costs), codes in zip(costed.items(), alignment.columns(np.array([*costed], int))):
        seen = frozenset[str]().union(*(sets[code] for code in set(codes.tolist())))
        matrices[site] = matrix = matrix_for(costs, kinds[site], seen)
        if matrix and (strays := seen.difference(matrix.states)):
            sample = next(row for row, code in enumerate(codes) if min(strays) in sets[code])
            raise DataError(
                f"'{alignment.names[sample]}' has the state '{min(strays)}' at site {site + 1}, "
                f"which the step matrix '{matrix.name}' lacks; mend the cell, or give it costs",
                place_of(sample),
            )
    return matrices if distinct else None


def _matrix(table: CostTable, kind: str, in_use: list[str], gaps_count: bool) -> StepMatrix | None:
    """None if every change costs 1. Where a gap is missing data, its costs play no part."""
    spare = (own for own in digits + ascii_uppercase if own not in (*table.states, *in_use, "X"))
    states = [state or next(spare, UNNAMED) for state in table.states]
    if kind in MOLECULAR:
        states = [MEANINGS[kind].get(state, state) for state in states]
    for written, state in zip(table.states, states):
        if len(state) != 1 or state in "?.":
            what = f"costs for '{written}', which is no single state"
            raise table.refusal(f"has {what}" if written else "has forks that need a symbol")
        if states.count(state) > 1:
            raise table.refusal(f"has the state '{state}' twice")
    kept = [at for at, state in enumerate(states) if state != GAP or gaps_count or GAP in in_use]
    own_states, costs = tuple(states[at] for at in kept), table.costs[np.ix_(kept, kept)]
    if fault := fault_in_costs(own_states, costs):
        raise table.refusal(fault)
    if (costs + np.eye(len(kept)) == 1).all():
        return None
    return StepMatrix(table.name, own_states, costs)
