"""The probability that a gene tree has each clade or split, without listing gene trees."""

from math import comb

import numpy as np

from parstools.methods.coalescent.recursion import Transition, last_two_lineages
from parstools.methods.coalescent.species import SpeciesTree

_SHIFT = 8
_FORMED = (1 << _SHIFT) - 1


class _Groups:
    """Every group of taxa at once, each followed until it mixes with the others.

    A key is the group's bits, then the number of lineages that carry it. When that falls to one,
    the state goes on both ways: as part of a larger group, and as _FORMED, a finished clade.
    """

    def leaf(self, taxon: int) -> np.ndarray:
        return np.array([0, 1 << taxon << _SHIFT | 1], np.uint64)

    def unite(self, left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        left = left[:, None]
        both_open = (left & _FORMED != _FORMED) & (right & _FORMED != _FORMED)
        places = np.flatnonzero(both_open | (left == 0) | (right == 0))
        return (left + right).ravel()[places], places

    def coalesce(
        self, keys: np.ndarray, lineages: int, taxa: range
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        inside = (keys & _FORMED).astype(np.intp)
        formed = inside == _FORMED
        inside[formed] = 0
        pairs_among = np.array([comb(count, 2) for count in range(lineages + 1)])
        pairs = np.concatenate([pairs_among[lineages - inside], pairs_among[inside], inside == 2])
        possible = np.flatnonzero(pairs)
        outcomes = np.concatenate([keys, keys - 1, keys | _FORMED])
        return outcomes[possible], possible % len(keys), pairs[possible]


def split_probabilities(
    species: SpeciesTree, rooted: bool, transition: Transition
) -> tuple[np.ndarray, np.ndarray]:
    """The characters of an MRP matrix, each as the bits of its taxa, and the probability of each.

    If `rooted` they are all clades of 2 to n - 1 taxa. If not, they are all splits with two or
    more taxa on each side, given by the side without the last taxon. Costs about n**3 * 2**n.
    """
    keys, probabilities = last_two_lineages(species, _Groups(), transition)
    count = len(species)
    everyone = (1 << count) - 1

    def by_group(lineages: int) -> np.ndarray:
        found = np.zeros(everyone + 1, probabilities.dtype)
        picked = keys & _FORMED == lineages
        found[keys[picked] >> _SHIFT] = probabilities[picked]
        return found

    groups = np.arange(everyone + 1 if rooted else 1 << count - 1)
    sizes = np.bitwise_count(groups)
    groups = groups[(sizes >= 2) & (sizes <= count - (1 if rooted else 2))]
    is_clade = by_group(_FORMED)
    chances = is_clade[groups]
    if not rooted:  # either side may be a clade; both are when they are the last two lineages
        chances = chances + is_clade[everyone ^ groups] - by_group(1)[groups]
    return groups.astype(np.uint64), chances
