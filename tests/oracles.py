"""The naive definitions that the fast code is held to, and random inputs for them."""

import itertools
import math
import random

import networkx as nx
import numpy as np

from parstools.model.tree import Tree

BASES = {
    **{base: {base} for base in "ACGT"},
    **{"R": set("AG"), "Y": set("CT"), "K": set("GT"), "B": set("CGT")},
    **dict.fromkeys("N-?", frozenset("ACGT")),
}


def evolved_rows(rng, count, sites, rate=0.15, noise=0.1, states="ACGT", odd="N-?RYKB"):
    """Sequences that copy earlier ones, so with duplicates and ties, and some odd symbols."""
    rows = [rng.choices(states, k=sites)]
    while len(rows) < count:
        change = rng.choice([0, rate, rate])
        rows.append([rng.choice(states) if rng.random() < change else s for s in rng.choice(rows)])
    rng.shuffle(rows)
    return ["".join(rng.choice(odd) if rng.random() < noise else s for s in row) for row in rows]


def random_tree(rng, count, degrees=(1, 2, 2, 2, 3, 5)):
    """A tree on s0, s1, ..., with polytomies and unary nodes unless `degrees` rules them out."""
    parent, loose = [-1] * count, list(range(count))
    while len(loose) > 1:
        rng.shuffle(loose)
        for _ in range(min(rng.choice(degrees), len(loose))):
            parent[loose.pop()] = len(parent)
        loose.append(len(parent))
        parent.append(-1)
    return Tree.from_labels(parent, [f"s{n}" if n < count else None for n in range(len(parent))])


def hamming(first, second):
    return sum(not BASES[a] & BASES[b] for a, b in zip(first, second))


def overlap(first, second):
    return sum(a not in "N-?" and b not in "N-?" for a, b in zip(first, second))


def unit_cost(a, b):
    return a != b


def labellings(tree, cells, states, cost=unit_cost):
    """Every way to give each node a state, with its cost. `cells` has each sample's state set."""
    choices = [
        sorted(states if tree.child_counts[node] else cells[int(tree.label(node)[1:])])
        for node in range(len(tree))
    ]
    for chosen in itertools.product(*choices):
        yield sum(cost(chosen[up], own) for own, up in zip(chosen, tree.parent[:-1])), chosen


def sankoff(tree, cells, states, cost=unit_cost):
    below = [dict.fromkeys(states, 0) for _ in range(len(tree))]
    for node in tree.leaves:
        allowed = cells[int(tree.label(node)[1:])]
        below[node] = {state: 0 if state in allowed else math.inf for state in states}
    for node, up in enumerate(tree.parent[:-1]):
        for state in states:
            below[up][state] += min(below[node][own] + cost(state, own) for own in states)
    return min(below[-1].values())


def length(tree, rows):
    return sum(sankoff(tree, [BASES[s] for s in column], "ACGT") for column in zip(*rows))


def tree_from_edges(edges, count):
    """Vertices below `count` are the leaves s0, s1, ..."""
    first, second = np.array(edges).T
    labels = np.array([v if v < count else -1 for v in range(np.max(edges) + 1)], np.int32)
    names = [f"s{n}" for n in range(count)]
    return Tree.from_edges(first, second, np.full(len(edges), np.nan), labels, names, np.max(edges))


def all_trees(count):
    """Every unrooted binary tree on three or more leaves."""
    shapes = [[(0, count), (1, count), (2, count)]]
    for leaf in range(3, count):
        inner = count + leaf - 2
        shapes = [
            [*edges[:at], *edges[at + 1 :], (a, inner), (b, inner), (leaf, inner)]
            for edges in shapes
            for at, (a, b) in enumerate(edges)
        ]
    return [tree_from_edges(edges, count) for edges in shapes]


def split_of_each_node(tree):
    """For each node but the root, the side of its branch that lacks the smallest name."""
    below = [set() if tree.child_counts[node] else {tree.label(node)} for node in range(len(tree))]
    for node, up in enumerate(tree.parent[:-1]):
        below[up] |= below[node]
    everything, anchor = below[-1], min(below[-1])
    return [frozenset(everything - side if anchor in side else side) for side in below[:-1]]


def splits(tree):
    return frozenset(s for s in split_of_each_node(tree) if 1 < len(s) < len(tree.leaves) - 1)


def path_lengths(tree):
    """The path length between each pair of leaves, by name."""
    sides, names = split_of_each_node(tree), tree.leaf_names
    return {
        (a, b): sum(size for side, size in zip(sides, tree.lengths) if (a in side) != (b in side))
        for a, b in itertools.combinations(sorted(names), 2)
    }


def seeds(count):
    return [random.Random(seed) for seed in range(count)]


def neighbours(tree, moves):
    """Every tree one move away, by cutting and joining a graph."""
    count = len(tree.leaves)
    ids = [int(tree.label(n)[1:]) if tree.label(n) else count + n for n in range(len(tree))]
    whole = nx.Graph((ids[node], ids[up]) for node, up in enumerate(tree.parent[:-1]))
    for ends in whole.edges:
        graph = whole.copy()
        graph.remove_edge(*ends)
        places, homes = [], []
        for end in ends:
            homes.append(set(graph[end]))
            if end >= count:
                graph.add_edge(*graph[end])
                graph.remove_node(end)
                side = nx.node_connected_component(graph, min(homes[-1]))
            places.append(list(graph.subgraph(side).edges) if end >= count else [()])
        for chosen in itertools.product(*places):
            moved = [(set(place), home) for place, home in zip(chosen, homes) if set(place) != home]
            if (moves != "tbr" and len(moved) > 1) or (
                moves == "nni" and any(not a & b for a, b in moved)
            ):
                continue
            edges = [edge for edge in graph.edges if set(edge) not in map(set, chosen)]
            edges += [ends, *((end, v) for end, place in zip(ends, chosen) for v in place)]
            yield tree_from_edges(edges, count)
