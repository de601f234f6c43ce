"""Random numbers without the GIL, the same on every machine: SplitMix64 (see hashing.pxd)."""

import cython
from cython.cimports.parstools.kernels.types import Index, IntPtr, Word


@cython.final
@cython.cclass
class Random:
    def __init__(self, seed: Word) -> None:
        self.state = seed

    def shuffle(self, items: IntPtr, count: Index) -> None:
        for place in range(count - 1, 0, -1):
            other: Index = self.below(place + 1)
            items[place], items[other] = items[other], items[place]
