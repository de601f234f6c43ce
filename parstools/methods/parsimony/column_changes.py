"""A reconstruction of the unordered columns, by either engine. Both give the same changes."""

from typing import Protocol

import numpy as np

from parstools.kernels.parsimony.ancestors import reconstruct
from parstools.kernels.parsimony.scorer import Scorer
from parstools.kernels.parsimony.statesets import SITES_IN_LANE
from parstools.memory import require_memory
from parstools.methods.parsimony.characters import Characters
from parstools.methods.parsimony.sparse import Rule, lowest_states
from parstools.model.tree import Tree
from parstools.workers import Workers

_BYTES_PER_PLANE = 2 * 64  # a node's upper and lower sets


class ColumnChanges(Protocol):
    # By column, as in columns.py:
    sites: np.ndarray
    steps: np.ndarray
    units: np.ndarray
    root_states: np.ndarray  # -1 where the engine leaves out a column that needs no change
    # By change:
    nodes: np.ndarray
    columns: np.ndarray
    old: np.ndarray
    new: np.ndarray

    def is_certain(self) -> np.ndarray:
        """Whether all reconstructions agree on both ends of each change."""


class DenseChanges:
    """Costs O(nodes x columns / 512)."""

    def __init__(self, characters: Characters, tree: Tree, workers: Workers, acctran: bool) -> None:
        patterns = characters.full
        self.sites, self.steps = patterns.sites, patterns.steps
        self.units = characters.units(patterns)
        sets, pattern_at = characters.full_sets
        rows = characters.rows(tree)
        depth = int(sets.depths.max())
        what = f"ancestors for {depth:,} states on {len(tree):,} nodes"
        require_memory(_BYTES_PER_PLANE * len(tree) * depth, what, "use fewer samples")

        def of_block(block: int) -> tuple[np.ndarray, ...]:
            scorer = Scorer(sets, len(tree))
            scorer.load(tree.parent, rows)
            return reconstruct(scorer, block, acctran)

        root_planes, by_block, self._ambiguous = zip(
            *workers.map(of_block, range(len(sets.depths)))
        )
        # No patterns are merged here, so each has one column, and one position in the sets.
        column_of = np.flatnonzero(patterns.pattern_of >= 0)
        positions = np.flatnonzero(pattern_at >= 0)
        placed = pattern_at[positions]
        self._position_of = np.zeros(len(self.sites), int)
        self._position_of[column_of[placed]] = positions
        self.root_states = np.full(len(self.sites), -1, np.int32)
        self.root_states[column_of[placed]] = patterns.state_of(
            placed, np.concatenate(root_planes)[positions]
        )
        changes = np.concatenate(by_block)
        changed = pattern_at[changes["site"]]
        self.nodes = changes["node"]
        self.columns = column_of[changed]
        self.old = patterns.state_of(changed, changes["old_plane"])
        self.new = patterns.state_of(changed, changes["new_plane"])

    def is_certain(self) -> np.ndarray:
        ambiguous, sites = np.hstack(self._ambiguous), self.sites
        is_ambiguous = np.zeros(len(self.nodes), bool)
        for step in (-1, 0, 1):  # an ordered site's neighbouring steps must be settled too
            columns = np.clip(self.columns + step, 0, len(sites) - 1)
            lane, bit = np.divmod(self._position_of[columns], SITES_IN_LANE)
            is_marked = ambiguous[self.nodes, lane] >> bit.astype(np.uint64) & 1 > 0
            is_ambiguous |= is_marked & (sites[columns] == sites[self.columns])
        return ~is_ambiguous


class SparseChanges:
    """Costs O(calls). `root_prefers` has a state or -1 for each site of the alignment."""

    def __init__(
        self, characters: Characters, tree: Tree, acctran: bool, root_prefers: np.ndarray | None
    ) -> None:
        genomes = characters.genomes
        self.sites, self.units = genomes.sites, genomes.units
        self.steps = np.full(len(self.sites), -1)
        preferred = None
        if root_prefers is not None:
            states = root_prefers[self.sites]
            preferred = np.where(states < 0, 0, 1 << np.maximum(states, 0)).astype(np.int32)
        fitted = genomes.tree(tree.parent, characters.rows(tree))
        listed = genomes.fit(fitted, Rule(acctran, True, preferred)).mutations
        is_root = listed["node"] == fitted.root
        root = listed[is_root]
        self.root_states = lowest_states(genomes.base)
        self.root_states[root["site"]] = np.where(root["below"] < 0, -1, lowest_states(root["new"]))
        self._changes = listed[~is_root & (listed["old"] & listed["new"] == 0)]
        self.nodes, self.columns = self._changes["node"], self._changes["site"]
        self.old, self.new = (lowest_states(self._changes[end]) for end in ("old", "new"))

    def is_certain(self) -> np.ndarray:
        ends = self._changes["above"], self._changes["below"]
        return (np.bitwise_count(ends[0]) == 1) & (np.bitwise_count(ends[1]) == 1)
