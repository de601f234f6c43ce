"""Costed patterns, packed into the blocks of kernels/criteria/sankoff.py."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from parstools.kernels.criteria.sankoff import Blocks, Sankoff
from parstools.memory import require_memory
from parstools.methods.parsimony.costed import Costed
from parstools.workers import spans

_PLANE_BYTES = 64
_DEAREST_IN_A_BYTE = 255 // 3
_COPY_BITS = 8


class Site(NamedTuple):
    part: Costed
    pattern: int
    copies: int = 1
    unit: int = 1


class PackedSites(NamedTuple):
    rows: np.ndarray  # each leaf's view
    blocks: Blocks
    places: np.ndarray  # by site given: its place among those of the blocks


def weighted(
    parts: Sequence[Costed], weights: Sequence[np.ndarray], samples: np.ndarray
) -> Sankoff:
    """`weights` has each part's units by pattern. A pattern has a site for each byte of its own."""
    divisor = int(np.gcd.reduce(np.concatenate(weights))) or 1
    sites = [
        Site(part, pattern, copies, divisor << shift)
        for part, own in zip(parts, weights)
        for pattern, weight in enumerate((own // divisor).tolist())
        for shift in range(0, weight.bit_length(), _COPY_BITS)
        if (copies := weight >> shift & 2**_COPY_BITS - 1)
    ]
    rows, blocks, _ = pack(sites or [Site(parts[0], 0, copies=0)], samples)
    return Sankoff(rows, blocks)


def pack(sites: list[Site], samples: np.ndarray) -> PackedSites:
    """Sites share a block if they share a unit, and those with as many states go together."""
    is_narrow = all(site.part.dearest <= _DEAREST_IN_A_BYTE for site in sites)
    cost_type = np.dtype(np.uint8 if is_narrow else np.uint32)
    lanes = _PLANE_BYTES // cost_type.itemsize
    by_unit: dict[int, list[int]] = {}
    for number in sorted(range(len(sites)), key=lambda at: -len(sites[at].part.states)):
        by_unit.setdefault(sites[number].unit, []).append(number)
    groups = [
        own[start:stop] for own in by_unit.values() for start, stop in spans(0, len(own), lanes)
    ]
    depths = np.array([len(sites[group[0]].part.states) for group in groups], np.int32)
    size = len(samples) * int(depths.sum()) * _PLANE_BYTES
    require_memory(size, f"step matrices on {len(samples):,} samples", "use fewer sites or samples")

    views, matrix_starts = [], []
    matrices: dict[bytes, int] = {}  # the first plane of each distinct one
    planes = 0
    copies = np.zeros((len(groups), lanes), np.uint8)
    places = np.empty(len(sites), int)
    for block, group in enumerate(groups):
        view, matrix = _block([sites[number] for number in group], samples, lanes, cost_type)
        views.append(view)
        if matrices.setdefault(matrix.tobytes(), planes) == planes:
            planes += len(matrix) ** 2
        matrix_starts.append(matrices[matrix.tobytes()])
        copies[block, : len(group)] = [sites[number].copies for number in group]
        places[group] = lanes * block + np.arange(len(group))
    blocks = Blocks(
        cost_type=cost_type,
        depths=depths,
        matrices=np.frombuffer(bytearray().join(matrices), np.uint64).reshape(planes, -1),
        matrix_starts=np.array(matrix_starts, np.int64),
        units=np.array([sites[group[0]].unit for group in groups], np.int64),
        copies=copies,
    )
    rows = np.concatenate(views, axis=1).reshape(len(samples), -1).view(np.uint64)
    return PackedSites(rows, blocks, places)


def _block(
    sites: list[Site], samples: np.ndarray, lanes: int, cost_type: np.dtype
) -> tuple[np.ndarray, np.ndarray]:
    """Its views and its matrices. A site with fewer states than the first repeats its last."""
    depth = len(sites[0].part.states)
    views = np.zeros((len(samples), depth, lanes), cost_type)
    matrices = np.zeros((depth, depth, lanes), cost_type)
    for lane, (part, pattern, *_) in enumerate(sites):
        states = np.minimum(np.arange(depth), len(part.states) - 1)
        views[:, :, lane] = part.leaf_costs[:, states][part.cells[pattern, samples]]
        matrices[:, :, lane] = part.costs[states][:, states]
    return views, matrices
