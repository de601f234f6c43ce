"""Distance matrices: PHYLIP's (square, triangular, wrapped) and labelled TSV or CSV."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from parstools.errors import DataError, counted, listing, require_memory
from parstools.formats.detect import column_key
from parstools.formats.source import Source, decode
from parstools.formats.tables import tsv
from parstools.kernels.text import matrix as kernel
from parstools.kernels.text.numbers import from_text, to_text
from parstools.model.distances import DistanceMatrix
from parstools.model.names import check_names
from parstools.workers import spans

_COUNT_LINE = re.compile(rb"\s*(\d{1,30})[ \t]*(?:\n|\Z)")
_WRAP = re.compile(rb"\n(?= +-?\d+\.\d+\s)")
_UNDEFINED = (b"NA", b"N/A", b"?", b"-nan(ind)")
_NAME_WIDTH = 10


class _Line(NamedTuple):
    start: bytes  # the line's first bytes, or more: at least its name
    name: bytes
    values: np.ndarray


def read(source: Source) -> DistanceMatrix:
    if found := _COUNT_LINE.match(source.head):
        count = int(found[1])
        _check_size(source, count)
        source.head = source.head[found.end() :]
        names, rows, shape = _phylip_rows(source, count)
    else:
        names, rows, shape = _labelled_rows(source)
    check_names(names, lambda row: f"{source.name}: row {row + 1}")
    return DistanceMatrix(names, _assemble(source, names, rows, shape))


def _check_size(source: Source, count: int) -> None:
    if not count:
        raise DataError("the matrix has no samples", source.name)
    advice = "give the alignment, or a list of pairs"
    require_memory(8.0 * count**2, f"a matrix of {count:,} samples", advice, source.name)


def _number(word: bytes) -> float | None:
    return np.nan if word in _UNDEFINED else from_text(word.strip().strip(b'"').replace(b",", b"."))


def _odd_line(line: bytes, delimiter: bytes) -> _Line:
    """A line whose name holds blanks or runs into a number, or whose numbers are unusual."""
    if delimiter != b" ":
        name, *cells = re.findall(b'("(?:[^"]|"")*"|[^%b]*)(?:%b|$)' % (delimiter, delimiter), line)
        while cells and not cells[-1]:
            cells.pop()
        return _Line(line, name, np.array([_number(cell) for cell in cells], float))
    words = list(re.finditer(rb"\S+", line))
    values: list[float] = []
    while len(words) > 1 and (value := _number(words[-1][0])) is not None:
        values.append(value)
        words.pop()
    return _Line(line, line[: words[-1].end()], np.array(values[::-1]))


def _lines(source: Source, delimiter: bytes) -> Iterator[_Line]:
    def parse(piece: bytes) -> list[_Line]:
        if not piece[:3].isalnum():  # the kernel looks three bytes back from the first number
            piece = b"\n\n\n" + piece
        parsed = kernel.read_lines(piece, delimiter[0], True)
        if not parsed:
            piece = _WRAP.sub(b"", piece) if delimiter == b" " else piece
        values, marks = parsed or kernel.read_lines(piece, delimiter[0], False)
        lines, at = [], 0
        for start, name_end, end, count in marks.tolist():
            if count < 0:
                lines.append(_odd_line(piece[start:end], delimiter))
            else:
                head = piece[start : min(end, name_end + 200)]
                lines.append(_Line(head, piece[start:name_end], values[at : at + count]))
                at += count
        return lines

    return chain.from_iterable(source.workers.map(parse, source.pieces(b"\n")))


def _stored(lines: Iterator[_Line], count: int) -> list[_Line]:
    """Move the numbers into one square array as they arrive, which `_assemble` then reuses."""
    stored = []
    for at, line in enumerate(lines):
        if at == 0:
            square = np.zeros((count, count), line.values.dtype)
        if at < count >= len(line.values) and line.values.dtype == square.dtype:
            row = square[at, : len(line.values)]
            row[:] = line.values
            line = _Line(line.start, line.name, row)
        stored.append(line)
    return stored


def _unwrapped(lines: list[_Line], count: int) -> list[_Line]:
    """Join each row's lines. A row starts unindented or, failing that, with a word."""
    if len(lines) <= count:
        return lines
    for starts_row in (lambda line: line.start[0] > 32, lambda line: _number(line.name) is None):
        firsts = [at for at, line in enumerate(lines) if starts_row(line) or at == 0]
        if len(firsts) == count:
            break
    else:
        return lines
    rows = []
    for first, stop in zip(firsts, [*firsts[1:], len(lines)]):
        parts = [lines[first].values]
        for line in lines[first + 1 : stop]:
            parts += [np.array([_number(line.name)], float), line.values]
        rows.append(lines[first]._replace(values=np.concatenate(parts)))
    return rows


def _with_size(line: _Line, size: int, is_square: bool) -> tuple[bytes, np.ndarray] | None:
    """The line as a name and `size` numbers, if it can be read so."""
    extra = len(line.values) - size
    if extra == 0:
        return line.name, line.values
    rest = line.start[len(line.name) :]
    if extra > 0 and (words := re.match(rb"(?: +\S+){%d}" % extra, rest)):  # "sample 4"
        name = line.name + words[0]
        padded = len(name) <= _NAME_WIDTH and not line.start[len(name) : _NAME_WIDTH].strip()
        if padded or (is_square and extra < 4):
            return name, line.values[extra:]
    if extra == -1 and (first := _number(line.name[_NAME_WIDTH:])) is not None:  # "Tenletters0.5"
        return line.name[:_NAME_WIDTH], np.append(first, line.values)
    return None


def _shapes(count: int) -> dict[str, np.ndarray]:
    """How many numbers each row has."""
    rising = np.arange(count)
    return {
        "square": np.full(count, count),
        "lower with diagonal": rising + 1,
        "lower": rising,
        "upper with diagonal": count - rising,
        "upper": count - rising - 1,
    }


def _fit(source: Source, lines: list[_Line]) -> tuple[list[str], list[np.ndarray], str]:
    """Choose the first shape that all rows fit, or report on the one that most do."""
    misfits: list[tuple[int, int, _Line, int]] = []
    for shape, sizes in _shapes(len(lines)).items():
        rows = [
            _with_size(line, size, shape == "square") for line, size in zip(lines, sizes.tolist())
        ]
        fitting = [row for row in rows if row]
        if len(fitting) < len(rows):
            at = next(at for at, row in enumerate(rows) if not row)
            misfits.append((-len(fitting), len(misfits), lines[at], sizes[at]))
            continue
        end = -1 if shape.startswith("lower") else 0
        if "diagonal" not in shape or not any(values[end] for _, values in fitting):
            names = [decode(name, source.name).strip() for name, _ in fitting]
            return names, [values for _, values in fitting], shape
    *_, line, size = min(misfits)
    name = line.name.strip().decode(errors="replace")
    raise DataError(
        f"the row '{name[:60]}' has {counted(len(line.values), 'distance')}, not {size}; "
        "check that the file is whole and that each is a number",
        source.name,
    )


def _check_row_count(source: Source, found: int, count: int) -> None:
    if found != count:
        advice = "it may be cut short" if found < count else "give one matrix at a time"
        message = f"the header has {counted(count, 'sample')}, but {counted(found, 'row')} follow"
        raise DataError(f"{message}; {advice}", source.name)


def _phylip_rows(source: Source, count: int) -> tuple[list[str], list[np.ndarray], str]:
    lines = _unwrapped(_stored(_lines(source, b" "), count), count)
    _check_row_count(source, len(lines), count)
    return _fit(source, lines)


def _labelled_rows(source: Source) -> tuple[list[str], list[np.ndarray], str]:
    """Programs' own output is read by the kernel, and anything less regular as a spreadsheet."""
    header, second, *_ = [*source.head.split(b"\n", 2), b""]
    delimiter = b"\t" if b"\t" in header else b","
    sample = _odd_line(second, delimiter)
    columns = header.split(delimiter)[1:]
    if not (len(sample.values) == len(columns) > 50 and columns[0] == sample.name):
        return _sheet_rows(source)
    _check_size(source, len(columns))
    source.head = source.head[len(header) + 1 :]
    lines = _stored(_lines(source, delimiter), len(columns))
    _check_row_count(source, len(lines), len(columns))
    names, rows, shape = _fit(source, lines)
    names = [tsv.uncell(name) for name in names]
    order = _column_order(
        source, names, [tsv.uncell(decode(cell, source.name)) for cell in columns]
    )
    return names, rows if order is None else [row[order] for row in rows], shape


def _sheet_rows(source: Source) -> tuple[list[str], list[np.ndarray], str]:
    from parstools.formats.tables import sheet

    table = sheet.read(source)
    headings = set(map(column_key, table.header))

    def is_numbers(column: int) -> bool:
        return any(_number(cell.encode()) is not None for cell in table.column(column))

    # The names may stand in a later column, and a column of remarks among the distances.
    columns = range(len(table.header))
    first = next(
        (at for at in columns if headings.issuperset(map(column_key, table.column(at)))), 0
    )
    names = table.column(first)
    keys = set(map(column_key, names))
    kept = [
        at
        for at in columns
        if at != first and (column_key(table.header[at]) in keys or is_numbers(at))
    ]
    table = table.with_columns([first, *kept])
    _check_row_count(source, len(names), len(table.header) - 1)
    order = _column_order(source, names, table.header[1:])
    cells = table.cells[:, 1:] if order is None else table.cells[:, 1:][:, order]
    values = np.array([_number(word.encode()) for word in table.words], float)[cells]
    blank = np.array([word in ("", "-") for word in table.words])[cells]
    # One triangle, and the diagonal, may be left empty.
    values = np.where(blank, values.T, values)
    values[blank & np.eye(len(names), dtype=bool)] = 0
    return names, list(values), "square"


def _column_order(source: Source, names: list[str], columns: list[str]) -> list[int] | None:
    """Which column belongs to each row, if they are not in the same order."""
    if columns == names:
        return None
    if sorted(columns) != sorted(names):
        odd = listing(sorted(set(names) ^ set(columns)) or columns)
        names, columns = list(map(column_key, names)), list(map(column_key, columns))
        if columns == names:
            return None
        if sorted(columns) != sorted(set(names)):
            raise DataError(f"the rows and the columns name different samples: {odd}", source.name)
    place = {name: at for at, name in enumerate(columns)}
    return [place[name] for name in names]


def _assemble(source: Source, names: list[str], rows: list[np.ndarray], shape: str) -> np.ndarray:
    count = len(names)
    dtype = np.dtype(np.uint16 if all(row.dtype == np.uint16 for row in rows) else float)
    what = f"a matrix of {count:,} samples"
    require_memory(count**2 * dtype.itemsize, what, "give the alignment", source.name)
    values = rows[-1].base
    if (
        values is None
        or (values.shape, values.dtype) != ((count, count), dtype)
        or "upper" in shape
    ):
        values = np.zeros((count, count), dtype)

    def refuse(row: int, column: int, problem: str) -> DataError:
        return DataError(f"'{names[row]}' to '{names[column]}' {problem}", source.name)

    for at in range(count):
        row = rows[at]
        first = count - len(row) if shape.startswith("upper") else 0
        if dtype.kind == "f" and len(row) and not 0 <= row.min() <= row.max() < np.inf:
            bad = int(np.argmin((row >= 0) & (row < np.inf)))
            shown = "no number" if np.isnan(row[bad]) else to_text(row[bad])
            raise refuse(at, first + bad, f"is {shown}, so no distance; remove one of the two")
        if shape.startswith("upper"):
            values[first:, at] = row
        else:
            values[at, : len(row)] = row
            values[at, len(row) : at + 1] = 0
        if values[at, at]:
            raise refuse(at, at, f"is {to_text(values[at, at])}, not 0; these must be distances")
    checks = spans(0, count, 256)
    for pair in source.workers.map(
        lambda span: kernel.mirror(values, shape == "square", *span), checks
    ):
        if pair:
            there, back = to_text(values[pair]), to_text(values[pair[::-1]])
            raise refuse(
                pair[0],
                pair[1],
                f"is {there}, but the reverse is {back}; make the matrix symmetric",
            )
    return values
