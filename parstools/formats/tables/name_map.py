"""Maps of names: a table of old names and new ones, with or without a header."""

import re
from typing import NamedTuple

import numpy as np

from parstools.errors import DataError, counted
from parstools.formats.source import Source
from parstools.formats.tables import header, sheet
from parstools.formats.tables.cells import EMPTY

_OLD = re.compile(
    rf"{header.ID.pattern}|#?(old|from|original|current)([ _.]?(id|name))?", re.IGNORECASE
)


class Columns(NamedTuple):
    """From the header on, if there is one."""

    left: list[str]
    right: list[str]
    lines: list[int]


def columns_of(source: Source) -> Columns:
    tops = header.tops_of(source)
    if not tops:
        raise DataError("holds no names", source.name)
    # With no header to go by, only a lone cell is surely a title.
    top = next((top for top in tops if sum(map(bool, top.header)) > 1), tops[-1])
    grid = sheet.read_grid(source, top)
    is_filled = grid.cells != EMPTY
    counts = is_filled.sum(axis=1)
    for row in np.flatnonzero((counts != 0) & (counts != 2))[:1].tolist():
        message = f"this row has {counted(counts[row], 'name')}; give two, with a tab between"
        raise DataError(message, source.place(grid.lines[row]))
    if top.guesses:
        source.note("; ".join(top.guesses))
    names = grid.texts(grid.cells[is_filled])
    return Columns(names[::2], names[1::2], grid.lines[:-1][counts > 0].tolist())


def read(source: Source) -> dict[str, str]:
    """Each old name's new one."""
    columns = columns_of(source)
    rows = zip(*columns)
    if _OLD.fullmatch(columns.left[0]):
        next(rows)
    names: dict[str, str] = {}
    for old, new, line in rows:
        if names.setdefault(old, new) != new:
            message = f"'{old}' has two new names, '{names[old]}' and '{new}'; keep one"
            raise DataError(message, source.place(line))
    return names
