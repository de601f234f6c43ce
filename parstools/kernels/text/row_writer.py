"""An alignment's rows as text: the reference's text, with each run's own put in its place."""

import cython
import numpy as np
from cython.cimports.libc.string import memcpy
from cython.cimports.parstools.kernels.runs import Run, RunRows, run_code, run_start, run_stop
from cython.cimports.parstools.kernels.types import BytePtr, Bytes, Index, Longs, Text, TextPtr


@cython.final
@cython.cclass
class RowWriter:
    """Code c at site s is entry e = first_entries[s] + c, whose text is texts[offsets[e]:
    offsets[e + 1]]. No cell that occurs, and no head, may be empty."""

    rows: RunRows
    first_entries: Longs
    texts: Text
    offsets: Longs
    reference: Bytes
    places: Longs  # where each site starts in `reference`, and where the last ends
    row_size = cython.declare(Index, visibility="readonly")  # of the reference

    def __init__(self, rows: RunRows, first_entries: Longs, texts: Text, offsets: Longs) -> None:
        self.rows = rows
        self.first_entries = first_entries
        self.texts = texts
        self.offsets = offsets
        self.places = np.zeros(rows.sites + 1, np.int64)
        for site in range(rows.sites):
            self.places[site + 1] = self.places[site] + self.cell_size(site, rows.reference[site])
        self.row_size = self.places[rows.sites]
        self.reference = np.empty(self.row_size + 1, np.uint8)
        out: BytePtr = cython.address(self.reference[0])
        for site in range(rows.sites):
            out = self.put_cell(out, site, rows.reference[site])

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def cell_size(self, site: Index, code: Index) -> Index:
        entry: Index = self.first_entries[site] + code
        return self.offsets[entry + 1] - self.offsets[entry]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def put_cell(self, out: BytePtr, site: Index, code: Index) -> BytePtr:
        text: TextPtr = cython.address(self.texts[self.offsets[self.first_entries[site] + code]])
        size: Index = self.cell_size(site, code)
        if size == 1:
            out[0] = text[0]
        else:
            memcpy(out, text, size)
        return out + size

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def put_reference(self, out: BytePtr, start: Index, stop: Index) -> BytePtr:
        if start >= stop:
            return out
        size: Index = self.places[stop] - self.places[start]
        memcpy(out, cython.address(self.reference[self.places[start]]), size)
        return out + size

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def size_of(self, row: Index) -> Index:
        size: Index = 0
        done: Index = 0  # sites
        for index in range(self.rows.starts[row], self.rows.starts[row + 1]):
            run: Run = self.rows.runs[index]
            size += max(self.places[run_start(run)] - self.places[done], 0)
            done = run_stop(run)
            for site in range(run_start(run), done):
                size += self.cell_size(site, run_code(run))
        return size + self.row_size - self.places[done]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def put_row(self, out: BytePtr, row: Index) -> BytePtr:
        done: Index = 0
        for index in range(self.rows.starts[row], self.rows.starts[row + 1]):
            run: Run = self.rows.runs[index]
            out = self.put_reference(out, done, run_start(run))
            done = run_stop(run)
            for site in range(run_start(run), done):
                out = self.put_cell(out, site, run_code(run))
        return self.put_reference(out, done, self.rows.sites)

    def lines(self, first: Index, stop: Index, heads: Text, head_offsets: Longs) -> np.ndarray:
        """These rows, each after its head and before a line end."""
        size: Index = head_offsets[stop] - head_offsets[first] + stop - first
        with cython.nogil:
            for row in range(first, stop):
                size += self.size_of(row)
        result = np.empty(size, np.uint8)
        buffer: Bytes = result
        out: BytePtr = cython.address(buffer[0])
        with cython.nogil:
            for row in range(first, stop):
                head_size: Index = head_offsets[row + 1] - head_offsets[row]
                memcpy(out, cython.address(heads[head_offsets[row]]), head_size)
                out = self.put_row(out + head_size, row)
                out[0] = ord("\n")
                out += 1
        return result
