"""Tangles: connected sets of branches on which sites change more than once, close together.

Only there can another arrangement be shorter. A branch goes by the node below it.
"""

import cython
import numpy as np
from cython.cimports.parstools.kernels.sparse.genome import Genome
from cython.cimports.parstools.kernels.sparse.grafts import Grafter
from cython.cimports.parstools.kernels.sparse.layouts import NONE, Moves
from cython.cimports.parstools.kernels.sparse.tree import MutationTree
from cython.cimports.parstools.kernels.types import Bytes, Index, IntRows, Ints, Long, Longs
from cython.cimports.parstools.kernels.union_find import find


@cython.final
@cython.cclass
class Paths:
    """Walks between the ends of moves."""

    tree: MutationTree
    branches: Ints
    count: Index
    met_by: Longs  # by site: the last walk that met it
    walk_number: Long

    def __init__(self, tree: MutationTree) -> None:
        self.tree = tree
        self.branches = np.empty(tree.node_count, np.int32)
        self.met_by = np.zeros(tree.rows.sites, np.int64)
        self.walk_number = 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def walk(self, one: Index, other: Index) -> cython.void:
        """List the branches between two nodes."""
        self.count = 0
        while one != other:
            if self.tree.nodes[one].height > self.tree.nodes[other].height:
                one, other = other, one
            self.branches[self.count] = one
            self.count += 1
            one = self.tree.parent(one)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def repeats_a_site(self) -> cython.bint:
        self.walk_number += 1
        for step in range(self.count):
            at: Index = self.tree.nodes[self.branches[step]].first_mutation
            while at != NONE:
                site: Index = self.tree.mutations[at].site
                if self.met_by[site] == self.walk_number:
                    return True
                self.met_by[site] = self.walk_number
                at = self.tree.mutations[at].next_on_branch
        return False


def crossed_branches(tree: MutationTree, moves: Moves) -> np.ndarray:
    """Marks the branches whose splits some move would lose: those that its subtree passes."""
    paths: Paths = Paths(tree)
    is_crossed: Bytes = np.zeros(tree.node_count, np.uint8)
    with cython.nogil:
        for at in range(moves.shape[0]):
            place: Index = moves[at].place
            if not (moves[at].enters or tree.is_within(moves[at].node, place)):
                place = tree.parent(place)
            paths.walk(tree.parent(moves[at].node), place)
            for step in range(paths.count):
                is_crossed[paths.branches[step]] = True
    return np.asarray(is_crossed).view(bool)


def find_tangles(tree: MutationTree, moves: Moves, most_branches: Index) -> np.ndarray:
    """For each branch, one branch of its tangle, which stands for it.

    Each move in turn that passes two changes at one site joins up all that it passes, unless that
    would make a tangle too large.
    """
    paths: Paths = Paths(tree)
    leaders: Ints = np.arange(tree.node_count, dtype=np.int32)
    sizes: Ints = np.ones(tree.node_count, np.int32)
    counted_for: Longs = np.full(tree.node_count, NONE, np.int64)
    leader = cython.address(leaders[0])
    with cython.nogil:
        for at in range(moves.shape[0]):
            place: Index = moves[at].place
            if place != tree.root and tree.is_within(moves[at].node, place):
                place = tree.parent(place)  # so that the path has its branch
            paths.walk(moves[at].node, place)
            if not paths.repeats_a_site():
                continue
            size: Index = 0
            for step in range(paths.count):
                tangle: Index = find(leader, paths.branches[step])
                size += sizes[tangle] * (counted_for[tangle] != at)
                counted_for[tangle] = at
            if size <= most_branches:
                for step in range(paths.count):
                    leader[find(leader, paths.branches[step])] = tangle
                sizes[tangle] = size
        for node in range(tree.node_count):
            leader[node] = find(leader, node)
    return np.asarray(leaders)


def spell_ends(
    tree: MutationTree, genome: Genome, nodes: Ints, is_tip: Bytes, ends: Longs
) -> tuple:
    """The sites that can tell a sector's trees apart, and the states there of its `ends`, which
    index its `nodes`. The last node is the top. A tip stands for its whole subtree."""
    with cython.nogil:
        genome.clear()  # it serves first as a set of sites, each with a flag for its state
        for place in range(nodes.shape[0] - 1):
            at: Index = tree.nodes[nodes[place]].first_mutation
            while at != NONE:
                site: Index = tree.mutations[at].site
                may_inform: cython.bint = genome.is_listed[site] or not is_tip[place]
                genome.call(site, 0)
                genome.states[site] = may_inform
                at = tree.mutations[at].next_on_branch
    listed = np.sort(genome.listed[: genome.listed_count])
    sites: Ints = listed[np.asarray(genome.states)[listed] > 0]
    cells: IntRows = np.empty((ends.shape[0], sites.shape[0]), np.int32)
    with cython.nogil:
        for row in range(ends.shape[0]):
            if is_tip[ends[row]]:
                genome.spell_subtree(tree, nodes[ends[row]])
            else:
                genome.spell_ancestor(tree, nodes[ends[row]])
            for column in range(sites.shape[0]):
                cells[row, column] = genome.states[sites[column]]
    return np.asarray(sites), np.asarray(cells)


def implant(grafter: Grafter, branches: Ints, ends: Ints, parent: Ints, slots: Ints) -> None:
    """Replace a sector's branches by a tree whose leaves are its `ends`, the first being its top.

    `parent` and `slots` are from search/links.py. The new nodes have the top's states, for now.
    """
    tree: MutationTree = grafter.tree
    nodes: Ints = np.empty(parent.shape[0], np.int32)
    with cython.nogil:
        for place in range(parent.shape[0] - 1, 0, -1):
            joint: Index = ends[0] if parent[place] == NONE else nodes[parent[place]]
            if slots[place] < ends.shape[0]:
                end: Index = ends[slots[place]]
                grafter.scion.spell_subtree(tree, end)
                tree.unlink(end)
                grafter.join(end, joint)
            else:
                nodes[place] = tree.add_node(NONE)
                tree.link(nodes[place], joint)
        for at in range(branches.shape[0]):  # from below
            if tree.nodes[branches[at]].first_child == NONE and not tree.is_leaf(branches[at]):
                tree.clear_branch(branches[at])
                tree.unlink(branches[at])
