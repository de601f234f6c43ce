"""The strategy apart from Fitch's kernels: its stopping rule, and another criterion."""

import math
import random
from collections import Counter

import numpy as np
import pytest

from parstools.methods.criteria import Objective
from parstools.methods.parsimony import Characters
from parstools.methods.search import Settings, search, tactics
from parstools.methods.search.halt import Halt
from parstools.methods.search.problem import ViewProblem
from parstools.methods.search.run import Search
from parstools.methods.search.stopping import StoppingRule
from parstools.methods.search.strategy import Explorer
from parstools.methods.search.tuning import Patience, Tuning
from parstools.workers import Workers

import oracles
from harness import alignment_of, newick_of
from oracles import evolved_rows, seeds, splits

BRIEF = Tuning(Patience(least_work=1e5, sweeps=50))
TREES = oracles.all_trees(7)
SPLITS = [splits(tree) for tree in TREES]


def rule_of(has_target=False, is_large=False, sweep_work=10):
    """By default, 1,000 units of work are allowed without a gain."""
    patience = Patience(
        hits=4, sweeps=50, sweeps_per_leaf=1, least_work=200, most_work=5000, most_work_if_large=700
    )
    return StoppingRule(patience, 50, sweep_work, is_large, has_target)


def trials_until_stop(rule, work, is_hit=False):
    for count in range(1, 10_000):
        assert not rule.is_met and 0 <= rule.progress < 1
        rule.record(work, has_gained=False, is_hit=is_hit)
        if rule.is_met:
            return count


def test_the_rule_waits_for_work_within_its_bounds():
    assert trials_until_stop(rule_of(), 10) == 100
    assert trials_until_stop(rule_of(sweep_work=1), 10) == 20
    assert trials_until_stop(rule_of(sweep_work=1000), 10) == 500
    assert trials_until_stop(rule_of(is_large=True), 10) == 70
    assert trials_until_stop(rule_of(), 1e9) == 3


def test_the_rule_stops_on_hits_unless_there_is_a_target():
    assert trials_until_stop(rule_of(), 10, is_hit=True) == 3
    assert trials_until_stop(rule_of(has_target=True), 10, is_hit=True) == 1000


def test_the_rule_waits_longer_while_the_best_length_is_rare():
    patience = Patience(sweeps=100, sweeps_per_leaf=0, least_work=0, times_for_few_hits=3)
    rare, common = (StoppingRule(patience, 50, 10, False, False) for _ in range(2))
    for _ in range(patience.few_hits):
        common.record(0, has_gained=False, is_hit=True)
    assert (trials_until_stop(rare, 10), trials_until_stop(common, 10)) == (300, 100)


def test_a_gain_starts_the_wait_afresh_and_a_late_one_lengthens_it():
    rule = rule_of()
    for _ in range(3):
        rule.record(10, has_gained=False, is_hit=True)
    rule.record(10, has_gained=True, is_hit=True)
    assert (rule.hits, trials_until_stop(rule, 10)) == (1, 100)
    rule.record(4960, has_gained=True, is_hit=False)
    assert trials_until_stop(rule, 10) == 200


def explore(problem, seed=1, tuning=BRIEF, threads=1):
    explorer = Explorer(problem, tuning, seed, Halt(), Workers(threads), lambda *_: None)
    return explorer.explore([], None).shortest


def clean_rows(rng, count, changes):
    """Each sequence copies an earlier one and changes new sites, so the best length is known."""
    rows = [["A"] * (count - 1) * changes]
    for number in range(count - 1):
        rows.append(list(rng.choice(rows)))
        rows[-1][number * changes : (number + 1) * changes] = "C" * changes
    rng.shuffle(rows)
    return ["".join(row) for row in rows]


@pytest.mark.parametrize("most_leaves_added", [1000, 10])
def test_the_strategy_for_large_data(most_leaves_added, monkeypatch):
    """It works mostly in sectors, from a spanning tree or an addition, and loses nothing by it."""
    calls = Counter()

    def count_calls(owner, name):
        original = getattr(owner, name)
        monkeypatch.setattr(
            owner, name, lambda *a, **k: (calls.update([name]), original(*a, **k))[1]
        )

    characters = Characters(alignment_of(evolved_rows(seeds(1)[0], 160, 150, 0.2), kind="dna"))
    best = search(characters, Settings(), Workers(2)).length
    for owner, name in [
        (tactics, "search_sectors"),
        (tactics, "ratchet"),
        (Search, "_spanning_start"),
    ]:
        count_calls(owner, name)
    tuning = Tuning(
        most_leaves_if_small=0, most_planes_if_small=0, most_leaves_added=most_leaves_added
    )
    found = [search(characters, Settings(tuning=tuning), Workers(count)) for count in (1, 3)]
    assert calls["search_sectors"] > 3 * calls["ratchet"] > 0
    assert bool(calls["_spanning_start"]) == (most_leaves_added == 10)
    assert newick_of(found[0].trees[0]) == newick_of(found[1].trees[0])
    assert found[0].length <= best + 1
    assert found[0].length < search(characters, Settings(moves="tbr"), Workers()).length


def test_data_that_is_large_by_default_gets_its_true_tree():
    characters = Characters(alignment_of(clean_rows(seeds(1)[0], 2400, 7), kind="dna"))
    assert Tuning().is_large(ViewProblem(Objective(characters).terms(np.arange(2400))))
    found = search(characters, Settings(tuning=BRIEF), Workers(2))
    assert found.length == characters.alignment.site_count


NEIGHBOURS = [[at for at, other in enumerate(SPLITS) if len(own - other) == 1] for own in SPLITS]


class ListedProblem:
    """A Problem and its Climber with no kernel behind them. A tree's links are its place in TREES,
    a move is an NNI, and `costs` has each tree's cost for each character."""

    leaves, planes, moves = 7, 1, "nni"

    def __init__(self, costs, seed=0):
        self.costs = costs
        self.heeded = np.ones(costs.shape[1], int)
        self.restart(seed)

    def climber(self, seed, halt, moves="tbr"):
        return ListedProblem(self.costs, seed)

    def restart(self, seed):
        self.rng, self.work = random.Random(seed), 0

    def draw(self):
        return self.rng.getrandbits(64)

    def cost(self, tree):
        self.work += 100
        return int(self.costs[tree] @ self.heeded)

    length = unpenalised_length = property(lambda self: self.cost(self.tree))

    def links(self):
        return np.array([self.tree])

    def load(self, links):
        self.tree = links[0]

    def grow(self):
        self.tree = self.rng.randrange(len(TREES))

    def climb(self, slack, everywhere=False):
        while self.cost(best := min(NEIGHBOURS[self.tree], key=self.cost)) < self.length:
            self.tree = best

    def drift(self, slack, sweeps, hottest, coolest):
        uphill = 0
        for temperature in np.linspace(hottest, coolest, 4 * sweeps):
            other = self.rng.choice(NEIGHBOURS[self.tree])
            if (rise := self.cost(other) - self.length) <= -temperature * math.log(
                self.rng.random()
            ):
                self.tree, uphill = other, uphill + (rise > 0)
        return uphill

    def perturb(self, halvings):
        self.heeded[:] = [not halvings or self.rng.getrandbits(halvings) > 0 for _ in self.heeded]

    def fuse(self, donor):
        return 0


def test_the_strategy_serves_a_criterion_that_no_kernel_knows():
    """Implied weights, by their definition."""
    for rng in seeds(3):
        columns = [[{rng.choice("01")} for _ in range(7)] for _ in range(12)]
        steps = np.array(
            [[oracles.sankoff(tree, cells, "01") for cells in columns] for tree in TREES]
        )
        extra = steps - steps.min(axis=0)
        costs = np.rint(1e6 * extra / (extra + 3)).astype(int)
        totals = costs.sum(axis=1)
        assert {totals[links[0]] for links in explore(ListedProblem(costs), threads=2)} == {
            totals.min()
        }
