"""Ancestral states, and the changes that they put on each branch."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from parstools.kernels import runs
from parstools.methods.parsimony.characters import Characters
from parstools.methods.parsimony.column_changes import ColumnChanges, DenseChanges, SparseChanges
from parstools.methods.parsimony.costed import CostedReconstruction
from parstools.methods.parsimony.sparse import lowest_states
from parstools.model.arrays import offsets_of
from parstools.model.changes import Changes
from parstools.model.tree import Tree
from parstools.workers import Workers


class Reconstruction:
    """One most parsimonious reconstruction on a rooted tree (Swofford and Maddison 1987).

    Where a change could go on either of two branches, it goes on the one nearer the root under
    `acctran`, and otherwise on the other (DELTRAN). Remaining ties go to the lowest state.
    For DNA, `root_prefers` may give each site a state that the root takes if it can.
    """

    def __init__(
        self,
        characters: Characters,
        tree: Tree,
        workers: Workers | None = None,
        acctran: bool = True,
        root_prefers: np.ndarray | None = None,
    ) -> None:
        self.characters = characters
        self.tree = tree
        self._plain: ColumnChanges
        if characters.is_sparse or root_prefers is not None:
            self._plain = SparseChanges(characters, tree, acctran, root_prefers)
        else:
            self._plain = DenseChanges(characters, tree, workers or Workers(), acctran)
        self._costed = [
            CostedReconstruction(part, characters.units(part), tree, characters.rows(tree), acctran)
            for part in characters.costed
        ]

    @property
    def length(self) -> int | float:
        costed_units = sum(int(part.units.sum()) for part in self._costed)
        plain_units = int(self._plain.units[self._plain.columns].sum())
        return self.characters.to_length(plain_units + costed_units)

    def _add_up(self, by_node: bool, count: int) -> np.ndarray:
        """The length of the changes, by node or else by site."""
        plain, units = self._plain, np.zeros(count, np.int64)
        groups = plain.nodes if by_node else plain.sites[plain.columns]
        np.add.at(units, groups, plain.units[plain.columns])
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
        plain = self._plain
        sites, steps = plain.sites[plain.columns], plain.steps[plain.columns]
        base = np.maximum(steps, 0)  # a step's states 0 and 1 are the site's `step` and the next
        as_taken = steps * (plain.new - plain.old)
        order = np.lexsort((as_taken, sites, plain.nodes))
        nodes, sites = plain.nodes[order], sites[order]
        is_first = (np.diff(nodes, prepend=-1) != 0) | (np.diff(sites, prepend=-1) != 0)
        firsts, lasts = np.flatnonzero(is_first), np.flatnonzero(np.roll(is_first, -1))
        return Changes(
            nodes=nodes[firsts],
            sites=sites[firsts],
            old=(base + plain.old)[order[firsts]],
            new=(base + plain.new)[order[lasts]],
            is_certain=np.logical_and.reduceat(plain.is_certain()[order], firsts),
        )

    def root_row(self) -> np.ndarray:
        """The root's state at each site, or -1 if there is none."""
        plain = self._plain
        is_fitted = plain.root_states >= 0
        sites, steps, states = (
            own[is_fitted] for own in (plain.sites, plain.steps, plain.root_states)
        )
        row = _states_of_constant_sites(self.characters, sites)
        for part in self._costed:
            row[part.sites] = part.root_states
        row[sites[steps < 0]] = states[steps < 0]
        # An ordered site starts at its lowest step, and climbs each step that the root is above.
        ordered = steps >= 0
        row[sites[ordered]] = np.iinfo(row.dtype).max
        np.minimum.at(row, sites[ordered], steps[ordered])
        np.add.at(row, sites[ordered], states[ordered])
        return row

    def inner_states(self) -> Iterator[tuple[int, np.ndarray]]:
        """Each inner node, parents first, with its state at each site (-1 if there is none)."""
        tree, changes = self.tree, self.changes
        starts = offsets_of(np.bincount(changes.nodes, minlength=len(tree))).tolist()
        row = self.root_row()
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


def commonest_states(characters: Characters) -> np.ndarray:
    """By site: the state that most samples allow, or -1 if none has any."""
    genomes = characters.genomes
    row = _states_of_constant_sites(characters, genomes.sites)
    row[genomes.sites] = lowest_states(genomes.base)
    return row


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
    preorder = tree.preorder()
    for number, node in enumerate(preorder[~tree.is_leaf[preorder]].tolist(), 1):
        labels[node] = f"{prefix}{number}"
    named = Tree.from_labels(tree.parent, labels)
    return replace(tree, samples=named.samples, labels=named.labels, names=named.names)
