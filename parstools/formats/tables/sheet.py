"""A table of words, without what spreadsheets and people put around it, and a list of what was."""

import math
import re
from dataclasses import dataclass, replace

import numpy as np

from parstools.errors import DataError, counted
from parstools.formats.source import Source
from parstools.formats.tables import cells, header
from parstools.formats.tables.cells import EMPTY, Grid
from parstools.formats.tables.header import ID, SAMPLED_COLUMNS, SURE_ID
from parstools.formats.tables.states import NUMBER, value_of
from parstools.model.names import check_names

REMARKS = re.compile(r"remarks?|comments?", re.IGNORECASE)
_TOTAL = re.compile(r"((grand )?totals?|sum|mean|average):?", re.IGNORECASE)
_SAMPLED_ROWS = 200
_MOST_NAMED = 8  # of the columns skipped, in a note


@dataclass(eq=False)
class Sheet:
    """A header and at least one row, all equally wide."""

    source: Source
    header: list[str]  # only the first may be empty
    cells: np.ndarray  # int32 indexes into `words`, some negative; rows by columns
    words: list[str]
    lines: np.ndarray  # by row
    header_line: int
    guesses: tuple[str, ...] = ()
    skipped: tuple[str, ...] = ()  # the headings of columns left out

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def name(self) -> str:
        return self.source.name

    def place(self, row: int) -> str:
        return self.source.place(self.lines[row])

    def column(self, index: int) -> list[str]:
        words = self.words
        return [words[cell] for cell in self.cells[:, index].tolist()]

    def first_rows(self, count: int, width: int | None = None) -> list[list[str]]:
        return [[self.words[cell] for cell in row] for row in self.cells[:count, :width].tolist()]

    def with_columns(self, columns: list[int]) -> "Sheet":
        """These columns, in this order. The others are recorded as skipped."""
        if columns == list(range(len(self.header))):
            return self
        kept = set(columns)
        skipped = [name for at, name in enumerate(self.header) if name and at not in kept]
        return replace(
            self,
            header=[self.header[column] for column in columns],
            cells=self.cells.take(columns, axis=1),
            skipped=(*self.skipped, *skipped),
        )

    def with_guess(self, guess: str) -> "Sheet":
        return replace(self, guesses=(*self.guesses, guess))

    def decisions(self) -> list[str]:
        """All that was guessed or left out, as the clauses of a note."""
        named = ", ".join(self.skipped[:_MOST_NAMED])
        more = len(self.skipped) - _MOST_NAMED
        skipped = f"skipped {named}" + (f" and {more:,} more" if more > 0 else "")
        return [skipped, *self.guesses] if self.skipped else list(self.guesses)

    def report(self) -> None:
        if decisions := self.decisions():
            self.source.note("; ".join(decisions))


def read_grid(source: Source, top: header.Top) -> Grid:
    """From the header on."""
    grid = cells.read_words(cells.pieces(source, top.start), top.separator, source.name, top.line)
    if not grid.is_whole:
        raise cells.unclosed_quote(source.place(grid.lines[-1]))
    return grid


def _no_table(source: Source) -> DataError:
    return DataError(
        "expected a table: a header, then a row for each sample, with commas, semicolons or tabs "
        "between its cells; see parstools(7)",
        source.name,
    )


def read(source: Source) -> Sheet:
    """The table in `source`, without titles, notes, empty rows and columns, or row numbers."""
    tops = header.tops_of(source)
    if not tops or not header.has_columns(source, tops[-1]):
        raise _no_table(source)
    top, grid = tops[-1], read_grid(source, tops[-1])
    filled = grid.cells != EMPTY
    rows = np.flatnonzero(filled.any(axis=1))
    note_rows = _count_notes(filled, rows)
    rows = _without_repeats(grid, rows[1 : len(rows) - note_rows])
    if not len(rows):
        raise _no_table(source)
    headings = grid.texts(grid.cells[0])
    headings = ["", *headings[:-1]] if top.lacks_corner else headings
    body = slice(rows[0], rows[-1] + 1) if rows[-1] - rows[0] < len(rows) else rows
    sheet = Sheet(
        source, headings, grid.cells[body], grid.words, grid.lines[rows], top.line, top.guesses
    )
    if note_rows:
        sheet = sheet.with_guess(f"skipped {counted(note_rows, 'row')} below the table")
    _check_widths(sheet, grid.widths[rows])
    is_used = filled[body].any(axis=0)
    columns = [column for column, name in enumerate(headings) if name or is_used[column]]
    _check_headings(sheet, columns[1:])
    sheet = sheet.with_columns(columns)
    if _has_row_numbers(sheet):
        return sheet.with_columns(list(range(1, len(columns)))).with_guess(
            "skipped the row numbers"
        )
    return sheet


def _count_notes(filled: np.ndarray, rows: np.ndarray) -> int:
    """The notes under a table: rows of one cell at its end, after an empty row."""
    if (np.diff(rows) > 1).all():  # double spacing sets nothing apart
        return 0
    end = len(rows)
    for at in range(len(rows) - 1, 1, -1):
        if np.count_nonzero(filled[rows[at]]) > 1:
            break
        if rows[at] > rows[at - 1] + 1:
            end = at
    return len(rows) - end


def _without_repeats(grid: Grid, rows: np.ndarray) -> np.ndarray:
    """Drop the repeats of the header in files that were joined end to end."""
    last = grid.widths[0] - 1
    suspects = rows[grid.cells[rows, last] == grid.cells[0, last]]
    is_kept = np.ones(len(grid.cells), bool)
    is_kept[suspects[(grid.cells[suspects] == grid.cells[0]).all(axis=1)]] = False
    return rows[is_kept[rows]]


def _check_widths(sheet: Sheet, widths: np.ndarray) -> None:
    named = max(column for column, name in enumerate(sheet.header, 1) if name)
    if widths.min() < named:
        row = int(np.argmax(widths < named))
        raise DataError(
            f"the row '{sheet.words[sheet.cells[row, 0]]}' has {counted(widths[row], 'cell')}, but "
            f"the header has {named}; mark each empty cell, or check that the file is whole",
            sheet.place(row),
        )


def _check_headings(sheet: Sheet, columns: list[int]) -> None:
    for column in columns:
        if not sheet.header[column]:
            row = int(np.argmax(sheet.cells[:, column] != EMPTY))
            raise DataError(
                f"'{sheet.words[sheet.cells[row, column]]}' is in column {column + 1}, which has "
                f"no name on line {sheet.header_line}; name the column, or quote a cell that holds "
                "the separator",
                sheet.place(row),
            )


def _has_row_numbers(sheet: Sheet) -> bool:
    """R and pandas number the rows, in a nameless column before the real names."""
    if sheet.header[0] or len(sheet.header) < 3 or not all(map(str.isdigit, sheet.column(0))):
        return False
    names = sheet.column(1)
    if len(set(names)) < len(names):
        return sheet.header[1].lower() == "id"
    return bool(ID.fullmatch(sheet.header[1])) or not any(map(NUMBER.fullmatch, names))


def _names_column(sheet: Sheet) -> int:
    """The first column, unless another's heading and distinct cells make the better claim."""

    def is_distinct(column: int) -> bool:
        return len({*sheet.column(column)} - {""}) == len(sheet)

    if not sheet.header[0] or ID.fullmatch(sheet.header[0]):
        return 0
    for claim in [SURE_ID] if is_distinct(0) else [SURE_ID, ID]:
        for column, name in enumerate(sheet.header):
            if claim.fullmatch(name) and is_distinct(column):
                return column
    return 0


def _without_total(sheet: Sheet) -> Sheet:
    """Drop a last row of sums. One that only might be such a row is an error."""
    name, *last = (sheet.words[cell] for cell in sheet.cells[-1].tolist())
    if len(sheet) < 3 or not _TOTAL.fullmatch(name):
        return sheet
    sums = []
    for column, cell in enumerate(last[:SAMPLED_COLUMNS], 1):
        if NUMBER.fullmatch(cell):
            *parts, total = map(value_of, filter(NUMBER.fullmatch, sheet.column(column)))
            sums.append(len(parts) > 2 and math.isclose(sum(parts), total, rel_tol=1e-6))
    if sums and all(sums):
        shorter = replace(sheet, cells=sheet.cells[:-1], lines=sheet.lines[:-1])
        return shorter.with_guess(f"skipped the row '{name}'")
    if "" in last or (len(last) > 1 and any(sums)):
        message = f"the row '{name}' looks like a summary, not a sample; remove or rename it"
        raise DataError(message, sheet.place(-1))
    return sheet


def no_header_error(sheet: Sheet, name: str) -> DataError:
    return DataError(
        f"the row '{name}' looks like a sample, not a header; put a row of column names first, "
        "starting with 'id'",
        sheet.source.place(sheet.header_line),
    )


def by_sample(sheet: Sheet) -> Sheet:
    """With distinct names in column 0, at least one column beside them, and no total or remarks."""
    first = _names_column(sheet)
    others = [
        at for at, name in enumerate(sheet.header) if at != first and not REMARKS.fullmatch(name)
    ]
    if not others:
        message = "the table needs a column of names and at least one of values"
        raise DataError(message, sheet.source.place(sheet.header_line))
    if first:
        sheet = sheet.with_guess(f"took the names from '{sheet.header[first]}'")
    elif corner := sheet.header[0]:
        rows = sheet.first_rows(_SAMPLED_ROWS, SAMPLED_COLUMNS)
        if header.is_data(sheet.header, rows):
            raise no_header_error(sheet, corner)
        if header.may_be_data(sheet.header, rows):
            sheet = sheet.with_guess(f"took the row '{corner}' for the header")
    sheet = _without_total(sheet.with_columns([first, *others]))
    check_names(sheet.column(0), sheet.place)
    return sheet
