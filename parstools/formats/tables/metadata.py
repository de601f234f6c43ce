"""Sheets about samples, which may have rows for many others, and any column for their names."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np

from parstools.errors import DataError, counted, listing
from parstools.formats import dates
from parstools.formats.source import Source
from parstools.formats.tables import clusters, sheet
from parstools.formats.tables.header import ID
from parstools.formats.tables.sheet import Sheet
from parstools.formats.tables.states import MISSING, NUMBER, value_of
from parstools.model.metadata import UNKNOWN, Attribute, Metadata, Period
from parstools.model.names import NameIndex, fold

Value = TypeVar("Value", str, Period)
# A column with more values than this, and nearly one for each row, holds names or free text.
_FEW_VALUES, _NEARLY_ALL = 20, 0.9


class Matched(NamedTuple):
    table: Sheet  # the samples' rows, whose decisions are yet to be reported
    rows: np.ndarray  # each sample's row, or -1
    whole: Sheet  # with the rows for other samples


def match(source: Source, samples: list[str]) -> Matched:
    """The sheet with its column of names first, and each sample's row in it.

    That column is the one that matches most samples; of equals, one headed like an id, and then
    the first. Rows for other samples are ignored.
    """
    table = sheet.read(source)
    index = NameIndex(samples)
    sample_of = np.array([index.find(word) for word in table.words])[table.cells]
    matches = [np.count_nonzero(np.bincount(column + 1)[1:]) for column in sample_of.T]
    if not any(matches):
        message = f"has none of the samples, such as {listing(samples, 2)}; check the names"
        raise DataError(message, source.name)
    best = max(
        range(len(matches)), key=lambda at: (matches[at], bool(ID.fullmatch(table.header[at])))
    )
    heading, named = table.header[best], sample_of[:, best]
    if index.find(heading) >= 0 and index.find(heading) not in named:
        raise sheet.no_header_error(table, heading)
    if len(table.header) < 2:
        raise DataError("the table needs a column of names and at least one of values", source.name)
    table = table.with_columns([best, *(at for at in range(len(matches)) if at != best)])
    if best:
        table = table.with_guess(f"took the names from '{heading}'")
    rows = np.flatnonzero(named >= 0)
    whole, table = table, replace(table, cells=table.cells[rows], lines=table.lines[rows])
    row_of = np.full(len(samples), -1)
    row_of[named[rows][::-1]] = np.arange(len(rows))[::-1]  # the first of each
    _check_repeats(table, row_of[named[rows]])
    if absent := [samples[sample] for sample in np.flatnonzero(row_of < 0).tolist()]:
        table = table.with_guess(f"lacks {counted(len(absent), 'sample')}: {listing(absent)}")
    return Matched(table, row_of, whole)


def _check_repeats(table: Sheet, first_rows: np.ndarray) -> None:
    """A sample may have several rows only if they say the same."""
    differs = (table.cells[:, 1:] != table.cells[first_rows, 1:]).any(axis=1)
    if differs.any():
        row = int(differs.argmax())
        name = table.words[table.cells[row, 0]]
        message = f"'{name}' has a different row on line {table.lines[first_rows[row]]}; keep one"
        raise DataError(message, table.place(row))


def find_column(table: Sheet, title: str) -> int | None:
    """A column of values, by its exact title or else whatever its case."""
    titles = table.header[1:]
    if titles.count(title) > 1:
        message = f"the column '{title}' is repeated; keep one"
        raise DataError(message, table.source.place(table.header_line))
    found = NameIndex(titles, fold).find(title)
    return None if found < 0 else found + 1


def require_column(table: Sheet, title: str) -> int:
    if (column := find_column(table, title)) is None:
        message = f"has no column '{title}'; choose from {listing(table.header[1:], 20)}"
        raise DataError(message, table.name)
    return column


def read(
    source: Source, samples: list[str], date_title: str | None, order: dates.Order | None
) -> Metadata:
    """The dates, from the column `date` unless another is named, and the columns of categories."""
    matched = match(source, samples)
    table = matched.table
    at = find_column(table, "date") if date_title is None else require_column(table, date_title)
    taken, guess = None, None
    if at is not None:
        taken, guess = read_dates(matched, at, order)
    elif order or any("date" in title.lower() for title in table.header):
        guess = "no column is named 'date'; --date-column picks another"
    others = [column for column in range(1, len(table.header)) if column != at]
    # Judged by the whole sheet, so that the columns do not change as more samples are clustered.
    kept = [column for column in others if _holds_categories(matched.whole, column)]
    categories = [
        _attribute(
            table.header[column],
            clusters.spelled_labels(table, column, in_any_case=True),
            matched.rows,
        )
        for column in kept
    ]
    table = table.with_columns([0, *kept] if at is None else [0, at, *kept])
    (table.with_guess(guess) if guess else table).report()
    return Metadata(taken, categories)


def read_dates(
    matched: Matched, column: int, order: dates.Order | None
) -> tuple[Attribute[Period], str | None]:
    """Also what was guessed, for the note."""
    table, words = matched.table, matched.table.column(column)
    first_rows: dict[str, int] = {}
    for row, word in enumerate(words):
        first_rows.setdefault(word, row)
    others = dict.fromkeys(matched.whole.column(column))
    periods, guess = dates.read(first_rows, others, order, table.place)
    return _attribute(table.header[column], list(map(periods.get, words)), matched.rows), guess


def _attribute(title: str, by_row: Sequence[Value | None], rows: np.ndarray) -> Attribute[Value]:
    values = sorted({value for value in by_row if value is not None})
    code_of: dict[Value | None, int] = {value: code for code, value in enumerate(values)}
    codes = np.array([*(code_of.get(value, UNKNOWN) for value in by_row), UNKNOWN])
    return Attribute(title, values, codes[rows])


def _holds_categories(table: Sheet, column: int) -> bool:
    """As opposed to remarks, names, measurements and further dates. Whole numbers may be types."""
    counts = Counter(table.column(column))
    words = [word for word in counts if word not in MISSING]
    if sheet.REMARKS.fullmatch(table.header[column]):
        return False
    if len(words) > max(_FEW_VALUES, _NEARLY_ALL * sum(counts[word] for word in words)):
        return False
    if all(map(NUMBER.fullmatch, words)):
        return all(value_of(word) % 1 == 0 for word in words)
    are_dates = all(dates.readings(word) or dates.is_missing(word) for word in words)
    return not (are_dates and any(map(dates.readings, words)))
