"""VCF and BCF: each sample's calls. Files of different samples may be concatenated."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np

from parstools.errors import DataError, counted
from parstools.formats.genomes.bases import SET_OF
from parstools.formats.source import Source, decode
from parstools.kernels.genomes import vcf as kernel
from parstools.model.alignment import MOST_SITES

COLUMNS = ("#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT")
_CONTIG = re.compile(rb"##contig=<(?:.*?,)??ID=([^,>]+)")
# Our own header line: which bases were taken for the reference where there is no record.
DIGEST_LINE = "##referenceDigest="
_LENGTH = re.compile(rb"[<,]length=([0-9]{1,18})[,>]")
_SORT = "sort it, as bcftools sort does"
_NO_SAMPLES = "this VCF has no samples, so it is no alignment; a list of sites is for --mask"
_FAULTS = {
    "columns": "this record has not the header's columns; mend it, or check that the file is whole",
    "position": f"POS must be a number from 1 to {MOST_SITES - 1:,}; mend it",
    "length": "this record spans over 268 million positions, the limit; check its END",
    "order": f"this record comes after a later position, so the VCF is not sorted; {_SORT}",
    "format": "this record has no genotypes, as its FORMAT does not start with GT; "
    "call them, as bcftools call does",
    "ref": "REF must be bases of DNA; mend it",
    "overlap": "REF disagrees with a record before it; call all samples against one reference",
    "genotype": "the genotype of '{sample}' is no list of this record's alleles, such as 1 or 0/1; "
    "mend it, or check that the file is whole",
}


class Calls(Protocol):
    def rows(
        self, sites: np.ndarray, positions: np.ndarray, offset: int, symbols: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """See CallLists.rows."""


class Records(NamedTuple):
    """Those of one chromosome."""

    positions: np.ndarray  # int32, from 1: all that some REF covers
    bases: np.ndarray
    calls: Calls


@dataclass
class Batch:
    """A header and its records."""

    file: str
    line: int  # of its samples' names
    names: list[str]
    lengths: dict[str, int | None]  # of the chromosomes that the header declares
    digest: bytes | None = None
    records: dict[str, Records] = field(default_factory=dict)


def read_batches(source: Source) -> list[Batch]:
    reader = _Reader(source)
    for text in _whole_lines(source):
        at = 0
        while at < len(text):
            at = reader.read(text, at)
    return reader.finish()


def _whole_lines(source: Source) -> Iterator[bytes]:
    for piece in source.pieces(b"\n"):
        if not piece.endswith(b"\n") and not _seems_whole(piece):
            problem = "ends in the middle of a line, so it seems cut short"
            raise DataError(f"{problem}; if it is whole, add a line end", source.name)
        yield piece if piece.endswith(b"\n") else piece + b"\n"


def _seems_whole(last_line: bytes) -> bool:
    """Whether the last sample has every field, and as many alleles as the first."""
    columns = last_line.split(b"\t")
    if len(columns) <= len(COLUMNS) or last_line.startswith(b"#"):
        return last_line.isspace()
    keys, first, last = (columns[at].split(b":") for at in (len(COLUMNS) - 1, len(COLUMNS), -1))
    first_ploidy, last_ploidy = (len(re.split(rb"[/|]", cell[0])) for cell in (first, last))
    return len(last) == len(keys) and all(last) and last_ploidy >= first_ploidy


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._line = 1
        self._batches: list[Batch] = []
        self._lengths: dict[str, int | None] | None = {}  # None but within a header
        self._digest: bytes | None = None
        self._chromosome = b""
        self._scanner: kernel.Scanner | None = None
        self._skipped = 0

    def _error(self, message: str) -> DataError:
        return DataError(message, self._source.place(self._line))

    def _decode(self, text: bytes) -> str:
        return decode(text, self._source.place(self._line))

    def read(self, text: bytes, at: int) -> int:
        """Take one line, or all the next records of one chromosome. Returns where they end."""
        stop = text.index(b"\n", at) + 1
        line = text[at:stop].rstrip()
        if line and not line.startswith(b"#"):
            return self._read_records(line.partition(b"\t")[0], text, at)
        if line.startswith((b"##fileformat", b"##contig", b"#CHROM", DIGEST_LINE.encode())):
            self._read_header(line)
        self._line += 1
        return stop

    def _read_header(self, line: bytes) -> None:
        self._end_chromosome()
        if self._lengths is None:
            self._lengths = {}
        if contig := _CONTIG.match(line):
            length = _LENGTH.search(line)
            self._lengths[self._decode(contig[1])] = (int(length[1]) or None) if length else None
        elif line.startswith(DIGEST_LINE.encode()):
            self._digest = line
        elif line.startswith(b"#CHROM"):
            columns = self._decode(line).split("\t")
            if len(columns) < len(COLUMNS) - 1 or not all(map(str.__eq__, columns, COLUMNS)):
                raise self._error(f"the columns must be {' '.join(COLUMNS)}, between tabs")
            names = columns[len(COLUMNS) :]
            batch = Batch(self._source.name, self._line, names, self._lengths, self._digest)
            self._batches.append(batch)
            self._lengths = self._digest = None

    def _read_records(self, chromosome: bytes, text: bytes, at: int) -> int:
        if self._lengths is not None:
            raise self._error("a record comes before the #CHROM line; put the header back")
        batch = self._batches[-1]
        if not batch.names:
            raise DataError(_NO_SAMPLES, self._source.place(batch.line))
        if not chromosome or not text.startswith(chromosome + b"\t", at):
            raise self._error(_FAULTS["columns"])
        if self._scanner is None or chromosome != self._chromosome:
            self._end_chromosome()
            if (name := self._decode(chromosome)) in batch.records:
                raise self._error(f"'{name}' comes again, so the VCF is not sorted; {_SORT}")
            self._chromosome = chromosome
            self._scanner = kernel.Scanner(chromosome, len(batch.names), SET_OF)
        self._scanner.line = self._line
        try:
            at = self._scanner.scan(text, at)
        except kernel.BadRecord as bad:
            fault, *sample = bad.args
            message = _FAULTS[fault].format(sample=sample and batch.names[sample[0]])
            raise DataError(message, self._source.place(self._scanner.line)) from None
        self._line = self._scanner.line
        return at

    def _end_chromosome(self) -> None:
        if self._scanner is not None:
            self._batches[-1].records[self._chromosome.decode()] = Records(*self._scanner.found())
            self._skipped += self._scanner.skipped
            self._scanner = None

    def finish(self) -> list[Batch]:
        self._end_chromosome()
        if self._lengths is not None:
            raise self._error("the header has no #CHROM line; check that the file is whole")
        if not any(batch.names for batch in self._batches):
            raise DataError(_NO_SAMPLES, self._source.name)
        if self._skipped:
            self._source.note(f"skipped {counted(self._skipped, 'record')} that failed FILTER")
        return self._batches
