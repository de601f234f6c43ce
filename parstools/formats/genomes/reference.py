"""A reference genome: FASTA, with a record for each chromosome."""

import re

import numpy as np

from parstools.errors import DataError
from parstools.formats.source import Source, decode
from parstools.kernels.text import fasta as kernel
from parstools.model.alignment import MOST_SITES
from parstools.model.coordinates import Coordinates
from parstools.model.names import check_names

_NO_BASE = re.compile(rb"[^A-Z*?-]")


def bases_of(text: bytes, place: str) -> np.ndarray:
    """Case marks repeats, if anything, so it is dropped."""
    sequence = text.translate(None, b" \t\n").upper()
    if not sequence:
        raise DataError("the reference has no sequence; check that the file is whole", place)
    if stray := _NO_BASE.search(sequence):
        symbol = sequence[stray.start() :][:4].decode(errors="replace")[0]
        problem = f"the reference has {symbol!r} at position {stray.end()}, which is no base"
        raise DataError(f"{problem}; replace it, with N if unknown", place)
    return np.frombuffer(bytearray(sequence), np.uint8)


def read(source: Source) -> Coordinates:
    text = source.content()
    cells, _, records = kernel.split(text)
    if not len(records) or records["first_symbol"][0]:
        raise DataError("a reference must be FASTA, which starts with '>'", source.name)
    if len(cells) > MOST_SITES:
        raise DataError(f"more than {MOST_SITES:,} sites, the limit", source.name)
    places = [source.place(line + 1) for line in records["line"].tolist()]
    spans = records[["name_start", "name_stop"]].tolist()
    names = [decode(text[start:stop], source.name) for start, stop in spans]
    check_names(names, places.__getitem__)
    rows = np.split(cells, records["first_symbol"][1:])
    return Coordinates.whole(names, [bases_of(row.tobytes(), at) for row, at in zip(rows, places)])
