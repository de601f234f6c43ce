import itertools

import networkx as nx
import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from parstools.methods.clusters import linkage, spanning
from parstools.methods.distances import AlignmentDistances
from parstools.methods.parsimony import Characters
from parstools.methods.parsimony.bounds import bounds
from parstools.model import distances as distance_model
from parstools.model.distances import DistanceMatrix
from parstools.model.edges import Edges
from parstools.workers import Workers

import oracles
from harness import alignment_of
from oracles import evolved_rows, seeds

WORKERS = Workers(2)


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(distance_model, "_BATCH_CELLS", 1)


def random_distances(rng, count):
    """From sequences, or a matrix that is no metric and is full of ties."""
    if rng.random() < 0.5:
        rows = evolved_rows(rng, count, rng.choice([8, 900]), rng.choice([0.003, 0.1]), 0.01)
        distances = AlignmentDistances(alignment_of(rows, kind="dna"))
        return distances, distances.square(WORKERS)
    choices = rng.choice([[0, 1, 2], [0.1, 0.2, 0.3, 0.7], range(200), [3]])
    values = squareform(np.array(rng.choices(choices, k=count * (count - 1) // 2), float))
    return DistanceMatrix([f"s{n}" for n in range(count)], values), values


def graph_of(values):
    graph = nx.empty_graph(len(values))
    pairs = itertools.combinations(range(len(values)), 2)
    graph.add_weighted_edges_from((i, j, values[i, j]) for i, j in pairs)
    return graph


def as_edges(names, values):
    first, second = np.array(np.triu_indices(len(values), 1), np.int32)
    return Edges(names, first, second, values[first, second])


def test_the_tree_is_minimal_whole_listed_or_in_parts():
    for rng in seeds(60):
        distances, values = random_distances(rng, rng.choice([1, 2, 3, 20, 150]))
        expected = sorted(
            w for *_, w in nx.minimum_spanning_tree(graph_of(values)).edges(data="weight")
        )
        total = rng.randint(1, 7)
        parts = [
            spanning.minimum_spanning_tree(distances, WORKERS, (k + 1, total)) for k in range(total)
        ]
        joined = map(np.concatenate, zip(*((p.first, p.second, p.lengths) for p in parts)))
        for source in (
            distances,
            as_edges(distances.names, values),
            Edges(distances.names, *joined),
        ):
            tree = spanning.minimum_spanning_tree(source, WORKERS)
            assert tree.lengths.tolist() == expected
            assert (values[tree.first, tree.second] == tree.lengths).all()
            assert not tree.components().any()


def test_the_cladogram_has_the_trees_weight_and_stands_at_its_centre():
    for rng in seeds(60):
        rows = evolved_rows(rng, rng.randint(1, 15), 30)
        alignment = alignment_of(rows, kind="dna")
        tree = spanning.minimum_spanning_tree(AlignmentDistances(alignment), WORKERS)
        cladogram = spanning.cladogram(tree)
        assert sorted(cladogram.leaf_names) == sorted(alignment.names)
        weight = tree.lengths.sum()
        assert (
            np.nansum(cladogram.lengths)
            == Characters(alignment).labelled_length(cladogram)
            == weight
        )
        graph = nx.Graph(zip(tree.first.tolist(), tree.second.tolist()))
        assert cladogram.name_ids[-1] in (nx.center(graph) if graph else [0])


@pytest.mark.parametrize("most_ties", [0, 200, 10**6])
def test_single_linkage_is_scipys_with_the_first_closest_pairs(most_ties, monkeypatch):
    monkeypatch.setattr(linkage, "_MOST_TIES", most_ties)
    for rng in seeds(50):
        count = rng.choice([2, 3, 20, 100])
        distances, values = random_distances(rng, count)
        expected = hierarchy.linkage(squareform(values), "single")
        members, pairs = [[n] for n in range(count)], []
        for left, right in expected[:, :2].astype(int):
            block = values[np.ix_(members[left], members[right])]
            row, column = np.unravel_index(block.argmin(), block.shape)
            pairs.append([members[left][row], members[right][column]])
            members.append(members[left] + members[right])
        for source in (distances, as_edges(distances.names, values)):
            found = linkage.single(source, WORKERS)
            merges = np.column_stack([found.sides, found.heights, found.sizes()[count:]])
            assert (merges == expected).all()
            assert found.closest_pairs.tolist() == pairs


def test_ties_agree_with_enumeration():
    for rng in seeds(60):
        count = rng.randint(2, 6)
        distances, values = random_distances(rng, count)
        pairs = list(itertools.combinations(range(count), 2))
        trees = [
            (round(sum(values[pair] for pair in chosen), 9), set(chosen))
            for chosen in itertools.combinations(pairs, count - 1)
            if len(graph := nx.Graph(chosen)) == count and nx.is_tree(graph)
        ]
        least = min(weight for weight, _ in trees)
        best = [chosen for weight, chosen in trees if weight == least]
        edges, in_all = spanning.all_ties(distances, WORKERS)
        found = list(zip(edges.first.tolist(), edges.second.tolist()))
        assert sorted(found) == sorted(set.union(*best))
        assert set(itertools.compress(found, in_all)) == set.intersection(*best)


def test_bounds_hold_with_missing_data_and_pairs_that_share_no_site():
    trees = oracles.all_trees(5)
    for rng in seeds(150):
        rows = evolved_rows(rng, 5, rng.randint(1, 6), 0.8, rng.choice([0, 0.3, 0.6]), odd="NN-R")
        alignment = alignment_of(rows, kind="dna")
        found = bounds(AlignmentDistances(alignment), WORKERS)
        assert found.lower <= min(map(Characters(alignment).length, trees)) <= found.upper


def test_proposition_2_in_every_order():
    for rows in itertools.permutations(["1111111", "1110000", "1100000", "0000000"]):
        alignment = alignment_of(rows)
        distances, characters = AlignmentDistances(alignment), Characters(alignment)
        tree = linkage.single(distances, WORKERS).tree()
        assert (
            bounds(distances, WORKERS).weight
            == min(map(characters.length, oracles.all_trees(4)))
            == 7
        )
        assert characters.labelled_length(tree) == 9
        assert characters.length(tree) == 8
