import random
from fractions import Fraction
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage

from parstools.methods.clusters.cuts import Cut, Cutter
from parstools.methods.clusters.ids import succeed
from parstools.methods.clusters.summary import summarise
from parstools.methods.errors import BeyondLimit, UnlinkedGroups
from parstools.model.partition import Partition
from parstools.model.tree import Tree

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
            assert summary.size == len(group)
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
        cutter, cut = Cutter(tree_of(text + ";")), Cut("threshold", 1)
        summaries = summarise(cutter, cut, cutter.partition(cut))
        near = nx.Graph(edge for edge in graph.edges if graph.edges[edge]["weight"] <= 1)
        found = [name for summary in summaries for name in summary.connectors]
        assert sorted(found) == sorted(nx.articulation_points(near))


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


def test_ids_over_many_days():
    rng = random.Random(6)
    earlier, last_id, issued = {}, 0, set()
    for _ in range(400):
        names = sorted(rng.sample("abcdefghijkl", rng.randint(1, 12)))
        labels = [earlier.get(name) if rng.random() < 0.8 else -rng.randint(1, 3) for name in names]
        partition = Partition.from_labels(names, labels).ranked()
        succession, groups = succeed(partition, earlier, last_id), members(partition)
        for group, found in zip(groups, succession.ids):
            offered = [
                old
                for old in {earlier[name] for name in group if name in earlier}
                if max(groups, key=lambda part: sum(earlier.get(n) == old for n in part)) is group
            ]
            assert found == min(offered) if offered else found not in issued
        assert len(set(succession.ids)) == len(groups)
        issued.update(succession.ids)
        earlier = {name: found for group, found in zip(groups, succession.ids) for name in group}
        last_id = succession.last_id
        assert last_id == max(issued)
