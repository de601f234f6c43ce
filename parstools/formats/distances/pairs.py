"""Lists of pairs: ours (see pairs_writer.py), and those of other programs."""

import re
from collections import Counter

import numpy as np

from parstools.errors import DataError, counted
from parstools.formats.distances import checks
from parstools.formats.distances.pairs_writer import NEAREST_HEADER
from parstools.formats.source import Source
from parstools.formats.tables import cells, header, sniff
from parstools.formats.tables.cells import Block
from parstools.formats.tables.marks import MarkWatch
from parstools.formats.tables.sniff import PairColumns, PairLayout
from parstools.kernels.text.numbers import to_text
from parstools.model.edges import Edges

_PART = re.compile(r"([1-9]\d{0,8})/([1-9]\d{0,8})")
# Where a Block has each column.
_FIRST, _SECOND, _PART_MARK = range(3)
_DISTANCE, _LIMIT = range(2)


class _Reader:
    """Lists may be joined end to end, so a later header can bring other columns."""

    def __init__(self, source: Source, layout: PairLayout) -> None:
        self.source = source
        self.layout = layout
        self.columns = layout.columns
        self.names = cells.word_table(layout.top.separator, source.name)
        self.batches: list[tuple[np.ndarray, ...]] = []
        self.line = layout.top.body_line if layout.has_header else layout.top.line
        self.marks = MarkWatch(source)
        self.has_own_distance = False  # whether some sample is listed with itself
        self.limit = np.inf
        self.is_thinned = False
        self.has_rows_without_limit = False
        self.parts: Counter[tuple[int, int]] = Counter()
        # The line of the header of a part that has not yet ended.
        self.open_part = None if self.columns.part is None else layout.top.line

    def parse(self, text: bytes) -> tuple[Block, PairColumns]:
        """Threads do this ahead, by the columns known so far."""
        first, second, distance, limit, part, _ = columns = self.columns
        words = [first, second] if part is None else [first, second, part]
        numbers = [distance] if limit is None else [distance, limit]
        return cells.read_numbers(text, self.layout.top.separator, words, numbers), columns

    def add(self, block: Block, columns: PairColumns) -> None:
        if columns != self.columns:
            block, columns = self.parse(block.text)
        while (new_header := self._add_until_other_columns(block, columns)) is not None:
            self.line += block.lines_before(new_header + 1)
            block, columns = self.parse(block.text[block.start_of(new_header + 1) :])
        self.line += block.lines_before(len(block.rows))
        if not block.is_whole:
            raise cells.unclosed_quote(self.source.place(self.line))

    def _add_until_other_columns(self, block: Block, columns: PairColumns) -> int | None:
        """Returns the row of a header that changed the columns, if there is one."""
        self.marks.see(block, self.line)
        start = 0
        for odd in np.flatnonzero(~(block.numbers[:, _DISTANCE] > cells.BLANK)).tolist():
            self._add_rows(block, start, odd)
            start = odd + 1
            self._read_odd(block, odd)
            if self.columns != columns:
                return odd
        self._add_rows(block, start, len(block.rows))
        return None

    def _place(self, block: Block, row: int) -> str:
        return self.source.place(self.line + block.lines_before(row))

    def _bad_row(self, block: Block, row: int) -> DataError:
        shown = " ".join(block.cells_of(row))[:200]
        return DataError(
            f"'{shown}' is not two samples and their distance, a number from 0 up; "
            "mend the row, or check that the file is whole",
            self._place(block, row),
        )

    def _read_odd(self, block: Block, row: int) -> None:
        """A row with no distance must be empty, a comment or a header."""
        if block.start_of(row + 1) - block.start_of(row) == len("\n"):
            return
        words = block.cells_of(row)
        if columns := sniff.own_pair_columns(words):
            _refuse_nearest(words, self._place(block, row))
            self._check_part_ended()
            self.columns = columns
            self.open_part = None if columns.part is None else self.line + block.lines_before(row)
        elif list(filter(None, words)) == list(filter(None, self.layout.top.header)):
            self.columns = self.layout.columns
        elif any(words) and not (words[0].startswith("#") and not any(words[1:])):
            raise self._bad_row(block, row)

    def _add_rows(self, block: Block, start: int, stop: int) -> None:
        if start == stop:
            return
        spans, lengths = block.spans[start:stop], block.numbers[start:stop, _DISTANCE]
        ends = spans if spans.shape[1] == 2 else np.ascontiguousarray(spans[:, :_PART_MARK])
        first, second = self.names.intern(block.text, ends.ravel()).reshape(-1, 2).T
        is_own = first == second
        is_bad = (first < 0) | (second < 0) | ~(is_own | (lengths >= 0)) | (lengths == np.inf)
        if is_bad.any():
            raise self._bad_row(block, start + int(is_bad.argmax()))
        if is_own.any():
            self.has_own_distance = True
            is_off = is_own & (abs(lengths) > checks.ROUNDING * lengths.max())
            for row in np.flatnonzero(is_off)[:1].tolist():
                name = self.names.names[first[row]]
                raise checks.own_distance_error(name, lengths[row], self._place(block, start + row))
            first, second, lengths = first[~is_own], second[~is_own], lengths[~is_own]
        self.batches.append((first, second, np.ascontiguousarray(lengths)))
        self.is_thinned |= self.columns.is_thinned
        if self.columns.limit is None:
            self.has_rows_without_limit = True
        else:
            self._read_limits(block, start, stop)
        if self.columns.part is not None:
            marks = spans[:, _PART_MARK]
            for row in np.flatnonzero(marks["stop"] > marks["start"]).tolist():
                if found := _PART.fullmatch(block.cells_of(start + row)[self.columns.part]):
                    self.parts[int(found[1]), int(found[2])] += 1
                    self.open_part = None

    def _read_limits(self, block: Block, start: int, stop: int) -> None:
        limits = block.numbers[start:stop, _LIMIT]
        for row in np.flatnonzero(~((limits >= 0) & (limits < np.inf)))[:1].tolist():
            message = "this row has no number under 'max'; the file may be cut short"
            raise DataError(message, self._place(block, start + row))
        self.limit = min(self.limit, float(limits.min()))

    def _check_part_ended(self) -> None:
        if self.open_part:
            message = "this part has no last row, so its job did not finish; run it again"
            raise DataError(message, self.source.place(self.open_part))

    def finish(self) -> Edges:
        self.marks.check()
        self._check_part_ended()
        for (_, total), seen in self.parts.items():
            lost = next((n for n in range(1, total + 1) if self.parts[n, total] < seen), None)
            if lost:
                message = f"part {lost}/{total} is missing; give every part, each once"
                raise DataError(message, self.source.name)
        names = self.names.names
        if not names or "" in names:
            raise DataError("a sample has no name" if names else "holds no pair", self.source.name)
        first, second, lengths = map(np.concatenate, zip(*self.batches))
        self.batches.clear()
        limit = self.limit if self.limit < np.inf else None
        # Beside pairs within a limit, rows that have none may be a spanning tree's.
        is_thinned = self.is_thinned or (limit is not None and self.has_rows_without_limit)
        return Edges(names, first, second, lengths, limit, is_thinned)


def _refuse_nearest(headings: list[str], place: str) -> None:
    if list(filter(None, headings)) == NEAREST_HEADER:
        raise DataError(
            "a list from pars-dist --nearest lacks most pairs, so it cannot serve as distances; "
            "use pars-dist --max",
            place,
        )


def _layout_of(source: Source) -> PairLayout:
    tops = header.tops_of(source)
    layout = next(filter(None, (sniff.as_pairs(top, source.name) for top in tops)), None)
    if not layout and tops:
        layout = sniff.as_pairs(tops[-1], source.name, is_declared=True)
    if not layout:
        raise DataError("expected rows of two samples and their distance", source.name)
    return layout


def read(source: Source) -> Edges:
    layout = _layout_of(source)
    _refuse_nearest(layout.top.header, source.name)
    reader = _Reader(source, layout)
    start = layout.top.body_start if layout.has_header else layout.top.start
    for parsed in source.workers.map(reader.parse, cells.pieces(source, start)):
        reader.add(*parsed)
    edges = _without_repeats(reader.finish(), source)
    decisions = list(layout.guesses)
    if len(edges) and not (layout.is_named_distance or reader.has_own_distance):
        lengths = edges.lengths
        decisions += checks.doubt_about(lengths.min(), lengths.max())
    if decisions:
        source.note(
            "; ".join(
                [f"read {counted(len(edges), 'pair')} of {len(edges.names):,} samples", *decisions]
            )
        )
    return edges


def _without_repeats(edges: Edges, source: Source) -> Edges:
    keys = np.minimum(edges.first, edges.second).astype(np.int64) << 32
    keys |= np.maximum(edges.first, edges.second)
    if (keys[1:] > keys[:-1]).all():
        return edges
    ranked = np.sort(keys)
    repeated = ranked[1:][ranked[1:] == ranked[:-1]]
    del ranked
    if not len(repeated):
        return edges
    # Ordering is slow, so it is kept to the edges between samples that have some repeat.
    involved = np.zeros(len(edges.names), bool)
    involved[repeated >> 32] = involved[repeated & 0xFFFFFFFF] = True
    suspects = np.flatnonzero(involved[edges.first] & involved[edges.second])
    order = suspects[np.argsort(keys[suspects], kind="stable")]
    repeats = np.flatnonzero(np.diff(keys[order]) == 0)
    earlier, later = order[repeats], order[repeats + 1]
    if (differs := edges.lengths[earlier] != edges.lengths[later]).any():
        one, other = earlier[differs.argmax()], later[differs.argmax()]
        raise DataError(
            f"'{edges.names[edges.first[one]]}' and '{edges.names[edges.second[one]]}' are listed "
            f"at {to_text(edges.lengths[one])} and at {to_text(edges.lengths[other])}; "
            "make all the lists from the same sequences and options",
            source.name,
        )
    kept = np.ones(len(edges), bool)
    kept[later] = False
    return edges.select(kept)
