"""Columns as patterns of bit planes, and their packing into rows for the Fitch kernels."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from parstools.kernels.parsimony import patterns as kernel
from parstools.kernels.parsimony.statesets import SITES_IN_BLOCK, SITES_IN_LANE, StateSets
from parstools.memory import require_memory
from parstools.methods.parsimony import columns
from parstools.model.alignment import Alignment
from parstools.model.alphabet import Alphabet
from parstools.model.arrays import first_equals, offsets_of
from parstools.workers import Workers, spans

_BATCH_CELLS = 1 << 22


class Packed(NamedTuple):
    sets: StateSets
    pattern_at: np.ndarray  # by position in a row of the sets; -1 for padding


@dataclass(eq=False)
class Patterns:
    """Pattern p has the planes starts[p]:starts[p + 1], each a state's row of sample bits."""

    sample_count: int
    planes: np.ndarray
    starts: np.ndarray
    states: np.ndarray  # by plane
    # By column:
    sites: np.ndarray
    steps: np.ndarray
    sizes: np.ndarray
    fixed_costs: np.ndarray  # changes that every tree needs, and the pattern leaves out
    pattern_of: np.ndarray  # -1 where nothing is left

    @cached_property
    def depths(self) -> np.ndarray:
        return np.diff(self.starts)

    @cached_property
    def holders(self) -> np.ndarray:
        """For each pattern, how many samples allow its commonest state."""
        counts = np.bitwise_count(self.planes).sum(axis=1, dtype=np.int64)
        return np.maximum.reduceat(counts, self.starts[:-1])

    @cached_property
    def _ranking(self) -> np.ndarray:
        """Deep patterns go together, and the costliest first, so that pricing can stop early."""
        return np.lexsort((self.holders, -self.depths))

    def state_of(self, patterns: np.ndarray, planes: np.ndarray) -> np.ndarray:
        """The state that each of these patterns has in the plane of that number."""
        return self.states[self.starts[patterns] + planes]

    def merge_weights(self, column_weights: np.ndarray) -> np.ndarray:
        weights = np.zeros(len(self.depths) + 1, np.int64)
        np.add.at(weights, self.pattern_of, column_weights)
        return weights[:-1]

    def pack(self, weights: np.ndarray) -> Packed:
        """Rows of state sets, for whole-number weights by pattern."""
        lanes, shifts = self._lanes(weights)
        order = np.argsort(-self.depths[lanes[:, 0]], kind="stable")
        return self.pack_in_order(lanes[order].ravel(), shifts[order])

    def pack_in_order(self, pattern_at: np.ndarray, shifts: np.ndarray) -> Packed:
        """Rows with these patterns (or -1). Lanes beyond those in `shifts` weigh 1."""
        padding = -len(pattern_at) % SITES_IN_BLOCK if len(pattern_at) else SITES_IN_BLOCK
        pattern_at = np.append(pattern_at, np.full(padding, -1))
        shifts = np.append(shifts, np.zeros(len(pattern_at) // SITES_IN_LANE - len(shifts)))
        depths = np.append(self.depths, 1)[pattern_at].reshape(-1, SITES_IN_BLOCK).max(axis=1)
        size = self.sample_count * float(depths.sum()) * SITES_IN_BLOCK / 8
        what = f"parsimony on {self.sample_count:,} samples"
        require_memory(size, what, "use fewer sites or samples")
        sets = StateSets(self.sample_count, depths, shifts)
        kernel.pack(self.planes, self.starts, pattern_at, sets.depths, sets.rows)
        return Packed(sets, pattern_at)

    def _lanes(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The patterns in each lane (or -1), and the power of two that each lane weighs.

        A pattern has a position for each power of two in its weight.
        """
        ranked = weights[self._ranking]
        lanes, shifts = [np.empty((0, SITES_IN_LANE), np.int64)], []
        carried = np.empty(0, np.int64)
        for shift in reversed(range(int(ranked.max(initial=0)).bit_length())):
            ranks = np.sort(np.concatenate([np.flatnonzero(ranked >> shift & 1), carried]))
            # What would leave a lane half empty is cheaper as two positions of half the weight.
            left_over = len(ranks) % SITES_IN_LANE
            staying = len(ranks) - (left_over if shift and 2 * left_over <= SITES_IN_LANE else 0)
            carried = np.repeat(ranks[staying:], 2)
            padding = np.full(-staying % SITES_IN_LANE, -1)
            patterns = np.append(self._ranking[ranks[:staying]], padding)
            lanes.append(patterns.reshape(-1, SITES_IN_LANE))
            shifts += [shift] * len(lanes[-1])
        return np.concatenate(lanes), np.array(shifts)


def find_patterns(
    alignment: Alignment, sites: np.ndarray, workers: Workers, reduce: bool
) -> Patterns:
    """With `reduce`, equal patterns are merged, and keep only what tells trees apart."""
    state_count = int(alignment.alphabet.arrays[1].max()) + 2
    step = _BATCH_CELLS // (len(alignment) * (1 + state_count // 128))

    def describe(span: tuple[int, int]) -> list[tuple[np.ndarray, ...]]:
        own = columns.batches(alignment, sites[span[0] : span[1]])
        return [_described(batch, state_count, reduce) for batch in own]

    batches = workers.map(describe, spans(0, len(sites), step) or [(0, 0)])
    return _patterns_of([part for parts in batches for part in parts], len(alignment), reduce)


def patterns_of_bits(cells: np.ndarray) -> Patterns:
    """The reduced patterns of samples by sites, whose cells have a bit for each state. A negative
    cell is missing."""
    ordered = np.sort(np.append(cells, np.int32(1)))
    distinct = ordered[np.diff(ordered, prepend=ordered[0] - 1) > 0]
    codes = distinct.searchsorted(cells.T)
    state_count = int(distinct.max()).bit_length()
    sets = [
        tuple(state for state in range(state_count) if bits > 0 and bits >> state & 1)
        for bits in distinct.tolist()
    ]
    alphabet = Alphabet("discrete", sets, [""] * state_count)
    batch = columns.unordered(codes.astype(np.uint16, order="C"), alphabet, np.arange(len(codes)))
    return _patterns_of([_described(batch, state_count + 1, True)], len(cells), reduce=True)


def _described(batch: columns.Columns, state_count: int, reduce: bool) -> tuple[np.ndarray, ...]:
    by_column = kernel.describe(batch.codes, *batch.alphabet.arrays, state_count, reduce)
    return *by_column, batch.sites, batch.steps, batch.sizes


def _patterns_of(described: list[tuple[np.ndarray, ...]], samples: int, reduce: bool) -> Patterns:
    depths, costs, planes, states, sites, steps, sizes = map(np.concatenate, zip(*described))
    firsts = np.arange(len(depths))
    if reduce:
        text, ends = planes.tobytes(), (offsets_of(depths) * planes.shape[1] * 8).tolist()
        firsts = first_equals(text[start:stop] for start, stop in pairwise(ends))
    kept = (firsts == np.arange(len(depths))) & (depths > 0)
    pattern_of = np.where(depths > 0, np.cumsum(kept)[firsts] - 1, -1)
    kept_planes = np.repeat(kept, depths)
    planes, states, starts = planes[kept_planes], states[kept_planes], offsets_of(depths[kept])
    if not reduce:
        # Ties go to the first plane, which should be the lowest state in any order of samples.
        order = np.lexsort((states, np.repeat(np.arange(kept.sum()), depths[kept])))
        planes, states = planes[order], states[order]
    return Patterns(samples, planes, starts, states, sites, steps, sizes, costs, pattern_of)
