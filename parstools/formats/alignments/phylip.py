"""PHYLIP alignments. The file does not say which dialect it is in, so each is tried."""

import re
from collections.abc import Callable
from string import ascii_letters, ascii_lowercase, ascii_uppercase
from typing import NamedTuple

from parstools.errors import DataError
from parstools.formats.alignments.rows import (
    Rows,
    dimensions,
    numbered_lines,
    site_count,
    wrong_height,
    wrong_width,
)
from parstools.formats.alignments.sequences import SequenceBuilder
from parstools.formats.signatures import NO_BREAK_SPACE
from parstools.formats.source import Source, decode

_NAME_WIDTH = 10
Lines = list[tuple[int, bytes]]
Splitter = Callable[[bytes], tuple[bytes, bytes]]
_HEADER = re.compile(rb"\s*+(\d++)[ \t]++(\d++)((?:[ \t]++[A-Za-z]++)*+)[ \t]*+(?:\n|\Z)")
_WIDE_GAP = re.compile(rb"\t|  |\Z")
_NUCLEOTIDES = b"ACGTUNacgtun?.- \t"
_PUNCTUATION = b"?.-* \t"
_DIGITS = b"0123456789?.-{}[]() \t"
_LETTERS = ascii_letters.encode() + _PUNCTUATION
_PURE_ALPHABETS = (  # the narrowest first
    _NUCLEOTIDES + b"RYSWKMBDHVXryswkmbdhvx",
    _DIGITS,
    ascii_uppercase.encode() + _PUNCTUATION,
    ascii_lowercase.encode() + _PUNCTUATION,
    _LETTERS,
)
_POSITION = re.compile(rb"(?<!\S)\d++(?!\S)")


def _relaxed(line: bytes) -> tuple[bytes, bytes]:
    name, *rest = line.split(None, 1)
    return name, b"".join(rest)


def _strict(line: bytes) -> tuple[bytes, bytes]:
    return line[:_NAME_WIDTH].strip(), line[_NAME_WIDTH:]


def _strict_by_letters(line: bytes) -> tuple[bytes, bytes]:
    name = line[: 4 * _NAME_WIDTH].decode(errors="ignore")[:_NAME_WIDTH].encode()
    return (name.strip(), line[len(name) :]) if line.startswith(name) else _strict(line)


def _widely_spaced(line: bytes) -> tuple[bytes, bytes]:
    """As in PAML, a name may hold single blanks, and ends at two or at a tab."""
    name, *rest = _WIDE_GAP.split(line.strip(), 1)
    return name, b"".join(rest)


class _Misfit(Exception):
    """A reading failed. That which got furthest explains the file best."""

    def __init__(self, rows_read: int, miss: int, error: DataError) -> None:
        self.merit = (rows_read, -abs(miss))
        self.error = error


class _Reading(NamedTuple):
    rows: Rows
    layout: str
    relaxed_misfit: _Misfit | None  # why names of one word failed, if they did


class _Reader:
    def __init__(self, source: Source, lines: Lines, height: int, width: int) -> None:
        self.source = source
        self.lines = lines
        self.height = height
        self.width = width
        self.skips_positions = False
        self.misfits: list[_Misfit] = []

    def readings(self, flags: bytes) -> list[_Reading]:
        """Those that fit the header, which may end with I for interleaved, or S for sequential."""
        has_line_a_row = len(self.lines) == self.height  # and then the layouts agree
        layouts = [self.interleaved] if flags != b"S" or has_line_a_row else []
        layouts += [self.sequential] if flags != b"I" and not has_line_a_row else []
        readings = []
        for layout in layouts:
            before = len(self.misfits)
            # Where two ways to end a name both fit the header, they end it in the same place.
            for split in (_relaxed, _strict, _widely_spaced, _strict_by_letters):
                try:
                    relaxed_misfit = None if split is _relaxed else self.misfits[before]
                    readings.append(_Reading(layout(split), layout.__name__, relaxed_misfit))
                    break
                except _Misfit as misfit:
                    self.misfits.append(misfit)
        return readings

    def _joined(self, parts: list[bytes]) -> bytes:
        return b"".join(map(self._sites, parts) if self.skips_positions else parts)

    def _sites(self, text: bytes) -> bytes:
        return _POSITION.sub(b"", text) if self.skips_positions else text

    def _add(self, rows: Rows, name: bytes, text: bytes, line: int) -> None:
        place, shown = self.source.place(line), name.decode(errors="replace")
        if (size := site_count(text)) != self.width:
            error = wrong_width(shown[:50], size, self.width, place)
            raise _Misfit(len(rows.names), size - self.width, error)
        try:
            rows.add(decode(name, place), text, line)
        except DataError as error:
            raise _Misfit(len(rows.names), 0, error) from None

    def sequential(self, split: Splitter) -> Rows:
        rows = Rows(self.source.name)
        at = 0
        while at < len(self.lines):
            line, text = self.lines[at]
            name, text = split(text)
            parts = [self._sites(text)]
            size = site_count(parts[0])
            at += 1
            while size < self.width and at < len(self.lines):
                more = self._sites(self.lines[at][1])
                size += site_count(more)
                # A line that overshoots means that the row has failed. It is most likely the next
                # row, so it is left out of the size that is reported, unless the name stood alone.
                if size <= self.width or not parts[0].strip():
                    parts.append(more)
                at += 1
            self._add(rows, name, b"".join(parts), line)
        if len(rows.names) != self.height:
            error = wrong_height(len(rows.names), self.height, self.source.name)
            raise _Misfit(len(rows.names), 0, error)
        return rows

    def interleaved(self, split: Splitter) -> Rows:
        rows = Rows(self.source.name)
        for row, (line, text) in enumerate(self.lines[: self.height]):
            name, text = split(text)
            later = [text for _, text in self.lines[row + self.height :: self.height]]
            joined = self._joined([text, *later])
            if site_count(joined) > self.width and all(split(part)[0] == name for part in later):
                later = [split(part)[1] for part in later]  # the names come round
                joined = self._joined([text, *later])
            self._add(rows, name, joined, line)
        return rows


def read(source: Source, builder: SequenceBuilder) -> None:
    # Text pasted from a web page is padded with no-break spaces.
    text = b"".join(source.chunks()).replace(NO_BREAK_SPACE, b" ")
    if not (header := _HEADER.match(text)):
        message = "PHYLIP starts with a line that has the numbers of samples and of sites"
        raise DataError(f"{message}; add it", source.place(1))
    line = 1 + header[0].rstrip().count(b"\n")
    height, width = dimensions(header[1].decode(), header[2].decode(), source.place(line))
    flags = b"".join(header[3].upper().split())
    if flags.strip(b"IS"):
        message = (
            f"the header's options '{flags.decode()}' are not read; remove them and their data"
        )
        raise DataError(message, source.place(line))
    lines = list(numbered_lines(text, 1))[1:]
    del text, header  # the lines are a second copy
    if len(lines) < height:
        raise wrong_height(len(lines), height, source.place(line))
    reader = _Reader(source, lines, height, width)
    readings = reader.readings(flags)
    misfits = list(reader.misfits)
    may_have_positions = all(_has_numbers_among_letters(each.rows.texts[0]) for each in readings)
    if may_have_positions and (unnumbered := _without_positions(reader, flags)):
        readings = unnumbered
        source.note("took the numbers among the sequences for positions, and skipped them")
    if not readings:
        for number, text in lines[height:]:
            if (again := _HEADER.fullmatch(text)) and again[1].lstrip(b"0") == b"%d" % height:
                message = "a second data set starts here; give each a file of its own"
                raise DataError(message, source.place(number))
        raise max(misfits, key=lambda misfit: misfit.merit).error
    rows, _, relaxed_misfit = _choose(readings, lines, source, line)
    if relaxed_misfit and _cut_by_chance(rows, lines):
        raise relaxed_misfit.error
    builder.add_rows(rows.names, rows.texts, rows.lines)


def _has_numbers_among_letters(row: bytes) -> bool:
    is_mixed = row.translate(None, _LETTERS) and row.translate(None, _DIGITS)
    return bool(is_mixed and _POSITION.search(row))


def _without_positions(reader: _Reader, flags: bytes) -> list[_Reading]:
    """PHYLIP ignores numbers among bases or amino acids, and some programs count sites so."""
    reader.skips_positions = True
    return [each for each in reader.readings(flags) if _is_pure(each.rows, _LETTERS)]


def _is_pure(rows: Rows, alphabet: bytes) -> bool:
    return not any(text.translate(None, alphabet) for text in rows.texts)


def _choose(readings: list[_Reading], lines: Lines, source: Source, line: int) -> _Reading:
    first, last = readings[0].rows, readings[-1].rows
    if first.names == last.names and first.texts == last.texts:
        return readings[0]
    # The wrong layout takes names for sites, which shows unless names are spelled like sites.
    # It also takes sites for names, which shows if only the lines without a name are indented.
    flush_left = [number for number, text in lines if not text[:1].isspace()]
    signs = [[_is_pure(each.rows, alphabet) for each in readings] for alphabet in _PURE_ALPHABETS]
    signs.append([each.rows.lines == flush_left for each in readings])
    both = "the rows fit the header both as interleaved and as sequential"
    for shown in signs:
        if sum(shown) == 1:
            chosen = readings[shown.index(True)]
            source.note(f"{both}, and look {chosen.layout}; ' I' or ' S' on the header says which")
            return chosen
    raise DataError(f"{both}; end the header with ' I' or ' S' to say which", source.place(line))


def _cut_by_chance(rows: Rows, lines: Lines) -> bool:
    """Whether strict names of 10 columns fit only by chance, the header's size being wrong.

    Under a header that says 4, "abcdefg ACGTAC" fits as "abcdefg AC" with GTAC. Under one that
    says 9, "longer_name ACGT ACGT" fits as "longer_nam" with eACGTACGT. It can be so only where
    column 10 falls within a word on every row.
    """
    texts = dict(lines)
    firsts = [texts[line] for line in rows.lines]
    if any(len(text[_NAME_WIDTH - 1 : _NAME_WIDTH + 1].strip()) < 2 for text in firsts):
        return False
    if len({text.split()[0] for text in firsts}) < len(firsts):
        return False  # names of one word would repeat, as in "Sample 001ACGT"
    return all(map(_name_ends_in_sites, firsts)) or all(map(_sites_start_in_name, firsts))


def _name_ends_in_sites(line: bytes) -> bool:
    words = line[:_NAME_WIDTH].split()
    sites = b"".join(words[-1:]) + line[_NAME_WIDTH : _NAME_WIDTH + 1]
    alphabets = (_NUCLEOTIDES, b"0123456789?-")
    return len(words) > 1 and any(set(sites) <= set(each) for each in alphabets)


def _sites_start_in_name(line: bytes) -> bool:
    """Where blanks group the sites, the first group is no shorter than the second."""
    groups = line[_NAME_WIDTH:].split(None, 2)
    is_one_word = len(line[:_NAME_WIDTH].split()) == 1
    return is_one_word and len(groups) > 1 and len(groups[0]) < len(groups[1])
