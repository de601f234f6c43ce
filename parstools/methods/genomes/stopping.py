"""When more rounds on a tree of genomes would buy little."""

# A round is worth its time if it takes this share off the length.
_WORTHWHILE_SHARE = 3e-5
# The rounds to judge by are as many as pass over this many nodes, within bounds: a large tree
# has many tangles, so each of its rounds is a large sample.
_NODES_JUDGED, _FEWEST_ROUNDS, _MOST_ROUNDS = 150_000, 2, 8
_TIMES_FOR_TARGET = 10


class DiminishingReturns:
    """Stop when the last few rounds gained next to nothing. Short of a target, wait for longer,
    and take any gain as worthwhile. Nothing is timed, so a search ends alike on any machine."""

    def __init__(self, nodes: int, has_target: bool) -> None:
        self._rounds = min(max(_NODES_JUDGED // nodes, _FEWEST_ROUNDS), _MOST_ROUNDS)
        self._share = _WORTHWHILE_SHARE * self._rounds
        if has_target:
            self._rounds, self._share = _TIMES_FOR_TARGET * self._rounds, 0
        self._lengths: list[int] = []

    def record(self, length: int) -> None:
        """Before the first round, and after each."""
        self._lengths.append(length)

    @property
    def progress(self) -> float:
        """From 0 after a good gain, to 1 when it is time to stop."""
        if not self._lengths:
            return 0
        longest = self._lengths[-1] * (1 + self._share)
        idle_rounds = sum(length <= longest for length in self._lengths[:-1])
        return min(idle_rounds / self._rounds, 1)

    @property
    def is_met(self) -> bool:
        return self.progress == 1
