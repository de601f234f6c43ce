"""Adding samples and moving subtrees (SPR), many at a time.

Threads look for places in a tree that stands still. The moves are then made one after another,
each priced again, since those before it may have changed the tree.
"""

import cython
import numpy as np
from cython.cimports.parstools.kernels.search.randomness import Random
from cython.cimports.parstools.kernels.sparse.finder import Finder, Price
from cython.cimports.parstools.kernels.sparse.grafts import Grafter
from cython.cimports.parstools.kernels.sparse.layouts import NONE, Move, Moves
from cython.cimports.parstools.kernels.sparse.tree import MutationTree
from cython.cimports.parstools.kernels.types import Index, Ints, Long, Longs

from parstools.kernels.arrays import doubled, record_type

MOVE = record_type(Move(0, 0, 0))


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
    grafter: Grafter = Grafter(tree)
    with cython.nogil:
        for at in range(samples.shape[0]):
            grafter.scion.spell_sample(samples[at])
            joint: Index = grafter.joint_on_branch(places[at])
            grafter.join(tree.add_node(samples[at]), joint)


def rival_places(
    finder: Finder, nodes: Ints, radius: Long, slack: Long, halt: Longs
) -> np.ndarray:
    """The moves of these subtrees that cost no more than `slack` over their cheapest place.

    A search starts from the first ancestor that costs over `radius` more than the place that the
    subtree has. One with no change on its branch has nothing to gain, and stays.
    """
    tree: MutationTree = finder.tree
    moves: Moves = np.empty(nodes.shape[0] + 1, MOVE)
    count: Index = 0
    with cython.nogil:
        for at in range(nodes.shape[0]):
            node: Index = nodes[at]
            length: Long = tree.branch_length(node)
            if not length or node == tree.root or halt[0]:
                continue
            finder.query.spell_subtree(node)
            finder.begin()
            home: Index = tree.parent(node)
            top: Index = home
            while top != tree.root and finder.price(top).at_node <= length + radius:
                top = tree.parent(top)
            finder.search(top, length + slack, slack, node)
            finder.found[finder.found_count] = top
            for place in range(finder.found_count + 1):
                rival: Index = finder.found[place]
                price: Price = finder.price(rival)
                cost: Long = price.at_node if rival == top else price.on_branch
                if cost > finder.bound or (rival == home and cost == length):
                    continue
                if count == moves.shape[0]:
                    with cython.gil:
                        moves = doubled(moves)
                moves[count] = Move(node, rival, cost - length)
                count += 1
    return np.asarray(moves)[:count]


def make_moves(tree: MutationTree, moves: Moves, random: Random) -> int:
    """For each subtree, one of its cheapest moves at random, if that still adds nothing. Where
    none gains, staying is one of the choices. Returns the length that was saved."""
    grafter: Grafter = Grafter(tree)
    saved: Long = 0
    start: Index = 0
    with cython.nogil:
        while start < moves.shape[0]:
            node: Index = moves[start].node
            best: Move = Move(node, NONE, 0)
            ties: Index = 1
            while start < moves.shape[0] and moves[start].node == node:
                if moves[start].added <= best.added:
                    ties = 1 if moves[start].added < best.added else ties + 1
                    if random.below(ties) == 0:
                        best = moves[start]
                start += 1
            if best.place != NONE:
                saved += move_if_no_longer(grafter, node, best.place)
    return saved


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def move_if_no_longer(grafter: Grafter, node: Index, place: Index) -> Long:
    """Returns the length saved."""
    home: Index = grafter.tree.parent(node)
    if home == NONE or grafter.tree.is_within(place, node):
        return 0
    if place != grafter.tree.root and grafter.tree.parent(place) == NONE:  # it was left bare
        return 0
    grafter.scion.spell_subtree(node)
    saved: Long = grafter.tree.branch_length(node) - grafter.cost_on_branch(place)
    if saved < 0:
        return 0
    joint: Index = grafter.joint_on_branch(place)
    grafter.tree.unlink(node)
    grafter.join(node, joint)
    while grafter.tree.nodes[home].first_child == NONE:
        bare: Index = home
        home = grafter.tree.parent(bare)
        saved += grafter.tree.branch_length(bare)
        grafter.tree.clear_branch(bare)
        grafter.tree.unlink(bare)
    return saved
