# targets: all
"""Complete each sample in turn from the nearest earlier one, as that was completed."""

from collections.abc import Callable

import cython
import numpy as np
from cython.cimports.parstools.kernels.distances.layouts import STRETCH, Count, cells_differ
from cython.cimports.parstools.kernels.runs import (
    LONGEST_RUN,
    Run,
    RunRows,
    make_run,
    run_code,
    run_length,
    run_start,
    run_stop,
)
from cython.cimports.parstools.kernels.types import (
    Byte,
    Codes,
    Index,
    Ints,
    Longs,
    Words,
)


@cython.final
@cython.cclass
class Completer:
    """Completed sample i has runs[starts[i]:starts[i + 1]], against the same reference.

    `intersect` takes two codes for sets that share a state. It returns the code of what they share,
    and the alignment under an alphabet that has this code.
    """

    given: RunRows
    intersect: object
    starts: Longs
    runs: Words
    total: Index
    own: Codes  # the cells of the sample that is seeking its donor; else the reference's
    changes: Ints  # the sites where these differ from the reference
    change_count: Index

    def __init__(self, given: RunRows, complete: Index, intersect: Callable) -> None:
        """The first samples, as many as `complete`, are taken as they are."""
        self.given = given
        self.intersect = intersect
        self.starts = np.array(given.starts)
        self.runs = np.array(given.runs)
        self.total = given.starts[complete]
        self.own = np.array(given.reference)
        self.changes = np.empty(given.sites + 1, np.int32)

    def result(self) -> tuple:
        return np.asarray(self.starts), np.asarray(self.runs)[: self.total]

    def complete_first(self, donor: Words) -> None:
        self.runs = np.append(np.empty(self.given.sites, np.uint64), donor)
        self.complete(0, self.given.sites, self.runs.shape[0])

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def lay_out(self, sample: Index, is_on: cython.bint) -> cython.void:
        """Put a sample's runs into `own`, or take them out again."""
        self.change_count = 0
        for index in range(self.given.starts[sample], self.given.starts[sample + 1]):
            run: Run = self.given.runs[index]
            cells = cython.address(self.own[0])
            usual = cython.address(self.given.reference[0])
            for site in range(run_start(run), run_stop(run)):
                cells[site] = run_code(run) if is_on else usual[site]
            if is_on and not self.given.is_missing(run_code(run)):
                for site in range(run_start(run), run_stop(run)):
                    self.changes[self.change_count] = site
                    self.change_count += cells_differ(self.given, run_code(run), usual[site])

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def count_to(self, other: Index) -> Index:
        """From `own` to an earlier sample, as completed."""
        count: Index = self.change_count
        for index in range(self.starts[other], self.starts[other + 1]):
            count += self.beyond_reference(self.runs[index])
        return count

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def beyond_reference(self, run: Run) -> Index:
        """How many more of its cells differ from `own` than the reference's do there."""
        count: Index = 0
        if self.given.is_missing(run_code(run)):  # such runs are long
            return self.changes_before(run_start(run)) - self.changes_before(run_stop(run))
        for site in range(run_start(run), run_stop(run)):
            count += cells_differ(self.given, self.own[site], run_code(run))
            count -= cells_differ(self.given, self.own[site], self.given.reference[site])
        return count

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def changes_before(self, site: Index) -> Index:
        low: Index = 0
        high: Index = self.change_count
        while low < high:
            middle: Index = (low + high) // 2
            if self.changes[middle] < site:
                low = middle + 1
            else:
                high = middle
        return low

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    @cython.inline
    def completed_cell(self, own: Index, theirs: Index) -> Index:
        if self.given.is_missing(own):
            return theirs
        if self.given.offsets[own + 1] - self.given.offsets[own] == 1 or own == theirs:
            return own
        if self.given.is_missing(theirs) or cells_differ(self.given, own, theirs):
            return own
        if self.given.offsets[theirs + 1] - self.given.offsets[theirs] == 1:
            return theirs
        shared: Index
        with cython.gil:
            shared, self.given = self.intersect(own, theirs)  # type: ignore[operator]
        return shared

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    @cython.inline
    def append(self, sample: Index, site: Index, code: Index) -> cython.int:
        if self.total > self.starts[sample]:
            last: Run = self.runs[self.total - 1]
            if run_stop(last) == site and run_code(last) == code and run_length(last) < LONGEST_RUN:
                self.runs[self.total - 1] = last + make_run(0, 1, 0)
                return 0
        if self.total == self.runs.shape[0]:
            with cython.gil:
                self.runs = np.resize(self.runs, 2 * self.total + 1)
        self.runs[self.total] = make_run(site, 1, code)
        self.total += 1
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def complete(self, sample: Index, theirs: Index, their_end: Index) -> cython.int:
        """Walk the sample's runs beside its donor's, runs[theirs:their_end]."""
        own: Index = self.given.starts[sample]
        own_end: Index = self.given.starts[sample + 1]
        past_end: Run = make_run(self.given.sites, 0, 0)
        start: Index = 0
        while own < own_end or theirs < their_end:
            own_run: Run = self.given.runs[own] if own < own_end else past_end
            their_run: Run = self.runs[theirs] if theirs < their_end else past_end
            start = max(start, min(run_start(own_run), run_start(their_run)))
            in_own: cython.bint = run_start(own_run) <= start
            in_theirs: cython.bint = run_start(their_run) <= start
            stop: Index = min(
                run_stop(own_run) if in_own else run_start(own_run),
                run_stop(their_run) if in_theirs else run_start(their_run),
            )
            if in_theirs or not self.given.is_missing(run_code(own_run)):
                for site in range(start, stop):
                    usual: Index = self.given.reference[site]
                    code: Index = self.completed_cell(
                        run_code(own_run) if in_own else usual,
                        run_code(their_run) if in_theirs else usual,
                    )
                    if code != usual:
                        self.append(sample, site, code)
            start = stop
            own += in_own and stop == run_stop(own_run)
            theirs += in_theirs and stop == run_stop(their_run)
        self.starts[sample + 1] = self.total
        return 0


def complete_next(completer: Completer, rows: Count[:, ::1], nearests: Longs, start: Index) -> None:
    """`rows` are the counts as observed, or less, from sample `start` on to the earlier samples.
    `nearests` has the first of each row's least."""
    with cython.nogil:
        for place in range(rows.shape[0]):
            sample: Index = start + place
            completer.lay_out(sample, True)
            row: cython.pointer[Count] = cython.address(rows[place, 0])
            donor: Index = find_donor(completer, row, sample, nearests[place])
            completer.lay_out(sample, False)
            completer.complete(sample, completer.starts[donor], completer.starts[donor + 1])


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def find_donor(
    completer: Completer, row: cython.pointer[Count], width: Index, nearest: Index
) -> Index:
    """Completing a sample never brings it closer, so few of the observed counts need a check."""
    donor: Index = nearest
    least: Index = completer.count_to(nearest)
    if least == row[nearest]:
        return nearest
    lane: Index
    for stretch in range(width // STRETCH + 1):
        first: Index = stretch * STRETCH
        if first + STRETCH <= width:
            bound: Count = min(least, 255) if Count is Byte else least
            is_near: Count = 0
            for lane in range(STRETCH):
                is_near |= row[first + lane] <= bound
            if not is_near:
                continue
        for other in range(first, min(first + STRETCH, width)):
            if row[other] < least + (other < donor) and other != nearest:
                count: Index = completer.count_to(other)
                if count < least + (other < donor):
                    donor, least = other, count
    return donor
