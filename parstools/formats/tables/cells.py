"""The strict reader of delimited text: told the separator, it gives cells and guesses nothing."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from parstools.errors import DataError
from parstools.formats.quoting import unquote
from parstools.formats.source import Source, decode
from parstools.formats.tables import tsv
from parstools.kernels.text import cells as kernel
from parstools.kernels.text.names import NameTable
from parstools.memory import require_memory

EMPTY = -1
BLANK = kernel.BLANK
BLANK_WORDS = ("", "-", "NA")
TAB, SPACE = ord("\t"), ord(" ")
_PLAIN = re.compile(rb"[!#-&(-~]+").fullmatch  # ASCII with no blank or quote, as most words are
_QUOTED = re.compile(r'"(?:[^"]|"")*"')
_TEXT_FORMULA = re.compile(r'="([^"]*)"')  # how exports stop a spreadsheet from turning 007 into 7


def word_of(spelling: str, separator: int) -> str:
    """What a cell says. Blanks around it are dropped, unless they are inside its quotes."""
    word = spelling.strip().removeprefix("\ufeff")
    if '"' in word:
        if _QUOTED.fullmatch(word):
            word = unquote(word)
        if separator != TAB and (formula := _TEXT_FORMULA.fullmatch(word)):
            word = formula[1]
    return tsv.unguarded(word)


def word_table(separator: int, place: str | None) -> NameTable:
    """Numbers the words of cells. Without a `place` to blame, it lets bad UTF-8 pass."""

    def word_for(spelling: bytes) -> str:
        if _PLAIN(spelling):
            return spelling.decode()
        text = spelling.decode(errors="replace") if place is None else decode(spelling, place)
        word = word_of(text, separator)
        return word if word.isascii() else accented.setdefault(normalize("NFC", word), word)

    accented: dict[str, str] = {}  # an accent may be coded in two ways, and the first is kept
    return NameTable(word_for)


def pieces(source: Source, start: int) -> Iterator[bytes]:
    """Whole lines, from this offset in the source's head."""
    source.head = source.head[start:]
    for piece in source.pieces(b"\n"):
        yield piece if piece.endswith(b"\n") else piece.removesuffix(b"\x1a") + b"\n"  # DOS's end


def unclosed_quote(place: str) -> DataError:
    message = "a quote opens a cell and never closes; close it, or check that the file is whole"
    return DataError(message, place)


@dataclass(eq=False)
class Grid:
    """Rows padded to one width. A cell is an index into `words`, which may be negative."""

    cells: np.ndarray  # int32; EMPTY for an empty cell
    words: list[str]  # a word may be here twice, if it was written in two ways
    widths: np.ndarray  # how many cells each row was written with
    lines: np.ndarray  # the line on which each row starts, and that after the last
    offsets: np.ndarray  # the same in bytes
    is_whole: bool  # False if a quote never closed

    def texts(self, cells: np.ndarray) -> list[str]:
        words = self.words
        return [words[cell] for cell in cells.tolist()]


def read_words(texts: Iterable[bytes], separator: int, place: str | None, line: int = 1) -> Grid:
    """`texts` are whole lines, of which the first is this `line`."""
    table = word_table(separator, place)
    table.learn(b'""')  # so that ~0, which is EMPTY, stands for it
    flat = bytearray()  # grows in place, where joining blocks would need the memory twice
    widths, lines, offsets = [np.empty(0, int)], [np.array([line])], [np.zeros(1, int)]
    text, largest = b"", 0
    for piece in texts:
        text += piece
        cells, spans, indexes, rows = kernel.split_words(text, separator)
        if len(rows):
            cells[indexes] = ~table.intern(text, spans)
            largest = max(largest, cells.max())
            flat += cells.data
            widths.append(rows["width"].copy())
            lines.append(lines[-1][-1] + rows["lines"])
            offsets.append(offsets[-1][-1] + rows["stop"])
            text = text[rows["stop"][-1] :]
    words = [*map(str, range(largest + 1)), *reversed(table.names)]
    all_widths = np.concatenate(widths)
    cells = _padded(np.frombuffer(flat, np.int32), all_widths, place)
    return Grid(cells, words, all_widths, np.concatenate(lines), np.concatenate(offsets), not text)


def _padded(flat: np.ndarray, widths: np.ndarray, place: str | None) -> np.ndarray:
    widest = int(widths.max(initial=1))
    if len(flat) == widest * len(widths):
        return flat.reshape(-1, widest)
    what = f"a table of {len(widths):,} rows and {widest:,} columns"
    require_memory(5 * widest * len(widths), what, "check that this is a table", place)
    cells = np.full((len(widths), widest), EMPTY, np.int32)
    cells[np.arange(widest) < widths[:, None]] = flat
    return cells


class Block(NamedTuple):
    """Some whole lines of a table whose cells are mostly numbers."""

    text: bytes
    separator: int
    spans: np.ndarray  # of the words, by row and column asked for
    numbers: np.ndarray  # likewise; NaN where there is none, but BLANK for BLANK_WORDS
    rows: np.ndarray  # see kernels/text/layouts.pxd
    commas: kernel.Commas

    def start_of(self, row: int) -> int:
        return int(self.rows["stop"][row - 1]) if row else 0

    def lines_before(self, row: int) -> int:
        return int(self.rows["lines"][row - 1]) if row else 0

    def cells_of(self, row: int) -> list[str]:
        text = self.text[self.start_of(row) : self.start_of(row + 1)]
        grid = read_words([text], self.separator, None)
        return grid.texts(grid.cells[0])

    @property
    def is_whole(self) -> bool:
        return self.start_of(len(self.rows)) == len(self.text)


def read_numbers(
    text: bytes, separator: int, word_columns: Sequence[int], number_columns: Sequence[int]
) -> Block:
    """Other columns are passed over. Safe in several threads."""
    word_slots, number_slots = np.full((2, max([*word_columns, *number_columns]) + 1), -1, np.int32)
    word_slots[list(word_columns)] = np.arange(len(word_columns))
    number_slots[list(number_columns)] = np.arange(len(number_columns))
    return Block(text, separator, *kernel.split_numbers(text, separator, word_slots, number_slots))
