"""Ancestral states, and the changes that they put on each branch."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from parstools.errors import require_memory
from parstools.kernels.fitch import Scorer
from parstools.methods.parsimony.characters import Characters
from parstools.model.alignment import offsets_of
from parstools.model.tree import Tree
from parstools.workers import Workers


class Reconstruction:
    """One most parsimonious reconstruction on a rooted tree (Swofford and Maddison 1987).

    Where a change could go on either of two branches, it goes on the one nearer the root if
    `early` (ACCTRAN), else on the other (DELTRAN). Remaining ties go to the lowest state.
    The arrays `nodes`, `columns`, `old` and `new` have an entry for each change.
    """

    def __init__(
        self, characters: Characters, tree: Tree, workers: Workers | None = None, early: bool = True
    ) -> None:
        self.characters = characters
        self.tree = tree
        self.patterns = patterns = characters.full
        matrix, slots = characters.full_matrix
        rows = characters.rows(tree)
        what = f"ancestors for {matrix.depths.max():,} states on {len(tree):,} nodes"
        require_memory(128.0 * len(tree) * matrix.depths.max(), what, "use fewer samples")

        def reconstruct(block: int) -> tuple[np.ndarray, ...]:
            scorer = Scorer(matrix, len(tree))
            scorer.load(tree.parent, rows)
            return scorer.reconstruct(block, early)

        blocks = (workers or Workers()).map(reconstruct, range(len(matrix.depths)))
        root_planes, changes, self._doubts = zip(*blocks)
        self._column_of = np.flatnonzero(patterns.pattern_of >= 0)
        self.nodes, slot, old, new = np.concatenate(changes).T
        self.columns = self._column_of[slots[slot]]
        self.old = patterns.states[patterns.starts[slots[slot]] + old]
        self.new = patterns.states[patterns.starts[slots[slot]] + new]
        self._slot_of = np.zeros(len(patterns.sites), int)
        self._slot_of[self._column_of[slots[slots >= 0]]] = np.flatnonzero(slots >= 0)
        self._root_states = np.empty(len(self._column_of), np.int32)
        used = slots[slots >= 0]
        root_plane = np.concatenate(root_planes)[slots >= 0]
        self._root_states[used] = patterns.states[patterns.starts[used] + root_plane]

    def _add_up(self, groups: np.ndarray, count: int) -> np.ndarray:
        units = np.zeros(count, np.int64)
        np.add.at(units, groups, self.characters.units(self.patterns)[self.columns])
        return units / self.characters.scale

    def with_lengths(self) -> Tree:
        """The tree with its changes as branch lengths."""
        lengths = self._add_up(self.nodes, len(self.tree))
        lengths[-1] = np.nan
        return replace(self.tree, lengths=lengths, limit=None)

    def site_lengths(self) -> np.ndarray:
        return self._add_up(self.patterns.sites[self.columns], self.characters.alignment.site_count)

    def _certain(self) -> np.ndarray:
        """Whether all reconstructions agree on both ends of each change."""
        doubts, sites = np.hstack(self._doubts), self.patterns.sites
        doubted = np.zeros(len(self.nodes), bool)
        for step in (-1, 0, 1):  # an ordered site's neighbouring steps must be settled too
            columns = np.clip(self.columns + step, 0, len(sites) - 1)
            word, bit = np.divmod(self._slot_of[columns], 64)
            is_set = doubts[self.nodes, word] >> bit.astype(np.uint64) & 1 > 0
            doubted |= is_set & (sites[columns] == sites[self.columns])
        return ~doubted

    @cached_property
    def changes(self) -> np.ndarray:
        """Rows of (node, site, old state, new state, certain), by node and then site.

        The steps that an ordered site takes on one branch make one change.
        """
        sites, steps = self.patterns.sites[self.columns], self.patterns.steps[self.columns]
        base = np.maximum(steps, 0)
        rows = np.column_stack(
            [self.nodes, sites, base + self.old, base + self.new, self._certain()]
        )
        rows = rows[np.lexsort((steps * (self.new - self.old), sites, self.nodes))]
        firsts = np.flatnonzero(np.diff(rows[:, :2], axis=0, prepend=-1).any(axis=1))
        merged = rows[firsts]
        merged[:, 3] = rows[np.append(firsts[1:], len(rows))[: len(firsts)] - 1, 3]
        merged[:, 4] = np.minimum.reduceat(rows[:, 4], firsts)
        return merged

    def _root_row(self) -> np.ndarray:
        alignment = self.characters.alignment
        offsets, members = alignment.alphabet.arrays
        reference = alignment.reference
        row = np.where(alignment.alphabet.sizes[reference], members[offsets[reference]], -1)
        if alignment.weights is not None:
            row[alignment.weights == 0] = -1
        sites, steps = self.patterns.sites[self._column_of], self.patterns.steps[self._column_of]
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
        starts = offsets_of(np.bincount(changes[:, 0], minlength=len(tree))).tolist()
        row = self._root_row()
        path: list[int] = []
        for node in tree.postorder()[::-1].tolist():
            if tree.child_counts[node]:
                while path and path[-1] != tree.parent[node]:
                    left = changes[starts[path[-1]] : starts[path.pop() + 1]]
                    row[left[:, 1]] = left[:, 2]
                own = changes[starts[node] : starts[node + 1]]
                row[own[:, 1]] = own[:, 3]
                path.append(node)
                yield node, row.copy()


def name_inner_nodes(tree: Tree) -> Tree:
    """Call the inner nodes node1, node2, ..., in the order of Newick's opening brackets.

    Labels are kept if each inner node has one of its own that is not a support value.
    """
    inner = np.flatnonzero(tree.child_counts)
    labels = [tree.label(node) for node in range(len(tree))]
    own = [labels[node] for node in inner.tolist()]
    if all(label and label[0].isalpha() for label in own) and len(set(labels)) == len(labels):
        return tree
    prefix = "node"
    while any(
        name.startswith(prefix) and name[len(prefix) :].isdigit() for name in tree.leaf_names
    ):
        prefix += "_"
    place = np.empty(len(tree), int)
    place[tree.postorder()] = np.arange(len(tree))
    leftmost = place - tree.sum_below(np.ones(len(tree)))
    for number, node in enumerate(inner[np.lexsort((-inner, leftmost[inner]))].tolist(), 1):
        labels[node] = f"{prefix}{number}"
    named = Tree.from_labels(tree.parent, labels)
    return replace(tree, labels=named.labels, names=named.names)
