"""An alignment's rows as lines of text, a few megabytes at a time, on all threads."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from parstools.formats.writers.coding import Dialect, Stretch, cell_text, stretches
from parstools.kernels import sites
from parstools.kernels.text.row_writer import RowWriter
from parstools.model.names import packed
from parstools.model.supermatrix import Supermatrix
from parstools.workers import Workers, spans

Chunks = Iterator[bytes | memoryview]
# The text of a cell, from its states and the symbol that the input had for it.
Speller = Callable[[Stretch, tuple[int, ...], str], str]
_CHUNK_BYTES = 1 << 20
_WIDEST_MARGIN = 40


class Rows:
    def __init__(self, matrix: Supermatrix, stretches: list[Stretch], spell: Speller) -> None:
        """`stretches` cover all the sites."""
        self.stretches = stretches
        self._count = len(matrix.alignment)
        self._rows = matrix.alignment.for_kernels()
        self._first_entries = np.zeros(matrix.alignment.site_count, np.int64)
        self._texts: list[str] = []
        self.used_texts: set[str] = set()  # with several inputs, perhaps a few more
        cells = list(zip(matrix.alignment.alphabet.sets, matrix.symbols))
        is_used = (matrix.code_counts() > 0).tolist()
        # A table's sites have a list each, which need reach only to their own highest code.
        is_ragged = any(part.states is None for part in matrix.parts())
        highest = sites.highest_codes(self._rows) if is_ragged else None
        first_entries: dict[tuple[object, ...], int] = {}
        for stretch in stretches:
            own = slice(stretch.start, stretch.stop)
            code_count = len(cells) if highest is None else int(highest[own].max()) + 1
            key = (stretch.kind, stretch.symbols, code_count)
            if key not in first_entries:
                first_entries[key] = len(self._texts)
                texts = [
                    spell(stretch, states, symbol) if _fits(states, stretch) else "?"
                    for states, symbol in cells[:code_count]
                ]
                self._texts += texts
                self.used_texts.update(text for text, used in zip(texts, is_used) if used)
            self._first_entries[own] = first_entries[key]

    @classmethod
    def of_symbols(cls, matrix: Supermatrix, dialect: Dialect) -> "Rows":
        return cls(matrix, list(stretches(matrix, dialect)), partial(cell_text, dialect=dialect))

    def lines(self, heads: Sequence[str], workers: Workers) -> Chunks:
        """Each row after its head, which holds its name."""
        writer = RowWriter(self._rows, self._first_entries, *packed(self._texts))
        head_text, head_offsets = packed(heads)
        batches = spans(0, self._count, _CHUNK_BYTES // writer.row_size)
        chunks = workers.map(lambda rows: writer.lines(*rows, head_text, head_offsets), batches)
        return (chunk.data for chunk in workers.track("writing", chunks, len(batches)))


def _fits(states: tuple[int, ...], stretch: Stretch) -> bool:
    """Whether a cell with these states could be at these sites, and is not another input's."""
    return not states or states[-1] < len(stretch.symbols)


def in_margin(words: Sequence[str], indent: str = "") -> list[str]:
    """Heads that make the rows line up, unless a name is very long."""
    width = min(max(map(len, words)), _WIDEST_MARGIN)
    return [f"{indent}{word:{width}} " for word in words]
