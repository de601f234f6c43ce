"""Masks: the stretches of a genome to leave out, from BED or VCF."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from parstools.errors import DataError, listing
from parstools.formats import signatures
from parstools.formats.source import Source, decode
from parstools.model.alignment import Alignment
from parstools.model.coordinates import Chromosome

_NUMBER = re.compile(r"[0-9]{1,18}")
_NO_RECORD = re.compile(r"\s*(?:#|(?:track|browser)\s|$)")
_BED_FIELDS, _VCF_FIELDS = 3, 4  # those that we need


class Stretch(NamedTuple):
    """As in BED: from 0, and half-open."""

    start: int
    stop: int
    line: int


class Mask(NamedTuple):
    file: str
    stretches: dict[str, list[Stretch]]  # by chromosome

    def covers(self, alignment: Alignment) -> np.ndarray:
        """By site. An alignment without coordinates is one whole chromosome."""
        count = alignment.site_count
        if alignment.coordinates is None:
            positions, chromosomes = np.arange(1, count + 1), [(Chromosome("", count), slice(None))]
        else:
            positions = alignment.coordinates.positions
            chromosomes = list(alignment.coordinates.by_chromosome())
        by_name = self._by_own_names([chromosome.name for chromosome, _ in chromosomes])
        covered = np.zeros(count, bool)
        for chromosome, sites in chromosomes:
            if stretches := by_name.get(chromosome.name):
                self._check_fit(stretches, chromosome)
                ends = np.array(stretches)[:, :2]
                for first, stop in positions[sites].searchsorted(ends, "right").tolist():
                    covered[sites][first:stop] = True
        return covered

    def _by_own_names(self, names: list[str]) -> dict[str, list[Stretch]]:
        if len(names) == len(self.stretches) == 1:
            return dict(zip(names, self.stretches.values()))
        if names == [""] and self.stretches:
            problem = f"masks several chromosomes, {listing(self.stretches, 3)}"
            advice = "keep just the alignment's, or say where each lies with --reference"
            raise DataError(f"{problem}; {advice}", self.file)
        known = set(names)
        for name, stretches in self.stretches.items():
            if name not in known:
                problem = f"the alignment has no chromosome '{name}', only {listing(names, 3)}"
                place = f"{self.file}:{stretches[0].line}"
                raise DataError(f"{problem}; rename it in the mask, or remove its lines", place)
        return self.stretches

    def _check_fit(self, stretches: list[Stretch], chromosome: Chromosome) -> None:
        last = max(stretches, key=lambda stretch: stretch.stop)
        if chromosome.length is not None and last.stop > chromosome.length:
            owner = f"'{chromosome.name}'" if chromosome.name else "the alignment"
            raise DataError(
                f"masks position {last.stop:,}, but {owner} ends at {chromosome.length:,}; "
                "the mask and the alignment must be of one whole genome",
                f"{self.file}:{last.line}",
            )


def read(source: Source) -> Mask:
    is_vcf = signatures.is_vcf(source)
    stretches = defaultdict(list)
    for index, (line, fields) in enumerate(_records(source)):
        if is_vcf:
            if len(fields) < _VCF_FIELDS or not _NUMBER.fullmatch(fields[1]) or not int(fields[1]):
                raise DataError("this is no CHROM, POS, ID and REF; mend it", source.place(line))
            start = int(fields[1]) - 1
            stop = start + len(fields[3])
        else:
            ends = fields[1:_BED_FIELDS]
            if index == 0 and len(ends) == 2 and all(end[:1].isalpha() for end in ends):
                continue  # a header
            if len(ends) < 2 or not all(map(_NUMBER.fullmatch, ends)):
                message = "a mask is VCF, or BED: lines of a chromosome, a start and an end"
                raise DataError(f"{message}; mend this one", source.place(line))
            start, stop = map(int, ends)
            if start >= stop:
                message = "this masks nothing, as BED counts from 0 and leaves out the end"
                raise DataError(f"{message}; position 5 alone is '4 5'", source.place(line))
        stretches[fields[0]].append(Stretch(start, stop, line))
    return Mask(source.name, dict(stretches))


def _records(source: Source) -> Iterator[tuple[int, list[str]]]:
    lines = (text for piece in source.pieces(b"\n") for text in piece.splitlines())
    for line, raw in enumerate(lines, 1):
        text = decode(raw, source.place(line))
        if not _NO_RECORD.match(text):
            fields = text.split("\t" if "\t" in text else None, _VCF_FIELDS)
            yield line, [field.strip() for field in fields]
