"""Clustal alignments, as Clustal, MAFFT, MUSCLE and T-Coffee write them."""

import re

from parstools.errors import DataError
from parstools.formats.alignments import biopython
from parstools.formats.alignments.sequences import SequenceBuilder
from parstools.formats.source import Source

# Biopython copies each row whole for every block, so a long alignment goes to it in stretches.
_BLOCKS_AT_ONCE = 200


def read(source: Source, builder: SequenceBuilder) -> None:
    text = source.text()
    header, _, body = text.lstrip().partition("\n")
    # Only names and symbols are passed on. Biopython would check the counts of residues, which
    # run on across stretches, and the lines of marks, whose last blanks editors remove.
    width = max(map(len, re.findall(r"(?m)^[ \t]*([^\s*:.]\S*)", body)), default=0)
    lines = (
        _aligned(words, width) if "".join(words).strip("*:.") else ""
        for words in map(str.split, body.split("\n"))
    )
    blocks = re.split("\n\n+", "\n".join(lines).strip())
    stretches = [
        biopython.parse(
            "\n\n".join([header, *blocks[start : start + _BLOCKS_AT_ONCE], ""]),
            "clustal",
            source.name,
        )
        for start in range(0, len(blocks), _BLOCKS_AT_ONCE)
    ]
    names = stretches[0][0]
    if any(own != names for own, _ in stretches):
        message = "its blocks name different samples; mend it, or check that it is whole"
        raise DataError(message, source.name)
    rows = [b"".join(parts) for parts in zip(*(rows for _, rows in stretches))]
    builder.add_rows(names, rows, biopython.first_lines(names, text))


def _aligned(words: list[str], width: int) -> str:
    """Biopython needs all rows to start in one column."""
    if len(words) == 3 and words[2].isdigit():
        words.pop()
    return " ".join([words[0].ljust(width), *words[1:]])
