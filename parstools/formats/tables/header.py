"""The sniffer's first step: a table's separator, and which of its first rows is the header."""

import re
import string
from collections import Counter
from itertools import pairwise
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from parstools.errors import counted
from parstools.formats import signatures
from parstools.formats.source import Source
from parstools.formats.tables import cells
from parstools.formats.tables.cells import EMPTY, SPACE, TAB, Grid
from parstools.formats.tables.states import MISSING, NUMBER, value_of
from parstools.kernels.text.cells import split_words

# Headings of a column of samples' names.
SURE_ID = re.compile(r"#?(id|(?-i:FILE)|sample[ _.]?(id|name)?)", re.IGNORECASE)
ID = re.compile(
    rf"{SURE_ID.pattern}|#?(file|name|taxa|otus?|species|"
    r"(taxon|sequence|isolate|strain|specimen)[ _.]?(id|name)?)",
    re.IGNORECASE,
)
_DECLARED_SEPARATOR = re.compile(rb'"?sep=([^\n"\w])"?[\t,; ]*\n', re.IGNORECASE)  # Excel's
# The layout is judged from this much of the table. Long lines are sampled more sparingly.
SAMPLED_COLUMNS = 50
_FEWEST_LINES, _MOST_LINES, _SAMPLED_BYTES = 16, 200, 1 << 16


class Top(NamedTuple):
    """The top of a table, with one row taken for its header. That may yet prove to be data."""

    separator: int
    header: list[str]
    rows: list[list[str]]  # the first few that are not empty, as wide as the header
    lacks_corner: bool  # as R writes it; `header` has had an empty cell put first
    start: int  # of the header, in the source's head
    line: int
    body_start: int
    body_line: int
    guesses: tuple[str, ...]  # what was decided, for the note


_tops: WeakKeyDictionary[Source, list[Top]] = WeakKeyDictionary()


def tops_of(source: Source) -> list[Top]:
    """A Top for each row that may be a title, and last for the row that best serves as a header.

    The list is empty if no row is filled.
    """
    if source not in _tops:
        _tops[source] = _find_tops(source)
    return _tops[source]


def _find_tops(source: Source) -> list[Top]:
    declared = _DECLARED_SEPARATOR.match(source.head)
    start, line = (declared.end(), 2) if declared else (0, 1)
    sample = _first_lines(source, start)
    separator = declared[1][0] if declared else TAB if source.is_workbook else _separator(sample)
    grid = cells.read_words([sample], separator, None, line)
    filled = np.flatnonzero((grid.cells != EMPTY).any(axis=1))
    if not len(filled):
        return []
    texts = [grid.texts(grid.cells[row]) for row in filled]
    tops = []
    for titles in range(_count_titles(grid, filled) + 1):
        row, header, below = filled[titles], texts[titles], texts[titles + 1 :]
        lacks_corner = _lacks_corner(grid, row, filled[titles + 1 :])
        guesses = [f"skipped {counted(titles, 'row')} above the header"] if titles else []
        tops.append(
            Top(
                separator,
                ["", *header[:-1]] if lacks_corner else header,
                below,
                lacks_corner,
                start + int(grid.offsets[row]),
                int(grid.lines[row]),
                start + int(grid.offsets[row + 1]),
                int(grid.lines[row + 1]),
                tuple(guesses),
            )
        )
    return tops


def _first_lines(source: Source, start: int) -> bytes:
    end = start
    for count in range(_MOST_LINES):
        if count >= _FEWEST_LINES and end > _SAMPLED_BYTES:
            break
        while (line_end := source.head.find(b"\n", end)) < 0:
            if not signatures.look_further(source):
                return source.head[start:].removesuffix(b"\x1a") + b"\n"
        end = line_end + 1
    return source.head[start:end]


def _separator(sample: bytes) -> int:
    """The separator that splits most rows, then most evenly; then semicolon before comma."""
    filled = sum(1 for line in sample.split(b"\n") if line.strip())
    scores = {}
    for separator in b"\t;, ":
        rows = split_words(sample, separator)[-1]
        is_split = rows["width"] > 1
        if separator == TAB and 2 * np.diff(rows["lines"], prepend=0)[is_split].sum() > filled:
            return TAB  # names and numbers hold commas, but hardly ever tabs
        widths = Counter(rows["width"][is_split].tolist())
        scores[separator] = widths.total(), max(widths.values(), default=0)
    split_by_spaces = scores.pop(SPACE)[0]
    best = max(scores, key=scores.__getitem__)
    return SPACE if 2 * scores[best][0] <= filled < 2 * split_by_spaces else best


def _lacks_corner(grid: Grid, top: int, rows: np.ndarray) -> bool:
    """Whether every row is wider than the header, with just one more column in use."""
    named = np.flatnonzero(grid.cells[top] != EMPTY)
    if not len(rows) or named[0] > 0 or grid.widths[top] >= grid.widths[rows].min():
        return False
    used = np.flatnonzero((grid.cells[rows] != EMPTY).any(axis=0))
    return bool(used[-1] == named[-1] + 1)


def _is_in_scale(cell: str, column: set[str]) -> bool:
    """Whether all are numbers, and the cell is not far outside the column's range."""
    if not all(map(NUMBER.fullmatch, [cell, *column])):
        return False
    low, high = min(map(value_of, column)), max(map(value_of, column))
    return abs(value_of(cell) - (low + high) / 2) <= 2 * (high - low) + 1


def _counts_up(headings: list[str]) -> bool:
    """As do characters by number, sites by position, and years."""
    if len(headings) < 3:
        return headings == ["1", "2"]
    are_numbers = all(map(NUMBER.fullmatch, headings))
    return are_numbers and all(a < b for a, b in pairwise(map(value_of, headings)))


def may_be_data(row: list[str], below: list[list[str]]) -> bool:
    """Whether each of a row's cells, but its first, comes again under it."""
    columns = list(zip(row, zip(*below)))[1:]
    is_repeated = bool(columns) and all(cell in column for cell, column in columns)
    return is_repeated and not ID.fullmatch(row[0])


def is_data(row: list[str], below: list[list[str]]) -> bool:
    """Whether most of a row's cells are like those under them."""
    if ID.fullmatch(row[0]):
        return False
    if _counts_up(row[1:]):
        stems = {other[0].rstrip(string.digits) for other in below}
        return may_be_data(row, below) and row[0].rstrip(string.digits) in stems  # s1 above s2
    votes = 0
    for index, cell in enumerate(row[1:SAMPLED_COLUMNS], 1):
        column = {other[index] for other in below if other[index] not in MISSING}
        if column and cell not in MISSING:
            votes += 1 if cell in column or _is_in_scale(cell, column) else -1
    return votes > 0


def _is_header(row: list[str], below: list[list[str]]) -> bool:
    """Whether a row is surely a header: it names the names, or has only words over numbers."""
    if ID.fullmatch(row[0]):
        return True
    columns = [set(column) - MISSING for column in zip(*below)]
    if any(cell in column or cell in MISSING for cell, column in zip(row[1:], columns[1:])):
        return False
    return any(
        column and all(map(NUMBER.fullmatch, column)) and not NUMBER.fullmatch(cell)
        for cell, column in zip(row[1:], columns[1:])
    )


def _count_titles(grid: Grid, rows: np.ndarray) -> int:
    """How many of these rows, which are not empty, come before the header."""
    filled = grid.cells[rows] != EMPTY
    margin = int(filled.argmax(axis=1).min())  # the empty columns on the left
    counts = filled.sum(axis=1).tolist()
    extents = (filled.shape[1] - filled[:, ::-1].argmax(axis=1) - margin).tolist()
    usual = Counter(extent for extent in extents if extent > 1)
    if not usual:
        return 0
    width = max(usual, key=lambda extent: (usual[extent], extent))
    texts = [
        grid.texts(grid.cells[row, margin : margin + min(width, SAMPLED_COLUMNS)]) for row in rows
    ]
    for at in range(len(rows) - 1):
        row, following, below = texts[at], texts[at + 1], texts[at + 2 :]
        is_set_apart = rows[at + 1] > rows[at] + 1  # by an empty row
        if counts[at] == 1 and (width > 2 or row[0]):
            # Over two columns, a lone word may be R's header, which has no corner cell.
            is_title = width > 2 or grid.widths[rows[at]] > 1 or not is_data(following, below)
        elif ID.fullmatch(row[0]):
            is_title = extents[at] < width and is_set_apart
        elif extents[at] >= width:  # a full row gives way only to a plain header
            is_outdone = _is_header(following, below) and (
                not _is_header(row, below) or row[0][:1] in ("", "#")
            )
            is_title = bool(ID.fullmatch(following[0])) and (is_set_apart or is_outdone)
        else:
            is_title = is_set_apart or 2 * counts[at] <= width or _is_header(following, below)
        if not is_title:
            return at
    return len(rows) - 1


def has_columns(source: Source, top: Top) -> bool:
    """Plain text has spaces too, so they part a table of words only between quotes, as R's do."""
    if top.separator == SPACE:
        return source.head.startswith(b'"', top.start)
    return len(top.header) > 1
