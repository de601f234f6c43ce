"""Clustal alignments, as Clustal, MAFFT, MUSCLE and T-Coffee write them."""

from parstools.formats import biopython
from parstools.formats.sequences import SequenceBuilder
from parstools.formats.source import Source


def read(source: Source, builder: SequenceBuilder) -> None:
    # Biopython measures the lines of conservation marks, whose last blanks editors remove.
    lines = ["" if not line.strip(" \t*:.") else line.strip() for line in source.text().split("\n")]
    biopython.read("\n".join(lines) + "\n", "clustal", source.name, builder)
