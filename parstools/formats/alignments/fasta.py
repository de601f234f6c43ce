"""FASTA alignments. A name is the first word after '>' and any blanks.

Lines that start with ';' or '#' are comments.
"""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from parstools.errors import DataError
from parstools.formats.alignments.sequences import SequenceBuilder
from parstools.formats.source import Source, decode
from parstools.kernels.text import fasta as kernel

_BOM = b"\xef\xbb\xbf"


def read(source: Source, builder: SequenceBuilder) -> None:
    line = 1
    for piece in source.pieces(b"\n>"):
        # Files joined by cat keep their byte order marks. One byte is found much faster than three.
        if _BOM[:1] in piece:
            piece = piece.replace(_BOM + b">", b">")
        cells, line_count, records = kernel.split(piece)
        starts = np.append(records["first_symbol"], len(cells))
        if starts[0]:
            raise DataError("text before the first '>' line; remove it", source.place(line))
        if len(records):
            lines = (records["line"] + line).tolist()
            names = zip(records["name_start"].tolist(), records["name_stop"].tolist())
            joined = b"\n".join([piece[start:stop] for start, stop in names])
            builder.add_packed(decode(joined, source.name).split("\n"), cells, starts, lines)
        line += line_count


def check_names(names: Iterable[str]) -> None:
    """Refuse a name that would not read back whole."""
    for name in names:
        if re.search(r"[\x00- ]", name):
            raise DataError(
                f"FASTA ends a name at its first blank, so it cannot hold '{name}'; "
                "rename the sample, for instance with underscores"
            )


def write(names: list[str], rows: Iterable[bytes]) -> Iterator[bytes]:
    check_names(names)
    for name, row in zip(names, rows):
        yield b">%s\n%s\n" % (name.encode(), row)
