"""Pruning, rooting, collapsing and the rooted consensus, against their definitions."""

import random
from collections import Counter
from fractions import Fraction
from itertools import combinations, count

import pytest
from split_oracles import clades, clades_by_node, random_nest, similar_newicks

from parstools.methods.selection import Selection, Wanted
from parstools.methods.trees.collapsing import Collapser
from parstools.methods.trees.consensus import CladeCounts, SplitCounts, count_groups
from parstools.methods.trees.editing import Editor
from parstools.methods.trees.supports import LeastSupport

from harness import newick_of, tree_of, trees_of

SEEDS = range(300)


def random_tree(rng, label):
    def text(nest):
        own = nest if isinstance(nest, str) else f"({','.join(map(text, nest))}){label()}"
        return f"{own}:{rng.choice([0, 1, 0.1, round(rng.random(), 3)])}"

    names = [f"t{number}" for number in range(rng.randint(2, 12))]
    return tree_of(text(random_nest(rng, names, polytomies=0.3, unary=0.1)) + ";")


def supported_tree(rng):
    return random_tree(rng, lambda: rng.choice(["", rng.randint(2, 300), rng.randint(2, 99)]))


def edited(tree, kept=None, **options):
    (result,) = Editor(Selection(kept), **options).edit([tree])
    return tree_of(newick_of(result))


def paths(tree):
    below = clades_by_node(tree)[:-1]
    return {
        pair: sum(size for size, clade in zip(tree.lengths, below) if len(clade & {*pair}) == 1)
        for pair in combinations(sorted(tree.leaf_names), 2)
    }


def supports(tree, among):
    """Each inner split that the tree gives these leaves, with the highest label on it, or 0."""
    found = {}
    for node, clade in enumerate(clades_by_node(tree)):
        sides = frozenset([clade & among, among - clade])
        if min(map(len, sides)) > 1:
            found[sides] = max(found.get(sides, 0), float(tree.label(node) or 0))
    return found


def random_edit(rng, tree):
    kept = rng.sample(tree.leaf_names, rng.randint(2, len(tree.leaves)))
    outgroup = Wanted(rng.sample(tree.leaf_names, rng.randint(1, 2)))
    options = rng.choice([{}, {"midpoint": True}, {"outgroup": outgroup}])
    return frozenset(kept), edited(tree, kept, ladderize=rng.random() < 0.5, **options)


def test_paths_survive_and_supports_stay_on_their_splits():
    for rng in map(random.Random, SEEDS):
        tree = supported_tree(rng)
        kept, result = random_edit(rng, tree)
        assert set(result.leaf_names) == kept
        expected = {pair: size for pair, size in paths(tree).items() if kept >= {*pair}}
        assert paths(result) == pytest.approx(expected, abs=1e-12)
        assert supports(result, kept) == supports(tree, kept)


def test_names_stay_on_their_nodes():
    def forks(tree, among):
        """A node is known by how it divides the leaves."""
        below, found = clades_by_node(tree), {}
        for node, children in enumerate(tree.children()):
            ways = {below[child] & among for child in children} | {among - below[node]}
            if len(ways := ways - {frozenset()}) > 2:
                found[frozenset(ways)] = tree.label(node)
        return found

    for rng in map(random.Random, SEEDS):
        tree = random_tree(rng, map("node{}".format, count()).__next__)
        kept, result = random_edit(rng, tree)
        assert forks(result, kept) == forks(tree, kept)


def test_the_midpoint_halves_the_longest_path():
    for rng in map(random.Random, SEEDS):
        tree = supported_tree(rng)
        result = edited(tree, midpoint=True)
        assert result.depths(result.lengths).max() == pytest.approx(max(paths(tree).values()) / 2)


def test_an_outgroup_that_is_a_clade_lies_at_the_root():
    for rng in map(random.Random, SEEDS):
        tree = supported_tree(rng)
        outgroup = rng.choice([own for own in clades_by_node(tree) if len(own) < len(tree.leaves)])
        result = edited(tree, outgroup=Wanted(sorted(outgroup)))
        halves = [clades_by_node(result)[child] for child in result.children()[-1]]
        assert len(halves) == 2 and outgroup in halves


def test_collapsing_takes_just_the_weak_splits_and_keeps_depths():
    def depths(tree):
        return dict(zip(tree.leaf_names, tree.depths(tree.lengths)[tree.leaves]))

    tried = 0
    for rng in map(random.Random, SEEDS):
        tree = supported_tree(rng)
        everyone = frozenset(tree.leaf_names)
        if any((before := supports(tree, everyone)).values()):
            tried += 1
            result = edited(tree, collapser=Collapser(LeastSupport(60)))
            strong = {split: value for split, value in before.items() if not 0 < value < 60}
            assert supports(result, everyone) == strong
            assert depths(result) == pytest.approx(depths(tree))
    assert tried > 100


def test_a_ladderized_tree_has_its_small_clades_first():
    for rng in map(random.Random, SEEDS):
        tree = supported_tree(rng)
        result = edited(tree, ladderize=True)
        below = clades_by_node(result)
        assert Counter(below) == Counter(clades_by_node(tree))
        for children in result.children():
            sizes = [len(below[child]) for child in children]
            assert sizes == sorted(sizes)


@pytest.mark.parametrize("size", [1, 2, 3, 4, 7, 20, 70])
@pytest.mark.parametrize("least", ["0.5", "0.7", "1"])
def test_the_rooted_consensus_counts_clades(size, least):
    rng = random.Random(size)
    names = [f"t{number}" for number in range(size)]
    for _ in range(10):
        texts = similar_newicks(rng, names, rng.randint(1, 8), 0.2, 0.1)
        weights = [Fraction(rng.randint(1, 4), 10) for _ in texts]
        shares = Counter()
        for text, weight in zip(texts, weights):
            shares.update(dict.fromkeys(clades(text), weight / sum(weights)))
        stream = "".join(f"[&W {float(weight)}] {text}" for weight, text in zip(weights, texts))
        counts = count_groups(trees_of(stream), rooted=True)
        tree = tree_of(newick_of(counts.with_support(counts.consensus(float(least)))))
        inner = [pair for pair in enumerate(clades_by_node(tree)[:-1]) if len(pair[1]) > 1]
        assert sorted(tree.leaf_names) == sorted(names)
        assert {clade: float(tree.label(node)) for node, clade in inner} == {
            clade: float(100 * share)
            for clade, share in shares.items()
            if share > 0.5 and share >= Fraction(least)
        }


@pytest.mark.parametrize(
    ("marks", "kind"),
    [("RRr", CladeCounts), ("RRU", SplitCounts), ("RR-", SplitCounts), ("-RR", SplitCounts)],
)
def test_the_marks_decide_only_if_all_say_rooted(marks, kind):
    stream = "".join(f"[&{mark}] ((a,b),c,d);" for mark in marks)
    counts = count_groups(trees_of(stream), rooted=None)
    assert type(counts) is kind
    assert newick_of(counts.with_support(counts.consensus())) == "((a,b)100,c,d);"
