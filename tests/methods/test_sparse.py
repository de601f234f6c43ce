"""The sparse engine, held to the dense one and to the naive definition."""

import numpy as np
import pytest

from parstools.methods.parsimony import Characters, fit
from parstools.methods.parsimony.ancestors import Reconstruction
from parstools.methods.parsimony.sparse import Rule
from parstools.methods.trees.shape import resolved
from parstools.workers import Workers

import oracles
from harness import alignment_of
from oracles import random_tree, seeds
from sparse_cases import genome_rows, on_engine, varied_alignment

DEGREES = (1, 2, 2, 2, 3, 4, 12)


def test_length_equals_sankoff():
    for rng in seeds(100):
        count = rng.randint(1, 25)
        rows, tree = genome_rows(rng, count, 12, mixed=0.1), random_tree(rng, count, DEGREES)
        characters = on_engine(alignment_of(rows, kind="dna"), is_sparse=True)
        assert characters.length(tree) == oracles.length(tree, rows)


@pytest.mark.parametrize("acctran", [True, False])
def test_both_engines_give_one_reconstruction(acctran):
    for rng in seeds(200):
        count = rng.randint(2, 40)
        alignment, tree = varied_alignment(rng, count), random_tree(rng, count, DEGREES)
        sparse, dense = (
            Reconstruction(on_engine(alignment, is_sparse), tree, acctran=acctran)
            for is_sparse in (True, False)
        )
        assert sparse.length == dense.length == sparse.characters.length(tree)
        np.testing.assert_array_equal(sparse.changes, dense.changes)
        np.testing.assert_array_equal(sparse.root_row(), dense.root_row())
        np.testing.assert_array_equal(sparse.with_lengths().lengths, dense.with_lengths().lengths)
        assert list(fit.by_site(sparse)) == list(fit.by_site(dense))


def test_both_engines_agree_on_gaps_as_states_and_on_protein():
    for rng in seeds(30):
        kind, states, odd = rng.choice([("dna", "ACGT-", "N?R"), ("protein", "ACDEFWY-", "X?BZ")])
        rows = oracles.evolved_rows(rng, 30, 20, states=states, odd=odd)
        alignment, tree = alignment_of(rows, kind=kind, gaps="state"), random_tree(rng, 30)
        sparse, dense = on_engine(alignment, True), on_engine(alignment, False)
        assert fit.overall(sparse, tree) == fit.overall(dense, tree)


def test_a_refit_from_any_reconstruction_equals_a_fit_from_the_leaves():
    def listed(fitted):
        return fitted.units, sorted(fitted.mutations.tolist())

    for rng in seeds(100):
        count = rng.randint(2, 40)
        characters, tree = (
            Characters(varied_alignment(rng, count)),
            random_tree(rng, count, DEGREES),
        )
        genomes = characters.genomes
        annotated = genomes.tree(tree.parent, characters.rows(tree))
        annotated.annotate(genomes.fit(annotated, Rule(acctran=True)).mutations)
        for rule in Rule(), Rule(lists_alternatives=True):
            assert listed(genomes.refit(annotated, rule))[0] == genomes.length(annotated)
        assert listed(genomes.refit(annotated, rule)) == listed(genomes.fit(annotated, rule))


def test_the_engine_is_chosen_by_the_data_and_threads_change_nothing():
    (rng,) = seeds(1)
    alignment = alignment_of(genome_rows(rng, 3000, 600, changes=3, mixed=0))
    tree = random_tree(rng, 3000, DEGREES)
    characters = Characters(alignment, Workers(3))
    assert characters.is_sparse
    expected = on_engine(alignment, is_sparse=False).length(tree)
    assert [characters.length(tree) for _ in range(8)] == [expected] * 8
    assert "sets" in vars(characters)  # by now, a stream has repaid the dense engine
    assert Reconstruction(characters, tree).length == expected
    assert not Characters(alignment_of(oracles.evolved_rows(rng, 400, 300))).is_sparse


def test_a_resolved_tree_is_binary_shallow_and_keeps_its_splits():
    for rng in seeds(40):
        tree = random_tree(rng, rng.randint(2, 60), (1, 2, 3, 7, 60))
        binary = resolved(tree)
        assert set(binary.child_counts.tolist()) == {0, 2}
        assert sorted(binary.leaf_names) == sorted(tree.leaf_names)
        assert oracles.splits(tree) <= oracles.splits(binary)
    star = random_tree(rng, 1000, (1000,))
    assert resolved(star).depths().max() == 10
