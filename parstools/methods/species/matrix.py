"""Splits as weighted binary characters.

Here a set of taxa is a row of uint64, in which taxon t is bit t % 64 of word t // 64.
"""

import numpy as np

from parstools.kernels import runs as run_kernels
from parstools.model.alignment import Alignment
from parstools.model.alphabet import BINARY
from parstools.model.arrays import offsets_of
from parstools.workers import spans

SYMBOLS = b"01?"  # by code
_MISSING = 2
_BATCH_CELLS = 1 << 22


def sizes_of(sets: np.ndarray) -> np.ndarray:
    return np.bitwise_count(sets).sum(axis=-1, dtype=np.int64)


def members_of(sets: np.ndarray, taxon_count: int) -> np.ndarray:
    """The sets as booleans, one per taxon."""
    octets = sets.astype("<u8", order="C", copy=False).view(np.uint8)
    return np.unpackbits(octets, axis=-1, count=taxon_count, bitorder="little").view(bool)


def split_alignment(
    names: list[str], sides: np.ndarray, weights: np.ndarray, present: np.ndarray | None = None
) -> Alignment:
    """One character per row of `sides`: 1 for its taxa, ? for those not `present`, 0 for others."""
    reference = np.zeros(len(sides), np.uint8)
    if present is not None:
        reference[2 * sizes_of(present) < len(names)] = _MISSING

    def cells(sets: np.ndarray, first: int, stop: int) -> np.ndarray:
        octets = np.ascontiguousarray(
            sets.astype("<u8", copy=False).view(np.uint8)[:, first // 8 : (stop + 7) // 8].T
        )
        return np.unpackbits(octets, axis=0, count=stop - first, bitorder="little")

    def encode(first: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        codes = cells(sides, first, stop)
        if present is not None:
            codes += _MISSING * (1 - cells(present, first, stop))
        return run_kernels.encode(codes, reference)

    step = 8 * max(_BATCH_CELLS // (8 * len(sides)), 1)
    counts, runs = zip(*(encode(*span) for span in spans(0, len(names), step)))
    return Alignment(
        names,
        BINARY,
        reference.astype(np.uint16),
        offsets_of(np.concatenate(counts)),
        np.concatenate(runs),
        weights=np.asarray(weights, np.float64),
    )
