"""PHYLIP's distance matrices: square or triangular, with rows that may wrap over lines."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from parstools.errors import DataError, counted
from parstools.formats.distances import checks
from parstools.formats.source import Source, decode
from parstools.kernels.text import matrix as kernel
from parstools.kernels.text.numbers import from_text
from parstools.model.distances import DistanceMatrix

COUNT_LINE = re.compile(rb"\s*(\d{1,30})[ \t]*(?:\n|\Z)")
_WRAP = re.compile(rb"\n(?= +-?\d+\.\d+\s)")
_UNDEFINED = (b"NA", b"N/A", b"?", b"-nan(ind)")
_NAME_WIDTH, _LONGEST_NAME = 10, 200


class _Line(NamedTuple):
    start: bytes  # the line's first bytes, or more: at least its name
    name: bytes
    values: np.ndarray


def read(source: Source) -> DistanceMatrix:
    found = COUNT_LINE.match(source.head)
    assert found
    count = int(found[1])
    checks.check_size(source, count)
    source.head = source.head[found.end() :]
    lines = _unwrapped(_stored(_lines(source), count), count)
    check_row_count(source, len(lines), count)
    names, rows, shape = _fit(source, lines)
    has_diagonal = shape not in ("lower", "upper")
    matrix, doubts = checks.checked_matrix(
        source, names, _assemble(rows, shape), has_diagonal, is_mirrored=shape != "square"
    )
    for doubt in doubts:
        source.note(doubt)
    return matrix


def _number(word: bytes) -> float | None:
    return np.nan if word in _UNDEFINED else from_text(word.strip().strip(b'"').replace(b",", b"."))


def _odd_line(line: bytes) -> _Line:
    """A line whose name holds blanks or runs into a number, or whose numbers are unusual."""
    words = list(re.finditer(rb"\S+", line))
    values: list[float] = []
    while len(words) > 1 and (value := _number(words[-1][0])) is not None:
        values.append(value)
        words.pop()
    return _Line(line, line[: words[-1].end()], np.array(values[::-1]))


def padded(text: bytes) -> bytes:
    """The kernel for counts looks three bytes back from a line's first number."""
    return text if text[:3].isalnum() else b"\n\n\n" + text


def _lines(source: Source) -> Iterator[_Line]:
    def parse(piece: bytes) -> list[_Line]:
        piece = padded(piece)
        if not (parsed := kernel.read_lines(piece, ord(" "), True)):
            piece = _WRAP.sub(b"", piece)
            parsed = kernel.read_lines(piece, ord(" "), False)
        values, marks = parsed
        lines, at = [], 0
        for start, name_stop, stop, count in marks.tolist():
            if count < 0:
                lines.append(_odd_line(piece[start:stop]))
            else:
                head = piece[start : min(stop, name_stop + _LONGEST_NAME)]
                lines.append(_Line(head, piece[start:name_stop], values[at : at + count]))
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
        is_padded = len(name) <= _NAME_WIDTH and not line.start[len(name) : _NAME_WIDTH].strip()
        if is_padded or (is_square and extra < 4):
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
        diagonal = {values[end] for _, values in fitting} if "diagonal" in shape else {0}
        if diagonal in ({0}, {1}, {100}):  # identities are refused later, by name
            names = [decode(name, source.name).strip() for name, _ in fitting]
            return names, [values for _, values in fitting], shape
    *_, line, size = min(misfits)
    name = line.name.strip().decode(errors="replace")
    raise DataError(
        f"the row '{name[:60]}' has {counted(len(line.values), 'distance')}, not {size}; "
        "check that the file is whole and that each is a number",
        source.name,
    )


def check_row_count(source: Source, found: int, count: int) -> None:
    if found != count:
        advice = "it may be cut short" if found < count else "give one matrix at a time"
        message = f"the header has {counted(count, 'sample')}, but {counted(found, 'row')} follow"
        raise DataError(f"{message}; {advice}", source.name)


def _assemble(rows: list[np.ndarray], shape: str) -> np.ndarray:
    """The whole square. The array that `_stored` made serves again, where the rows fit it."""
    count, is_upper = len(rows), shape.startswith("upper")
    dtype = np.dtype(np.uint16 if all(row.dtype == np.uint16 for row in rows) else float)
    values = rows[-1].base
    if values is None or (values.shape, values.dtype) != ((count, count), dtype) or is_upper:
        values = np.zeros((count, count), dtype)
    for at, row in enumerate(rows):
        first = count - len(row) if is_upper else 0
        values[at, first : first + len(row)] = row
        if shape in ("lower", "upper"):
            values[at, at] = 0
    if shape != "square":
        kernel.copy_triangle(values, is_upper)
    return values
