"""Delimited text as a grid of cells, before anything is known of its header."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from parstools.errors import DataError, require_memory
from parstools.formats.quoting import unquote
from parstools.formats.source import Source, decode
from parstools.kernels.text import sheets as kernel
from parstools.kernels.text.names import NameTable

EMPTY = -1
_DECLARED = re.compile(rb'"?sep=([^\n"\w])"?[\t,; ]*\n', re.IGNORECASE)
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_TEXT_FORMULA = re.compile(r'="([^"]*)"')  # how exports stop a spreadsheet from turning 007 into 7
_SAMPLED_LINES = 100


@dataclass(eq=False)
class Grid:
    """Rows padded to one width. A cell is an index into `words`, which may be negative."""

    cells: np.ndarray  # int32; EMPTY for an empty cell
    words: list[str]  # a word may be here twice, if it was written in two ways
    widths: np.ndarray  # how many cells each row was written with
    lines: np.ndarray  # the line on which each row starts

    def texts(self, cells: np.ndarray) -> list[str]:
        words = self.words
        return [words[cell] for cell in cells.tolist()]


def _separator(source: Source) -> int:
    """The separator that splits most rows, then most evenly; then semicolon before comma."""
    sample = b"\n".join([*source.head.split(b"\n", _SAMPLED_LINES)[:_SAMPLED_LINES], b""])
    filled = sum(1 for line in sample.split(b"\n") if line.strip())
    scores = {}
    for separator in b"\t;,":
        rows = kernel.split(sample, separator)[-2]
        split = rows["width"] > 1
        if separator == ord("\t") and 2 * np.diff(rows["lines"], prepend=0)[split].sum() > filled:
            return separator  # names and numbers hold commas, but hardly ever tabs
        widths = Counter(rows["width"][split].tolist())
        scores[separator] = widths.total(), max(widths.values(), default=0)
    best = max(scores, key=scores.__getitem__)
    if 2 * scores[best][0] <= filled and re.match(rb'"[^"\n]*"( "|\n"[^"\n]*" )', sample):
        return ord(" ")  # R's write.table
    return best


def _pieces(source: Source) -> Iterator[bytes]:
    for piece in source.pieces(b"\n"):
        yield piece if piece.endswith(b"\n") else piece.removesuffix(b"\x1a") + b"\n"


def read(source: Source) -> Grid:
    """Blanks around a cell are dropped, unless they are inside its quotes."""
    declared = _DECLARED.match(source.head)
    separator = declared[1][0] if declared else _separator(source)

    def word_of(spelling: bytes) -> str:
        word = decode(spelling, source.name).strip().removeprefix("\ufeff")
        if '"' in word:
            if _QUOTED.fullmatch(word):
                word = unquote(word)
            if separator != ord("\t") and (formula := _TEXT_FORMULA.fullmatch(word)):
                word = formula[1]
        return word

    table = NameTable(word_of)
    table.learn(b'""')  # so that ~0, which is EMPTY, stands for it
    skipped, line = (declared.end(), 2) if declared else (0, 1)
    flat = bytearray()  # grows in place, where joining blocks would need the memory twice
    widths, lines = [], []
    text, largest = b"", 0
    for piece in _pieces(source):
        text, skipped = text + piece[skipped:], 0
        cells, spans, indexes, rows, used = kernel.split(text, separator)
        if used:
            cells[indexes] = ~table.intern(text, spans)
            largest = max(largest, cells.max())
            flat += cells.data
            widths.append(rows["width"].copy())
            lines.append(line + np.append(0, rows["lines"][:-1]))
            text, line = text[used:], line + rows["lines"][-1]
    if text:
        message = "a quote opens a cell and never closes; close it, or check that the file is whole"
        raise DataError(message, source.place(line))
    if not flat:
        raise DataError("holds no table", source.name)
    words = [*map(str, range(largest + 1)), *reversed(table.names)]
    all_widths = np.concatenate(widths)
    cells = _padded(np.frombuffer(flat, np.int32), all_widths, source.name)
    return Grid(cells, words, all_widths, np.concatenate(lines))


def _padded(flat: np.ndarray, widths: np.ndarray, place: str) -> np.ndarray:
    widest = int(widths.max())
    if len(flat) == widest * len(widths):
        return flat.reshape(-1, widest)
    what = f"a table of {len(widths):,} rows and {widest:,} columns"
    require_memory(5 * widest * len(widths), what, "check that this is a table", place)
    cells = np.full((len(widths), widest), EMPTY, np.int32)
    cells[np.arange(widest) < widths[:, None]] = flat
    return cells
