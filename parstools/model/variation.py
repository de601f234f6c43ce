"""The sites that are constant, and those that cannot tell trees apart, as PAUP defines them."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import product

import numpy as np

from parstools.kernels import runs
from parstools.kernels.sites import lack_common_state
from parstools.model.alignment import Alignment
from parstools.model.alphabet import Alphabet
from parstools.model.analysis import StepMatrix
from parstools.model.steiner import lightest_tree

_BATCH_CELLS = 1 << 22
_MOST_STEINER_CELLS = 8  # the time goes as 3 to this power


def is_variable(alignment: Alignment) -> np.ndarray:
    """By site: whether it needs a change on every tree, because no state suits every sample."""
    every_code = np.ones(len(alignment.alphabet.sets), np.uint8)
    covering = runs.coverage(alignment.runs, every_code, alignment.site_count)
    return lack_common_state(alignment.for_kernels(), covering)


def constant_sites(alignment: Alignment) -> np.ndarray:
    return np.flatnonzero(~is_variable(alignment))


def uninformative_sites(alignment: Alignment) -> np.ndarray:
    """The sites that need no more changes on a star than on their best tree.

    They add the same length to every tree. The constant sites are among them.
    """
    alphabet = alignment.alphabet
    informs = np.zeros(alignment.site_count, bool)
    for sites, counts in _code_counts(alignment):
        may_inform = _star_lengths(counts, alphabet) > 1
        commonest = _by_state(counts, alphabet).argmax(axis=1)
        is_ordered = np.zeros(len(sites), bool)
        if alignment.ordered is not None:
            is_ordered = alignment.ordered[sites]
        # Two states that are each found twice settle most sites at once.
        is_shared = (counts > 1) & (alphabet.sizes == 1)
        is_clear = (_by_state(is_shared, alphabet) > 0).sum(axis=1) > 1
        informs[sites] = is_clear
        for row in np.flatnonzero(may_inform & ~is_clear).tolist():
            codes = np.flatnonzero(counts[row] * alphabet.sizes).tolist()
            # A third copy of a cell adds nothing to what two show.
            cells = [
                alphabet.sets[code] for code in codes for _ in range(min(counts[row, code], 2))
            ]
            if is_ordered[row]:
                informs[sites[row]] = _informs_ordered(cells)
            else:
                informs[sites[row]] = _informs(cells, int(commonest[row]))
        for site, by_code in zip(sites.tolist(), counts) if alignment.step_matrices else ():
            if matrix := alignment.step_matrices and alignment.step_matrices[site]:
                states = alphabet.states_at(site)
                codes = np.flatnonzero(by_code * alphabet.sizes).tolist()
                spelled = [frozenset(states[own] for own in alphabet.sets[code]) for code in codes]
                informs[site] = _informs_with_costs(matrix, spelled, by_code[codes])
    return np.flatnonzero(~informs)


def _code_counts(alignment: Alignment) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Batches of the sites that may vary, with how many samples have each code at each."""
    is_called = (alignment.alphabet.sizes > 0).view(np.uint8)
    candidates = np.flatnonzero(runs.coverage(alignment.runs, is_called, alignment.site_count))
    code_count = len(is_called)
    step = max(_BATCH_CELLS // max(len(alignment), code_count), 1)
    for start in range(0, len(candidates), step):
        sites = candidates[start : start + step]
        bins = alignment.columns(sites) + code_count * np.arange(len(sites))[:, None]
        counts = np.bincount(bins.ravel(), minlength=code_count * len(sites))
        yield sites, counts.reshape(len(sites), code_count)


def _by_state(by_code: np.ndarray, alphabet: Alphabet) -> np.ndarray:
    """For each row and state, the sum over the codes that allow that state."""
    members = alphabet.arrays[1][:-1]
    owners = np.repeat(np.arange(len(alphabet.sets)), alphabet.sizes)
    sums = np.zeros((members.max(initial=0) + 1, len(by_code)), np.int64)
    np.add.at(sums, members, by_code.T[owners])
    return sums.T


def _star_lengths(counts: np.ndarray, alphabet: Alphabet) -> np.ndarray:
    """How many called cells lack their site's commonest state."""
    return counts @ (alphabet.sizes > 0) - _by_state(counts, alphabet).max(axis=1)


def _informs(cells: list[tuple[int, ...]], commonest: int) -> bool:
    """On a star, each cell without the commonest state costs a change. Can a tree save one?"""
    others = [cell for cell in cells if commonest not in cell]
    if len(set().union(*others)) < sum(map(len, others)):
        return True  # two of them can share a change
    holders = {cell for cell in cells if commonest in cell}
    if (commonest,) in holders:
        return False
    # The others' states may suit all the holders too, so that the commonest is never needed.
    return any(not any(map(set(chosen).isdisjoint, holders)) for chosen in product(*others))


def _informs_ordered(cells: list[tuple[int, ...]]) -> bool:
    """Whether some step between states has two cells wholly on each side."""
    tops, bottoms = sorted(map(max, cells)), sorted(map(min, cells))
    return tops[1] < bottoms[-2]


def _informs_with_costs(
    matrix: StepMatrix, cells: list[frozenset[str]], counts: np.ndarray
) -> bool:
    """A site with very many kinds of cell is taken to inform, so it is never wrongly left out."""
    if counts.sum() < 4:
        return False
    # A cell that includes another can join it at no cost.
    needed = frozenset(cell for cell in cells if not any(other < cell for other in cells))
    if len(needed) > _MOST_STEINER_CELLS:
        return True
    star_length = (counts @ np.array([matrix.costs_to(cell) for cell in cells])).min()
    return not np.isclose(star_length, least_length(matrix, needed), rtol=1e-9, atol=0)


@lru_cache(maxsize=1024)
def least_length(matrix: StepMatrix, cells: frozenset[frozenset[str]]) -> float:
    """The length of these cells on their best tree."""
    allowed = [[state in cell for state in matrix.states] for cell in cells]
    return lightest_tree(matrix.costs, np.array(allowed))
