import random
from fractions import Fraction
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage

from parstools.methods.clusters.cuts import Cut, Cutter
from parstools.methods.clusters.pairs import PairCutter
from parstools.methods.clusters.summary import summarise
from parstools.methods.errors import BeyondLimit, UnlinkedGroups
from parstools.model.edges import Edges
from parstools.model.partition import Partition
from parstools.model.tree import Tree
from parstools.workers import Workers

from harness import tree_of

LENGTHS = {
    "ties": [0, 0, 1, 1, 2],
    "decimals": [0.1, 0.2, 0.3, 0.7, 1.1],
    "negative": [-0.3, -0.1, 0, 0.1, 0.2, 0.4, 0.9],
    "unlinked": [0, 1, 2, 3, np.inf],
    "both": [-1, 0, 1, 2, 3, np.inf],
}


def random_tree(rng, lengths):
    """Any shape: unary nodes, polytomies, and inner labels that repeat leaves' names."""
    count = rng.randint(1, 22)
    parent = [rng.randint(node + 1, min(node + 6, count - 1)) for node in range(count - 1)] + [-1]
    labels = [f"s{rng.randrange(count) if node in parent else node}" for node in range(count)]
    return Tree.from_labels(parent, labels, rng.choices(lengths, k=count))


def exact_paths(tree):
    """The complete graph of the leaves, weighted by exact path lengths where these are finite."""
    branches = nx.Graph()
    branches.add_nodes_from(range(len(tree)))
    for node, length in enumerate(tree.lengths[:-1].tolist()):
        if length < np.inf:
            branches.add_edge(node, int(tree.parent[node]), weight=Fraction(str(length)))
    paths = nx.Graph()
    paths.add_nodes_from(tree.leaf_names)
    for one, other in combinations(tree.leaves.tolist(), 2):
        if nx.has_path(branches, one, other):
            length = nx.path_weight(branches, nx.shortest_path(branches, one, other), "weight")
            paths.add_edge(tree.label(one), tree.label(other), weight=length)
    return paths


def chained(paths, threshold):
    near = nx.subgraph_view(paths, filter_edge=lambda a, b: paths[a][b]["weight"] <= threshold)
    return sorted(map(sorted, nx.connected_components(near)))


def members(partition):
    groups = [[] for _ in range(len(partition))]
    for name, cluster in zip(partition.names, partition.clusters):
        groups[cluster].append(name)
    return groups


@pytest.mark.parametrize("kind", LENGTHS)
def test_thresholds_and_counts_follow_the_chain_definition(kind):
    rng = random.Random(1)
    for _ in range(80):
        tree = random_tree(rng, LENGTHS[kind])
        cutter, paths = Cutter(tree), exact_paths(tree)
        thresholds = sorted({0, *(max(length, 0) for *_, length in paths.edges(data="weight"))})
        expected = [chained(paths, threshold) for threshold in thresholds]
        for threshold, groups in zip(thresholds, expected):
            found = members(cutter.partition(Cut("threshold", float(threshold))))
            assert found == sorted(groups, key=lambda group: (-len(group), group[0]))
        for most in range(1, len(paths) + 2):
            if finest := next((groups for groups in expected if len(groups) <= most), None):
                assert sorted(members(cutter.partition(Cut("clusters", most)))) == finest
            else:
                with pytest.raises(UnlinkedGroups, match=f"has {len(expected[-1])} groups"):
                    cutter.partition(Cut("clusters", most))


def test_depth_cuts_follow_their_definition():
    rng = random.Random(2)
    for _ in range(80):
        tree = random_tree(rng, [np.nan])
        cutter, levels = Cutter(tree), []
        for depth in range(len(tree) + 1):
            groups = {}
            for leaf in tree.leaves.tolist():
                path = [leaf]
                while path[0] != tree.root:
                    path.insert(0, tree.parent[path[0]])
                groups.setdefault(path[min(depth, len(path) - 1)], []).append(tree.label(leaf))
            levels.append(sorted(map(sorted, groups.values())))
            assert sorted(members(cutter.partition(Cut("depth", depth)))) == levels[-1]
        for most in range(1, len(tree.leaves) + 2):
            finest = [groups for groups in levels if len(groups) <= most][-1]
            assert sorted(members(cutter.partition(Cut("clusters", most)))) == finest


def test_a_dendrogram_gives_scipys_clusters_at_each_decimal_distance():
    rng = np.random.default_rng(3)
    for count in [2, 3, 10, 40, 40, 40]:
        merges = linkage(rng.integers(0, 900, count * (count - 1) // 2) / 1000, "single")
        heights = np.append(np.zeros(count), merges[:, 2] / 2)
        parent = np.full(2 * count - 1, -1)
        parent[merges[:, :2].astype(int)] = np.arange(count, 2 * count - 1)[:, None]
        names = [f"s{sample:02}" for sample in range(count)]
        tree = Tree.from_labels(parent, names + [None] * (count - 1), heights[parent] - heights)
        for threshold in merges[:, 2]:
            expected = Partition.from_labels(names, fcluster(merges, threshold, "distance"))
            found = Cutter(tree).partition(Cut("threshold", threshold))
            assert sorted(members(found)) == sorted(members(expected))


@pytest.mark.parametrize("kind", LENGTHS)
@pytest.mark.parametrize("cut", [Cut("threshold", 1), Cut("depth", 2)])
def test_summaries_agree_with_networkx(kind, cut):
    rng = random.Random(4)
    for _ in range(40):
        tree = random_tree(rng, LENGTHS[kind])
        cutter, paths = Cutter(tree), exact_paths(tree)
        partition = cutter.partition(cut)
        groups = members(partition)
        for group, summary in zip(groups, summarise(cutter, cut, partition), strict=True):
            spanning = nx.minimum_spanning_tree(paths.subgraph(group))
            inside = [length for *_, length in spanning.edges(data="weight")]
            outside = [length for *_, length in nx.edge_boundary(paths, group, data="weight")]
            longest = max(inside, default=None) if nx.is_connected(spanning) else None
            assert summary.size == len(group) and summary.connectors is None
            for link, length in (
                (summary.longest, longest),
                (summary.nearest, min(outside or [None])),
            ):
                assert (link is None) == (length is None)
                if link:
                    assert link.length == pytest.approx(float(length))
                    assert paths[link.first][link.second]["weight"] == length
                    assert link.first in group
            if summary.nearest:
                assert summary.nearest.second in groups[summary.nearest_cluster]


def test_algorithm_1s_tree_gives_back_its_edges_despite_zero_lengths():
    rng = random.Random(5)
    for _ in range(150):
        count = rng.randint(2, 12)
        graph = nx.Graph()
        texts = [[] for _ in range(count)]
        for vertex in range(count - 1, -1, -1):
            name = f"s{vertex}"
            children = rng.sample([*texts[vertex], f"{name}:0"], len(texts[vertex]) + 1)
            text = f"({','.join(children)}){name}" if texts[vertex] else name
            if vertex:
                above, length = rng.randrange(vertex), rng.choice([0, 0, 1, 2])
                texts[above].append(f"{text}:{length}")
                graph.add_edge(name, f"s{above}", weight=length)
        links = Cutter(tree_of(text + ";")).links
        found = [{links.names[a], links.names[b]} for a, b in zip(links.first, links.second)]
        assert sorted(map(sorted, found)) == sorted(map(sorted, graph.edges))


def test_a_limit_hides_longer_paths():
    cutter = Cutter(tree_of("[&max=5] (a:1,b:2,c:9);"))
    cut = Cut("threshold", 5)
    assert [summary.nearest for summary in summarise(cutter, cut, cutter.partition(cut))] == [
        None,
        None,
    ]
    for refused, error in [
        (Cut("threshold", 5.5), BeyondLimit),
        (Cut("clusters", 1), UnlinkedGroups),
    ]:
        with pytest.raises(error):
            cutter.partition(refused)


@pytest.mark.parametrize("limit", [None, 3])
def test_pairs_give_networkxs_clusters_and_connectors(limit):
    rng, connectors_seen = random.Random(6), 0
    for _ in range(150):
        names = rng.sample([f"s{sample}" for sample in range(30)], rng.randint(1, 16))
        rows = [(a, b, rng.randrange(len(names))) for a, b in combinations(range(len(names)), 2)]
        rows = [row for row in rows if limit is None or row[2] <= limit]
        graph = nx.Graph()
        graph.add_nodes_from(names)
        graph.add_weighted_edges_from((names[a], names[b], length) for a, b, length in rows)
        first, second, lengths = np.array(rows, np.int32).reshape(-1, 3).T.copy()
        cutter = PairCutter(Edges(names, first, second, lengths.astype(float), limit), Workers())
        cut = Cut("threshold", rng.randint(0, 3))
        partition = cutter.partition(cut)
        assert sorted(members(partition)) == chained(graph, cut.value)
        for group, summary in zip(members(partition), summarise(cutter, cut, partition)):
            assert summary.connectors == [
                name
                for name in group
                if len(chained(graph.subgraph(set(group) - {name}), cut.value)) > 1
            ]
            connectors_seen += len(summary.connectors)
            outside = [length for *_, length in nx.edge_boundary(graph, group, data="weight")]
            assert (summary.nearest and summary.nearest.length) == min(outside, default=None)
    assert connectors_seen > 100


def test_connectors_in_a_chain_of_a_hundred_thousand():
    count = 100_000
    steps = np.arange(count - 1, dtype=np.int32)
    chain = Edges([f"s{at:06}" for at in range(count)], steps, steps + 1, np.ones(count - 1), 1)
    found = PairCutter(chain, Workers()).connectors(Cut("threshold", 1))
    assert np.flatnonzero(~found).tolist() == [0, count - 1]
