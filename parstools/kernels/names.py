"""Turn stretches of text into small numbers, so that a name seen a million times is made once."""

from collections.abc import Callable

import cython
import numpy as np
from cython.cimports.libc.string import memcmp, memcpy
from cython.cimports.parstools.kernels.types import Index, Ints, LongRows, TextPtr, Word

MIXER = cython.declare(Word, 0x2545F4914F6CDD1D)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def digest(text: TextPtr, size: Index) -> Word:
    mixed: Word = size
    word: Word = 0
    for at in range(0, size - 7, 8):
        memcpy(cython.address(word), text + at, 8)
        mixed = (mixed ^ word) * MIXER
        mixed ^= mixed >> 29
    word = 0
    for at in range(size & ~7, size):
        word = word << 8 | text[at]
    mixed = (mixed ^ word) * MIXER
    return mixed ^ mixed >> 32


@cython.cclass
class NameTable:
    """`names` lists each distinct name once. `decode` makes a name of a spelling not yet seen."""

    names = cython.declare(list, visibility="readonly")
    decode: object
    ids: dict
    spellings: list
    spelling_ids: list
    slots: Ints

    def __init__(self, decode: Callable[[bytes], str]) -> None:
        self.names = []
        self.decode = decode
        self.ids = {}
        self.spellings = []
        self.spelling_ids = []
        self.slots = np.full(1024, -1, np.int32)

    @cython.cfunc
    def slot_of(self, text: TextPtr, size: Index) -> Index:
        mask: Index = self.slots.shape[0] - 1
        slot: Index = digest(text, size) & mask
        while self.slots[slot] >= 0:
            known: bytes = self.spellings[self.slots[slot]]
            if len(known) == size and memcmp(cython.cast(TextPtr, known), text, size) == 0:
                break
            slot = (slot + 1) & mask
        return slot

    def learn(self, spelling: bytes) -> int:
        name = self.decode(spelling)  # type: ignore[operator]
        name_id = self.ids.setdefault(name, len(self.names))
        if name_id == len(self.names):
            self.names.append(name)
        self.spellings.append(spelling)
        self.spelling_ids.append(name_id)
        first: Index = len(self.spellings) - 1
        if 2 * len(self.spellings) > self.slots.shape[0]:
            self.slots = np.full(4 * self.slots.shape[0], -1, np.int32)
            first = 0
        index: Index
        for index in range(first, len(self.spellings)):
            known: bytes = self.spellings[index]
            self.slots[self.slot_of(known, len(known))] = index
        return name_id

    def intern(self, text: bytes, spans: LongRows) -> np.ndarray:
        """For each span (start, stop) of `text`, its index in `names`, or -1 if it is empty."""
        result = np.full(spans.shape[0], -1, np.int32)
        found: Ints = result
        chars: TextPtr = text
        for index in range(spans.shape[0]):
            start: Index = spans[index, 0]
            stop: Index = spans[index, 1]
            if stop > start:
                known: Index = self.slots[self.slot_of(chars + start, stop - start)]
                if known < 0:
                    found[index] = self.learn(text[start:stop])
                else:
                    found[index] = self.spelling_ids[known]
        return result
