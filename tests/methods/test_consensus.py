import random
from collections import Counter
from fractions import Fraction

import dendropy
import numpy as np
import pytest
from split_oracles import (
    clades,
    clades_by_node,
    labelled_splits,
    random_newick,
    similar_newicks,
    splits,
)

from parstools.kernels.trees.splits import SplitTable
from parstools.methods.species.matrix import members_of
from parstools.methods.trees.consensus import count_groups
from parstools.methods.trees.weights import ExactSums

from harness import newick_of, real_data, tree_of, trees_of


def consensus(texts, least):
    counts = count_groups(trees_of("".join(texts)))
    return newick_of(counts.with_support(counts.consensus(least)))


def names_for(count):
    return [f"t{index}" for index in range(count)]


def dendropy_splits(text, least):
    trees = dendropy.TreeList.get(data=text, schema="newick", rooting="force-unrooted")
    tree = trees.consensus(min_freq=least)
    text = tree.as_string("newick", suppress_annotations=True, suppress_rooting=True)
    return splits(text)


def test_the_table_numbers_splits_as_first_seen_and_keeps_their_sides():
    rng = random.Random(1)
    table, numbers = SplitTable(), {}
    for _ in range(300):
        taxa = rng.sample(range(70), rng.choice([1, 2, 5, 70])) if rng.random() < 0.5 else range(6)
        tree = tree_of(random_newick(rng, map(str, taxa), 0.2, 0.1))
        *clades, everyone = (frozenset(map(int, clade)) for clade in clades_by_node(tree))
        by_node = [int(tree.label(node) or -1) for node in range(len(tree))]
        found, is_above = table.add(tree.parent, np.array(by_node, np.int32))
        for node, clade in enumerate(clades):
            side = everyone - clade if min(everyone) in clade else clade
            is_inner = 1 < len(clade) < len(everyone) - 1
            assert found[node] == (
                numbers.setdefault((side, everyone), len(numbers)) if is_inner else -1
            )
            assert is_above[node] == (side != clade)
    sides, leaf_sets, trees = table.as_bits(70)
    kept = zip(members_of(sides, 70), members_of(leaf_sets[trees], 70))
    assert [tuple(frozenset(np.flatnonzero(row)) for row in pair) for pair in kept] == list(numbers)


def test_sums_are_exact_at_any_scale():
    sums = ExactSums()
    weights = ["3", "0.1", "1/3", "0.12345678901234568", "1e-300", "1e300", "0.2"]
    for index, weight in enumerate(weights):
        sums.add(np.array([100 * (index % 2)] * 2), float(Fraction(weight)))
    units = sums.units(101).tolist()
    assert Fraction(units[0], sums.scale) == sum(map(Fraction, weights[::2]))
    assert Fraction(units[100], sums.scale) == sum(map(Fraction, weights[1::2]))


@pytest.mark.parametrize("size", [4, 5, 7, 20, 63, 64, 65, 130])
@pytest.mark.parametrize("least", ["0.5", "0.7", "1"])
def test_splits_and_percentages_follow_the_definition(size, least):
    rng = random.Random(size)
    for _ in range(8):
        texts = similar_newicks(rng, names_for(size), rng.randint(1, 8), 0.2, 0.1)
        weights = [Fraction(rng.randint(1, 4), 10) for _ in texts]
        shares = Counter()
        for text, weight in zip(texts, weights):
            shares.update(dict.fromkeys(splits(text), weight / sum(weights)))
        weighted = [f"[&W {float(weight)}] {text}" for weight, text in zip(weights, texts)]
        found = labelled_splits(consensus(weighted, float(least)))
        assert {split: set(map(float, labels)) for split, labels in found.items()} == {
            split: {float(100 * share)}
            for split, share in shares.items()
            if share > 0.5 and share >= Fraction(least)
        }


def test_a_shared_root_gives_the_rooted_consensus():
    rng = random.Random(2)
    for _ in range(100):
        names = rng.sample(names_for(9), 9)
        cut = rng.randint(1, 8)
        halves = [similar_newicks(rng, part, 3, 0.2) for part in (names[:cut], names[cut:])]
        texts = [f"({left[:-2]},{right[:-2]});" for left, right in zip(*halves)]
        assert clades(consensus(texts, 1)) == set.intersection(*map(clades, texts))


def test_copies_of_a_tree_give_it_back_as_written():
    rng = random.Random(3)
    for size in list(range(1, 12)) * 10:
        text = random_newick(rng, names_for(size), 0.4)
        assert newick_of(count_groups(trees_of(text * 2)).consensus()) == text.strip()


def test_no_root_is_claimed_where_the_trees_disagree():
    assert consensus(["((a,b),(c,d));", "(a,(b,(c,d)));"], 1) == "(a,b,(c,d)100);"
    assert consensus(["((a,b),c);", "((a,c),b);"], 1) == "(a,b,c);"


def test_support_stays_on_its_split_under_any_rooting():
    counts = count_groups(trees_of("((a,b),c,(d,e));" * 3 + "((a,c),b,(d,e));"))
    for text, expected in {
        "(a,(b,(c,(d,e)x)y)z)r;": "(a,(b,(c,(d,e)100)75));",
        "(((a,b):1,c):2,(d,e):3);": "(((a,b)75:1,c)100:2,(d,e)100:3);",
        "((a,e),c,(d,b));": "((a,e)0,c,(d,b)0);",
    }.items():
        assert newick_of(counts.with_support(tree_of(text))) == expected


def test_a_ladder_is_no_limit():
    text = "(" * 99_999 + "t0" + "".join(f",t{index})" for index in range(1, 100_000)) + ";"
    assert newick_of(count_groups(trees_of(text * 2)).consensus()) == text


@pytest.mark.parametrize("least", [0.5, 0.8, 1])
def test_equals_dendropy(least):
    texts = similar_newicks(random.Random(4), names_for(70), 11, 0.1)
    assert splits(consensus(texts, least)) == dendropy_splits("".join(texts), least)


def test_equals_dendropy_on_mammals():
    text = real_data("song_mammals424.tre").read_text()
    assert splits(consensus([text], 0.5)) == dendropy_splits(text, 0.501)
