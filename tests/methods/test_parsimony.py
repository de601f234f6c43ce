from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from parstools.methods.parsimony import Characters, fit
from parstools.methods.parsimony.ancestors import Reconstruction
from parstools.methods.trees import rooting
from parstools.model.alignment import Alignment
from parstools.model.alphabet import Alphabet

import oracles
from harness import alignment_of, newick_of, tree_of
from oracles import BASES, evolved_rows, random_tree, seeds


def test_length_is_the_best_of_all_labellings():
    for rng in seeds(150):
        count = rng.randint(1, 5)
        rows, tree = evolved_rows(rng, count, 4, 0.6), random_tree(rng, count, (2, 2, 3, 4))
        expected = sum(
            min(oracles.labellings(tree, [BASES[s] for s in column], "ACGT"))[0]
            for column in zip(*rows)
        )
        assert Characters(alignment_of(rows, kind="dna")).length(tree) == expected


def test_length_equals_sankoff_across_blocks_and_wide_polytomies():
    for rng in seeds(8):
        count, sites = rng.choice([(9, 1200), (70, 80), (130, 30)])
        rows = evolved_rows(rng, count, sites, 0.5)
        tree = random_tree(rng, count, (1, 2, 2, 3, 4, 20))
        assert Characters(alignment_of(rows)).length(tree) == oracles.length(tree, rows)


def test_columns_with_many_states():
    for rng in seeds(3):
        sets = [(), *((state,) for state in range(90)), (1, 70), (3, 4, 89)]
        codes = np.array([rng.choices(range(len(sets)), k=3) for _ in range(100)], np.uint16)
        alphabet = Alphabet("traits", sets, list(map(str, range(90))))
        alignment = Alignment.from_codes([f"s{n}" for n in range(100)], alphabet, codes)
        tree = random_tree(rng, 100, (2, 3))
        expected = sum(
            oracles.sankoff(tree, [sets[code] or range(90) for code in column], range(90))
            for column in codes.T
        )
        assert Characters(alignment).length(tree) == expected
        assert len(Reconstruction(Characters(alignment), tree).changes.nodes) == expected


DIGITS = {**{s: {int(s)} for s in "0123"}, "?": {0, 1, 2, 3}, "a": {0, 1}, "b": {1, 2, 3}}


def discrete_case(rng, count, sites):
    rows = evolved_rows(rng, count, sites, 0.7, states="0123", odd="?ab")
    spelled = [row.replace("a", "{01}").replace("b", "[123]") for row in rows]
    ordered = np.array([rng.random() < 0.6 for _ in range(sites)])
    weights = np.array([rng.choice([0, 1, 1, 2, 7, 0.1, 2.25]) for _ in range(sites)], float)
    alignment = replace(alignment_of(spelled, kind="discrete"), weights=weights, ordered=ordered)
    costs = [
        (lambda a, b: abs(a - b)) if is_ordered else oracles.unit_cost for is_ordered in ordered
    ]
    return alignment, [[DIGITS[s] for s in column] for column in zip(*rows)], costs


def test_weights_and_ordering_equal_sankoff():
    for rng in seeds(100):
        count = rng.randint(1, 12)
        alignment, columns, costs = discrete_case(rng, count, rng.choice([3, 40]))
        tree = random_tree(rng, count)
        expected = sum(
            Fraction(str(weight)) * oracles.sankoff(tree, cells, range(4), cost)
            for weight, cells, cost in zip(alignment.weights, columns, costs)
        )
        assert Characters(alignment).length(tree) == float(expected)


@pytest.mark.parametrize("acctran", [True, False])
def test_reconstructions_are_optimal_and_marked_rightly(acctran):
    for rng in seeds(120):
        count = rng.randint(2, 5)
        alignment, columns, costs = discrete_case(rng, count, 3)
        alignment.weights = None
        tree = random_tree(rng, count, (2, 2, 2, 3))
        found = Reconstruction(Characters(alignment), tree, acctran=acctran)
        assert np.nansum(found.with_lengths().lengths) == Characters(alignment).length(tree)
        ancestors = dict(found.inner_states())
        value = [int(state) for state in alignment.alphabet.states]
        for site, (cells, cost) in enumerate(zip(columns, costs)):
            if all(len(cell) == 4 for cell in cells):
                assert all(row[site] == -1 for row in ancestors.values())
                continue
            options = list(oracles.labellings(tree, cells, range(4), cost))
            least = min(options)[0]
            best = [chosen for total, chosen in options if total == least]
            assert found.site_lengths()[site] == least
            changes = {
                node: (new, sure) for node, at, _, new, sure in zip(*found.changes) if at == site
            }
            chosen = [0] * len(tree)
            for node in reversed(range(len(tree))):
                inherited = chosen[tree.parent[node]]
                own = value[changes[node][0]] if node in changes else inherited
                chosen[node] = value[ancestors[node][site]] if node in ancestors else own
                assert node == tree.root or chosen[node] == own
            assert tuple(chosen) in best
            for node, up in enumerate(tree.parent[:-1]):
                if node in changes:
                    shared = len({(other[up], other[node]) for other in best}) == 1
                    assert changes[node][1] == shared


def test_acctran_reverses_where_deltran_converges():
    #   ((((a=1, b=0), c=1), d=0), e=0)
    characters = Characters(alignment_of(list("10100")))
    tree = tree_of("((((s0,s1),s2)x,s3),s4);")
    for acctran, branches in [(True, {"x", "s1"}), (False, {"s0", "s2"})]:
        changes = Reconstruction(characters, tree, acctran=acctran).changes
        assert {tree.label(node) for node in changes.nodes} == branches


def test_extremes_are_those_of_the_best_tree_and_the_star():
    trees, star = oracles.all_trees(5), tree_of("(s0,s1,s2,s3,s4);")
    for rng in seeds(30):
        rows = evolved_rows(rng, 5, 5, 0.8, 0.5)
        extremes = fit.Extremes(Characters(alignment_of(rows, kind="dna")))
        for site, column in enumerate(zip(*rows)):
            assert extremes.site_minima[site] == min(oracles.length(t, column) for t in trees)
            assert extremes.site_maxima[site] == oracles.length(star, column)


def test_rooting_keeps_paths_and_supports():
    for rng in seeds(150):
        tree = random_tree(rng, rng.randint(2, 9), (2, 2, 3))
        tree.lengths[:-1] = [rng.choice([0, 1, 2.5, rng.random()]) for _ in range(len(tree) - 1)]
        sides = oracles.split_of_each_node(tree)
        support_of = {side: rng.random() for side in oracles.splits(tree)}
        supports = np.array([[support_of.get(side, np.nan)] for side in [*sides, None]])
        tree = replace(tree, supports=supports)
        outgroup = sorted(rng.choice(sides))
        middle = rooting.at_midpoint(tree)
        outside, is_separated = rooting.on_outgroup(tree, rooting.outgroup_nodes(tree, outgroup))
        paths = oracles.path_lengths(tree)
        for rooted in (middle, outside):
            assert oracles.path_lengths(rooted) == pytest.approx(paths)
            for node, side in enumerate(oracles.split_of_each_node(rooted)):
                if side in oracles.splits(tree):
                    assert rooted.supports[node, 0] == support_of[side]
            assert rooted.child_counts[-1] == 2
        assert middle.depths(middle.lengths).max() == pytest.approx(
            max(paths.values()) / 2, abs=0.5
        )
        top = np.flatnonzero(outside.parent == outside.root)[0]
        assert oracles.split_of_each_node(outside)[top] == set(outgroup)
        assert is_separated


def test_midpoint_of_a_long_branch():
    assert newick_of(rooting.at_midpoint(tree_of("(a:1,b:1,c:9);"))) == "(c:5,(a:1,b:1):4);"
