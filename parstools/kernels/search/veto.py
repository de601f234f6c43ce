"""The one hook by which a search is kept away from some trees: those with a forbidden split."""

import cython
import numpy as np
from cython.cimports.parstools.kernels.search.links import Links
from cython.cimports.parstools.kernels.types import Index, Word


@cython.final
@cython.cclass
class Veto:
    """Is shown the whole tree that a move would give. Swaps, fusions, sectors, ties and branch and
    bound all ask. Addition does not, but its tree then escapes (see exits.py)."""

    def __init__(self, keys: object) -> None:
        self.tolerated = self.questions = 0
        self.forbid(keys)

    def forbid(self, keys: object) -> None:
        """These splits, and no others."""
        self.keys = np.array(keys, np.uint64)
        self.is_set = self.keys.shape[0] > 0

    def names(self, key: Word) -> bool:
        found: cython.bint = False
        for place in range(self.keys.shape[0]):
            found |= self.keys[place] == key
        return found

    def count(self, links: Links) -> Index:
        """The forbidden splits that a tree has. Takes time linear in its size."""
        self.questions += 1
        total: Index = 0
        for place in range(links.find_keys()):
            total += self.names(links.split_key(links.order[place]))
        return total
