"""Lists of pairs: the columns id1, id2 and distance, then perhaps max and part.

A row of a sample with itself only names it. `max` says that pairs further apart may be absent.
`part` is K/N on the last row of each part of a job, so that a lost or cut part is noticed.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from parstools.errors import DataError
from parstools.formats.source import Source, decode
from parstools.formats.tables import tsv
from parstools.kernels.text.distance_writer import write_pairs
from parstools.kernels.text.names import NameTable
from parstools.kernels.text.numbers import from_text, to_text
from parstools.kernels.text.pairs import read_pairs
from parstools.model.edges import Edges
from parstools.model.names import packed

HEADER = ["id1", "id2", "distance"]
_PART = re.compile(r"([1-9]\d{0,8})/([1-9]\d{0,8})")


class _Reader:
    def __init__(self, source: Source) -> None:
        self.source = source
        first_lines = b"\n".join(source.head.lstrip().split(b"\n", 12)[:12])
        self.delimiter = next((mark for mark in b"\t;," if mark in first_lines), ord(" "))
        self.table = NameTable(lambda spelling: tsv.uncell(decode(spelling, source.name).strip()))
        self.batches: list[tuple[np.ndarray, ...]] = []
        self.line = 1
        self.columns: list[str] = []  # those after the distance, by the latest header
        self.has_header = False
        self.limits: set[float] = set()
        self.open_part: int | None = None  # the line of the header of a part not yet ended
        self.parts: Counter[tuple[int, int]] = Counter()

    def parse(self, piece: bytes) -> tuple:
        return piece, *read_pairs(piece, self.delimiter)

    def add(self, piece: bytes, spans: np.ndarray, marks: np.ndarray, values: np.ndarray) -> None:
        is_data = marks["distance_stop"] >= 0
        start = 0
        for odd in [*np.flatnonzero(~is_data).tolist(), len(marks)]:
            if odd > start:
                self._read_extras(piece, marks[start:odd], self.line + start)
            if odd < len(marks):
                line = piece[marks[odd]["start"] : marks[odd]["stop"]]
                has_data = bool(self.batches) or odd > start
                is_data[odd], values[odd] = self._read_odd(line, self.line + odd, has_data)
            start = odd + 1
        rows = slice(None) if is_data.all() else is_data
        first, second = self.table.intern(piece, spans[rows].ravel()).reshape(-1, 2).T.copy()
        lengths = values[rows]
        bad = (first < 0) | (second < 0) | ~(lengths >= 0) | (lengths == np.inf)
        bad |= (first == second) & (lengths != 0)
        if bad.any():
            at = np.flatnonzero(is_data)[bad.argmax()]
            raise self._bad_line(piece[marks[at]["start"] : marks[at]["stop"]], self.line + at)
        if len(lengths):
            between = first != second
            self.batches.append((first[between], second[between], lengths[between]))
        self.line += len(marks)

    def _cells(self, text: bytes) -> list[str]:
        cells = decode(text, self.source.name).split(chr(self.delimiter))
        return [tsv.uncell(cell.strip()) for cell in cells]

    def _bad_line(self, text: bytes, line: int) -> DataError:
        shown = " ".join(self._cells(text[:200].decode(errors="ignore").encode()))
        return DataError(
            f"'{shown}' is not two samples and their distance, a number from 0 up; "
            "mend the row, or check that the file is whole",
            self.source.place(line),
        )

    def _read_odd(self, text: bytes, line: int, has_data: bool) -> tuple[bool, float]:
        """Read a header, a title, an empty row, or a distance in quotes or with a comma."""
        cells = self._cells(text)
        if [cell.lower() for cell in cells[:2]] in (HEADER[:2], ["sequence_1", "sequence_2"]):
            self.check_part_ended()
            self.has_header = True
            self.columns = cells[3:]
            self.open_part = line if "part" in self.columns else None
        elif (
            len(cells) > 2 and (value := from_text(cells[2].replace(",", ".").encode())) is not None
        ):
            return True, value
        elif (
            any(cells)
            and not text.startswith(b"#")
            and (has_data or self.has_header or any(cells[1:]))
        ):
            raise self._bad_line(text, line)
        return False, 0

    def _read_extras(self, piece: bytes, marks: np.ndarray, line: int) -> None:
        """Read what follows the distances. Only rows where its width changes can differ in kind."""
        if not {"max", "part"} & set(self.columns):
            return
        widths = marks["stop"] - marks["distance_stop"]
        for at in np.flatnonzero(np.diff(widths, prepend=-1)).tolist():
            rest = piece[marks[at]["distance_stop"] : marks[at]["stop"]]
            extras = dict(zip(self.columns, self._cells(rest)[1:]))
            if "max" in self.columns:
                limit = from_text(extras.get("max", "").encode())
                if limit is None or not 0 <= limit < np.inf:
                    message = "this row has no number under 'max'; the file may be cut short"
                    raise DataError(message, self.source.place(line + at))
                self.limits.add(limit)
            if found := _PART.fullmatch(extras.get("part", "")):
                self.parts[int(found[1]), int(found[2])] += 1
                self.open_part = None

    def check_part_ended(self) -> None:
        if self.open_part:
            message = "this part has no last row, so its job did not finish; run it again"
            raise DataError(message, self.source.place(self.open_part))

    def check_parts(self) -> None:
        self.check_part_ended()
        for (_, total), seen in self.parts.items():
            lost = next((n for n in range(1, total + 1) if self.parts[n, total] < seen), None)
            if lost:
                message = f"part {lost}/{total} is missing; give every part, each once"
                raise DataError(message, self.source.name)


def _pieces(source: Source, delimiter: int) -> Iterator[bytes]:
    """The text, with its columns put back in order if a spreadsheet has moved them."""
    header = source.head.lstrip().partition(b"\n")[0].decode(errors="replace").lower()
    cells = [tsv.uncell(cell.strip()) for cell in header.split(chr(delimiter))]
    if cells[:3] == HEADER or not set(HEADER) <= set(cells):
        yield from source.pieces(b"\n")
        return
    import csv
    import io

    order = [cells.index(name) for name in [*HEADER, "max", "part"] if name in cells]
    text = io.StringIO()
    try:
        rows = csv.reader(io.StringIO(source.text()), delimiter=chr(delimiter))
        csv.writer(text, delimiter=chr(delimiter), lineterminator="\n").writerows(
            [row[at] for at in order if at < len(row)] for row in rows
        )
    except csv.Error as error:
        raise DataError(f"is not a valid table ({error}); mend it", source.name) from None
    yield text.getvalue().encode()


def read(source: Source) -> Edges:
    reader = _Reader(source)
    for parsed in source.workers.map(reader.parse, _pieces(source, reader.delimiter)):
        reader.add(*parsed)
    reader.check_parts()
    names = reader.table.names
    if not names or "" in names:
        raise DataError("a sample has no name" if names else "holds no pair", source.name)
    first, second, lengths = map(np.concatenate, zip(*reader.batches))
    reader.batches.clear()
    return _without_repeats(
        Edges(names, first, second, lengths, min(reader.limits, default=None)), source
    )


def _without_repeats(edges: Edges, source: Source) -> Edges:
    keys = np.minimum(edges.first, edges.second).astype(np.int64) << 32
    keys |= np.maximum(edges.first, edges.second)
    if (keys[1:] > keys[:-1]).all():
        return edges
    ranked = np.sort(keys)
    repeated = ranked[1:][ranked[1:] == ranked[:-1]]
    del ranked
    if not len(repeated):
        return edges
    # Ordering is slow, so it is kept to the edges between samples that have some repeat.
    involved = np.zeros(len(edges.names), bool)
    involved[repeated >> 32] = involved[repeated & 0xFFFFFFFF] = True
    suspects = np.flatnonzero(involved[edges.first] & involved[edges.second])
    order = suspects[np.argsort(keys[suspects], kind="stable")]
    repeats = np.flatnonzero(np.diff(keys[order]) == 0)
    earlier, later = order[repeats], order[repeats + 1]
    if (differs := edges.lengths[earlier] != edges.lengths[later]).any():
        one, other = earlier[differs.argmax()], later[differs.argmax()]
        raise DataError(
            f"'{edges.names[edges.first[one]]}' and '{edges.names[edges.second[one]]}' are listed "
            f"at {to_text(edges.lengths[one])} and at {to_text(edges.lengths[other])}; "
            "make all the lists from the same sequences and options",
            source.name,
        )
    kept = np.ones(len(edges), bool)
    kept[later] = False
    return edges.select(kept)


class Writer:
    """`lines` may run in any thread; `write` frames what it returns."""

    def __init__(self, names: list[str], limit: float | None, part: tuple[int, int] | None) -> None:
        for name in filter(re.compile("[\n\r]").search, names):
            raise DataError(f"a list of pairs cannot hold the name {name!r}; rename the sample")
        self.spellings, self.offsets = packed([tsv.cell(name) + "\t" for name in names])
        self.part = part
        self.header = HEADER + ["max"] * (limit is not None) + ["part"] * (part is not None)
        self.ending = ("" if limit is None else "\t" + to_text(limit)) + "\t" * (part is not None)
        self.named = np.zeros(len(names), bool)

    def lines(
        self, first: np.ndarray, second: np.ndarray, lengths: np.ndarray, mark: str = ""
    ) -> memoryview:
        self.named[first] = self.named[second] = True
        ends = np.ascontiguousarray(first, np.int32), np.ascontiguousarray(second, np.int32)
        ending = f"{self.ending}{mark}\n".encode()
        return write_pairs(*ends, lengths, self.spellings, self.offsets, ending)

    def write(self, body: Iterable[memoryview], owed: np.ndarray) -> Iterator[bytes | memoryview]:
        """The samples `owed` that `body` does not name get a row with themselves."""
        body = iter(body)
        first = next(body, b"")
        yield "\t".join(self.header).encode() + b"\n"
        yield first
        yield from body
        lonely = owed[~self.named[owed]]
        yield self.lines(lonely, lonely, np.zeros(len(lonely)))
        if self.part:
            anyone = np.zeros(1, np.int32)
            yield self.lines(anyone, anyone, anyone, "{}/{}".format(*self.part))


def write(edges: Edges, part: tuple[int, int] | None = None) -> Iterator[bytes | memoryview]:
    writer = Writer(edges.names, edges.limit, part)
    body = [writer.lines(edges.first, edges.second, edges.lengths)]
    return writer.write(body, np.arange(len(edges.names)))


def write_ties(edges: Edges, in_all: np.ndarray) -> Iterator[bytes | memoryview]:
    writer = Writer(edges.names, edges.limit, None)
    writer.header.append("in_all")
    body = [
        writer.lines(some.first, some.second, some.lengths, mark)
        for some, mark in [(edges.select(in_all), "\tyes"), (edges.select(~in_all), "\tno")]
    ]
    writer.ending += "\tNA"
    return writer.write(body, np.arange(len(edges.names)))
