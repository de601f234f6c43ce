"""Step matrices, implied weights and constraints, against their definitions."""

from dataclasses import replace

import exhaustive
import numpy as np
import pytest
from exhaustive import mixed_matrix, random_constraints, random_matrix

from parstools.errors import DataError
from parstools.methods.criteria import Objective
from parstools.methods.parsimony import Characters, fit
from parstools.methods.parsimony.ancestors import Reconstruction
from parstools.methods.search import Settings, enumerate_trees, search, tactics
from parstools.methods.search.halt import Halt
from parstools.methods.search.leaves import Leaves, star
from parstools.methods.search.problem import ViewProblem
from parstools.methods.search.protocol import UNBOUNDED
from parstools.model.analysis import Analysis, Constraint
from parstools.workers import Workers

from oracles import random_tree, seeds, split_of_each_node, splits


def test_lengths_and_extremes_under_step_matrices():
    for rng in seeds(12):
        alignment = mixed_matrix(rng, 6, 8)
        characters, tree = Characters(alignment), random_tree(rng, 6)
        expected = exhaustive.steps(alignment, tree) * alignment.weights
        assert characters.length(tree) == pytest.approx(expected.sum())
        rows = np.array([row[:3] for row in fit.by_site(Reconstruction(characters, tree))])
        every = [exhaustive.steps(alignment, each) for each in exhaustive.trees_and_splits(6)[0]]
        most = exhaustive.steps(alignment, star(alignment.names))
        assert rows[:, 0] == pytest.approx(expected)
        assert rows[:, 1] == pytest.approx(np.min(every, axis=0) * alignment.weights)
        assert rows[:, 2] == pytest.approx(most * alignment.weights)


@pytest.mark.parametrize("acctran", [True, False])
def test_ancestors_under_step_matrices_are_most_parsimonious(acctran):
    certain = uncertain = 0
    for rng in seeds(10):
        alignment, tree = mixed_matrix(rng, 5, 5), random_tree(rng, 5, degrees=(2, 2, 3))
        characters = Characters(alignment)
        found = Reconstruction(characters, tree, acctran=acctran)
        assert np.nansum(found.with_lengths().lengths) == pytest.approx(characters.length(tree))
        states = dict(found.inner_states())
        for site in (site for part in characters.costed for site in part.sites):
            best = exhaustive.reconstructions(alignment, tree, site)
            assert any(all(row[site] == own[node] for node, row in states.items()) for own in best)
            for node, at, old, new, is_certain in zip(*found.changes):
                if at == site and alignment.step_matrices[site]:
                    ends = {(own[tree.parent[node]], own[node]) for own in best}
                    assert (old, new) in ends and is_certain == (len(ends) == 1)
                    certain, uncertain = certain + is_certain, uncertain + (not is_certain)
    assert min(certain, uncertain) > 5


def any_matrix(rng, taxa, sites, constraints=()):
    terms = {"concavity": rng.choice([None, 3, 0.7, 12]), "constraints": constraints}
    if rng.random() < 0.3:
        return random_matrix(rng, taxa, sites, analysis=Analysis(**terms))
    return mixed_matrix(rng, taxa, sites, **terms)


def test_every_allowed_tree_gets_its_score_and_the_search_the_best():
    for rng in seeds(24):
        alignment = any_matrix(rng, 6, 12, random_constraints(rng, 6) if rng.random() < 0.6 else ())
        characters, expected = Characters(alignment), exhaustive.scores(alignment)
        listed = {splits(tree): score for score, tree in enumerate_trees(characters)}
        assert listed == pytest.approx(expected, rel=1e-6, abs=1e-6)
        best = min(expected.values())
        ties = {own for own, score in expected.items() if score <= best + 1e-9}
        found = search(characters, Settings(starts=(random_tree(rng, 6),)), Workers())
        assert found.length == pytest.approx(best) and splits(found.trees[0]) in ties
        proven = search(characters, Settings(exact=True, keep=200, moves="nni"), Workers())
        assert set(map(splits, proven.trees)) == ties


def test_every_operation_keeps_the_score_true_and_the_constraints():
    for rng in seeds(12):
        names = frozenset(f"s{number}" for number in range(30))
        group, other = (frozenset(rng.sample(sorted(names), size)) for size in (6, 2))
        constraints = (
            Constraint(group, names - group - {"s0", "s1"}),
            Constraint(other, names - other, is_forbidden=True),
        )[: rng.choice([0, 2])]
        alignment = any_matrix(rng, 30, rng.choice([40, 700]), constraints)
        objective, leaves = Objective(Characters(alignment)), Leaves.unmerged(alignment.names)
        problem = ViewProblem(objective.terms(leaves.samples))

        def check(
            climber, objective=objective, leaves=leaves, terms=problem.terms, rules=constraints
        ):
            tree = leaves.tree_of(climber.links())
            score = objective.to_score(climber.length - terms.offset)
            assert score == pytest.approx(objective.score(tree), rel=1e-6)
            assert all(exhaustive.has(splits(tree), each) != each.is_forbidden for each in rules)

        one, two = (problem.climber(seed, Halt()) for seed in (1, 2))
        for climber in (one, two):
            climber.grow()
            check(climber)
            scale = tactics.measure_scale(climber)
            check(climber)
        one.fuse(two.links())
        check(one)
        tactics.search_sectors(two, scale, 15, 2, Halt())
        check(two)
        tactics.ratchet(two, scale, 2)
        check(two)
        two.climb(UNBOUNDED, everywhere=True)
        two.neighbours(UNBOUNDED, True, set(), 3, 10)
        two.climb(UNBOUNDED, everywhere=True)
        check(two)


def test_a_branch_must_change_just_if_contracting_it_adds_length():
    seen = set()
    for rng in seeds(20):
        alignment = any_matrix(rng, 8, 4)
        characters, leaves = Characters(alignment), Leaves.unmerged(alignment.names)
        climber = ViewProblem(Objective(characters).terms(leaves.samples)).climber(1, Halt())
        climber.grow()
        tree = leaves.tree_of(climber.links())
        kept = splits(leaves.tree_of(climber.links(), climber.has_change(always=True)))
        for node, side in enumerate(split_of_each_node(tree)):
            if not tree.is_leaf[node]:
                contracted = tree.keeping(np.arange(len(tree)) != node)
                is_longer = characters.length(contracted) > characters.length(tree) + 1e-9
                assert (side in kept) == is_longer
                seen.add(is_longer)
    assert seen == {True, False}


def test_constraints_that_no_tree_meets_are_an_error():
    def parting(inside, outside, is_forbidden=False):
        return Constraint(
            *(frozenset(f"s{n}" for n in own) for own in (inside, outside)), is_forbidden
        )

    for taxa, constraints in [
        (
            5,
            (
                parting("01", "23"),
                parting("02", "14"),
                parting("03", "14"),
                parting("04", "23"),
                parting("12", "03"),
            ),
        ),
        (4, (parting("01", "23", True), parting("02", "13", True), parting("03", "12", True))),
    ]:
        alignment = random_matrix(seeds(1)[0], taxa, 6)
        alignment = replace(alignment, analysis=Analysis(constraints=constraints))
        with pytest.raises(DataError, match="found no tree"):
            search(Characters(alignment), Settings(), Workers())
