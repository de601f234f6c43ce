"""Turn stretches of text into small numbers, so that a name seen a million times is made once."""

from collections.abc import Callable

import cython
import numpy as np
from cython.cimports.libc.string import memcmp, memcpy
from cython.cimports.parstools.kernels.types import (
    Bytes,
    Index,
    Ints,
    LongPtr,
    LongRows,
    TextPtr,
    Word,
)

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


@cython.final
@cython.cclass
class NameTable:
    """`names` lists each distinct name once. `decode` makes a name of a spelling not yet seen."""

    names = cython.declare(list, visibility="readonly")
    decode: object
    ids: dict
    spellings: Bytes  # end to end
    used: Index
    slots: LongRows  # a spelling's span, and its index in `names`; the span is empty if free
    count: Index

    def __init__(self, decode: Callable[[bytes], str]) -> None:
        self.names = []
        self.decode = decode
        self.ids = {}
        self.spellings = np.empty(1024, np.uint8)
        self.slots = np.zeros((1024, 3), np.int64)
        self.used = self.count = 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def slot_of(self, text: TextPtr, size: Index) -> LongPtr:
        mask: Index = self.slots.shape[0] - 1
        at: Index = digest(text, size) & mask
        while True:
            slot: LongPtr = cython.address(self.slots[at, 0])
            known: TextPtr = cython.address(self.spellings[slot[0]])
            if not slot[1] or (slot[1] - slot[0] == size and memcmp(known, text, size) == 0):
                return slot
            at = (at + 1) & mask

    def learn(self, spelling: bytes) -> int:
        """Add a spelling, which is new and not empty, and return its index in `names`."""
        name = self.decode(spelling)  # type: ignore[operator]
        name_id = self.ids.setdefault(name, len(self.names))
        if name_id == len(self.names):
            self.names.append(name)
        size: Index = len(spelling)
        if self.used + size > self.spellings.shape[0]:
            self.spellings = np.resize(self.spellings, 2 * (self.used + size))
        self.count += 1
        if 2 * self.count > self.slots.shape[0]:
            old: LongRows = self.slots
            self.slots = np.zeros((2 * old.shape[0], 3), np.int64)
            for at in range(old.shape[0]):
                if old[at, 1]:
                    known: TextPtr = cython.address(self.spellings[old[at, 0]])
                    memcpy(
                        self.slot_of(known, old[at, 1] - old[at, 0]), cython.address(old[at, 0]), 24
                    )
        slot: LongPtr = self.slot_of(spelling, size)
        memcpy(cython.address(self.spellings[self.used]), cython.cast(TextPtr, spelling), size)
        slot[0], slot[1], slot[2] = self.used, self.used + size, name_id
        self.used += size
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
                slot: LongPtr = self.slot_of(chars + start, stop - start)
                if slot[1]:
                    found[index] = slot[2]
                else:
                    found[index] = self.learn(text[start:stop])
        return result
