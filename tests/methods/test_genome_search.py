"""The search on the sparse engine, with the dense one as its oracle."""

import numpy as np

from parstools.methods.genomes import growth, resampling, sectors
from parstools.methods.genomes.search import GenomeSearch, best_suited, suits
from parstools.methods.genomes.stopping import DiminishingReturns
from parstools.methods.genomes.swapping import EVERYWHERE, Shape
from parstools.methods.parsimony import Characters
from parstools.methods.search import Search, Settings, search
from parstools.model.tree import Tree
from parstools.workers import Workers

import oracles
from harness import alignment_of, newick_of
from oracles import random_tree, seeds
from sparse_cases import genome_rows, on_engine, varied_alignment


def sparse_search(alignment, threads=1, **settings):
    workers = Workers(threads)
    return GenomeSearch(on_engine(alignment, True, workers), Settings(**settings), workers).run()


def test_no_step_adds_length_and_each_length_is_the_dense_one():
    gains = 0
    for rng in seeds(40):
        count = rng.randint(4, 60)
        alignment = varied_alignment(rng, count)
        dense, start = on_engine(alignment, False), random_tree(rng, rng.randint(1, count))
        swapper = growth.grow(dense.genomes, Shape(start.parent, dense.find_rows(start)), 1)
        for number in range(3):
            for step in ("sectors", "slides", "swaps"):
                before = swapper.length
                if step == "sectors":
                    sectors.search_sectors(swapper, number, seed=number)
                    gains += swapper.length < before
                else:
                    swapper.make(
                        swapper.rivals(
                            swapper.every_node(), EVERYWHERE, 0, 100 * (step == "slides")
                        )
                    )
                tree = Tree.without_lengths(*swapper.shape, alignment.names)
                assert dense.length(tree) == dense.to_length(swapper.length)
                assert swapper.length <= before
    assert gains > 10


def test_it_finds_the_proven_length_and_loses_no_true_clade():
    hits = clades = 0
    for rng in seeds(25):
        alignment = alignment_of(genome_rows(rng, 11, 16, changes=3), kind="dna")
        proven = search(Characters(alignment), Settings(exact=True, tests="consensus"), Workers())
        found = sparse_search(alignment, tests="consensus", keep=5, collapse=True)
        if found.length == proven.length:
            hits += 1
            kept = oracles.splits(found.consensus.tree)
            assert oracles.splits(proven.consensus.tree) <= kept
            assert found.consensus.clades == found.consensus.untested == len(kept)
            clades += len(kept) - proven.consensus.clades
            in_all = frozenset.intersection(*map(oracles.splits, found.trees))
            assert found.consensus.false_clades == len(in_all - kept)
            assert len(set(map(oracles.splits, found.trees))) == len(found.trees)
            assert {Characters(alignment).length(tree) for tree in found.trees} == {found.length}
    assert hits >= 24 and clades <= 5


def test_threads_do_not_change_the_tree():
    (rng,) = seeds(1)
    alignment = alignment_of(genome_rows(rng, 900, 3000, changes=3, mixed=0))
    one, three = (sparse_search(alignment, threads).trees[0] for threads in (1, 3))
    assert newick_of(one) == newick_of(three)
    assert set(one.child_counts.tolist()) == {0, 2}


def test_the_dense_search_keeps_what_only_it_can_do():
    (rng,) = seeds(1)
    characters = Characters(alignment_of(genome_rows(rng, 400, 2000, mixed=0)))
    assert isinstance(best_suited(characters, Settings(), Workers()), GenomeSearch)
    for settings in Settings(moves="spr"), Settings(exact=True), Settings(tests="bremer"):
        assert isinstance(best_suited(characters, settings, Workers()), Search)


def test_distant_lineages_are_searched_sparsely_and_homoplasy_densely():
    (rng,) = seeds(1)
    stems = ["".join(rng.choices("ACGT", k=300)) for _ in range(2)]
    rows = [
        stems[at % 2] + row for at, row in enumerate(genome_rows(rng, 400, 3000, mixed=0, runs=0))
    ]
    lineages = Characters(alignment_of(rows))
    assert not lineages.is_sparse and suits(lineages)
    noisy = oracles.evolved_rows(rng, 400, 300, rate=0.03, noise=0)
    assert not suits(Characters(alignment_of(noisy)))


def test_replicates_keep_only_branches_that_must_change():
    """Eight sites part off s0 to s2. s5 is missing at the eight that part off s3 and s4."""
    rows = ["C" * 8 + "A" * 8] * 3 + ["A" * 8 + "G" * 8] * 2 + ["A" * 8 + "N" * 8] + ["A" * 16] * 4
    characters = on_engine(alignment_of(rows, kind="dna"), is_sparse=True)
    trees = list(resampling.replicates(characters, "bootstrap", range(40), 1, Workers(2)))
    splits = [oracles.splits(tree) for tree in trees]
    assert all(len(own) == 2 and {f"s{n}" for n in range(3, 10)} in own for own in splits)
    assert 10 < sum({"s3", "s4", "s5"} in own for own in splits) < 30
    (seventh,) = resampling.replicates(characters, "bootstrap", range(6, 7), 1, Workers())
    assert newick_of(seventh) == newick_of(trees[6])


def rounds_until_met(lengths, **terms):
    rule = DiminishingReturns(**terms)
    for number, length in enumerate(lengths):
        rule.record(length)
        if rule.is_met:
            return number
    return None


def test_the_rule_stops_when_rounds_gain_next_to_nothing():
    fading = 10**6 + np.array([900, 500, 300, 200, 150, 120, 100, 90, 85, 84, 83, 82])
    assert rounds_until_met(fading, nodes=10**6, has_target=False) == 6
    assert rounds_until_met(fading, nodes=10**6, has_target=True) is None
    assert rounds_until_met([50, 49, 49, 48] + [48] * 20, nodes=100, has_target=False) == 11
