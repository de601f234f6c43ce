"""What PHYLIP, NEXUS and TNT share: rows of a matrix whose size a header declares."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from parstools.errors import DataError, counted, require_memory
from parstools.formats.alignments.sequences import SequenceBuilder
from parstools.formats.quoting import QUOTED, unquote
from parstools.formats.source import decode
from parstools.kernels.text.nexus import pass_sites
from parstools.model.alignment import MOST_SAMPLES, MOST_SITES
from parstools.model.names import NameIndex, check_names, fold

_NAME = re.compile(rb"\s*+(%s|\S+)" % QUOTED)
_EPITHET = re.compile(rb"[ \t]++([a-z][a-z.]++)\s++[^a-z\s]")
_LOWER_CASE = re.compile(rb"[a-z]")
_BYTES_PER_NAME = 100


@dataclass
class Rows:
    """The text of each row, which may hold blanks and sets, and the line on which it starts."""

    file: str
    names: list[str] = field(default_factory=list)
    texts: list[bytes] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)

    def add(self, name: str, text: bytes, line: int) -> None:
        self.names.append(name)
        self.texts.append(text)
        self.lines.append(line)

    def place(self, row: int) -> str:
        return f"{self.file}:{self.lines[row]}"

    def take(self, rows: np.ndarray) -> "Rows":
        """The names and lines of these rows."""
        names, lines = [self.names[row] for row in rows], [self.lines[row] for row in rows]
        return Rows(self.file, names, [], lines)

    def check_width(self, sites: int, claimant: str = "the header says") -> None:
        for row, text in enumerate(self.texts):
            if (size := site_count(text)) != sites:
                _check_name_is_whole(self.names[row], text, self.place(row))
                raise wrong_width(self.names[row], size, sites, self.place(row), claimant)

    def check_height(self, count: int, place: str) -> None:
        if len(self.names) != count:
            raise wrong_height(len(self.names), count, place)

    def coded(self, builder: SequenceBuilder) -> np.ndarray:
        """One code for each cell. The rows must be of one width."""
        rows = [
            builder.plain(text, self.names[row], self.place(row))
            for row, text in enumerate(self.texts)
        ]
        return np.frombuffer(bytearray().join(rows), np.uint8).reshape(len(rows), -1)


def wrong_width(
    name: str, size: int, sites: int, place: str, claimant: str = "the header says"
) -> DataError:
    message = f"'{name}' has {counted(size, 'site')}, but {claimant} {sites}"
    return DataError(f"{message}; mend one of them, or check that the file is whole", place)


def _check_name_is_whole(name: str, row: bytes, place: str) -> None:
    """For a row of the wrong size, which may start with the rest of a name such as Homo sapiens."""
    if (word := _EPITHET.match(row)) and word[1].strip(b"acgtun."):
        message = f"a name ends at a blank, so '{word[1].decode()}' counts as sites of '{name}'"
        raise DataError(f"{message}; join the words with '_'", place)


def wrong_height(found: int, count: int, place: str) -> DataError:
    message = f"the matrix has {counted(found, 'row')}, but the header says {count}"
    return DataError(f"{message}; mend one of them, or check that the file is whole", place)


def site_count(text: bytes) -> int:
    return pass_sites(text, 0, len(text))[1]


def dimensions(samples: str, sites: str, place: str) -> tuple[int, int]:
    """A header's two numbers, if they are within the limits."""
    for number in (samples, sites):
        if not re.fullmatch(r"0*[1-9][0-9]{0,29}", number[:99]):
            message = f"the header gives '{number[:40]}' as a size; it needs a number from 1 up"
            raise DataError(message, place)
    height, width = int(samples), int(sites)
    what, size = f"{height:,} samples of {width:,} sites", height * (width + _BYTES_PER_NAME)
    if height > MOST_SAMPLES or width > MOST_SITES:
        raise DataError(
            f"{what} would need {size / 1e9:,.1f} GB of memory, and the limits are "
            f"{MOST_SAMPLES:,} samples and {MOST_SITES:,} sites; check the header",
            place,
        )
    require_memory(size, what, "check the header, or give the data as FASTA", place)
    return height, width


def numbered_lines(text: bytes, line: int) -> Iterator[tuple[int, bytes]]:
    """The lines that are not blank."""
    return (pair for pair in enumerate(text.split(b"\n"), line) if pair[1].strip())


def split_name(line: bytes) -> tuple[bytes, bytes]:
    """A line's first word, which may be quoted, and the rest."""
    found = _NAME.match(line)
    assert found
    return found[1], line[found.end() :]


def read_matrix(
    text: bytes, file: str, line: int, height: int, width: int, interleaved: bool = False
) -> Rows:
    """Named rows, checked against the header. Rows are interleaved if their names come round."""
    lines = list(numbered_lines(text, line))
    if not interleaved and len(lines) > height > 1 and len(lines) % height == 0:
        interleaved = all(
            split_name(lines[row][1])[0] == split_name(lines[row + height][1])[0]
            and split_name(lines[row][1])[1].strip()
            for row in range(height)
        )
    if interleaved or len(lines) == height:
        rows = _read_interleaved(lines, file, height)
    else:
        rows = _read_sequential(text, file, line, width)
    rows.check_height(height, f"{file}:{line}")
    rows.check_width(width)
    return rows


def one_row_a_line(lines: list[tuple[int, bytes]], file: str) -> Rows:
    rows = Rows(file)
    for line, text in lines:
        name, rest = split_name(text)
        rows.add(unquote(decode(name, f"{file}:{line}")), rest, line)
    return rows


def _read_interleaved(lines: list[tuple[int, bytes]], file: str, height: int) -> Rows:
    rows = one_row_a_line(lines[:height], file)
    if len(lines) <= height:
        return rows
    if rows.names[0] in rows.names[2:] and rows.names[1] in rows.names[2:] + rows.names[-1:]:
        raise wrong_height(rows.names.index(rows.names[0], 1), height, rows.place(0))
    check_names(rows.names, rows.place)
    parts = [[text] for text in rows.texts]
    by_spelling = {split_name(text)[0]: own for (_, text), own in zip(lines, parts)}
    index = NameIndex(rows.names, fold)
    for line, text in lines[height:]:
        spelling, rest = split_name(text)
        if spelling not in by_spelling:
            name = unquote(decode(spelling, f"{file}:{line}"))
            if (row := index.find(name)) < 0:
                message = f"'{name[:50]}' is not among the first {counted(height, 'row')}"
                raise DataError(f"{message}; mend the name or the header", f"{file}:{line}")
            by_spelling[spelling] = parts[row]
        by_spelling[spelling].append(rest)
    rows.texts = [b"".join(own) for own in parts]
    return rows


def _read_sequential(text: bytes, file: str, line: int, width: int) -> Rows:
    rows = Rows(file)
    at = counted_to = 0
    while found := _NAME.match(text, at):
        line += text.count(b"\n", counted_to, found.start(1))
        counted_to, place = found.start(1), f"{file}:{line}"
        name = unquote(decode(found[1], place))
        at, size = pass_sites(text, found.end(), width)
        row = text[found.end() : at]
        if size == width and text[at : at + 1].strip():  # it ends inside a word
            whole, _, last = row.rpartition(b"\n")
            overrun = last + text[at:].partition(b"\n")[0]
            is_worded = _LOWER_CASE.search(overrun) and not _LOWER_CASE.search(whole)
            is_next_row = whole.strip() and (overrun.split()[1:] or is_worded)
            size = site_count(whole) + (0 if is_next_row else site_count(overrun))
        if size != width or text[at : at + 1].strip():
            _check_name_is_whole(name, text[found.end() :], place)
            raise wrong_width(name, size, width, place)
        rows.add(name, row, line)
    return rows
