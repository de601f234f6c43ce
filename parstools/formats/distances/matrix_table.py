"""Distance matrices as tables: square or triangular, with names on either side or on both."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from parstools.errors import DataError, counted, listing
from parstools.formats.distances import checks, phylip
from parstools.formats.source import Source, decode
from parstools.formats.tables import cells, header, sniff
from parstools.formats.tables.cells import BLANK
from parstools.formats.tables.marks import MarkWatch
from parstools.kernels.text.matrix import read_lines
from parstools.model.distances import DistanceMatrix


class _Rows(NamedTuple):
    names: list[str]  # empty words if the rows have none
    values: np.ndarray  # of every column but that of names
    block: cells.Block | None  # None if the values are plain counts


def read(source: Source) -> DistanceMatrix:
    layout = _layout_of(source)
    columns = [
        at for at in range(len(layout.headings or layout.top.header)) if at != layout.name_column
    ]
    checks.check_size(source, len(columns))
    names, values = _stack(source, layout, columns)
    headings = [layout.headings[at] for at in columns] if layout.headings else None
    names, values, guesses = _square(source, layout, names, values, headings)
    has_diagonal = bool((values.diagonal() != BLANK).any())
    matrix, doubts = checks.checked_matrix(source, names, values, has_diagonal)
    if decisions := [*layout.guesses, *guesses, *doubts]:
        source.note("; ".join([f"read a matrix of {len(names):,} samples", *decisions]))
    return matrix


def _layout_of(source: Source) -> sniff.MatrixLayout:
    tops = header.tops_of(source)
    layout = next(filter(None, map(sniff.as_matrix, tops)), None)
    if not layout and tops:
        layout = sniff.as_matrix(tops[-1], is_declared=True)
    if not layout:
        raise DataError("holds no row of distances; it may be cut short", source.name)
    return layout


def _blocks(source: Source, layout: sniff.MatrixLayout, columns: list[int]) -> Iterator[_Rows]:
    top = layout.top
    name_columns = [] if layout.name_column is None else [layout.name_column]

    def word_at(text: bytes, start: int, stop: int) -> str:
        return cells.word_of(decode(text[start:stop], source.name), top.separator)

    def parse(text: bytes) -> _Rows:
        if layout.name_column == 0:  # whole numbers after a name have a much faster kernel
            padded = phylip.padded(text)
            if counts := read_lines(padded, top.separator, True):
                values, lines = counts
                if (lines["count"] == len(columns)).all():
                    names = [
                        word_at(padded, *span) for span in lines[["start", "name_stop"]].tolist()
                    ]
                    return _Rows(names, values.reshape(-1, len(columns)), None)
        # One column more shows a row that is too long.
        block = cells.read_numbers(
            text, top.separator, name_columns, [*columns, max(columns + name_columns) + 1]
        )
        names = [word_at(text, *spans[0]) if spans else "" for spans in block.spans.tolist()]
        return _Rows(names, block.numbers, block)

    start = top.body_start if layout.headings else top.start
    return source.workers.map(parse, cells.pieces(source, start))


def _stack(
    source: Source, layout: sniff.MatrixLayout, columns: list[int]
) -> tuple[list[str], np.ndarray]:
    """The rows that are not empty, in one array. Counts stay counts, which take less room."""
    names: list[str] = []
    values = np.empty((len(columns), len(columns)), np.uint16)
    marks, line = MarkWatch(source), layout.top.body_line if layout.headings else layout.top.line
    for own_names, rows, block in _blocks(source, layout, columns):
        if block:
            if not block.is_whole:
                raise cells.unclosed_quote(source.place(line + block.lines_before(len(rows))))
            marks.see(block, line)
            for row in np.flatnonzero(rows[:, -1] > BLANK)[:1].tolist():
                message = (
                    f"this row has more than the {counted(len(columns), 'column')} of the first"
                )
                raise DataError(f"{message}; mend it", source.place(line + block.lines_before(row)))
            kept = np.flatnonzero((rows > BLANK).any(axis=1) | np.array(own_names, bool))
            own_names, rows = [own_names[row] for row in kept.tolist()], rows[kept, :-1]
        line += block.lines_before(len(block.rows)) if block else len(rows)
        stop = len(names) + len(rows)
        if stop > len(values) or (block and values.dtype != float):
            larger = np.empty(
                (max(stop, len(values)), len(columns)), float if block else values.dtype
            )
            larger[: len(names)] = values[: len(names)]
            values = larger
        values[len(names) : stop] = rows
        names += own_names
    marks.check()
    return names, values[: len(names)]


def _square(
    source: Source,
    layout: sniff.MatrixLayout,
    names: list[str],
    values: np.ndarray,
    headings: list[str] | None,
) -> tuple[list[str], np.ndarray, list[str]]:
    """Match the columns to the rows, and leave out remarks. Also returns what was left out."""
    has_numbers = values > BLANK if values.dtype == float else np.broadcast_to(True, values.shape)
    is_row_used = np.logical_or.reduce(has_numbers, axis=1)
    is_column_used = np.logical_or.reduce(has_numbers, axis=0)
    rows, columns = np.flatnonzero(is_row_used).tolist(), np.flatnonzero(is_column_used).tolist()
    guesses = []
    if headings and layout.name_column is not None:
        # One row and one column of a triangle have no number, and are known by their names.
        row_keys, column_keys = (list(map(sniff.column_key, side)) for side in (names, headings))
        in_both = set(row_keys) & set(column_keys)
        rows = [at for at, key in enumerate(row_keys) if is_row_used[at] or key in in_both]
        columns = [
            at
            for at, key in enumerate(column_keys)
            if headings[at] and (is_column_used[at] or key in in_both)
        ]
    if len(rows) < len(names):
        guesses.append(f"skipped {counted(len(names) - len(rows), 'row')} with no distance")
    if headings and (skipped := sorted(set(range(len(headings))).difference(columns))):
        guesses += [f"skipped {headings[at]}" for at in skipped if headings[at]]
    names = [names[row] for row in rows]
    if layout.name_column is None:
        names = (
            [headings[at] for at in columns]
            if headings
            else [str(at + 1) for at in range(len(rows))]
        )
    phylip.check_row_count(source, len(rows), len(columns))
    if headings and layout.name_column is not None:
        order = _column_order(source, names, [headings[at] for at in columns])
        columns = [columns[at] for at in order]
    if rows != list(range(len(values))) or columns != list(range(values.shape[1])):
        values = values[np.ix_(rows, columns)]
    return names, values, guesses


def _column_order(source: Source, names: list[str], headings: list[str]) -> list[int]:
    """Which column belongs to each row."""
    for key in (str, sniff.column_key):
        row_keys, column_keys = list(map(key, names)), list(map(key, headings))
        if row_keys == column_keys:
            return list(range(len(names)))
        place = {name: at for at, name in enumerate(column_keys)}
        if len(place) == len(names) and place.keys() == set(row_keys):
            return [place[name] for name in row_keys]
    odd = listing(sorted(set(names) ^ set(headings)) or headings)
    raise DataError(f"the rows and the columns name different samples: {odd}", source.name)
