import random
from collections import Counter
from itertools import product

import numpy as np
import pytest
from split_oracles import clades, clades_by_node, random_newick, splits

from parstools.errors import DataError
from parstools.methods.species import matrix
from parstools.methods.species.branches import assess
from parstools.methods.species.coding import Coding
from parstools.methods.species.genes import GeneTrees
from parstools.methods.species.overlap import check_overlap
from parstools.methods.trees.supports import LeastSupport, collapse_weak
from parstools.workers import Workers

from harness import newick_of, tree_of, trees_of


def random_genes(rng, size, count):
    """Trees with missing taxa, polytomies and unary nodes. The first has every taxon."""
    names = [f"t{index:03}" for index in range(size)]
    subsets = [rng.sample(names, rng.randint(1, size)) for _ in range(count - 1)]
    return [random_newick(rng, names)] + [random_newick(rng, part, 0.2, 0.1) for part in subsets]


@pytest.mark.parametrize("rooted", [False, True])
@pytest.mark.parametrize("size", [4, 6, 63, 64, 70])
def test_matrix_has_each_split_once_per_tree(size, rooted, monkeypatch):
    monkeypatch.setattr(matrix, "_BATCH_CELLS", 1)
    texts = random_genes(random.Random(size), size, 12)
    texts += texts[:3]
    genes = GeneTrees(trees_of("".join(texts)), rooted)
    coding = Coding(genes)
    found = Counter()
    for column in zip(*(row.decode() for row in coding.rows())):
        zeros, ones = (
            frozenset(name for name, cell in zip(genes.names, column) if cell == state)
            for state in "01"
        )
        assert "outgroup" in zeros if rooted else len(ones) <= len(zeros)
        found[frozenset([zeros, ones])] += 1
    if rooted:
        texts = [f"(outgroup,{text[:-2]});" for text in texts]
    assert found == Counter(split for text in texts for split in splits(text))
    assert len(coding.units) == len(found)


def naive_evidence(groups, texts, weights):
    """The weight of trees with all groups, of those with the branch, and the quartet shares."""
    a, b, c, d = groups
    decisive, having, shares = 0, 0, [0, 0, 0]
    for text, weight in zip(texts, weights):
        leaves, own = frozenset(tree_of(text).leaf_names), splits(text)
        quartets = list(product(*(group & leaves for group in groups)))
        decisive += weight * bool(quartets)
        having += weight * (
            bool(quartets) and frozenset([(a | b) & leaves, (c | d) & leaves]) in own
        )
        for quartet, way in product(quartets, range(3)):
            pair = {quartet[0], quartet[way + 1]}
            if any(side & set(quartet) == pair for split in own for side in split):
                shares[way] += weight / len(quartets)
    return decisive, having, shares


@pytest.mark.parametrize(("size", "count"), [(4, 9), (5, 3), (8, 12), (22, 4)])
def test_quartets_follow_the_definition(size, count):
    rng = random.Random(size)
    texts = random_genes(rng, size, count)
    weights = [rng.randint(1, 8) / 4 for _ in texts]
    genes = GeneTrees(trees_of("".join(f"[&W {w}] {text}" for w, text in zip(weights, texts))))
    tree = genes.candidate(tree_of(random_newick(rng, genes.names)))
    below, children = clades_by_node(tree), tree.children()
    inner = np.flatnonzero(tree.child_counts[:-1])
    branches = assess(genes, tree, Workers(2))
    assert len(branches) == size - 3
    for node, branch in zip(inner, branches):
        a, b = (below[child] for child in children[node])
        c = below[max(set(children[tree.parent[node]]) - {node})]
        decisive, having, shares = naive_evidence([a, b, c, below[-1] - a - b - c], texts, weights)
        assert set(branch.taxa) in (a | b, below[-1] - a - b)
        assert branch.genes == decisive and branch.share == having / decisive
        expected = np.array([shares[0], max(shares[1:]), min(shares[1:])]) / sum(shares)
        assert branch.frequencies == pytest.approx(expected, abs=1e-12)


def collapsed(text, least, rooted=False):
    trees = collapse_weak(trees_of(text), least, rooted)
    return [sorted("".join(sorted(clade)) for clade in clades(newick_of(tree))) for tree in trees]


@pytest.mark.parametrize("least", [LeastSupport(0.57), LeastSupport(57), LeastSupport(57, True)])
@pytest.mark.parametrize(
    ("strong", "weak"),
    [("57", "56"), ("0.57", "0.56"), ("57%", "1"), ("95/100", "95/30"), ("0.9/60", "0.5/99")],
)
def test_support_on_any_scale(least, strong, weak):
    assert collapsed(f"((a,b){strong},(c,d){weak},(e,f))root;", least) == [["ab", "ef"]]


def test_the_scale_is_that_of_the_whole_input():
    assert collapsed("((a,b)1,c,d); ((a,c)80,b,d);", LeastSupport(0.5)) == [[], ["ac"]]
    assert collapsed("((a,b)1,c,d); ((a,c)0.8,b,d);", LeastSupport(90)) == [["ab"], []]


def test_the_edges_at_a_root_are_one_branch_unless_rooted():
    assert collapsed("((a,b)10,(c,d));", LeastSupport(50)) == [[]]
    assert collapsed("((a,b)10,(c,d));", LeastSupport(50), rooted=True) == [["cd"]]
    assert collapsed("(((a,b))10,c,d);", LeastSupport(50)) == [[]]


@pytest.mark.parametrize(
    ("text", "least", "words"),
    [
        ("((a,b)95,c,d);\n((a,b)0.95,c,d);", 50, "test:2: .* one scale"),
        ("((a,b)95,c,d);\n((a,b)1,c,(d,e)1);", 50, "one scale"),
        ("((a,b)95,c,d);\n((a,b)Node1,c,d);", 50, "test:2: .*'Node1'"),
        ("((a,b)950,c,d);", 50, "'950'"),
        ("((a,b),c,d);", 50, "no inner branch has a label"),
        ("((a,b)95,c,d);", 1, "ambiguous"),
    ],
)
def test_unclear_support_is_refused(text, least, words):
    with pytest.raises(DataError, match=words):
        collapsed(text, LeastSupport(least))


def test_groups_join_through_their_union():
    # The last tree shares one taxon with each of the others, and two with both together.
    genes = GeneTrees(trees_of("((a,f),x,y); ((a,b),c,d); ((c,d),e,f);"))
    check_overlap(genes, Coding(genes).leaf_sets())


def test_spaces_match_underscores_unless_a_tree_has_both():
    assert GeneTrees(trees_of("(a_b,c); ('a b',d);")).names == ["a_b", "c", "d"]
    assert GeneTrees(trees_of("(a_b,c); ('a b',a_b);")).names == ["a b", "a_b", "c"]
