"""Unordered sites as the sparse engine holds them, whose costs follow the mutations."""

from collections.abc import Callable
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from parstools.kernels import runs
from parstools.kernels.sparse.hartigan import Hartigan
from parstools.kernels.sparse.rows import ANY_STATE, MOST_STATES, MUTATION, SparseRows
from parstools.kernels.sparse.tree import MutationTree
from parstools.methods.parsimony.columns import variable_sites
from parstools.model.alignment import Alignment
from parstools.model.tree import NONE
from parstools.workers import Workers, spans

_TASKS_PER_THREAD = 4
_LEAST_TASK = 20_000  # nodes or calls, for a thread to be worth starting


class Fitted(NamedTuple):
    units: int
    mutations: np.ndarray  # by site; see kernels/sparse/layouts.pxd


class Rule(NamedTuple):
    """Which of the shortest reconstructions to keep; see kernels/sparse/hartigan.py."""

    acctran: bool = False
    lists_alternatives: bool = False
    preferred: np.ndarray | None = None  # by site, for the root; by default the lowest state


def state_bits(alignment: Alignment) -> np.ndarray:
    """By code, its set of states. Beyond MOST_STATES, states share bits."""
    sets = alignment.alphabet.sets
    bits = [sum({1 << state % MOST_STATES for state in states}) or ANY_STATE for states in sets]
    return np.array(bits, np.int32)


def lowest_states(bits: np.ndarray) -> np.ndarray:
    return np.bitwise_count((bits & -bits) - 1).astype(np.int32)


def has_few_states(alignment: Alignment) -> bool:
    return int(alignment.alphabet.arrays[1].max()) < MOST_STATES


class Tally:
    """Of some sites: the state that most samples allow, which is the lowest of equals; how
    many samples are called; and how many of those do not allow it."""

    def __init__(self, alignment: Alignment, sites: np.ndarray) -> None:
        self.alignment, self.sites = alignment, sites
        self.bits = state_bits(alignment)
        is_called = self.bits != ANY_STATE
        self._unlisted = len(alignment) - self._covering(np.ones(len(self.bits), bool))
        self.base = np.ones(len(sites), np.int32)
        most = np.zeros(len(sites), np.int64)
        used = int(np.bitwise_or.reduce(self.bits[is_called], initial=0))
        for bit in (1 << state for state in range(MOST_STATES) if used >> state & 1):
            holders = self._holders(is_called & (self.bits & bit > 0))
            self.base[holders > most] = bit
            most = np.maximum(most, holders)
        self.called = self._holders(is_called)
        self.dissenters = self.called - most

    def _covering(self, is_marked: np.ndarray) -> np.ndarray:
        alignment = self.alignment
        marks = is_marked.view(np.uint8)
        return runs.coverage(alignment.runs, marks, alignment.site_count)[self.sites]

    def _holders(self, is_marked: np.ndarray) -> np.ndarray:
        is_usual = is_marked[self.alignment.reference[self.sites]]
        return self._covering(is_marked) + self._unlisted * is_usual


class Genomes:
    """The tallied sites of an alignment that weigh anything, with their weights in whole units."""

    def __init__(self, tally: Tally, units: np.ndarray, workers: Workers) -> None:
        self.tally, self.workers = tally, workers
        self._is_kept = units > 0
        self.sites, self.units = tally.sites[self._is_kept], units[self._is_kept]
        self.base, self.called = tally.base[self._is_kept], tally.called[self._is_kept]
        self.dissenters = tally.dissenters[self._is_kept]
        source = tally.alignment.for_kernels()
        self.rows = SparseRows(source, self.sites, tally.bits, self.base, self.units)

    def reweighted(self, units: np.ndarray, workers: Workers) -> "Genomes":
        every_unit = np.zeros(len(self._is_kept), np.int64)
        every_unit[self._is_kept] = units
        return Genomes(self.tally, every_unit, workers)

    @cached_property
    def usual_unit(self) -> int:
        """What a typical change costs."""
        return int(np.median(self.units)) if len(self.units) else 1

    def tree(self, parent: np.ndarray, rows: np.ndarray, spare: int = 0) -> MutationTree:
        """From a Tree's `parent`, and each leaf's row. A lone leaf gains a root."""
        if len(parent) == 1:
            parent, rows = np.array([1, NONE], np.int32), np.append(rows, NONE)
        return MutationTree(self.rows, parent, rows.astype(np.int32, copy=False), spare)

    def length(self, tree: MutationTree) -> int:
        """In units. Costs O(calls), and the nodes above them that they sway."""
        return self._from_leaves(tree, Rule(), reconstructs=False).units

    def fit(self, tree: MutationTree, rule: Rule) -> Fitted:
        return self._from_leaves(tree, rule, reconstructs=True)

    def refit(self, tree: MutationTree, rule: Rule) -> Fitted:
        """As `fit`, but from the tree's own mutations, which are far fewer than the calls."""
        tasks = spans(0, len(self.sites), -(-len(self.sites) // self.task_count(tree.node_count)))
        return self._joined(lambda span: self.hartigan(tree, rule).refit_sites(*span), tasks)

    def hartigan(self, tree: MutationTree, rule: Rule) -> Hartigan:
        preferred = np.zeros_like(self.base) if rule.preferred is None else rule.preferred
        return Hartigan(tree, preferred, rule.acctran, rule.lists_alternatives)

    def task_count(self, size: int) -> int:
        if self.workers.threads == 1:
            return 1
        return min(size // _LEAST_TASK + 1, _TASKS_PER_THREAD * self.workers.threads)

    def _from_leaves(self, tree: MutationTree, rule: Rule, reconstructs: bool) -> Fitted:
        starts, calls = tree.calls_by_site()
        shares = np.linspace(0, len(calls), self.task_count(len(calls)) + 1)[1:-1]
        bounds = [0, *starts.searchsorted(shares).tolist(), len(self.sites)]

        def fit_span(span: tuple[int, int]) -> tuple[int, np.ndarray]:
            return self.hartigan(tree, rule).fit_sites(*span, starts, calls, reconstructs)

        return self._joined(fit_span, list(pairwise(bounds)))

    def _joined(
        self,
        work: Callable[[tuple[int, int]], tuple[int, np.ndarray]],
        tasks: list[tuple[int, int]],
    ) -> Fitted:
        parts = list(self.workers.map(work, tasks))
        mutations = concatenated([own for _, own in parts], MUTATION)
        return Fitted(sum(units for units, _ in parts), mutations)


def unweighted(alignment: Alignment, workers: Workers) -> Genomes:
    """As if each site that is not excluded were unordered, and weighed 1."""
    sites = variable_sites(alignment)
    return Genomes(Tally(alignment, sites), np.ones(len(sites), np.int64), workers)


class Collapsed(NamedTuple):
    parent: np.ndarray
    rows: np.ndarray
    mutations: np.ndarray
    origins: np.ndarray  # by node, the one that it was


def without_bare_branches(tree: MutationTree, mutations: np.ndarray) -> Collapsed:
    """Collapse the inner branches that have none of these mutations, which are used up."""
    is_listed = np.zeros(tree.node_count, np.uint8)
    is_listed[mutations["node"]] = True
    parent, rows, origins = tree.columns(is_listed)
    numbers = np.empty(tree.node_count, np.int32)
    numbers[origins] = np.arange(len(parent))
    mutations["node"] = numbers[mutations["node"]]
    return Collapsed(parent, rows, mutations, origins)


def concatenated(parts: list[np.ndarray], record: np.dtype) -> np.ndarray:
    """As bytes, since NumPy joins records field by field."""
    if len(parts) == 1:
        return parts[0]
    return np.concatenate([np.empty(0, np.uint8), *(own.view(np.uint8) for own in parts)]).view(
        record
    )
