"""When more trials are unlikely to find a shorter tree."""

from parstools.methods.search.tuning import Patience


class StoppingRule:
    """Stop when enough independent trials have reached the best length, or when the search has
    long found nothing shorter. Short of a target, hits do not count, and it waits much longer.

    Work is counted and never timed, so a search ends at the same trial on any machine.
    """

    def __init__(
        self, patience: Patience, leaves: int, sweep_work: float, is_large: bool, has_target: bool
    ) -> None:
        self._patience = patience
        self._has_target = has_target
        sweeps = max(
            patience.sweeps + patience.sweeps_per_leaf * leaves, patience.least_work / sweep_work
        )
        sweeps = min(sweeps, 2 ** (leaves + 3))  # a few leaves have few trees
        most_work = patience.most_work_if_large if is_large else patience.most_work
        self.allowed_work = min(sweep_work * sweeps, most_work)  # without a gain
        self._enough_hits = min(patience.hits, patience.hits_per_leaf * leaves)
        self._counts_hits = not is_large
        self.hits = 1
        self.work = self._work_at_gain = 0.0
        self._fruitless_trials = 0

    def record(self, work: float, has_gained: bool, is_hit: bool) -> None:
        """Count a trial. A hit reached the best length without starting from the best tree."""
        self.work += work
        self._fruitless_trials += 1
        if has_gained:
            self.hits, self._fruitless_trials = 1, 0
            self._work_at_gain = self.work
        else:
            self.hits += is_hit

    @property
    def progress(self) -> float:
        """From near 0 after a gain, to 1 when it is time to stop."""
        patience = self._patience
        allowed = max(self.allowed_work, self._work_at_gain * patience.share_of_past_work)
        if self._counts_hits and self.hits < patience.few_hits:
            allowed *= patience.times_for_few_hits
        waited = min(
            (self.work - self._work_at_gain) / allowed,
            self._fruitless_trials / patience.fruitless_trials,
        )
        if self._has_target:
            return min(waited / patience.times_for_target, 1)
        return min(max(waited, self.hits / self._enough_hits), 1)

    @property
    def is_met(self) -> bool:
        return self.progress == 1
