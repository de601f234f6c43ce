"""Alignments in FASTA, with each sequence on one line."""

from parstools.formats.writers import names, plain
from parstools.formats.writers.request import Request
from parstools.formats.writers.rows import Chunks


def write(request: Request) -> Chunks:
    samples = request.matrix.alignment.names
    names.refuse(samples, r"[\x00- ]", "FASTA")  # a name ends at its first blank
    rows = plain.rows_of(request, "FASTA")
    return rows.lines([f">{name}\n" for name in samples], request.workers)
