"""Sheets about samples, which may have rows for many others, and any column for their names."""

from dataclasses import replace

import numpy as np

from parstools.errors import DataError, counted, listing
from parstools.formats.source import Source
from parstools.formats.tables import sheet
from parstools.formats.tables.header import ID
from parstools.formats.tables.sheet import Sheet
from parstools.model.names import NameIndex


def read(source: Source, samples: list[str]) -> tuple[Sheet, np.ndarray]:
    """The sheet with its column of names first, and each sample's row in it, or -1.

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
    table = replace(table, cells=table.cells[rows], lines=table.lines[rows])
    row_of = np.full(len(samples), -1)
    row_of[named[rows][::-1]] = np.arange(len(rows))[::-1]  # the first of each
    _check_repeats(table, row_of[named[rows]])
    if absent := [samples[sample] for sample in np.flatnonzero(row_of < 0).tolist()]:
        table = table.with_guess(f"lacks {counted(len(absent), 'sample')}: {listing(absent)}")
    table.report()
    return table, row_of


def _check_repeats(table: Sheet, first_rows: np.ndarray) -> None:
    """A sample may have several rows only if they say the same."""
    differs = (table.cells[:, 1:] != table.cells[first_rows, 1:]).any(axis=1)
    if differs.any():
        row = int(differs.argmax())
        name = table.words[table.cells[row, 0]]
        message = f"'{name}' has a different row on line {table.lines[first_rows[row]]}; keep one"
        raise DataError(message, table.place(row))
