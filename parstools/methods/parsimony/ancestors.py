"""Ancestral states, and the changes that they put on each branch."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from parstools.kernels import runs
from parstools.kernels.parsimony.ancestors import reconstruct
from parstools.kernels.parsimony.scorer import Scorer
from parstools.kernels.parsimony.statesets import SITES_IN_LANE
from parstools.memory import require_memory
from parstools.methods.parsimony.characters import Characters
from parstools.methods.parsimony.costed import CostedReconstruction
from parstools.model.arrays import offsets_of
from parstools.model.changes import Changes
from parstools.model.tree import Tree
from parstools.workers import Workers

_BYTES_PER_PLANE = 2 * 64  # a node's upper and lower sets


class Reconstruction:
    """One most parsimonious reconstruction on a rooted tree (Swofford and Maddison 1987).

    Where a change could go on either of two branches, it goes on the one nearer the root under
    `acctran`, and otherwise on the other (DELTRAN). Remaining ties go to the lowest state.
    Costs O(nodes x columns / 512).
    """

    def __init__(
        self,
        characters: Characters,
        tree: Tree,
        workers: Workers | None = None,
        acctran: bool = True,
    ) -> None:
        self.characters = characters
        self.tree = tree
        self.patterns = patterns = characters.full
        sets, pattern_at = characters.full_sets
        rows = characters.rows(tree)
        depth = int(sets.depths.max())
        what = f"ancestors for {depth:,} states on {len(tree):,} nodes"
        require_memory(_BYTES_PER_PLANE * len(tree) * depth, what, "use fewer samples")

        def of_block(block: int) -> tuple[np.ndarray, ...]:
            scorer = Scorer(sets, len(tree))
            scorer.load(tree.parent, rows)
            return reconstruct(scorer, block, acctran)

        blocks = (workers or Workers()).map(of_block, range(len(sets.depths)))
        root_planes, by_block, self._ambiguous = zip(*blocks)
        # No patterns are merged here, so each has one column, and one position in the sets.
        self._column_of = np.flatnonzero(patterns.pattern_of >= 0)
        positions = np.flatnonzero(pattern_at >= 0)
        placed = pattern_at[positions]
        self._position_of = np.zeros(len(patterns.sites), int)
        self._position_of[self._column_of[placed]] = positions
        self._root_states = np.empty(len(self._column_of), np.int32)
        self._root_states[placed] = patterns.state_of(
            placed, np.concatenate(root_planes)[positions]
        )
        # These have an entry for each change in a column.
        changes = np.concatenate(by_block)
        changed = pattern_at[changes["site"]]
        self._nodes = changes["node"]
        self._columns = self._column_of[changed]
        self._old = patterns.state_of(changed, changes["old_plane"])
        self._new = patterns.state_of(changed, changes["new_plane"])
        self._costed = [
            CostedReconstruction(part, characters.units(part), tree, rows, acctran)
            for part in characters.costed
        ]

    def _add_up(self, by_node: bool, count: int) -> np.ndarray:
        """The length of the changes, by node or else by site."""
        units = np.zeros(count, np.int64)
        groups = self._nodes if by_node else self.patterns.sites[self._columns]
        np.add.at(units, groups, self.characters.units(self.patterns)[self._columns])
        for part in self._costed:
            np.add.at(units, part.changes.nodes if by_node else part.changes.sites, part.units)
        return units / self.characters.scale

    def with_lengths(self) -> Tree:
        """The tree with its changes as branch lengths."""
        lengths = self._add_up(by_node=True, count=len(self.tree))
        lengths[-1] = np.nan
        return replace(self.tree, lengths=lengths, limit=None)

    def site_lengths(self) -> np.ndarray:
        return self._add_up(by_node=False, count=self.characters.alignment.site_count)

    def _is_certain(self) -> np.ndarray:
        """Whether all reconstructions agree on both ends of each change in a column."""
        ambiguous, sites = np.hstack(self._ambiguous), self.patterns.sites
        is_ambiguous = np.zeros(len(self._nodes), bool)
        for step in (-1, 0, 1):  # an ordered site's neighbouring steps must be settled too
            columns = np.clip(self._columns + step, 0, len(sites) - 1)
            lane, bit = np.divmod(self._position_of[columns], SITES_IN_LANE)
            is_marked = ambiguous[self._nodes, lane] >> bit.astype(np.uint64) & 1 > 0
            is_ambiguous |= is_marked & (sites[columns] == sites[self._columns])
        return ~is_ambiguous

    @cached_property
    def changes(self) -> Changes:
        """By node and then site."""
        if not self._costed:
            return self._changes_in_columns()
        parts = [self._changes_in_columns(), *(part.changes for part in self._costed)]
        changes = Changes(*map(np.concatenate, zip(*parts)))
        order = np.lexsort((changes.sites, changes.nodes))
        return Changes(*(column[order] for column in changes))

    def _changes_in_columns(self) -> Changes:
        """The steps that an ordered site takes on a branch are one."""
        sites, steps = self.patterns.sites[self._columns], self.patterns.steps[self._columns]
        base = np.maximum(steps, 0)  # a step's states 0 and 1 are the site's `step` and the next
        as_taken = steps * (self._new - self._old)
        order = np.lexsort((as_taken, sites, self._nodes))
        nodes, sites = self._nodes[order], sites[order]
        is_first = (np.diff(nodes, prepend=-1) != 0) | (np.diff(sites, prepend=-1) != 0)
        firsts, lasts = np.flatnonzero(is_first), np.flatnonzero(np.roll(is_first, -1))
        return Changes(
            nodes=nodes[firsts],
            sites=sites[firsts],
            old=(base + self._old)[order[firsts]],
            new=(base + self._new)[order[lasts]],
            is_certain=np.logical_and.reduceat(self._is_certain()[order], firsts),
        )

    def _root_row(self) -> np.ndarray:
        sites, steps = self.patterns.sites[self._column_of], self.patterns.steps[self._column_of]
        row = _states_of_constant_sites(self.characters, sites)
        for part in self._costed:
            row[part.sites] = part.root_states
        row[sites[steps < 0]] = self._root_states[steps < 0]
        # An ordered site starts at its lowest step, and climbs each step that the root is above.
        ordered = steps >= 0
        row[sites[ordered]] = np.iinfo(row.dtype).max
        np.minimum.at(row, sites[ordered], steps[ordered])
        np.add.at(row, sites[ordered], self._root_states[ordered])
        return row

    def inner_states(self) -> Iterator[tuple[int, np.ndarray]]:
        """Each inner node, parents first, with its state at each site (-1 if there is none)."""
        tree, changes = self.tree, self.changes
        starts = offsets_of(np.bincount(changes.nodes, minlength=len(tree))).tolist()
        row = self._root_row()
        path: list[int] = []
        for node in tree.postorder()[::-1].tolist():
            if not tree.is_leaf[node]:
                while path and path[-1] != tree.parent[node]:
                    finished = path.pop()
                    undone = slice(starts[finished], starts[finished + 1])
                    row[changes.sites[undone]] = changes.old[undone]
                own = slice(starts[node], starts[node + 1])
                row[changes.sites[own]] = changes.new[own]
                path.append(node)
                yield node, row.copy()


def _states_of_constant_sites(characters: Characters, changing: np.ndarray) -> np.ndarray:
    """A state of each site that is not `changing`, or -1 if no sample has one. The reference may
    come from other samples, so it counts only where one of these has its code."""
    alignment = characters.alignment
    is_missing = alignment.alphabet.sizes == 0
    codes = alignment.reference.copy()
    others = np.setdiff1d(characters.variable_sites, changing)
    cells = alignment.columns(others)
    codes[others] = cells[np.arange(len(others)), is_missing[cells].argmin(axis=1)]
    offsets, members = alignment.alphabet.arrays
    row = np.where(is_missing[codes], -1, members[offsets[codes]])
    unknown = runs.coverage(alignment.runs, is_missing.view(np.uint8), alignment.site_count)
    row[unknown == len(alignment)] = -1
    if alignment.weights is not None:
        row[alignment.weights == 0] = -1
    return row


def name_inner_nodes(tree: Tree) -> Tree:
    """Call the inner nodes node1, node2, ..., in the order of Newick's opening brackets.

    Labels are kept if each inner node has one of its own that is not a support value.
    """
    inner = np.flatnonzero(~tree.is_leaf)
    labels = [tree.label(node) for node in range(len(tree))]
    own = [labels[node] for node in inner.tolist()]
    if all(label and label[0].isalpha() for label in own) and len(set(labels)) == len(labels):
        return tree
    prefix = "node"
    while any(
        name.startswith(prefix) and name[len(prefix) :].isdigit() for name in tree.leaf_names
    ):
        prefix += "_"
    leftmost = tree.leaf_order().starts
    for number, node in enumerate(inner[np.lexsort((-inner, leftmost[inner]))].tolist(), 1):
        labels[node] = f"{prefix}{number}"
    named = Tree.from_labels(tree.parent, labels)
    return replace(tree, samples=named.samples, labels=named.labels, names=named.names)
