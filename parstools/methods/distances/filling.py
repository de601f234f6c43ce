"""Give each unknown cell one value, from the nearest sample, and find the false bridges.

A count that skips unknown sites is no metric: a sample can be one thing to A and another to B, and
so join them. Samples are ranked by called sites, most first, and then by name, so that nothing here
depends on their order in the input.
"""

from dataclasses import replace

import numpy as np

from parstools.errors import DataError
from parstools.kernels import runs as run_kernels
from parstools.kernels.distances import donors, sums
from parstools.kernels.distances.missing import count_lacked_by_both
from parstools.methods.distances import index
from parstools.methods.distances.hamming import Hamming, count_type
from parstools.model.alignment import Alignment
from parstools.model.alphabet import MOST_CODES
from parstools.model.distances import batch_size, nearest_earlier, triangle_batches
from parstools.workers import Workers, spans

# Sample x is a false bridge if its count d to some other is at most NEAR, and rises by more than
# d + MARGIN when x is completed. A thin one is too if a count of at most _THIN_NEAR rises.
NEAR = 25
MARGIN = 5
_THIN_NEAR = 5
_SLACK = 1.25  # by which a donor may be further than it was before it was completed
_THIN_PERCENT, _THIN_SITES = 10, 20  # fewer called sites than the fullest sample has


def called_sites(alignment: Alignment) -> np.ndarray:
    """For each sample, its cells of one state."""
    return alignment.count_cells(alignment.alphabet.sizes == 1)


def _is_thin(called: np.ndarray) -> np.ndarray:
    fewer = called.max() - called
    return (100 * fewer > _THIN_PERCENT * called.max()) & (fewer >= _THIN_SITES)


class Completion:
    """Each sample in turn is completed from its donor: the nearest earlier sample, as completed,
    and the earliest of equals. The first takes the commonest states, and the lowest of equals.
    An unknown cell becomes what it shares with the donor's, unless that is nothing.

    Costs one row of counts for each incomplete sample. Only the choice of donor is serial.
    """

    def __init__(self, alignment: Alignment, called: np.ndarray, workers: Workers) -> None:
        by_name = np.array(sorted(range(len(alignment)), key=alignment.names.__getitem__))
        self._order = by_name[np.argsort(-called[by_name], kind="stable")]
        self._ranks = np.argsort(self._order)
        self._called = called[self._order]
        self._given = alignment.take(self._order)
        self._workers = workers
        self._engine = Hamming(self._given)
        self._engine.build(workers)
        self._useful = np.inf  # a bound on the counts that matter; it affects only speed
        # Where counts pass a byte, few samples may have another within NEAR. They are noted.
        self._notes_near = self._engine.narrowest is not np.uint8
        self._is_near = np.full(len(alignment), not self._notes_near)
        self._completed = self._complete()

    def _complete(self) -> Alignment:
        given, workers = self._given, self._workers
        complete = int((self._called == given.site_count).sum())
        sets = _Intersections(given)
        completer = donors.Completer(given.for_kernels(), complete, sets.code_of)
        if not complete:
            commonest = _commonest(given, self._engine.sites)
            completer.complete_first(run_kernels.encode(commonest[None], given.reference)[1])
        batches = triangle_batches(max(complete, 1), len(given))
        for batch in workers.track("filling", workers.map(self._observed, batches), len(batches)):
            donors.complete_next(completer, *batch)
        starts, runs = completer.result()
        return replace(sets.alignment, starts=starts, runs=runs)

    def _observed(self, span: tuple[int, int]) -> tuple[np.ndarray, np.ndarray, int]:
        """Some samples' counts to the earlier ones, cut short where far; and each one's nearest."""
        (start, stop), engine, bound = span, self._engine, self._useful
        samples = np.arange(start, stop, dtype=np.int32)
        rows = engine.rows(samples, stop, bound, engine.narrowest)
        nearests = nearest_earlier(rows, start)
        if engine.has_planes:
            least = rows[np.arange(len(rows)), nearests]
            far = np.flatnonzero(_SLACK * least > bound)
            rows[far] = engine.rows(samples[far], stop)
            nearests = nearest_earlier(rows, start)
            least = np.sort(rows[np.arange(len(rows)), nearests])
            self._useful = _SLACK * least[len(least) * 9 // 10] + NEAR
        if self._notes_near:
            places, others = np.divmod(np.flatnonzero(rows <= NEAR), stop)
            self._is_near[start + places] = self._is_near[others] = True
        return rows, nearests, start

    def filled(self, samples: np.ndarray | None = None) -> Alignment:
        """The alignment with these samples completed, or all."""
        given, completed = self._given, self._completed
        if samples is None:
            return completed.take(self._ranks)
        both = replace(
            completed,
            names=given.names * 2,
            starts=np.append(given.starts[:-1], completed.starts + len(given.runs)),
            runs=np.append(given.runs, completed.runs),
        )
        chosen = self._ranks.copy()
        chosen[samples] += len(given)
        return both.take(chosen)

    def false_bridges(self) -> np.ndarray:
        """Ascending. A pair with no site in common has no count, so it shows nothing."""
        given, count, engine = self._given, len(self._given), self._engine
        whole_index = engine.whole_index()
        thin = _is_thin(self._called)
        completed = self._completed.for_kernels()
        dtype = count_type(given, self._completed)
        has_state = given.count_cells(given.alphabet.sizes > 0)

        def shares_a_site(sample: int, others: np.ndarray) -> bool:
            excess = has_state[sample] + has_state[others] - given.site_count
            if not (excess > 0).any():
                excess += count_lacked_by_both(engine.missing, np.full_like(others, sample), others)
            return bool((excess > 0).any())

        def bridges_among(samples: np.ndarray) -> list[int]:
            rises: np.ndarray = np.empty((len(samples), count), dtype)
            sums.write_rises(whole_index, rises, samples, completed)
            rising = np.flatnonzero(rises.max(axis=1) > np.where(thin[samples], 0, MARGIN))
            found = []
            observed = engine.rows(samples[rising], count, NEAR, engine.narrowest)
            for place, counts in zip(rising, observed):
                sample, rise = samples[place], rises[place]
                shows = (counts <= NEAR) & (rise > counts + MARGIN)
                if thin[sample]:
                    shows |= (counts <= _THIN_NEAR) & (rise > 0)
                if shares_a_site(sample, np.flatnonzero(shows)):
                    found.append(sample)
            return found

        may_rise = given.site_count - self._called > MARGIN
        suspects = np.flatnonzero(may_rise & self._is_near).astype(np.int32)
        batches = [suspects[a:b] for a, b in spans(0, len(suspects), batch_size(count))]
        found = self._workers.map(bridges_among, batches)
        tracked = self._workers.track("false bridges", found, len(batches))
        return np.sort(self._order[[sample for batch in tracked for sample in batch]])


class _Intersections:
    """Two sets may share states for which the alphabet has no code. It then gains one."""

    def __init__(self, alignment: Alignment) -> None:
        self.alignment = alignment
        self._rows = alignment.for_kernels()
        self._codes = {states: code for code, states in enumerate(alignment.alphabet.sets)}

    def code_of(self, one: int, other: int) -> tuple[int, run_kernels.RunRows]:
        alphabet = self.alignment.alphabet
        shared = tuple(sorted(set(alphabet.sets[one]) & set(alphabet.sets[other])))
        if shared not in self._codes:
            if len(alphabet.sets) == MOST_CODES:
                raise DataError(f"filling needs over {MOST_CODES:,} states and sets, the limit")
            self._codes[shared] = len(alphabet.sets)
            wider = replace(alphabet, sets=[*alphabet.sets, shared])
            self.alignment = replace(self.alignment, alphabet=wider)
            self._rows = self.alignment.for_kernels()
        return self._codes[shared], self._rows


def _commonest(alignment: Alignment, sites: index.Sites) -> np.ndarray:
    """A code for each site. Where no cell has one state, it is the first sample's."""
    row = alignment.row(0)
    offsets, members = alignment.alphabet.arrays
    is_single = alignment.alphabet.sizes == 1
    unknown = np.flatnonzero(~is_single[row])
    groups = index.Groups.of(alignment, sites, ~is_single[row])
    as_reference = len(alignment) - sites.called[unknown] - sites.missing[unknown]
    places = np.append(groups.sites, unknown)
    codes = np.append(groups.codes, alignment.reference[unknown])
    sizes = np.append(groups.sizes, as_reference)
    votes = np.flatnonzero(is_single[codes] & (sizes > 0))
    # Several codes may stand for one state.
    keys = places[votes] << 32 | members[offsets[codes[votes]]]
    _, firsts, state_of = np.unique(keys, return_index=True, return_inverse=True)
    totals, states = np.bincount(state_of, sizes[votes]), votes[firsts]
    # The states are ascending and the sort is stable, so the lowest of equals comes first.
    ranked = states[np.lexsort((-totals, places[states]))]
    winners = ranked[np.diff(places[ranked], prepend=-1) > 0]
    row[places[winners]] = codes[winners]
    return row
