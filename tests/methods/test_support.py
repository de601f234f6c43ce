"""The tested consensus and Bremer support, against every tree."""

import os

import exhaustive
import numpy as np
import pytest
from exhaustive import mixed_matrix, random_constraints, random_matrix

from parstools.methods.criteria import Objective
from parstools.methods.parsimony import Characters
from parstools.methods.search import Settings, search, tuning
from parstools.methods.search.halt import Halt
from parstools.methods.search.leaves import Leaves
from parstools.methods.search.problem import ViewProblem
from parstools.methods.search.protocol import UNBOUNDED
from parstools.methods.support.rivals import Reach, Rivals
from parstools.model.analysis import Analysis
from parstools.workers import Workers

from harness import newick_of
from oracles import neighbours, seeds, split_of_each_node, splits

# PARSTOOLS_MATRICES=500 runs the long form of the first test.
MATRICES = int(os.environ.get("PARSTOOLS_MATRICES", "12"))


def run(alignment, threads=1, **settings):
    return search(
        Characters(alignment),
        Settings(**{"tuning": tuning.for_data(alignment), **settings}),
        Workers(threads),
    )


def shared_splits(trees):
    return frozenset.intersection(*map(splits, trees))


def supports_of(tree):
    sides = split_of_each_node(tree)
    return {side: tree.supports[node, 0] for node, side in enumerate(sides) if side in splits(tree)}


def test_the_consensus_is_that_of_all_shortest_trees():
    for rng in seeds(MATRICES):
        taxa = rng.randint(8, 13)
        alignment = random_matrix(rng, taxa, rng.randint(15, 30), rng.choice([2, 2, 3]))
        every = run(alignment, exact=True, keep=10**6)
        expected = shared_splits(every.trees)
        assert splits(run(alignment, tests="consensus").consensus.tree) == expected
        kept = run(alignment, tests="consensus", keep=1000, collapse=True)
        assert shared_splits(kept.trees) == expected and kept.length == every.length


@pytest.mark.parametrize("exact", [False, True])
def test_bremer_support_under_every_criterion(exact):
    values = []
    for rng in seeds(10):
        constraints = random_constraints(rng, 6) if rng.random() < 0.5 else ()
        terms = {"concavity": rng.choice([None, 3]), "constraints": constraints}
        if rng.random() < 0.5:
            alignment = mixed_matrix(rng, 6, 14, **terms)
        else:
            alignment = random_matrix(rng, 6, 25, analysis=Analysis(**terms))
        expected = exhaustive.bremer(exhaustive.scores(alignment))
        found = run(alignment, tests="bremer", exact=exact).consensus
        assert supports_of(found.tree) == pytest.approx(expected, rel=1e-6, abs=1e-6)
        assert (found.clades, found.untested, found.proven) == (len(expected), 0, exact)
        values += expected.values()
    assert np.inf in values and len(set(values)) > 8


def test_a_splits_exit_is_the_cheapest_move_that_loses_it():
    for rng in seeds(6):
        alignment = random_matrix(rng, 9, 20, analysis=Analysis(concavity=rng.choice([None, 3])))
        objective, leaves = Objective(Characters(alignment)), Leaves.unmerged(alignment.names)
        problem = ViewProblem(objective.terms(leaves.samples))
        climber = problem.climber(1, Halt())
        climber.grow()
        tree, rivals = leaves.tree_of(climber.links()), Rivals(climber, 0, ())
        rivals.record(rivals.sight(climber, rivals.lengths, Reach(UNBOUNDED, 99)))
        scored = {splits(other): objective.score(other) for other in neighbours(tree, "tbr")}
        expected = [min(s for own, s in scored.items() if c not in own) for c in splits(tree)]
        found = [objective.to_score(length - problem.terms.offset) for length in rivals.lengths]
        assert sorted(found) == pytest.approx(sorted(expected))
        for split, rival in enumerate(rivals.trees):
            rival.load_into(climber)
            assert climber.length == rivals.lengths[split]
            assert rivals.keys[split] not in climber.split_keys()[0]


def test_too_few_trees_are_reported_with_the_number_that_is_enough():
    reported = 0
    for rng in seeds(6):
        alignment = random_matrix(rng, 11, 14, states=2)
        few = run(alignment, tests="consensus", keep=1, collapse=True)
        consensus = few.consensus
        assert len(splits(few.trees[0])) == consensus.clades + consensus.false_clades
        enough = run(alignment, tests="consensus", keep=consensus.trees_needed, collapse=True)
        assert shared_splits(enough.trees) == splits(consensus.tree)
        reported += consensus.false_clades > 0
    assert reported >= 3


def test_a_shorter_tree_met_in_a_test_starts_the_search_again():
    """A target lets the first stage stop at its first tree."""
    gains = 0
    for rng in seeds(4):
        alignment = random_matrix(rng, 25, 30)
        best, hasty = run(alignment).length, run(alignment, target=1000)
        assert run(alignment, target=1000, tests="consensus").length == best
        gains += hasty.length > best
    assert gains


def test_sectors_serve_large_trees_and_threads_change_nothing():
    alignment = random_matrix(seeds(1)[0], 24, 80)
    whole = supports_of(run(alignment, tests="bremer").consensus.tree)
    local = tuning.for_data(alignment)._replace(
        testing=tuning.Testing(most_leaves_at_once=0, sector_sizes=range(18, 19))
    )
    trees = [run(alignment, n, tests="bremer", tuning=local).consensus.tree for n in (1, 3)]
    assert newick_of(trees[0]) == newick_of(trees[1])
    nearby = supports_of(trees[0])
    assert nearby.keys() == whole.keys() and len(whole) > 5
    assert all(whole[split] <= nearby[split] <= whole[split] + 1 for split in whole)


def test_clades_are_untested_when_time_is_up():
    found = run(random_matrix(seeds(1)[0], 30, 90), tests="bremer", seconds=0)
    assert found.timed_out and found.consensus.untested == found.consensus.clades > 0
    assert np.isfinite(list(supports_of(found.consensus.tree).values())).all()
