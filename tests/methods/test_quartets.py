"""Quartet scores and the search, held to a count of every quartet."""

from collections import Counter
from fractions import Fraction
from itertools import combinations
from math import comb

import numpy as np
import pytest
from scipy import special

from parstools.methods.quartets import support
from parstools.methods.quartets.climbing import Climber, Reach
from parstools.methods.quartets.nodes import nodes_of, tree_of
from parstools.methods.quartets.scores import Scores
from parstools.methods.quartets.species_trees import SpeciesTrees
from parstools.methods.search.halt import Halt
from parstools.methods.species.branches import Branch
from parstools.methods.species.cherries import join_cherries
from parstools.methods.species.genes import GeneTrees
from parstools.methods.trees import shape
from parstools.workers import Workers

import oracles
from harness import newick_of, trees_of
from oracles import random_tree, seeds


def resolved_quartets(tree, species_of):
    """Each pair of pairs of four species that a split of the tree parts, as often as it does."""
    leaves, found = set(tree.leaf_names), set()
    for side in oracles.splits(tree):
        for one in combinations(sorted(side), 2):
            found.update(frozenset([one, two]) for two in combinations(sorted(leaves - side), 2))
    named = (
        [frozenset(species_of.get(leaf, leaf) for leaf in pair) for pair in each] for each in found
    )
    return Counter(frozenset(each) for each in named if len(each[0] | each[1]) == 4)


def naive_score(tree, gene_trees, species_of):
    wanted = resolved_quartets(tree, {})
    return sum(
        Fraction(str(1 if gene.weight is None else gene.weight)) * count
        for gene in gene_trees
        for quartet, count in resolved_quartets(gene, species_of).items()
        if quartet in wanted
    )


def random_genes(rng, leaves, count):
    """With missing leaves, polytomies, unary nodes, weights and repeats. The first is whole."""
    lines = [newick_of(random_tree(rng, leaves, (2,)))]
    for _ in range(count):
        tree = random_tree(rng, leaves, rng.choice([(2,), (1, 2, 2, 3, 5)]))
        is_kept = tree.is_leaf & (np.array([rng.random() for _ in tree.parent]) < 0.85)
        tree = shape.pruned(tree, is_kept) if 1 < is_kept.sum() < leaves else tree
        lines += [
            rng.choice(["", "", "[&W 3] ", "[&W 0.1] ", "[&W 0] "]) + newick_of(tree)
        ] * rng.choice([1, 2])
    return trees_of("\n".join(lines))


def by_species(genes, species_of):
    return genes.by_species([species_of.get(name, name) for name in genes.names])


def test_scores_equal_a_count_of_every_quartet():
    for rng in seeds(40):
        species = rng.randint(4, 8)
        leaves = species + rng.choice([0, 0, 4])
        species_of = {f"s{leaf}": f"s{rng.randrange(species)}" for leaf in range(species, leaves)}
        gene_trees = random_genes(rng, leaves, 4)
        genes = (
            by_species(GeneTrees(gene_trees), species_of) if species_of else GeneTrees(gene_trees)
        )
        candidates = [random_tree(rng, species, degrees) for degrees in ((2,), (2, 3, 6))]
        species_trees = SpeciesTrees(genes, Workers(2))
        for score, tree in species_trees.ranked(candidates):
            assert score == float(naive_score(tree, gene_trees, species_of))


def test_small_problems_get_the_best_of_all_trees():
    for rng in seeds(12):
        count = rng.randint(4, 7)
        gene_trees = random_genes(rng, count, 6)
        species_trees = SpeciesTrees(GeneTrees(gene_trees), Workers())
        ranked, best = species_trees.all_ranked(), species_trees.best(1, None, None)
        assert {oracles.splits(tree) for _, tree in ranked} == set(
            map(oracles.splits, oracles.all_trees(count))
        )
        assert (best.score, best.standing) == (ranked[0][0], "proven best")
        for score, tree in [(best.score, best.tree), *rng.sample(ranked, 3)]:
            assert score == float(naive_score(tree, gene_trees, {}))


def test_a_climb_ends_where_no_spr_gains():
    for rng in seeds(5):
        genes = GeneTrees(random_genes(rng, 9, 8))
        scores = Scores(genes.distinct(), 9, Workers())
        start = nodes_of(genes.candidate(random_tree(rng, 9, (2,))))
        end = Climber(scores, Reach(radius=9, most_loss=9), Halt()).climb(start)
        assert scores.of_binary(end) >= scores.of_binary(start)
        for neighbour in oracles.neighbours(tree_of(end, genes.names), "spr"):
            assert scores.of_tree(genes.candidate(neighbour)) <= scores.of_binary(end)


def test_the_search_does_not_depend_on_threads():
    genes = GeneTrees(random_genes(seeds(1)[0], 20, 15))
    one, three = (SpeciesTrees(genes, Workers(threads)).best(1, None, None) for threads in (1, 3))
    assert (one.score, newick_of(one.tree)) == (three.score, newick_of(three.tree))


def test_scores_are_exact_beyond_64_bits():
    tree = random_tree(seeds(1)[0], 5000, (2,))
    genes = GeneTrees(trees_of("[&W 1000001] " + newick_of(tree)))
    ((score, _),) = SpeciesTrees(genes, Workers(2)).ranked([tree])
    assert score == 1000001 * comb(5000, 4) > 2**64


def test_posteriors_equal_the_incomplete_beta_function():
    for rng in seeds(200):
        total = rng.choice([0, 0.5, 3, 40, 1000, 10**5])
        counts = np.array(
            [total / 3 + rng.gauss(0, total**0.5) * rng.choice([1, 9]) for _ in range(3)]
        ).clip(0)
        total = counts.sum()
        branch = Branch([], total, None, tuple(counts / total) if total else None, None, total)
        with np.errstate(divide="ignore"):
            logs = np.log(special.betainc(total - counts + 1, counts + 1, 2 / 3))
        logs += counts * np.log(2) + special.betaln(counts + 1, total - counts + 1)
        assert support.posteriors([branch])[0] == pytest.approx(special.softmax(logs)[0], abs=1e-3)


def test_cherries_rebuild_a_tree_from_its_parts():
    (rng,) = seeds(1)
    truth = random_tree(rng, 60, (2,))
    parts = [
        newick_of(shape.pruned(truth, np.isin(np.arange(len(truth)), rng.sample(range(60), 15))))
        for _ in range(400)
    ]
    genes = GeneTrees(trees_of("".join(parts)))
    assert len(oracles.splits(join_cherries(genes.genes, genes.names)) & oracles.splits(truth)) > 50
