"""The fewest steps that a character with a step matrix could have, on the tree that suits it best.

That is the weight of the lightest tree of states which meets every cell: a group Steiner tree. It
is the least spanning tree over each choice of states that could be the best.
"""

from itertools import combinations, islice
from math import comb

import numpy as np

from parstools.errors import DataError

_MOST_CHOICES = 1 << 20
_BATCH = 1 << 14


def lightest_tree(costs: np.ndarray, cells: np.ndarray) -> float:
    """`cells` has a row for each, which marks the states that it allows."""
    is_needed = cells[cells.sum(axis=1) == 1].any(axis=0)
    unmet = cells[~(cells & is_needed).any(axis=1)]
    optional = np.flatnonzero(~is_needed).tolist()
    # Each unmet cell may bring a state, and a tree has two forks fewer than it has tips.
    tips = int(is_needed.sum()) + len(unmet)
    sizes = range(min(len(unmet) + max(tips - 2, 0), len(optional)) + 1)
    if sum(comb(len(optional), size) for size in sizes) > _MOST_CHOICES:
        raise DataError(
            f"a step matrix of {len(costs)} states is too large to find its characters' least "
            "lengths; remove the states that are not used"
        )
    best = np.inf
    choices = (extra for size in sizes for extra in combinations(optional, size))
    while batch := list(islice(choices, _BATCH)):
        chosen = np.tile(is_needed, (len(batch), 1))
        owners = np.repeat(np.arange(len(batch)), list(map(len, batch)))
        chosen[owners, [state for extra in batch for state in extra]] = True
        meets_all = (chosen @ unmet.T).all(axis=1)
        best = float(_spanning_weights(costs, chosen[meets_all]).min(initial=best))
    return best


def _spanning_weights(costs: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """Prim's algorithm on each row's states, for all rows at once."""
    rows, waiting = np.arange(len(chosen)), chosen.copy()
    weights = np.zeros(len(chosen))
    nearest = np.full(chosen.shape, costs.max(), float)
    nearest[rows, chosen.argmax(axis=1)] = 0
    while waiting.any():
        taken = np.where(waiting, nearest, np.inf).argmin(axis=1)
        weights += nearest[rows, taken] * waiting[rows, taken]
        waiting[rows, taken] = False
        nearest = np.minimum(nearest, costs[taken])
    return weights
