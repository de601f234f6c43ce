"""The test of each split of a shortest tree: a search for the shortest tree that lacks it.

Swapping from one tree finds one island of shortest trees. A search that may not have a split is
pushed off that island. Each tree that it ends on, and each neighbour of that, is a rival to every
split that it lacks, so most splits get their rival from another's search.
"""

import threading
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from parstools.methods.search import tactics
from parstools.methods.search.halt import Halt
from parstools.methods.search.protocol import UNBOUNDED, Climber, Links, Problem
from parstools.methods.search.settings import Settings, derived_seed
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

        def look_at(links: Links, to_beat: np.ndarray) -> Sighting:
            climber = self._own_climber(0)
            climber.load(links)
            return rivals.sight(climber, to_beat, self._reach)

        for start, stop in spans(0, len(trees), self.tuning.at_once):
            looks = self.workers.map(partial(look_at, to_beat=self._to_beat()), trees[start:stop])
            for sighting in list(looks):
                rivals.record(sighting)

    def run(self, search_work: float) -> None:
        """Until the work allowed is done, or a tree is found that is shorter than the best."""
        rivals, tuning = self.rivals, self.tuning
        share = tuning.share_of_search
        if self.measures:
            share = max(share, tuning.share_for_each_value * rivals.is_standing.sum())
        allowed, work, started = max(share * search_work, tuning.least_work), 0.0, 0
        while not (self.halt or rivals.shorter_tree()):
            splits = self._next_splits(only_untried=work > allowed)
            if not len(splits) or work > tuning.most_overrun * allowed:
                return
            to_beat = self._to_beat()
            trials = [
                _Trial(started + at, split, self.attempts[split], rivals.trees[split], to_beat)
                for at, split in enumerate(splits.tolist(), 1)
            ]
            started += len(trials)
            outcomes = list(self.workers.map(self._try, trials))
            self.attempts[splits] += not self.halt
            self._fruitless[splits] += 1
            for sightings, spent in outcomes:
                work += spent
                for sighting in sightings:
                    self._fruitless[rivals.record(sighting)] = 0
            self.workers.progress("testing clades", min(work / allowed, 1))

    def _next_splits(self, only_untried: bool) -> np.ndarray:
        """Those least tried. For a consensus, a split with a near rival is tried more often."""
        rivals, tuning = self.rivals, self.tuning
        tried = self._fruitless + 1.0
        if not self.measures:
            tried *= np.maximum(rivals.margins / max(self.scale.slack(1), 1), tuning.least_doubt)
        is_due = self.is_untested
        if not only_untried:
            most = tuning.attempts_per_leaf * self.problem.leaves
            is_due |= rivals.is_standing & ~rivals.is_forced & (tried <= most)
        due = np.flatnonzero(is_due)
        return due[np.argsort(tried[due], kind="stable")[: tuning.at_once]]

    def _try(self, trial: _Trial) -> tuple[list[Sighting], float]:
        climber = self._own_climber(trial.number)
        forbidden = [*self.problem.forbidden, int(self.rivals.keys[trial.split])]
        search = self._search_nearby if self._is_local else self._search_whole
        sightings, to_beat = [], trial.to_beat.copy()
        climber.forbid(forbidden)
        for _ in search(climber, trial):
            climber.forbid(self.problem.forbidden)  # a neighbour may have the split again
            sightings.append(self.rivals.sight(climber, to_beat, self._reach))
            to_beat[sightings[-1].splits] = sightings[-1].lengths
            climber.forbid(forbidden)
        climber.forbid(self.problem.forbidden)
        return sightings, climber.work

    def _search_whole(self, climber: Climber, trial: _Trial) -> Iterator[None]:
        """From the split's rival and from nothing, by turns. Pauses at each tree worth a look."""
        if trial.start is None:
            return
        trial.start.load_into(climber)
        if trial.attempt % 2:
            tactics.start_afresh(climber, self.scale)
        for number in range(trial.number, trial.number + self.tuning.ratchet_rounds):
            tactics.ratchet_once(climber, self.scale, number)
            yield
        if climber.fuse(self.rivals.links):  # which mends what has nothing to do with the split
            tactics.climb(climber, self.scale)
            yield

    def _search_nearby(self, climber: Climber, trial: _Trial) -> Iterator[None]:
        """In a sector around the split's branch."""
        rivals = self.rivals
        climber.load(rivals.links)
        visited = tactics.no_node_visited(climber)
        inner = climber.sector(self.tuning.sector_size, visited, rivals.slots[trial.split])
        if inner.escape():
            tactics.ratchet(inner, self.scale, self.tuning.ratchet_rounds)
            climber.implant(inner)
            yield
