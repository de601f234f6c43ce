"""CSV and TSV as spreadsheets and R save them: the header and the rows among titles and padding."""

import math
import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from parstools.errors import DataError, counted
from parstools.formats.source import Source
from parstools.formats.tables import cells as cell_reader
from parstools.formats.tables.cells import EMPTY, Grid
from parstools.model.names import check_names

# The ways to write that a value is unknown. Case matters: Na is sodium.
MISSING = frozenset(["", "?", "NA", "na", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan"])
MISSING |= {"#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"}
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", re.ASCII)
_SURE_ID = re.compile(r"#?(id|(?-i:FILE)|sample[ _.]?(id|name)?)", re.IGNORECASE)
_ID = re.compile(
    rf"{_SURE_ID.pattern}|#?(file|name|taxa|species|"
    r"(taxon|sequence|isolate|strain|specimen)[ _.]?(id|name)?)",
    re.IGNORECASE,
)
_TOTAL = re.compile(r"((grand )?totals?|sum|mean|average):?", re.IGNORECASE)
_REMARKS = re.compile(r"remarks?|comments?", re.IGNORECASE)
# The layout is judged from this much of the table.
_SAMPLED_ROWS, _SAMPLED_COLUMNS = 200, 50


@dataclass(eq=False)
class Sheet:
    """A header and at least one row, all equally wide. Column 0 holds the rows' names."""

    name: str
    header: list[str]  # only the first may be empty
    cells: np.ndarray  # int32 indexes into `words`, some negative; rows by columns
    words: list[str]
    lines: np.ndarray  # by row
    header_line: int

    def __len__(self) -> int:
        return len(self.cells)

    def place(self, row: int) -> str:
        return f"{self.name}:{self.lines[row]}"

    def column(self, index: int) -> list[str]:
        words = self.words
        return [words[cell] for cell in self.cells[:, index].tolist()]

    def with_columns(self, columns: list[int]) -> "Sheet":
        if columns == list(range(len(self.header))):
            return self
        header = [self.header[column] for column in columns]
        return replace(self, header=header, cells=self.cells.take(columns, axis=1))


def _value(number: str) -> float:
    return float(number.replace(",", "."))


def _is_in_scale(cell: str, column: set[str]) -> bool:
    """Whether all are numbers, and the cell is not far outside the column's range."""
    if not all(map(NUMBER.fullmatch, [cell, *column])):
        return False
    low, high = min(map(_value, column)), max(map(_value, column))
    return abs(_value(cell) - (low + high) / 2) <= 2 * (high - low) + 1


def _is_data(row: list[str], below: list[list[str]]) -> bool:
    """Whether most of a row's cells are like those under them."""
    if _ID.fullmatch(row[0]):
        return False
    numbered = all(map(NUMBER.fullmatch, row[1:])) and (len(row) > 3 or row[1:] == ["1", "2"])
    if numbered and all(a < b for a, b in pairwise(map(_value, row[1:]))):
        return False  # characters by number, sites by position, or years
    votes = 0
    for index, cell in enumerate(row[1:], 1):
        column = {other[index] for other in below if other[index] not in MISSING}
        if column and cell not in MISSING:
            votes += 1 if cell in column or _is_in_scale(cell, column) else -1
    return votes > 0


def _is_header(row: list[str], below: list[list[str]]) -> bool:
    """Whether a row is surely a header: it names the names, or has only words over numbers."""
    if _ID.fullmatch(row[0]):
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
    rows = rows[:_SAMPLED_ROWS]
    filled = grid.cells[rows] != EMPTY
    margin = int(filled.argmax(axis=1).min())
    counts = filled.sum(axis=1).tolist()
    extents = (filled.shape[1] - filled[:, ::-1].argmax(axis=1) - margin).tolist()
    usual = Counter(extent for extent in extents if extent > 1)
    width = max(usual, key=lambda extent: (usual[extent], extent), default=0)
    texts = [
        grid.texts(grid.cells[row, margin : margin + min(width, _SAMPLED_COLUMNS)]) for row in rows
    ]
    for at in range(len(rows) - 1 if width else 0):
        row, following, below = texts[at], texts[at + 1], texts[at + 2 :]
        spaced = rows[at + 1] > rows[at] + 1
        if counts[at] == 1 and (width > 2 or row[0]):
            # Over two columns, a lone word may be R's header, which has no corner cell.
            title = width > 2 or grid.widths[rows[at]] > 1 or not _is_data(following, below)
        elif _ID.fullmatch(row[0]):
            title = extents[at] < width and spaced
        elif extents[at] >= width:
            title = bool(_ID.fullmatch(following[0])) and (spaced or _is_header(following, below))
            title = title and (spaced or not _is_header(row, below) or row[0].startswith("#"))
        else:
            title = spaced or 2 * counts[at] <= width or _is_header(following, below)
        if not title:
            return at
    return max(len(rows) - 1, 0) if width else 0


def _without_notes(grid: Grid, rows: np.ndarray) -> np.ndarray:
    """Drop the notes under a table: rows of one cell at its end, after an empty row."""
    if (np.diff(rows) > 1).all():  # double spacing sets nothing apart
        return rows
    end = len(rows)
    for at in range(len(rows) - 1, 1, -1):
        if np.count_nonzero(grid.cells[rows[at]] != EMPTY) > 1:
            break
        if rows[at] > rows[at - 1] + 1:
            end = at
    return rows[:end]


def _without_repeats(grid: Grid, top: int, rows: np.ndarray) -> np.ndarray:
    """Drop the repeats of the header in files that were joined end to end."""
    last = grid.widths[top] - 1
    suspects = rows[grid.cells[rows, last] == grid.cells[top, last]]
    repeats = suspects[(grid.cells[suspects] == grid.cells[top]).all(axis=1)]
    kept = np.ones(len(grid.cells), bool)
    kept[repeats] = False
    return rows[kept[rows]]


def _has_row_numbers(sheet: Sheet) -> bool:
    """R and pandas number the rows, in a nameless column before the real names."""
    if sheet.header[0] or len(sheet.header) < 3 or not all(map(str.isdigit, sheet.column(0))):
        return False
    names = sheet.column(1)
    if len(set(names)) < len(names):
        return sheet.header[1].lower() == "id"
    return bool(_ID.fullmatch(sheet.header[1])) or not any(map(NUMBER.fullmatch, names))


def read(source: Source) -> Sheet:
    """The table in `source`, without titles, notes, empty rows and columns, or row numbers."""
    grid = cell_reader.read(source)
    filled = grid.cells != EMPTY
    rows = np.flatnonzero(filled.any(axis=1))
    if len(rows):
        rows = _without_notes(grid, rows[_count_titles(grid, rows) :])
        top, rows = rows[0], _without_repeats(grid, rows[0], rows[1:])
    if grid.cells.shape[1] < 2 or not len(rows):
        raise DataError(
            "expected a table: a header, then a row for each sample, with commas, semicolons or "
            "tabs between its cells; see parstools(7)",
            source.name,
        )
    body = slice(rows[0], rows[-1] + 1) if rows[-1] - rows[0] < len(rows) else rows
    header, widths = grid.texts(grid.cells[top]), grid.widths[rows]
    used = filled[body].any(axis=0)
    named = max(column for column, name in enumerate(header, 1) if name)
    if header[0] and grid.widths[top] < widths.min() and used[named:].nonzero()[0].tolist() == [0]:
        header, named = ["", *header[:-1]], named + 1  # R leaves the corner cell out
    sheet = Sheet(
        source.name, header, grid.cells[body], grid.words, grid.lines[rows], grid.lines[top]
    )
    if widths.min() < named:
        row = int(np.argmax(widths < named))
        raise DataError(
            f"the row '{grid.words[sheet.cells[row, 0]]}' has {counted(widths[row], 'cell')}, but "
            f"the header has {named}; mark each empty cell, or check that the file is whole",
            sheet.place(row),
        )
    columns = [column for column, name in enumerate(header) if name or used[column]]
    for column in columns[1:]:
        if not header[column]:
            row = int(np.argmax(filled[rows, column]))
            raise DataError(
                f"'{grid.words[sheet.cells[row, column]]}' is in column {column + 1}, which has no "
                f"name on line {sheet.header_line}; name the column, or quote a cell that holds "
                "the separator",
                sheet.place(row),
            )
    sheet = sheet.with_columns(columns)
    return sheet.with_columns(list(range(_has_row_numbers(sheet), len(columns))))


def _names_column(sheet: Sheet) -> int:
    """The first column, unless another's heading and distinct cells make the better claim."""

    def distinct(column: int) -> bool:
        return len({*sheet.column(column)} - {""}) == len(sheet)

    if not sheet.header[0] or _ID.fullmatch(sheet.header[0]):
        return 0
    for claim in [_SURE_ID] if distinct(0) else [_SURE_ID, _ID]:
        for column, name in enumerate(sheet.header):
            if claim.fullmatch(name) and distinct(column):
                return column
    return 0


def _without_total(sheet: Sheet) -> Sheet:
    """Drop a last row of sums. One that only might be such a row is an error."""
    name, *last = (sheet.words[cell] for cell in sheet.cells[-1].tolist())
    if len(sheet) < 3 or not _TOTAL.fullmatch(name):
        return sheet
    sums = []
    for column, cell in enumerate(last[:_SAMPLED_COLUMNS], 1):
        if NUMBER.fullmatch(cell):
            *parts, total = map(_value, filter(NUMBER.fullmatch, sheet.column(column)))
            sums.append(len(parts) > 2 and math.isclose(sum(parts), total, rel_tol=1e-6))
    if sums and all(sums):
        return replace(sheet, cells=sheet.cells[:-1], lines=sheet.lines[:-1])
    if "" in last or (len(last) > 1 and any(sums)):
        message = f"the row '{name}' looks like a summary, not a sample; remove or rename it"
        raise DataError(message, sheet.place(-1))
    return sheet


def read_samples(source: Source) -> Sheet:
    """A sheet with a row for each sample, and no totals or remarks.

    Names are distinct, and at least one column stands beside them.
    """
    sheet = read(source)
    header, place = sheet.header, source.place(sheet.header_line)
    first = _names_column(sheet)
    others = [at for at, name in enumerate(header) if at != first and not _REMARKS.fullmatch(name)]
    if not others:
        raise DataError("the table needs a column of names and at least one of values", place)
    if header[0] and not first:
        corner = sheet.cells[:_SAMPLED_ROWS, :_SAMPLED_COLUMNS].tolist()
        below = [[sheet.words[cell] for cell in row] for row in corner]
        if _is_data(header[:_SAMPLED_COLUMNS], below):
            raise DataError(
                f"the row '{header[0]}' looks like a sample, not a header; put a row of column "
                "names first, starting with 'id'",
                place,
            )
    sheet = _without_total(sheet.with_columns([first, *others]))
    check_names(sheet.column(0), sheet.place)
    return sheet
