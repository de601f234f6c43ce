"""Adding samples and moving subtrees (SPR), many at a time.

Threads look for places in a tree that stands still. The moves are then made one after another,
each priced again, since those before it may have changed the tree.
"""

import cython
import numpy as np
from cython.cimports.parstools.kernels.hashing import key_of, scramble
from cython.cimports.parstools.kernels.search.randomness import Random
from cython.cimports.parstools.kernels.sparse.finder import Finder
from cython.cimports.parstools.kernels.sparse.genome import Genome
from cython.cimports.parstools.kernels.sparse.grafts import Grafter
from cython.cimports.parstools.kernels.sparse.layouts import NONE, Move, Moves, Node, has_several
from cython.cimports.parstools.kernels.sparse.tree import MutationTree
from cython.cimports.parstools.kernels.types import Bytes, Index, Ints, Long, Longs, Word

from parstools.kernels.arrays import doubled, record_type

MOVE = record_type(Move(0, 0, 0, 0))


def places_for_samples(finder: Finder, samples: Ints) -> np.ndarray:
    """For each, a node on whose branch it costs least."""
    places: Ints = np.empty(samples.shape[0], np.int32)
    root: Index = finder.tree.root
    with cython.nogil:
        for at in range(samples.shape[0]):
            finder.query.spell_sample(samples[at])
            finder.begin()
            finder.search(root, finder.price(root).at_node - 1, -1, NONE)
            places[at] = finder.found[finder.found_count - 1] if finder.found_count else root
    return np.asarray(places)


def add_samples(tree: MutationTree, samples: Ints, places: Ints) -> None:
    grafter: Grafter = Grafter(tree, Genome(tree.rows))
    with cython.nogil:
        for at in range(samples.shape[0]):
            grafter.scion.spell_sample(samples[at])
            joint: Index = grafter.joint_on_branch(places[at])
            grafter.join(tree.add_node(samples[at]), joint)


@cython.final
@cython.cclass
class Rivals:
    """Lists the other places where subtrees could go.

    A search starts from the first ancestor that costs over `radius` more than the place that the
    subtree has. It keeps the places within `slack` of the cheapest. Most lie on branches that gain
    one of the subtree's states. It may also slide into a clade at whose sites it is missing. Up to
    `slide_steps` nodes are looked at for that. Such clades are marked in `is_entered`, and one of
    them is listed, at random.
    """

    finder: Finder
    tree: MutationTree
    radius: Long
    slack: Long
    slide_steps: Index
    is_entered: Bytes
    seed: Word
    moves: Moves
    count: Index

    def __init__(
        self,
        finder: Finder,
        radius: Long,
        slack: Long,
        slide_steps: Index,
        is_entered: Bytes,
        seed: Word,
    ) -> None:
        self.finder, self.tree = finder, finder.tree
        self.radius, self.slack = radius, slack
        self.slide_steps, self.is_entered, self.seed = slide_steps, is_entered, seed

    def of_nodes(self, nodes: Ints, halt: Longs) -> np.ndarray:
        self.moves = np.empty(nodes.shape[0] + 1, MOVE)
        self.count = 0
        with cython.nogil:
            for at in range(nodes.shape[0]):
                own: Node = self.tree.nodes[nodes[at]]
                can_move: cython.bint = (
                    own.first_mutation != NONE or own.first_n_run < own.n_run_stop
                )
                if can_move and own.parent != NONE and not halt[0]:
                    self.list_moves(nodes[at])
        return np.asarray(self.moves)[: self.count]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def list_moves(self, node: Index) -> cython.int:
        length: Long = self.tree.branch_length(node)
        self.finder.query.spell_subtree(self.tree, node)
        self.finder.begin()
        top: Index = self.tree.parent(node)
        while top != self.tree.root and self.finder.price(top).at_node <= length + self.radius:
            top = self.tree.parent(top)
        self.finder.search(top, length + self.slack, self.slack, node)
        self.offer(node, top, self.finder.price(top).at_node, length)
        for at in range(self.finder.found_count):
            place: Index = self.finder.found[at]
            self.offer(node, place, self.finder.price(place).on_branch, length)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def offer(self, node: Index, place: Index, cost: Long, length: Long) -> cython.int:
        if cost > self.finder.bound:
            return 0
        enters: cython.bint = self.can_enter(place, cost)
        self.add(Move(node, place, cost - length, enters))
        if enters and self.slide_steps and self.has_doubtful_cells(node):
            clade: Index = self.slide(node, place, cost)
            if clade != NONE:
                self.add(Move(node, clade, cost - length, True))
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def has_doubtful_cells(self, node: Index) -> cython.bint:
        at: Index = self.tree.nodes[node].first_mutation
        while at != NONE and not has_several(self.tree.mutations[at].new):
            at = self.tree.mutations[at].next_on_branch
        return at != NONE or self.tree.nodes[node].first_n_run < self.tree.nodes[node].n_run_stop

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def slide(self, node: Index, top: Index, cost: Long) -> Index:
        """One of the clades below `top` that the subtree can reach at no more cost, or NONE."""
        chosen: Index = NONE
        highest_draw: Word = 0
        below: Index = self.tree.after(top, top)
        for _ in range(self.slide_steps):
            if below == NONE:
                break
            if below == node or not self.can_enter(below, cost):
                below = self.tree.after_subtree(below, top)
                continue
            self.is_entered[below] = True
            draw: Word = scramble(self.seed + key_of(node) + below)
            if draw >= highest_draw:
                chosen, highest_draw = below, draw
            below = self.tree.after(below, top)
        return chosen

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def can_enter(self, place: Index, cost: Long) -> cython.bint:
        return not self.tree.is_leaf(place) and self.finder.price(place).at_node == cost

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def add(self, move: Move) -> cython.int:
        if move.place == self.tree.parent(move.node) and not move.added:  # it is there now
            return 0
        if self.count == self.moves.shape[0]:
            with cython.gil:
                self.moves = doubled(self.moves)
        self.moves[self.count] = move
        self.count += 1
        return 0


def make_moves(tree: MutationTree, moves: Moves, random: Random) -> None:
    """For each subtree, one of its cheapest moves at random, if that still adds nothing. Where
    none gains, staying is one of the choices."""
    grafter: Grafter = Grafter(tree, Genome(tree.rows))
    start: Index = 0
    with cython.nogil:
        while start < moves.shape[0]:
            node: Index = moves[start].node
            best: Move = Move(node, NONE, 0, False)
            ties: Index = 1
            while start < moves.shape[0] and moves[start].node == node:
                if moves[start].added <= best.added:
                    ties = 1 if moves[start].added < best.added else ties + 1
                    if random.below(ties) == 0:
                        best = moves[start]
                start += 1
            if best.place != NONE:
                move_if_no_longer(grafter, best)


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def move_if_no_longer(grafter: Grafter, move: Move) -> cython.int:
    node: Index = move.node
    place: Index = move.place
    home: Index = grafter.tree.parent(node)
    if home == NONE or grafter.tree.is_within(place, node):
        return 0
    if place != grafter.tree.root and grafter.tree.parent(place) == NONE:  # it was left bare
        return 0
    grafter.scion.spell_subtree(grafter.tree, node)
    cost: Long = grafter.cost_at(place) if move.enters else grafter.cost_on_branch(place)
    if cost > grafter.tree.branch_length(node):
        return 0
    joint: Index = place if move.enters else grafter.joint_on_branch(place)
    grafter.tree.unlink(node)
    grafter.join(node, joint)
    while grafter.tree.nodes[home].first_child == NONE:
        bare: Index = home
        home = grafter.tree.parent(bare)
        grafter.tree.clear_branch(bare)
        grafter.tree.unlink(bare)
    return 0
