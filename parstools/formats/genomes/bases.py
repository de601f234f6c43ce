"""IUPAC symbols as sets of bases, with a bit for each of A, C, G and T."""

import numpy as np

from parstools.formats.alignments.symbols import DNA

BASES = "ACGT"
UNKNOWN = ord("N")
ANY_BASE = 0xF


def _tables() -> tuple[np.ndarray, np.ndarray]:
    sets, symbols = np.zeros(256, np.uint8), np.full(ANY_BASE + 1, UNKNOWN, np.uint8)
    for symbol, members in (DNA | {"N": BASES}).items():
        bits = sum(1 << BASES.index(base) for base in members)
        sets[[ord(symbol), ord(symbol.lower())]] = bits
        if bits and symbol != "U":
            symbols[bits] = ord(symbol)
    return sets, symbols


# By symbol, in either case, with 0 for what is no base; and by set, with N for the empty one.
SET_OF, SYMBOL_OF = _tables()
