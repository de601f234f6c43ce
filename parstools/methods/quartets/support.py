"""Local posterior probabilities and lengths in coalescent units (Sayyari and Mirarab 2016).

Branch lengths have the prior of a Yule process with the rate 1/2, as in ASTRAL.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from parstools.methods.species.branches import Branch
from parstools.model.tree import Tree

_DECIMALS = 4
_PEAK_WIDTHS, _POINTS = 7, 500


def _gene_counts(branches: Sequence[Branch]) -> np.ndarray:
    """By branch, the weight of the gene trees for each of its three quartets, its own first."""
    counts = [np.multiply(own.frequencies or (0, 0, 0), own.resolving) for own in branches]
    return np.reshape(counts, (-1, 3))


def posteriors(branches: Sequence[Branch]) -> np.ndarray:
    """That each is in the species tree, if its four groups are.

    If a quartet with x of n genes is the true one, its probability t is over a third, and the
    likelihood is proportional to (2t)**x (1 - t)**(n - x). The integral is taken around its peak
    by the midpoint rule, since importing SciPy's beta function takes longer than most searches.
    """
    counts = _gene_counts(branches)[:, :, None]
    total = counts.sum(axis=1, keepdims=True)
    peak = np.clip(counts / np.maximum(total, np.finfo(float).tiny), 1 / 3, 1)
    reach = _PEAK_WIDTHS / np.sqrt(4 * total + 1)
    low, high = np.maximum(peak - reach, 1 / 3), np.minimum(peak + reach, 1)
    t = low + (high - low) * (np.arange(_POINTS) + 0.5) / _POINTS
    logs = counts * np.log(2 * t) + (total - counts) * np.log1p(-t) + np.log(high - low)
    chances = np.exp(logs - logs.max(axis=(1, 2), keepdims=True)).sum(axis=2)
    return np.round(chances[:, 0] / chances.sum(axis=1), _DECIMALS)


def lengths(branches: Sequence[Branch]) -> np.ndarray:
    """The most probable. Unlike Branch.length, it is finite where no gene tree disagrees."""
    counts = _gene_counts(branches)
    discord = 1 - counts[:, 0] / (counts.sum(axis=1) + 1)
    return np.round(np.maximum(-np.log(1.5 * discord), 0), _DECIMALS) + 0.0


def annotated(tree: Tree, branches: Sequence[Branch]) -> Tree:
    """`branches` are those that `assess` gives for this tree. A leaf's branch has no length."""
    inner = np.flatnonzero(~tree.is_leaf)[:-1]
    by_node, supports = np.full(len(tree), np.nan), np.full((len(tree), 1), np.nan)
    by_node[inner], supports[inner, 0] = lengths(branches), posteriors(branches)
    return replace(tree, lengths=by_node, supports=supports)
