"""The first stage of a search: which trials it runs, and how their trees are fused."""

import threading
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from parstools.methods.search import tactics
from parstools.methods.search.halt import Halt
from parstools.methods.search.protocol import UNBOUNDED, Climber, Links, Moves, Problem
from parstools.methods.search.settings import derived_seed
from parstools.methods.search.stopping import StoppingRule
from parstools.methods.search.tuning import Tuning
from parstools.workers import Workers

# Called with the best length so far, its tree, and how near the stage is to its end, from 0 to 1.
Listener = Callable[[int, Links, float], None]

_PLANE_BYTES = 64
_PILOT_SWEEPS = 4
# A trial from nothing varies its drift, since no one setting suits all data.
_BREADTHS, _WARMTHS = (1, 2), (1, 1.5, 2)


class _Outcome(NamedTuple):
    length: int
    links: Links
    work: float = 0
    is_independent: bool = False


class Explored(NamedTuple):
    shortest: list[Links]
    length: int
    others: list[Links]  # the longer trees on which trials ended
    hits: int  # how often that length was reached independently
    work: float
    scale: tactics.Scale

    def joined(self, other: "Explored") -> "Explored":
        """With what an independent search found."""
        best, rest = (self, other) if self.length <= other.length else (other, self)
        best = best._replace(others=best.others + rest.others, work=max(best.work, rest.work))
        if best.length < rest.length:
            return best._replace(others=best.others + rest.shortest)
        return best._replace(shortest=best.shortest + rest.shortest, hits=best.hits + rest.hits)


class Explorer:
    """Trials run side by side, and each one's tree is fused into the best so far, in order.

    A trial starts from the best tree as it stood a fixed number of trials earlier, so the result
    is the same for any number of threads.
    """

    def __init__(
        self,
        problem: Problem,
        tuning: Tuning,
        seed: int,
        halt: Halt,
        workers: Workers,
        listener: Listener,
    ) -> None:
        self.problem = problem
        self.tuning = tuning
        self.seed = seed
        self.halt = halt
        self.workers = workers
        self.listener = listener
        self.is_large = tuning.is_large(problem)
        fitting = tuning.sector_bytes // (_PLANE_BYTES * problem.planes)
        self._largest_sector = min(problem.leaves // 2, max(fitting, tuning.least_sector_limit))
        self._local = threading.local()

    def explore(self, starts: list[Links], target: int | None) -> Explored:
        """Trees of the best length found, by the time that the StoppingRule or `target` is met."""
        tuning = self.tuning
        best = self.problem.climber(derived_seed(self.seed), self.halt)
        scale, sweep_work = self._begin(best, starts)
        rule = StoppingRule(
            tuning.patience, best.leaves, sweep_work, self.is_large, target is not None
        )
        trial_work = min(tuning.most_trial_work, rule.allowed_work / tuning.trials_within_patience)
        most_sweeps = max(int(trial_work / sweep_work), tuning.fewest_sweeps)

        def is_short_enough() -> bool:
            return target is not None and best.length <= target

        shortest, others = [best.links()], []
        pending: deque[Callable[[], _Outcome]] = deque()
        started = 0
        while not (rule.is_met or self.halt or is_short_enough()):
            while len(pending) < self._trials_at_once(started):
                pending.append(
                    self.workers.start(self._trial, started, best.links(), scale, most_sweeps)
                )
                started += 1
            outcome = pending.popleft()()
            before = best.length
            tactics.keep_best_of(best, scale, outcome.links, outcome.length)
            is_as_short = outcome.length == best.length
            if best.length < before:
                others += shortest
                shortest = [best.links()]
            (shortest if is_as_short else others).append(outcome.links)
            rule.record(outcome.work, best.length < before, is_as_short and outcome.is_independent)
            self.listener(best.length, shortest[0], rule.progress)
        self._call_off(pending)
        before = best.length
        if not self.is_large and not is_short_enough():
            best.climb(UNBOUNDED, everywhere=True)  # trials take only short walks
        if best.length < before:
            shortest, others, rule.hits = [best.links()], others + shortest, 1
        return Explored(shortest, best.length, others, rule.hits, rule.work, scale)

    def climb(self, starts: list[Links], moves: Moves) -> Explored:
        """Instead of exploring: from each start, or from one random addition, swap until no move
        improves. Returns the shortest of the trees reached."""
        starts = starts or [tactics.random_start(self.problem, derived_seed(self.seed), self.halt)]

        def climb_from(number: int) -> _Outcome:
            climber = self.problem.climber(derived_seed(self.seed, number), self.halt, moves)
            climber.load(starts[number])
            if number == 0:
                self.listener(climber.length, starts[0], 0)
            tactics.climb_across_ties(climber, thorough=True)
            return _Outcome(climber.length, climber.links())

        ends: list[_Outcome] = []
        for end in self.workers.map(climb_from, range(len(starts))):
            ends.append(end)
            best = min(ends, key=lambda end: end.length)
            self.listener(best.length, best.links, len(ends) / len(starts))
        shortest = [end.links for end in ends if end.length == best.length]
        return Explored(shortest, best.length, [], hits=1, work=0, scale=tactics.Scale(0, 0))

    def _begin(self, best: Climber, starts: list[Links]) -> tuple[tactics.Scale, float]:
        """Give `best` its first tree. Returns the problem's scale and the work of one sweep, as
        measured on that tree, or on a sector of it."""
        first = starts[0] if starts else tactics.random_start(self.problem, best.draw(), self.halt)
        best.load(first)
        first_length = best.length
        self.listener(first_length, first, 0)
        pilot = best
        if self.is_large:
            size = min(self._largest_sector, self.tuning.pilot_sector)
            pilot = best.sector(size, tactics.no_node_visited(best))
        scale = tactics.measure_scale(pilot)
        before = pilot.work
        tactics.drift(pilot, scale, _PILOT_SWEEPS)
        pilot_sweep = (pilot.work - before) / (_PILOT_SWEEPS + 1)  # the closing climb is one more
        tactics.keep_best_of(best, scale, first, first_length)
        for start in starts[1:]:
            other = self._own_climber(0)
            other.load(start)
            tactics.climb(other, scale)
            tactics.keep_best_of(best, scale, other.links(), other.length)
        return scale, 1 + pilot_sweep * best.leaves / pilot.leaves

    def _trials_at_once(self, started: int) -> int:
        tuning = self.tuning
        return min(
            tuning.fewest_at_once + started // tuning.trials_per_widening, tuning.most_at_once
        )

    def _own_climber(self, trial: int) -> Climber:
        """This thread's climber, with the random numbers of this trial."""
        if not hasattr(self._local, "climber"):
            self._local.climber = self.problem.climber(0, self.halt)
        self._local.climber.restart(derived_seed(self.seed, trial))
        return self._local.climber

    def _trial(self, number: int, links: Links, scale: tactics.Scale, most_sweeps: int) -> _Outcome:
        tuning, climber = self.tuning, self._own_climber(number)
        kinds = tuning.trials_if_large if self.is_large else tuning.trials
        kind = kinds[number % len(kinds)]
        sweeps = min(tuning.first_sweeps + number, most_sweeps)
        if kind == "afresh":
            breadth = _BREADTHS[climber.draw() % len(_BREADTHS)]
            tactics.add_randomly(climber, scale)
            warmth = _WARMTHS[climber.draw() % len(_WARMTHS)]
            tactics.drift(climber, scale, sweeps // breadth, warmth, breadth)
        elif kind == "run":
            tactics.start_afresh(climber, scale)
            most_rounds = 1 + most_sweeps // tuning.sweeps_per_ratchet
            tactics.ratchet(climber, scale, min(tactics.rounds_to_settle(climber), most_rounds))
        else:
            climber.load(links)
            size = tuning.sector_sizes[climber.draw() % len(tuning.sector_sizes)]
            size = min(size, self._largest_sector)
            if kind == "ratchet" or size < tuning.smallest_sector:
                rounds = 1 if self.is_large else 1 + sweeps // tuning.sweeps_per_ratchet
                tactics.ratchet(climber, scale, rounds, breadth=1 if self.is_large else 2)
            else:
                sweeps = max(sweeps // 2, tuning.fewest_sector_sweeps)
                tactics.search_sectors(climber, scale, size, sweeps, self.halt)
        return _Outcome(climber.length, climber.links(), climber.work, kind in ("afresh", "run"))

    def _call_off(self, pending: deque[Callable[[], _Outcome]]) -> None:
        """With one thread, trials that are pending have not begun."""
        if self.workers.threads > 1:
            with self.halt.briefly():
                for finish in pending:
                    finish()
