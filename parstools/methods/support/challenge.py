"""The test of each split of a shortest tree: a search for the shortest tree that lacks it.

Swapping from one tree finds one island of shortest trees. A search that may not have a split is
pushed off that island. Each tree that it ends on, and each neighbour of that, is a rival to every
split that it lacks, so most splits get their rival from another's search. Fresh runs,
with nothing forbidden, test every split at once.
"""

import threading
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from parstools.methods.search import tactics
from parstools.methods.search.halt import Halt
from parstools.methods.search.protocol import UNBOUNDED, Climber, Links, Problem
from parstools.methods.search.settings import Settings, derived_seed
from parstools.methods.search.strategy import Explored
from parstools.methods.support.rivals import Reach, Rival, Rivals, Sighting
from parstools.workers import Workers, spans

_STAGE = 1  # keeps these seeds apart from those of the first stage
_WANDERS = 4


class _Trial(NamedTuple):
    number: int
    split: int
    attempt: int  # at this split
    start: Rival | None
    to_beat: np.ndarray


class _Outcome(NamedTuple):
    sightings: list[Sighting]
    work: float


class Challenge:
    """Seeks each split's Bremer support; or, for a consensus, only whether that is 0.

    Trials run in rounds of a fixed size, so the result is the same for any number of threads.
    """

    def __init__(
        self,
        problem: Problem,
        rivals: Rivals,
        scale: tactics.Scale,
        settings: Settings,
        halt: Halt,
        workers: Workers,
    ) -> None:
        self.problem = problem
        self.rivals = rivals
        self.scale = scale
        self.measures = settings.tests == "bremer"
        self.tuning = settings.tuning.testing
        self.seed = settings.seed
        self.halt = halt
        self.workers = workers
        self.attempts = np.zeros(len(rivals.keys), int)  # by split
        self._fruitless = np.zeros(len(rivals.keys), int)  # attempts since its rival last shortened
        self._shortest = [rivals.links]  # each has every split that stands
        self._work = 0.0  # as a share of the first stage's
        self._trials = 0
        self._near = max(self.tuning.near_temperatures * scale.temperature, 1)  # as a margin
        self._local = threading.local()
        self._reach: Reach | None = None  # of the neighbours of each tree met
        self._is_local = problem.leaves > self.tuning.most_leaves_at_once

    @property
    def is_untested(self) -> np.ndarray:
        return self.rivals.is_standing & ~self.rivals.is_forced & (self.attempts == 0)

    def _own_climber(self, number: int) -> Climber:
        if not hasattr(self._local, "climber"):
            self._local.climber = self.problem.climber(0, self.halt)
        self._local.climber.restart(derived_seed(self.seed, _STAGE, number))
        return self._local.climber

    def _to_beat(self) -> np.ndarray:
        """By split: the length under which a rival is news. Any shorter tree always is."""
        rivals = self.rivals
        return np.where(rivals.is_standing, rivals.lengths, rivals.best_length - rivals.tolerance)

    def review(self, trees: list[Links]) -> None:
        """Learn from the shortest tree's island and neighbours, then from these and theirs."""
        rivals, climber = self.rivals, self._own_climber(0)
        # Even when time is up, each split must have some rival.
        unhalted = self.problem.climber(0, Halt())
        unhalted.load(rivals.links)
        rivals.record(rivals.sight(unhalted, self._to_beat(), Reach(UNBOUNDED, radius=1)))
        del unhalted
        climber.load(rivals.links)
        for _ in range(_WANDERS):
            tactics.wander(climber, 1)
            rivals.record(rivals.sight(climber, self._to_beat()))
        climber.load(rivals.links)
        radius = self.tuning.radius if self._is_local else self.problem.leaves
        rivals.record(rivals.sight(climber, self._to_beat(), Reach(UNBOUNDED, radius)))
        if not self._is_local:
            self._reach = Reach(self.scale.slack(self.tuning.exit_breadth), radius)

        for start, stop in spans(0, len(trees), self.tuning.at_once):
            look_at = partial(self._look_at, to_beat=self._to_beat())
            for sightings in list(self.workers.map(look_at, trees[start:stop])):
                self._record(sightings)

    def _look_at(self, links: Links, to_beat: np.ndarray) -> list[Sighting]:
        """A tree that is longer as a whole may have a region that ties, which fusing brings out."""
        rivals, climber = self.rivals, self._own_climber(0)
        climber.load(links)
        sightings = [rivals.sight(climber, to_beat, self._reach)]
        if climber.length > rivals.best_length:
            climber.load(rivals.links)
            climber.fuse(links)
            sightings.append(rivals.sight(climber, to_beat, self._reach))
        return sightings

    def _record(self, sightings: list[Sighting]) -> None:
        for sighting in sightings:
            self._fruitless[self.rivals.record(sighting)] = 0
            if sighting.length == self.rivals.best_length:
                self._shortest.append(sighting.links)

    def run(self, first_stage: Explored) -> None:
        """Until each split has had its attempts, or a tree shorter than the best is found."""
        tuning = self.tuning
        self._search_work = max(first_stage.work, tuning.least_search_work)
        attempts = min(tuning.most_attempts, self.problem.leaves)

        def by_doubt() -> np.ndarray:
            return (self._fruitless + 1) * np.maximum(self.rivals.margins / self._near, 1) ** 2

        allowed = tuning.most_work * tuning.times_for_few_hits
        has_many_hits = first_stage.hits >= tuning.few_hits and not self._is_local
        if has_many_hits:
            allowed = tuning.most_work + tuning.work_for_fresh_runs
        self._run_rounds(lambda: self.attempts + 1, 1, allowed)
        if has_many_hits:
            self._run_afresh(self._work + tuning.work_for_fresh_runs)
        self._run_rounds(by_doubt, attempts, allowed)
        if self.measures:
            self._run_rounds(lambda: self.attempts + 1, tuning.fewest_attempts_for_value, np.inf)
            allowed = tuning.work_for_each_value * self.rivals.is_standing.sum()
            self._run_rounds(self._by_room_to_fall, attempts, allowed)

    def _by_room_to_fall(self) -> np.ndarray:
        """A support of one unit can only fall to 0, and that has been tested."""
        return np.where(self.rivals.margins > 1, self._fruitless + 1, np.inf)

    @property
    def _is_over(self) -> bool:
        return bool(self.halt or self.rivals.shorter_tree() or not self.rivals.is_standing.any())

    def _numbers(self, count: int) -> range:
        self._trials += count
        return range(self._trials - count + 1, self._trials + 1)

    def _run_afresh(self, allowed: float) -> None:
        tuning = self.tuning
        for start, stop in spans(
            0, tuning.fresh_runs_per_leaf * self.problem.leaves, tuning.at_once
        ):
            if self._is_over or self._work > allowed:
                return
            self.workers.progress("seeking other islands", self._work / allowed)
            run = partial(self._fresh_run, to_beat=self._to_beat())
            self._record_round(list(self.workers.map(run, self._numbers(stop - start))))

    def _fresh_run(self, number: int, to_beat: np.ndarray) -> _Outcome:
        climber = self._own_climber(number)
        tactics.start_afresh(climber, self.scale)
        rounds = tactics.rounds_to_settle(climber)
        tactics.ratchet(climber, self.scale, rounds, enough=self.rivals.best_length)
        links, work = climber.links(), climber.work
        return _Outcome(self._look_at(links, to_beat), work + climber.work)

    def _record_round(self, outcomes: list[_Outcome]) -> None:
        for outcome in outcomes:
            self._record(outcome.sightings)
            self._work += outcome.work / self._search_work

    def _run_rounds(self, rank: Callable[[], np.ndarray], last_rank: float, allowed: float) -> None:
        """Try the splits of lowest rank. Past the work `allowed`, only those that are untested."""
        rivals, tuning = self.rivals, self.tuning
        while not (self._is_over or self._work > allowed + tuning.overrun):
            ranks, is_due = rank(), self.is_untested
            if self._work < allowed:
                is_due |= rivals.is_standing & ~rivals.is_forced & (ranks <= last_rank)
            due = np.flatnonzero(is_due)
            if not len(due):
                return
            splits = due[np.argsort(ranks[due], kind="stable")[: tuning.at_once]]
            done = max(self._work / allowed, ranks[splits[0]] / last_rank)
            self.workers.progress("testing clades", min(done, 1))
            self._run_round(splits)

    def _run_round(self, splits: np.ndarray) -> None:
        """One attempt at each."""
        rivals, to_beat = self.rivals, self._to_beat()
        trials = [
            _Trial(number, split, self.attempts[split], rivals.trees[split], to_beat)
            for number, split in zip(self._numbers(len(splits)), splits.tolist())
        ]
        outcomes = list(self.workers.map(self._try, trials))
        self.attempts[splits] += not self.halt
        self._fruitless[splits] += 1
        self._record_round(outcomes)

    def _try(self, trial: _Trial) -> _Outcome:
        climber = self._own_climber(trial.number)
        forbidden = [*self.problem.forbidden, int(self.rivals.keys[trial.split])]
        kinds = ("nearby",) if self._is_local else self.tuning.attempts
        searches = {"nearby": self._nearby, "rival": self._from_rival, "afresh": self._afresh}
        search = searches[kinds[trial.attempt % len(kinds)]]
        sightings, to_beat = [], trial.to_beat.copy()
        climber.forbid(forbidden)
        for _ in search(climber, trial):
            climber.forbid(self.problem.forbidden)  # a neighbour may have the split again
            sightings.append(self.rivals.sight(climber, to_beat, self._reach))
            to_beat[sightings[-1].splits] = sightings[-1].lengths
            climber.forbid(forbidden)
        climber.forbid(self.problem.forbidden)
        return _Outcome(sightings, climber.work)

    def _from_rival(self, climber: Climber, trial: _Trial) -> Iterator[None]:
        """Like the next two, this pauses at each tree that is worth a look."""
        if trial.start is not None:
            trial.start.load_into(climber)
            yield from self._ratchet(climber, self.tuning.rounds_from_rival)

    def _afresh(self, climber: Climber, trial: _Trial) -> Iterator[None]:
        if trial.start is not None:  # or else there may be no tree without the split
            tactics.start_afresh(climber, self.scale)
            yield from self._ratchet(climber, tactics.rounds_to_settle(climber))

    def _nearby(self, climber: Climber, trial: _Trial) -> Iterator[None]:
        """In a sector around the split's branch, on one of the shortest trees."""
        tuning = self.tuning
        climber.load(self._shortest[climber.draw() % len(self._shortest)])
        keys, slots = climber.split_keys()
        (slot,) = slots[keys == self.rivals.keys[trial.split]]
        size = tuning.sector_sizes[climber.draw() % len(tuning.sector_sizes)]
        rounds = tuning.rounds_in_sector
        if not trial.attempt and self.rivals.margins[trial.split] > tuning.far * self._near:
            size, rounds = tuning.sector_if_far, tuning.rounds_if_far
        inner = climber.sector(min(size, climber.leaves), tactics.no_node_visited(climber), slot)
        if inner.escape():
            tactics.ratchet(inner, self.scale, rounds)
            climber.implant(inner)
            tactics.climb(climber, self.scale)
            yield

    def _ratchet(self, climber: Climber, rounds: int) -> Iterator[None]:
        tactics.ratchet(climber, self.scale, rounds)
        yield
        if climber.fuse(self.rivals.links):  # which mends what has nothing to do with the split
            tactics.climb(climber, self.scale)
            yield
