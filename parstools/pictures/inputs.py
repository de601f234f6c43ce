"""The two inputs that only pictures take: a table of colours, and a matrix of scores."""

import re
from collections.abc import Callable

import numpy as np

from parstools.errors import DataError
from parstools.formats.source import Source
from parstools.formats.tables import clusters, metadata, sheet
from parstools.formats.tables.states import MISSING
from parstools.kernels.text.numbers import from_text
from parstools.pictures.heatmap_layout import HeatMap
from parstools.pictures.style import Colours

# The first row is named like the first column, and agrees with it fully. A distance would be 0.
_SCORES = re.compile(rb'"?id"?([\t,;])((?:(?!\1).)++).*+\n\2\1(?:1(?:[.,]0*)?)(?:\1|\n|\Z)')


def holds_scores(source: Source) -> bool:
    return not source.declared_format and bool(_SCORES.match(source.head))


def read_scores(source: Source) -> HeatMap:
    """What `pars-fscore --to matrix` writes. It need not be symmetric."""
    table = sheet.read(source)
    names = table.header[1:]
    if table.column(0) != names:
        message = "the rows of a matrix of scores must be named as its columns; is the file whole?"
        raise DataError(message, source.name)
    values = np.full((len(names), len(names)), np.nan)
    for column, name in enumerate(names):
        for row, text in enumerate(table.column(column + 1)):
            if text in MISSING:
                continue
            number = from_text(text.replace(",", ".").encode())
            if number is None or not -1 <= number <= 1 + 1e-9:
                message = f"'{text}', under '{name}', is no score; give one from -1 to 1, or NA"
                raise DataError(message, table.place(row))
            values[row, column] = number
    return HeatMap(names, values, is_distance=False)


def read_colours(
    source: Source, column: str | None, names: list[str], note: Callable[[str], None]
) -> Colours:
    """The colours of the samples `names`, by `column` or else by the table's first."""
    table, rows, _ = metadata.match(source, names)
    table.report()
    titles = table.header[1:]
    if column is None:
        column = next((name for name in titles if not sheet.REMARKS.fullmatch(name)), titles[0])
        if titles[1:]:
            note(f"coloured by '{column}'; --column picks another")
    at = metadata.require_column(table, column)
    values = [*clusters.spelled_labels(table, at), None]
    return Colours(table.header[at], names, [values[row] for row in rows.tolist()])
