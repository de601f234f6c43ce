"""Supports from trees that lack leaves, and wildcard leaves, against their definitions."""

import random
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from split_oracles import clades_by_node, random_nest, random_newick, similar_newicks, text_of

from parstools.methods.trees.onto import support_on
from parstools.methods.trees.rogues import find_rogues

from harness import tree_of, trees_of

WEIGHTS = ["1", "1", "1", "1", "1", "1", "2", "0.1", "1/3"]


def group(clade, leaves, rooted):
    """What is left of a clade, or of its split, on these leaves; None if every tree has that."""
    inside, outside = clade & leaves, leaves - clade
    if len(inside) < 2 or len(outside) < 2 - rooted:
        return None
    return inside if rooted else frozenset([inside, outside])


def groups(tree, leaves, rooted):
    return {group(clade, leaves, rooted) for clade in clades_by_node(tree)} - {None}


def weighted(rng, texts):
    weights = [rng.choice(WEIGHTS) for _ in texts]
    trees = trees_of("".join(f"[&W {weight}] {text}" for weight, text in zip(weights, texts)))
    return trees, list(map(Fraction, weights))


@pytest.mark.parametrize("rooted", [False, True])
def test_support_from_trees_that_lack_leaves(rooted):
    seen = set()
    for seed in range(60):
        rng = random.Random(seed)
        names = [f"t{number}" for number in range(rng.randrange(4, 9))]
        target = tree_of(random_newick(rng, names, 0.2, 0.1))
        subsets = [rng.sample(names, rng.randrange(2, len(names) + 1)) for _ in range(6)]
        trees, weights = weighted(rng, [random_newick(rng, own, 0.2, 0.1) for own in subsets])
        expected = []
        for clade in clades_by_node(target):
            could = have = 0
            for tree, leaves, weight in zip(trees, map(frozenset, subsets), weights):
                if left := group(clade, leaves, rooted):
                    could += weight
                    have += weight * (left in groups(tree, leaves, rooted))
            expected.append(float(100 * have / could) if could else np.nan)
        np.testing.assert_array_equal(support_on(target, trees, rooted).percentages, expected)
        seen.update(expected)
    assert len(seen) > 20


def with_wanderer(rng, nest, name):
    if isinstance(nest, str) or rng.random() < 0.05:
        return [*nest, name] if not isinstance(nest, str) and rng.random() < 0.3 else [nest, name]
    at = rng.randrange(len(nest))
    return [*nest[:at], with_wanderer(rng, nest[at], name), *nest[at + 1 :]]


@pytest.mark.parametrize("rooted", [False, True])
@pytest.mark.parametrize("least", [0.5, 0.75, 1.0])
def test_rogues(rooted, least):
    found = 0
    for seed in range(100):
        rng = random.Random(seed)
        names, count = [f"t{number}" for number in range(rng.randrange(2, 18))], rng.randrange(2, 7)
        if seed % 3 == 0:
            texts = similar_newicks(rng, names, count, 0.2, 0.1)
        else:
            nest = random_nest(rng, names, 0.2, 0.1)
            texts = [text_of(with_wanderer(rng, nest, "x")) + ";" for _ in range(count)]
        trees, weights = weighted(rng, texts)

        def consensus_size(leaves, trees=trees, weights=weights):
            shares = Counter()
            for tree, weight in zip(trees, weights):
                shares.update(dict.fromkeys(groups(tree, leaves, rooted), weight / sum(weights)))
            return sum(share > 0.5 and share >= least for share in shares.values())

        order = trees[0].leaf_names
        everyone = frozenset(order)
        gains = {own: consensus_size(everyone - {own}) - consensus_size(everyone) for own in order}
        expected = sorted((pair for pair in gains.items() if pair[1] > 0), key=lambda p: -p[1])
        assert find_rogues(trees, least, rooted) == (expected, rooted)
        found += len(expected)
    assert found > 10
