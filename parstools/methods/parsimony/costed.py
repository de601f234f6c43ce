"""The characters that need a step matrix: those that have one, and ordered ones in which a cell
skips a state, as {02} does. The bit planes take all the others."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from parstools.errors import DataError
from parstools.kernels.parsimony.costs import NEVER, CostTree
from parstools.methods.parsimony import columns
from parstools.model.alignment import Alignment
from parstools.model.analysis import MOST_COSTED_STATES
from parstools.model.arrays import first_equals
from parstools.model.changes import Changes
from parstools.model.steiner import lightest_tree
from parstools.model.tree import Tree
from parstools.workers import spans

_DEAREST_CHANGE = 2**30  # in a matrix's own unit; three must fit in 32 bits
_BATCH_COSTS = 1 << 17  # held for a tree at once, so that they stay in cache
_FEWEST_IN_BATCH = 16


@dataclass(eq=False)
class Costed:
    """Sites that share a matrix. Equal columns are one pattern."""

    states: np.ndarray  # the alphabet's number for each state of the matrix, rising
    costs: np.ndarray  # int64, in whole steps
    step: float  # what one of those costs
    allowed: np.ndarray  # bool, by code and state
    cells: np.ndarray  # uint16 codes, by pattern and sample
    sites: np.ndarray
    pattern_of: np.ndarray  # by site

    @property
    def sizes(self) -> np.ndarray:
        """By site: what a step costs, before the site's weight."""
        return np.full(len(self.sites), self.step)

    @cached_property
    def dearest(self) -> int:
        return int(self.costs.max())

    @cached_property
    def leaf_costs(self) -> np.ndarray:
        """By code and state: the cheapest change from that state to the cell."""
        return np.where(self.allowed[:, None, :], self.costs, NEVER).min(axis=2)

    @cached_property
    def is_fixed(self) -> np.ndarray:
        """By pattern: whether all its known cells but one are the same single state. Every tree
        then has the steps of a star."""
        sizes = self.allowed.sum(axis=1)
        is_single, is_known = sizes == 1, sizes < len(self.states)
        return np.array(
            [
                (np.bincount(own) * is_single[: own.max() + 1]).max() >= is_known[own].sum() - 1
                for own in self.cells
            ]
        )

    def merge_weights(self, site_weights: np.ndarray) -> np.ndarray:
        weights = np.zeros(len(self.cells), np.int64)
        np.add.at(weights, self.pattern_of, site_weights)
        return weights

    def on_tree(self, tree: Tree, rows: np.ndarray) -> Iterator[CostTree]:
        """The patterns in order, a batch at a time. `rows` gives each leaf's sample."""
        barred = np.where(self.allowed, 0, NEVER)
        size = max(_BATCH_COSTS // (len(tree) * len(self.states)), _FEWEST_IN_BATCH)
        for start, stop in spans(0, len(self.cells), size):
            yield CostTree(tree.parent, rows, self.cells[start:stop], barred, self.costs)

    def steps(self, tree: Tree, rows: np.ndarray) -> np.ndarray:
        """By pattern."""
        return np.concatenate([batch.steps() for batch in self.on_tree(tree, rows)])

    def steps_between(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """By pattern: the summed distances between these pairs of samples."""
        near = self.leaf_costs
        return np.array([(near[own[first]] + near[own[second]]).min(1).sum() for own in self.cells])

    def fewest_steps(self) -> np.ndarray:
        """By pattern, on the tree that suits it best."""

        @cache
        def for_codes(codes: frozenset[int]) -> float:
            return lightest_tree(self.costs, self.allowed[list(codes)])

        return np.array([for_codes(frozenset(own.tolist())) for own in self.cells], np.int64)

    @cached_property
    def most_steps(self) -> np.ndarray:
        """By pattern, on a star."""
        return np.array([self.leaf_costs[own].sum(axis=0).min() for own in self.cells])


class CostedReconstruction:
    """One most parsimonious reconstruction of some costed sites, whose steps weigh `site_units`."""

    def __init__(
        self, costed: Costed, site_units: np.ndarray, tree: Tree, rows: np.ndarray, acctran: bool
    ) -> None:
        batches = [(each.choose(acctran), each.is_settled()) for each in costed.on_tree(tree, rows)]
        chosen, is_settled = (np.hstack(parts)[:, costed.pattern_of] for parts in zip(*batches))
        nodes, places = np.nonzero(chosen[:-1] != chosen[tree.parent[:-1]])
        parents = tree.parent[nodes]
        old, new = chosen[parents, places], chosen[nodes, places]
        self.sites = costed.sites
        self.root_states = costed.states[chosen[-1]]
        self.changes = Changes(
            nodes=nodes,
            sites=costed.sites[places],
            old=costed.states[old],
            new=costed.states[new],
            is_certain=is_settled[nodes, places] & is_settled[parents, places],
        )
        self.units = costed.costs[old, new] * site_units[places]  # by change


class _Matrix(NamedTuple):
    states: tuple[int, ...]
    costs: bytes  # float64


def find_costed(alignment: Alignment, sites: np.ndarray) -> list[Costed]:
    """Of these sites, which rise."""
    by_matrix: dict[_Matrix, list[int]] = {}
    if alignment.step_matrices is not None:
        for site in sites.tolist():
            if matrix := alignment.step_matrices[site]:
                states = np.array(
                    [alignment.alphabet.states_at(site).index(s) for s in matrix.states]
                )
                order = np.argsort(states)
                costs = matrix.costs[order][:, order].tobytes()
                by_matrix.setdefault(_Matrix(tuple(states[order].tolist()), costs), []).append(site)
    for site, codes in columns.ordered_with_skips(alignment, sites):
        by_matrix.setdefault(_line(alignment, site, codes), []).append(site)
    return [_costed(alignment, matrix, np.array(own)) for matrix, own in by_matrix.items()]


def _line(alignment: Alignment, site: int, codes: np.ndarray) -> _Matrix:
    """An ordered site needs only the states that its cells name."""
    states = sorted(
        {state for code in set(codes.tolist()) for state in alignment.alphabet.sets[code]}
    )
    if len(states) > MOST_COSTED_STATES:
        raise DataError(
            f"site {alignment.site_name(site)} is ordered, has a cell that skips a state, and has "
            f"over {MOST_COSTED_STATES} states; fill that cell's gap, or write '?'"
        )
    positions = columns.positions_at(alignment, site, codes)[states]
    return _Matrix(tuple(states), np.abs(positions[:, None] - positions).tobytes())


def _costed(alignment: Alignment, matrix: _Matrix, sites: np.ndarray) -> Costed:
    states = np.array(matrix.states)
    costs, step = _in_whole_steps(np.frombuffer(matrix.costs).reshape(len(states), -1))
    by_site = alignment.columns(sites)
    firsts = first_equals(column.tobytes() for column in by_site)
    kept, pattern_of = np.unique(firsts, return_inverse=True)
    codes, cells = np.unique(by_site[kept], return_inverse=True)
    sets = [alignment.alphabet.sets[code] for code in codes.tolist()]
    allowed = np.array(
        [np.isin(states, own) if own else np.ones(len(states), bool) for own in sets]
    )
    cells = cells.reshape(len(kept), -1).astype(np.uint16)
    return Costed(states, costs, step, allowed, cells, sites, pattern_of)


def _in_whole_steps(costs: np.ndarray) -> tuple[np.ndarray, float]:
    """The costs as multiples of the largest step that divides them all, to nine digits."""
    dearest = costs.max() or 1
    per_cost = 10.0 ** np.floor(np.log10(_DEAREST_CHANGE / dearest))
    steps = np.rint(costs * per_cost).astype(np.int64)
    for between in range(len(steps)):  # rounding can break the triangle inequality by a step
        steps = np.minimum(steps, steps[:, between, None] + steps[between])
    divisor = int(np.gcd.reduce(steps.ravel())) or int(per_cost) or 1
    return steps // divisor, divisor / per_cost
