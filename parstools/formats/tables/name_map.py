"""Maps of names: a table of old names and new ones, with or without a header."""

import re

from parstools.errors import DataError, counted
from parstools.formats.source import Source
from parstools.formats.tables import header, sheet

_OLD = re.compile(
    rf"{header.ID.pattern}|#?(old|from|original|current)([ _.]?(id|name))?", re.IGNORECASE
)


def rows_of(source: Source) -> list[tuple[list[str], str]]:
    """The two cells of each row from the header on, with its place."""
    tops = header.tops_of(source)
    if not tops:
        raise DataError("holds no names", source.name)
    # With no header to go by, only a lone cell is surely a title.
    top = next((top for top in tops if sum(map(bool, top.header)) > 1), tops[-1])
    grid, rows = sheet.read_grid(source, top), []
    for cells, line in zip(grid.cells, grid.lines.tolist()):
        names = list(filter(None, grid.texts(cells)))
        if len(names) not in (0, 2):
            message = f"this row has {counted(len(names), 'name')}; give two, with a tab between"
            raise DataError(message, source.place(line))
        if names:
            rows.append((names, source.place(line)))
    if top.guesses:
        source.note("; ".join(top.guesses))
    return rows


def read(source: Source) -> dict[str, str]:
    """Each old name's new one."""
    rows = rows_of(source)
    names: dict[str, str] = {}
    for (old, new), place in rows[1:] if _OLD.fullmatch(rows[0][0][0]) else rows:
        if names.setdefault(old, new) != new:
            raise DataError(
                f"'{old}' has two new names, '{names[old]}' and '{new}'; keep one", place
            )
    return names
