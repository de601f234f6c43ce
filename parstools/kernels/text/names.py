"""Turn stretches of text into small numbers, so that a name seen a million times is made once."""

from collections.abc import Callable

import cython
import numpy as np
from cython.cimports.libc.string import memcmp, memcpy
from cython.cimports.parstools.kernels.text.layouts import (
    Span,
    Spans,
    Spelling,
    SpellingPtr,
    Spellings,
)
from cython.cimports.parstools.kernels.types import Bytes, Index, Ints, TextPtr, Word

from parstools.kernels.arrays import record_type

SPAN = record_type(Span(0, 0))
SPELLING = record_type(Spelling(0, 0, 0))
# The multiplier of xorshift64* (Vigna 2016). Any odd number with well-mixed bits would do.
MIXER = cython.declare(Word, 0x2545F4914F6CDD1D)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def digest(text: TextPtr, size: Index) -> Word:
    """A hash, taken eight bytes at a time. The shifts bring a product's high bits down."""
    mixed: Word = size
    word: Word = 0
    whole_words: Index = size - size % 8
    for at in range(0, whole_words, 8):
        memcpy(cython.address(word), text + at, 8)
        mixed = (mixed ^ word) * MIXER
        mixed ^= mixed >> 29
    word = 0
    for at in range(whole_words, size):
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
    text: Bytes  # the spellings, end to end
    used: Index
    entries: Spellings  # a hash table, at most half full
    count: Index

    def __init__(self, decode: Callable[[bytes], str]) -> None:
        self.names = []
        self.decode = decode
        self.ids = {}
        self.text = np.empty(1024, np.uint8)
        self.entries = np.zeros(1024, SPELLING)
        self.used = self.count = 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def entry_for(self, spelling: TextPtr, size: Index) -> SpellingPtr:
        """The entry that holds a spelling, or the free one where it belongs."""
        last: Index = self.entries.shape[0] - 1
        at: Index = digest(spelling, size) & last
        while True:
            entry: SpellingPtr = cython.address(self.entries[at])
            known: TextPtr = cython.address(self.text[entry.start])
            if entry.size == 0 or (entry.size == size and memcmp(known, spelling, size) == 0):
                return entry
            at = (at + 1) & last

    @cython.cfunc
    def make_room(self, size: Index) -> cython.void:
        if self.used + size > self.text.shape[0]:
            self.text = np.resize(self.text, 2 * (self.used + size))
        if 2 * (self.count + 1) > self.entries.shape[0]:
            old: Spellings = self.entries
            self.entries = np.zeros(2 * old.shape[0], SPELLING)
            for at in range(old.shape[0]):
                if old[at].size:
                    spelling: TextPtr = cython.address(self.text[old[at].start])
                    self.entry_for(spelling, old[at].size)[0] = old[at]

    def learn(self, spelling: bytes) -> int:
        """Add a spelling, which is new and not empty, and return its index in `names`."""
        name = self.decode(spelling)  # type: ignore[operator]
        name_id = self.ids.setdefault(name, len(self.names))
        if name_id == len(self.names):
            self.names.append(name)
        size: Index = len(spelling)
        self.make_room(size)
        self.entry_for(spelling, size)[0] = Spelling(start=self.used, size=size, name=name_id)
        memcpy(cython.address(self.text[self.used]), cython.cast(TextPtr, spelling), size)
        self.used += size
        self.count += 1
        return name_id

    def intern(self, text: bytes, spans: Spans) -> np.ndarray:
        """For each span of `text`, its index in `names`, or -1 if it is empty."""
        result = np.full(spans.shape[0], -1, np.int32)
        found: Ints = result
        chars: TextPtr = text
        for index in range(spans.shape[0]):
            span: Span = spans[index]
            if span.stop > span.start:
                entry: SpellingPtr = self.entry_for(chars + span.start, span.stop - span.start)
                if entry.size:
                    found[index] = entry.name
                else:
                    found[index] = self.learn(text[span.start : span.stop])
        return result
