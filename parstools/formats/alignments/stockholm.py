"""Stockholm alignments, as Pfam, Rfam and HMMER write them. A '.' or a '~' is a gap."""

import re

from parstools.errors import DataError
from parstools.formats.alignments import biopython
from parstools.formats.alignments.sequences import SequenceBuilder
from parstools.formats.source import Source


def read(source: Source, builder: SequenceBuilder) -> None:
    text = source.text()
    if not text.rstrip().endswith("//"):
        raise DataError("the last line is not '//'; the file may be cut short", source.name)
    # Annotations change no result, and Biopython refuses some. It also splits at spaces alone.
    text = re.sub(r"(?m)^#=.*", "", text).replace("\t", " ")
    names, rows = biopython.parse(text, "stockholm", source.name)
    rows = [row.replace(b"~", b"-") for row in rows]  # HMMER marks the ends of fragments so
    builder.add_rows(names, rows, biopython.first_lines(names, text))
