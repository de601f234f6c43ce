"""Columns as patterns of bit planes, and their packing into rows for the Fitch kernels."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from parstools.errors import require_memory
from parstools.kernels import patterns as kernel
from parstools.kernels.statesets import Matrix
from parstools.methods.parsimony import columns
from parstools.model.alignment import Alignment, offsets_of
from parstools.workers import Workers, spans

_BATCH_CELLS = 1 << 22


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

    def merge_weights(self, column_weights: np.ndarray) -> np.ndarray:
        weights = np.zeros(len(self.depths) + 1, np.int64)
        np.add.at(weights, self.pattern_of, column_weights)
        return weights[:-1]

    def pack(self, weights: np.ndarray) -> tuple[Matrix, np.ndarray]:
        """Rows for whole-number weights by pattern, and the pattern in each slot (or -1).

        A pattern takes a slot for each power of two in its weight.
        """
        ranked = weights[self._ranking]
        words, shifts = [np.empty((0, 64), np.int64)], []
        carried = np.empty(0, np.int64)
        for shift in reversed(range(int(ranked.max(initial=0)).bit_length())):
            level = np.sort(np.concatenate([np.flatnonzero(ranked >> shift & 1), carried]))
            # What would leave a word half empty is cheaper as two slots of half the weight.
            spare = len(level) % 64 if shift and len(level) % 64 <= 32 else 0
            carried = np.repeat(level[len(level) - spare :], 2)
            level = self._ranking[level[: len(level) - spare]]
            words.append(np.append(level, np.full(-len(level) % 64, -1)).reshape(-1, 64))
            shifts += [shift] * len(words[-1])
        filled = np.concatenate(words)
        order = np.argsort(-self.depths[filled[:, 0]], kind="stable")
        padding = -len(filled) % 8 if len(filled) else 8
        slots = np.append(filled[order], np.full(64 * padding, -1))
        depths = np.append(self.depths, 1)[slots].reshape(-1, 512).max(axis=1)
        what = f"parsimony on {self.sample_count:,} samples"
        require_memory(64.0 * self.sample_count * depths.sum(), what, "use fewer sites or samples")
        padded_shifts = np.append(np.array(shifts)[order], np.zeros(padding))
        matrix = Matrix(self.sample_count, depths, padded_shifts)
        kernel.pack(self.planes, self.starts, slots, matrix.depths, matrix.rows)
        return matrix, slots


def find_patterns(alignment: Alignment, workers: Workers, reduce: bool) -> Patterns:
    """With `reduce`, equal patterns are merged, and keep only what tells trees apart."""
    sites = columns.variable_sites(alignment)
    state_count = int(alignment.alphabet.arrays[1].max()) + 2
    step = _BATCH_CELLS // (len(alignment) * (1 + state_count // 128))

    def describe(span: tuple[int, int]) -> list[tuple[np.ndarray, ...]]:
        return [
            (
                *kernel.describe(batch.codes, *batch.alphabet.arrays, state_count, reduce),
                batch.sites,
                batch.steps,
                batch.sizes,
            )
            for batch in columns.batches(alignment, sites[span[0] : span[1]])
        ]

    batches = workers.map(describe, spans(0, len(sites), step) or [(0, 0)])
    described = (part for parts in batches for part in parts)
    depths, costs, planes, states, sites, steps, sizes = map(np.concatenate, zip(*described))
    firsts = np.arange(len(depths))
    if reduce:
        text, ends = planes.tobytes(), (offsets_of(depths) * planes.shape[1] * 8).tolist()
        seen: dict[bytes, int] = {}
        firsts[:] = [
            seen.setdefault(text[ends[at] : ends[at + 1]], at) for at in range(len(depths))
        ]
    kept = (firsts == np.arange(len(depths))) & (depths > 0)
    pattern_of = np.where(depths > 0, np.cumsum(kept)[firsts] - 1, -1)
    kept_planes = np.repeat(kept, depths)
    planes, states, starts = planes[kept_planes], states[kept_planes], offsets_of(depths[kept])
    if not reduce:
        # Ties go to the first plane, which should be the lowest state in any order of samples.
        order = np.lexsort((states, np.repeat(np.arange(kept.sum()), depths[kept])))
        planes, states = planes[order], states[order]
    return Patterns(len(alignment), planes, starts, states, sites, steps, sizes, costs, pattern_of)
