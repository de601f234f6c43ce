"""The coalescent, against its naive definition and against msprime."""

import math
import random
from collections import Counter, defaultdict
from functools import cache
from itertools import combinations, product

import numpy as np
import pytest
from scipy.linalg import expm
from scipy.stats import chisquare, ks_2samp

from parstools.methods.coalescent import lineages, sample, topologies
from parstools.methods.coalescent.clades import split_probabilities
from parstools.methods.coalescent.species import SpeciesTree
from parstools.methods.coalescent.verdict import verdict
from parstools.workers import Workers

from harness import tree_of

LENGTHS = [0, 1e-300, 1e-12, 1e-5, 0.01, 0.3, 1, 7, 50]


def random_species(count, seed, lengths=(0.05, 0.3, 1.1)):
    rng = random.Random(seed)
    parts = [f"t{index}" for index in range(count)]
    while len(parts) > 1:
        rng.shuffle(parts)
        parts.append(f"({parts.pop()},{parts.pop()}):{rng.choice(lengths)}")
    return SpeciesTree.of(tree_of(parts[0] + ";"))


def clades_of(tree):
    below = [
        frozenset([tree.label(node)] if not count else [])
        for node, count in enumerate(tree.child_counts)
    ]
    for node, parent in enumerate(tree.parent[:-1]):
        below[parent] |= below[node]
    return below


def topology(clades, everyone, rooted):
    """The informative clades, or the informative splits."""
    if rooted:
        return frozenset(clade for clade in clades if 1 < len(clade) < len(everyone))
    inner = (clade for clade in clades if 1 < len(clade) < len(everyone) - 1)
    return frozenset(frozenset([clade, everyone - clade]) for clade in inner)


def topology_of(tree, rooted):
    clades = clades_of(tree)
    return topology(clades, clades[-1], rooted)


def exact(species, rooted):
    return {topology_of(t, rooted): t.weight for t in topologies.distribution(species, rooted)}


@cache
def death_process(length, most=8):
    rates = np.zeros((most + 1, most + 1))
    for count in range(2, most + 1):
        rates[count, count - 1 : count + 1] = math.comb(count, 2), -math.comb(count, 2)
    return expm(rates * length)


def naive(species, rooted):
    """Follow every sequence of coalescences. A state is the lineages, and all clades so far."""
    tree = species.tree
    tops = {}
    for node, children in enumerate(tree.children()):
        if not children:
            tops[node] = {(frozenset([frozenset([tree.label(node)])]), frozenset()): 1.0}
            continue
        tops[node] = defaultdict(float)
        for (one, p), (other, q) in product(*(tops[child].items() for child in children)):
            waiting = [(one[0] | other[0], one[1] | other[1], p * q)]
            entering = len(waiting[0][0])
            while waiting:
                alive, clades, chance = waiting.pop()
                if node == tree.root:
                    tops[node][alive, clades] += chance * (len(alive) == 1)
                else:
                    stays = death_process(tree.lengths[node])[entering, len(alive)]
                    tops[node][alive, clades] += chance * stays
                for a, b in combinations(alive, 2):
                    share = chance / math.comb(len(alive), 2)
                    waiting.append((alive - {a, b} | {a | b}, clades | {a | b}, share))
    found = Counter()
    for (alive, clades), chance in tops[tree.root].items():
        if len(alive) == 1:
            found[topology(clades, frozenset(species.names), rooted)] += chance
    return found


@pytest.mark.parametrize("length", [*LENGTHS, 1e300])
def test_transitions_are_a_distribution(length):
    for entering in (1, 2, 5, 8, 15):
        row = [lineages.transition(entering, j, float(length)) for j in range(1, entering + 1)]
        assert min(row) >= 0 and abs(sum(row) - 1) < 1e-25
        if entering <= 8 and length <= 50:
            expected = death_process(length)[entering, 1 : entering + 1]
            assert np.array(row, float) == pytest.approx(expected, abs=1e-12)


def test_tiny_transitions_keep_their_digits():
    rates = math.prod(math.comb(count, 2) for count in range(2, 16))
    leading_term = rates * 1e-15**14 / math.factorial(14)
    assert float(lineages.transition(15, 1, 1e-15)) == pytest.approx(leading_term, rel=1e-12, abs=0)


@pytest.mark.parametrize("rooted", [False, True])
@pytest.mark.parametrize("count", [2, 3, 4, 5, 6])
def test_distribution_is_the_naive_one(count, rooted):
    for seed in range(3):
        species = random_species(count, seed, [0, 0.05, 0.3, 2])
        assert exact(species, rooted) == pytest.approx(dict(naive(species, rooted)), abs=1e-13)


@pytest.mark.parametrize(("count", "unrooted_trees"), [(6, 105), (7, 945), (8, 10395)])
def test_probabilities_add_up_for_any_lengths(count, unrooted_trees):
    for seed in range(4):
        trees = topologies.distribution(random_species(count, seed, LENGTHS), rooted=False)
        weights = [tree.weight for tree in trees]
        assert len(weights) == unrooted_trees and weights == sorted(weights, reverse=True)
        assert weights[-1] >= 0 and abs(math.fsum(weights) - 1) < 1e-12


def test_symmetric_topologies_are_equal_to_the_bit():
    species = SpeciesTree.of(tree_of("((((a,b):0.3,(c,d):0.3):0.07,e):0.11,(f,g):1e-3);"))
    found = exact(species, rooted=True)
    for swapped in ["bacdefg", "cdabefg", "abcdegf"]:
        rename = dict(zip("abcdefg", swapped))
        for clades, chance in found.items():
            assert found[frozenset(frozenset(map(rename.get, c)) for c in clades)] == chance


def test_nodes_of_one_child_add_their_lengths():
    plain = SpeciesTree.of(tree_of("(((a,b):0.75,c):0.5,d);"))
    padded = SpeciesTree.of(tree_of("(((((a,b):0.5):0.25,(c)):0.5,d));"))
    assert exact(padded, True) == exact(plain, True)


@pytest.mark.parametrize("rooted", [False, True])
@pytest.mark.parametrize("count", [4, 5, 6, 7])
def test_split_probabilities_are_sums_over_topologies(count, rooted):
    species = random_species(count, count)
    everyone = frozenset(species.names)
    expected = Counter()
    for splits, chance in exact(species, rooted).items():
        expected.update(dict.fromkeys(splits, chance))
    groups, chances = split_probabilities(
        species, rooted, lambda *g: float(lineages.transition(*g))
    )
    found = {}
    for bits, chance in zip(groups.tolist(), chances):
        side = frozenset(name for taxon, name in enumerate(species.names) if bits >> taxon & 1)
        (split,) = topology([side], everyone, rooted)
        found[split] = chance
    assert len(found) == len(groups) and found == pytest.approx(dict(expected), abs=1e-13)


def assert_drawn_from(probabilities, drawn):
    """A chi-squared test, with the rare topologies pooled."""
    counts, total = Counter(drawn), len(drawn)
    assert set(counts) <= set(probabilities)
    common = [key for key, chance in probabilities.items() if chance * total >= 8][:-1]
    seen = [counts[key] for key in common]
    expected = [probabilities[key] * total for key in common]
    assert len(common) > 10
    assert chisquare([*seen, total - sum(seen)], [*expected, total - sum(expected)]).pvalue > 1e-3


def msprime_trees(newick, count):
    import msprime

    demography = msprime.Demography.from_species_tree(newick, initial_size=1)
    names = tree_of(newick).leaf_names
    replicates = msprime.sim_ancestry(
        dict.fromkeys(names, 1),
        demography=demography,
        ploidy=1,
        num_replicates=count,
        random_seed=1,
    )
    labels = dict(enumerate(names))
    return [tree_of(replicate.first().as_newick(node_labels=labels)) for replicate in replicates]


def drawn_trees(species, count, rooted):
    return [tree for batch in sample.batches(species, count, rooted, 1) for tree in batch]


@pytest.mark.parametrize(
    "newick",
    [
        "(((((a:1,b:1):0.5,c:1.5):0.25,d:1.75):0.25,e:2):1,f:3);",
        "((((a:1,b:1):1.5,c:2.5):0.5,(d:2,e:2):1):1,((f:1,g:1):2.75,h:3.75):0.25);",
    ],
)
def test_msprime_agrees_with_the_distribution_and_the_sample(newick):
    species = SpeciesTree.of(tree_of(newick))
    probabilities = exact(species, rooted=False)
    theirs, ours = msprime_trees(newick, 4000), drawn_trees(species, 4000, rooted=False)
    for trees in (theirs, ours):
        assert_drawn_from(probabilities, [topology_of(tree, False) for tree in trees])
    for measure, trees in [(np.nansum, ours), (np.nanmin, drawn_trees(species, 4000, rooted=True))]:
        samples = ([measure(tree.lengths) for tree in group] for group in (theirs, trees))
        assert ks_2samp(*samples).pvalue > 1e-3


def test_rooted_samples_follow_the_distribution_and_are_ultrametric():
    species = random_species(5, 1)
    trees = drawn_trees(species, 6000, rooted=True)
    assert_drawn_from(exact(species, True), [topology_of(tree, True) for tree in trees])
    assert max(np.ptp(tree.depths(tree.lengths)[tree.leaves]) for tree in trees) < 1e-12


def test_a_ladder_of_any_depth_is_sampled():
    count = 20_000
    ladder = "(" * count + "t" + "".join(f",t{index}):0.5" for index in range(count)) + ";"
    (tree,) = drawn_trees(SpeciesTree.of(tree_of(ladder)), 1, rooted=True)
    assert len(tree.leaves) == count + 1 and set(tree.child_counts) == {0, 2}
    assert (tree.parent[:-1] > np.arange(len(tree) - 1)).all()


def test_verdicts_follow_the_inequality_of_the_caterpillar():
    rng = random.Random(1)
    answers = []
    for _ in range(100):
        t1, t2, t3 = rng.expovariate(2), rng.uniform(0, 0.07), rng.expovariate(2)
        x, y, z = np.exp([-t1, -t2, -t3])
        species = SpeciesTree.of(tree_of(f"((((a,b):{t1},c):{t2},d):{t3},e);"))
        answers.append(verdict(species, False, 1, Workers()).consistent)
        assert answers[-1] != (18 * (1 - y) < x * y * (3 - 2 * y**2 - y**2 * z**6))
    assert 20 < sum(answers) < 80


def test_six_taxa_fail_beyond_the_cut_off_for_five():
    species = SpeciesTree.of(tree_of("(((((a,b):0.08,c):0.08,d):0.08,e):0.08,f);"))
    found = verdict(species, False, 1, Workers())
    assert (found.true_score, found.best_score) == pytest.approx((5.66888, 5.65342), abs=1e-5)
