"""Samples for the sparse engine: calls that differ from a base sequence, and runs of N."""

import cython
import numpy as np
from cython.cimports.parstools.kernels.runs import Run, RunRows, run_code, run_start, run_stop
from cython.cimports.parstools.kernels.sparse.layouts import (
    ANY,
    NONE,
    STATE_BITS,
    Call,
    Calls,
    Mutation,
    NRun,
)
from cython.cimports.parstools.kernels.types import Index, Ints, Longs

from parstools.kernels.arrays import doubled, record_type

CALL = record_type(Call(0, 0), np.int32)
N_RUN = record_type(NRun(0, 0), np.int32)
MUTATION = record_type(Mutation(0, 0, 0, 0, 0, 0, 0, 0), np.int32)
ANY_STATE, MOST_STATES = ANY, STATE_BITS


@cython.final
@cython.cclass
class SparseRows:
    """Sample i has calls[call_starts[i]:call_starts[i + 1]], and its runs of N likewise."""

    def __init__(
        self, rows: RunRows, kept: np.ndarray, states_of: Ints, base: Ints, weights: Longs
    ) -> None:
        """The `kept` sites of an alignment. Each has one `base` state, and a weight above 0.
        `states_of` goes by code."""
        self.samples, self.sites = rows.samples, len(kept)
        self.base, self.weights = base, weights
        self.least_weight = np.min(weights) if self.sites else 0
        self.call_starts = np.zeros(rows.samples + 1, np.int64)
        self.n_run_starts = np.zeros(rows.samples + 1, np.int64)
        self.calls = np.empty(rows.runs.shape[0] + 1, CALL)
        self.n_runs = np.empty(rows.runs.shape[0] + 1, N_RUN)
        self.call_count = self.n_run_count = 0
        kept_before: Ints = np.cumsum(np.bincount(kept + 1, minlength=rows.sites + 1), dtype="i4")
        usual: Ints = np.asarray(states_of)[np.asarray(rows.reference)[kept]]
        # Where the alignment's reference is not the base, a sample with no run has a call.
        rebased: Longs = np.append(np.flatnonzero(np.not_equal(usual, base)), self.sites)
        with cython.nogil:
            for sample in range(rows.samples):
                at: Index = 0
                for index in range(rows.starts[sample], rows.starts[sample + 1]):
                    run: Run = rows.runs[index]
                    start: Index = kept_before[run_start(run)]
                    stop: Index = kept_before[run_stop(run)]
                    while rebased[at] < stop:
                        if rebased[at] < start:
                            self.add(sample, rebased[at], rebased[at] + 1, usual[rebased[at]])
                        at += 1
                    if start < stop:
                        self.add(sample, start, stop, states_of[run_code(run)])
                for rest in range(at, rebased.shape[0] - 1):
                    self.add(sample, rebased[rest], rebased[rest] + 1, usual[rebased[rest]])
                self.call_starts[sample + 1] = self.call_count
                self.n_run_starts[sample + 1] = self.n_run_count

    def add(self, sample: Index, start: Index, stop: Index, states: cython.int) -> cython.int:
        """Give the sample being written these states, at sites that follow its others."""
        if states != ANY:
            for site in range(start, stop):
                if self.call_count == self.calls.shape[0]:
                    with cython.gil:
                        self.calls = doubled(self.calls)
                self.calls[self.call_count] = Call(site, states)
                self.call_count += states != self.base[site]
        elif (
            self.n_run_count > self.n_run_starts[sample]
            and self.n_runs[self.n_run_count - 1].stop == start
        ):
            self.n_runs[self.n_run_count - 1].stop = stop
        else:
            if self.n_run_count == self.n_runs.shape[0]:
                with cython.gil:
                    self.n_runs = doubled(self.n_runs)
            self.n_runs[self.n_run_count] = NRun(start, stop)
            self.n_run_count += 1
        return 0

    def missing_counts(self) -> np.ndarray:
        """By sample."""
        counts: Longs = np.zeros(self.samples, np.int64)
        for sample in range(self.samples):
            for at in range(self.n_run_starts[sample], self.n_run_starts[sample + 1]):
                counts[sample] += self.n_runs[at].stop - self.n_runs[at].start
        return np.asarray(counts)

    def by_site(self, samples: Ints) -> tuple:
        """Where each site's calls start, and the calls of these samples. Each has its sample's
        place in the list, where NONE is passed over."""
        starts: Longs = np.zeros(self.sites + 2, np.int64)
        column_array = np.empty(self.call_count, CALL)
        columns: Calls = column_array
        is_listed: Longs = np.bincount(np.add(samples, 1), minlength=self.samples + 1)[1:]
        sample: Index
        with cython.nogil:
            for sample in range(self.samples):
                if is_listed[sample]:
                    for at in range(self.call_starts[sample], self.call_starts[sample + 1]):
                        starts[self.calls[at].place + 2] += 1
            for site in range(self.sites):
                starts[site + 2] += starts[site + 1]
            for place in range(samples.shape[0]):
                sample = samples[place]
                if sample != NONE:
                    for at in range(self.call_starts[sample], self.call_starts[sample + 1]):
                        call: Call = self.calls[at]
                        columns[starts[call.place + 1]] = Call(place, call.states)
                        starts[call.place + 1] += 1
        return np.asarray(starts)[: self.sites + 1], column_array[: starts[self.sites]]
