"""Scan the records of a VCF for the positions that they cover, and the calls that are not REF."""

import cython
import numpy as np
from cython.cimports.libc.string import memcmp, memcpy
from cython.cimports.parstools.kernels.genomes.calls import (
    LONGEST_CALL,
    Call,
    CallLists,
    call_bases,
    call_length,
    call_place,
    make_call,
)
from cython.cimports.parstools.kernels.genomes.fields import (
    HUGE_NUMBER,
    starts_with,
    take_number,
    upper_case,
)
from cython.cimports.parstools.kernels.genomes.layouts import (
    ANY_BASE,
    BYTE_BITS,
    MISSING,
    WORD_BYTES,
    Stretch,
    Stretches,
)
from cython.cimports.parstools.kernels.genomes.vcf_fields import (
    NONE,
    declared_end,
    is_word,
    is_zero_at,
    place_in_list,
)
from cython.cimports.parstools.kernels.text.scan import find
from cython.cimports.parstools.kernels.types import (
    Byte,
    Bytes,
    Index,
    Int,
    Ints,
    Long,
    Text,
    TextPtr,
    Word,
    trailing_zeros,
)

from parstools.kernels.arrays import doubled, record_type

_STRETCH = record_type(Stretch(0, 0))
_FIRST_ROOM = 64

# The columns before the samples.
POS = cython.declare(Index, 1)
REF = cython.declare(Index, 3)
ALT = cython.declare(Index, 4)
FILTER = cython.declare(Index, 6)
INFO = cython.declare(Index, 7)
FORMAT = cython.declare(Index, 8)


class BadRecord(Exception):
    """Its arguments are the kind of fault, and the sample if it is one's."""


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def word_at(text: TextPtr, at: Index) -> Word:
    word: Word = 0
    memcpy(cython.address(word), text + at, cython.sizeof(Word))
    return word


# Stretches of samples that are REF, which fill a word.
FOUR_HAPLOIDS = cython.declare(Word, word_at(b"0\t0\t0\t0\t", 0))
TWO_DIPLOIDS = cython.declare(Word, word_at(b"0/0\t0/0\t", 0))
TWO_PHASED = cython.declare(Word, word_at(b"0|0\t0|0\t", 0))


@cython.final
@cython.cclass
class Scanner:
    """For one chromosome of one file."""

    chromosome: Text
    base_sets: Text  # by symbol; 0 if it is no base
    samples: Index
    line = cython.declare(Index, visibility="public")  # the next to be scanned
    skipped = cython.declare(Index, visibility="readonly")  # records that fail FILTER

    calls: CallLists
    positions: Ints  # those that some REF covers, from 1
    bases: Bytes
    site_count: Index

    # The record in hand.
    text: TextPtr
    columns: Stretches
    alleles: Stretches  # REF is the first
    allele_count: Index
    called: Bytes  # by base of REF: the set that the sample in hand has
    place: Index  # of its first position, among `positions`
    start: Long
    stop: Long  # of REF
    end: Long  # of a block or a symbolic allele
    is_block: cython.bint
    depth_place: Index  # of DP in a block's FORMAT, or NONE

    def __init__(self, chromosome: Text, samples: Index, base_sets: Text) -> None:
        self.chromosome = chromosome
        self.samples = samples
        self.base_sets = base_sets
        self.calls = CallLists(samples)
        self.positions = np.empty(_FIRST_ROOM, np.int32)
        self.bases = np.empty(_FIRST_ROOM, np.uint8)
        self.columns = np.empty(FORMAT + 1, _STRETCH)
        self.alleles = np.empty(_FIRST_ROOM, _STRETCH)
        self.called = np.empty(_FIRST_ROOM, np.uint8)

    def found(self) -> tuple:
        """The positions, their bases, and the CallLists."""
        return (
            np.asarray(self.positions)[: self.site_count],
            np.asarray(self.bases)[: self.site_count],
            self.calls,
        )

    def scan(self, view: Text, at: Index) -> Index:
        """Returns where the first line starts that is no record of this chromosome.

        The text ends with a line end.
        """
        size: Index = view.shape[0]
        name_size: Index = self.chromosome.shape[0]
        text: TextPtr = cython.address(view[0])
        self.text = text
        with cython.nogil:
            while (
                at + name_size < size
                and text[at + name_size] == ord("\t")
                and memcmp(text + at, cython.address(self.chromosome[0]), name_size) == 0
            ):
                line_end: Index = find(text, ord("\n"), at, size)
                stop: Index = line_end
                while stop > at and text[stop - 1] <= ord(" "):
                    stop -= 1
                self.read_record(at, stop)
                at = line_end + 1
                self.line += 1
        return at

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def read_record(self, at: Index, stop: Index) -> cython.int:
        text: TextPtr = self.text
        for column in range(FORMAT + 1):
            self.columns[column] = Stretch(at, find(text, ord("\t"), at, stop))
            at = self.columns[column].stop + 1
            if at > stop:
                raise BadRecord("columns")
        self.read_position()
        verdict: Stretch = self.columns[FILTER]
        if not (is_word(text, verdict, b"PASS") or is_word(text, verdict, b".")):
            self.skipped += 1
            return 0
        if place_in_list(text, self.columns[FORMAT], b"GT") != 0:
            raise BadRecord("format")
        self.read_alleles()
        self.cover_sites()
        return self.read_samples(at, stop)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def read_samples(self, at: Index, stop: Index) -> cython.int:
        """Cells that are just REF are passed a word at a time, if they are as wide as the first."""
        text: TextPtr = self.text
        is_diploid: cython.bint = text[at + 1] in b"/|"
        cell_shift: Index = 2 if is_diploid else 1  # the logarithm of its bytes
        usual: Word = FOUR_HAPLOIDS
        if is_diploid:
            usual = TWO_DIPLOIDS if text[at + 1] == ord("/") else TWO_PHASED
        sample: Index = 0
        while at <= stop:
            first: Index = at
            while at + WORD_BYTES <= stop:
                differing: Word = word_at(text, at) ^ usual
                if differing:
                    cells: Index = (trailing_zeros(differing) // BYTE_BITS) >> cell_shift
                    at += cells << cell_shift
                    break
                at += WORD_BYTES
            sample += (at - first) >> cell_shift
            if sample >= self.samples:
                break
            at, sample = self.read_cell(sample, at, stop) + 1, sample + 1
        if at <= stop or sample != self.samples:
            raise BadRecord("columns")
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def read_position(self) -> cython.int:
        at: Index = self.columns[POS].start
        start: Long = take_number(self.text, cython.address(at)) - 1
        self.stop = start + self.columns[REF].stop - self.columns[REF].start
        if start < 0 or at != self.columns[POS].stop or self.stop >= HUGE_NUMBER:
            raise BadRecord("position")
        if start < self.start:
            raise BadRecord("order")
        self.start = start
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def read_alleles(self) -> cython.int:
        text: TextPtr = self.text
        listed: Stretch = self.columns[ALT]
        has_none: cython.bint = is_word(text, listed, b".")
        self.alleles[0] = self.columns[REF]
        self.allele_count = 1
        at: Index = listed.start
        while at <= listed.stop and not has_none:
            if self.allele_count == self.alleles.shape[0]:
                with cython.gil:
                    self.alleles = doubled(self.alleles)
            self.alleles[self.allele_count] = Stretch(at, find(text, ord(","), at, listed.stop))
            at = self.alleles[self.allele_count].stop + 1
            self.allele_count += 1
        while self.called.shape[0] < self.stop - self.start:
            with cython.gil:
                self.called = doubled(self.called)
        end: Long = declared_end(text, self.columns[INFO])
        self.end = max(end, self.stop)
        if self.end - self.start > LONGEST_CALL:
            raise BadRecord("length")
        self.is_block = end > 0 and (
            has_none or is_word(text, listed, b"<NON_REF>") or is_word(text, listed, b"<*>")
        )
        self.depth_place = NONE
        if self.is_block:
            self.depth_place = place_in_list(text, self.columns[FORMAT], b"DP")
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def cover_sites(self) -> cython.int:
        """Records are in order, so those of REF's positions that are listed are the last."""
        if self.start == self.stop:
            raise BadRecord("ref")
        first: Index = self.site_count
        if first and self.positions[first - 1] > self.start:
            first -= self.positions[first - 1] - self.start
        self.place = first
        for offset in range(self.stop - self.start):
            base: Byte = upper_case(self.text[self.columns[REF].start + offset])
            site: Index = first + offset
            if not self.base_sets[base]:
                raise BadRecord("ref")
            if site == self.positions.shape[0]:
                with cython.gil:
                    self.positions, self.bases = doubled(self.positions), doubled(self.bases)
            if site == self.site_count or self.bases[site] == ord("N"):
                self.positions[site] = self.start + offset + 1
                self.bases[site] = base
                self.site_count = max(self.site_count, site + 1)
            elif base != self.bases[site] and base != ord("N"):
                raise BadRecord("overlap")
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def read_cell(self, sample: Index, at: Index, stop: Index) -> Index:
        """Returns where the cell ends."""
        text: TextPtr = self.text
        cell: Stretch = Stretch(at, at)
        has_ref: cython.bint = False
        has_alt: cython.bint = False
        missing_to: Long = 0
        at += text[at] in b"/|"  # VCF 4.4 may give the first allele's phase
        while True:
            if text[at] == ord("."):
                missing_to = max(missing_to, self.end if self.is_block else self.stop)
                at += 1
            else:
                allele: Long = take_number(text, cython.address(at))
                if not 0 <= allele < self.allele_count:
                    raise BadRecord("genotype", sample)
                if allele == 0:
                    has_ref = True
                else:
                    missing_to = max(missing_to, self.add_allele(allele, has_alt))
                    has_alt = True
            if text[at] not in b"/|":
                break
            at += 1
        cell.stop = find(text, ord("\t"), at, stop) if text[at] == ord(":") else at
        if cell.stop != stop and text[cell.stop] != ord("\t"):
            raise BadRecord("genotype", sample)
        # GATK calls REF even where there are no reads.
        if self.depth_place != NONE and is_zero_at(text, cell, self.depth_place):
            missing_to = self.end
        if missing_to:
            self.add_call(sample, MISSING, 0, missing_to - self.start)
        elif has_alt:
            self.add_changes(sample, has_ref)
        return cell.stop

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def add_allele(self, number: Index, adds: cython.bint) -> Long:
        """Put its bases in `called`, and return 0; or else how far it makes the sample missing."""
        allele: Stretch = self.alleles[number]
        if self.is_block or starts_with(self.text, allele.start, allele.stop, b"<DEL"):
            return self.end
        if allele.stop - allele.start != self.stop - self.start:
            return self.stop
        for offset in range(allele.stop - allele.start):
            bases: Byte = self.base_sets[self.text[allele.start + offset]]
            if not bases:
                return self.stop
            self.called[offset] = bases | (self.called[offset] if adds else 0)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def add_changes(self, sample: Index, has_ref: cython.bint) -> cython.int:
        for offset in range(self.stop - self.start):
            usual: Byte = self.base_sets[self.text[self.columns[REF].start + offset]]
            bases: Int = self.called[offset] | (usual if has_ref else 0)
            if bases != usual:
                self.add_call(sample, MISSING if bases == ANY_BASE else bases, offset, 1)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def add_call(self, sample: Index, bases: Int, offset: Index, length: Long) -> cython.int:
        """A stretch of missing cells is one call, however many records it spans."""
        place: Index = self.place + offset
        last: cython.pointer[Call] = self.calls.last(sample) if bases == MISSING else cython.NULL
        if last and call_bases(last[0]) == MISSING:
            gap: Long = self.positions[place] - self.positions[call_place(last[0])]
            if 0 <= gap <= call_length(last[0]) and gap + length <= LONGEST_CALL:
                length = max(call_length(last[0]), gap + length)
                last[0] = make_call(call_place(last[0]), length, MISSING)
                return 0
        return self.calls.append(sample, make_call(place, length, bases))
