"""The lines of MAPLE's samples, and of a VCF's genotypes."""

import cython
import numpy as np
from cython.cimports.libc.string import memcpy
from cython.cimports.parstools.kernels.genomes.layouts import ANY_BASE
from cython.cimports.parstools.kernels.runs import Run, run_code, run_length, run_start, run_stop
from cython.cimports.parstools.kernels.types import (
    BytePtr,
    Bytes,
    CodeRows,
    Index,
    Ints,
    Long,
    Longs,
    Text,
    Word,
    Words,
)

LONGEST_ENTRY = len("n\t2147483647\t65535\n")
LONGEST_CELL = len("\t1/2/3")


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def put_field(out: BytePtr, at: Index, number: Long) -> Index:
    """A tab and the number. Returns where they end."""
    stop: Index = at + 2
    rest: Long = number // 10
    while rest:
        rest, stop = rest // 10, stop + 1
    out[at] = ord("\t")
    for place in range(stop - 1, at, -1):
        out[place] = ord("0") + number % 10
        number //= 10
    return stop


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def has_length(run: Run) -> cython.bint:
    """In MAPLE's own files, any other symbol has an entry for each site."""
    return run_code(run) in (ord("n"), ord("-"))


def maple_samples(
    starts: Longs, runs: Words, positions: Ints, stretch_of: Ints, heads: Text, head_starts: Longs
) -> np.ndarray:
    """Each sample's head and entries. A run's code is its symbol.

    `stretch_of` numbers the stretches of sites whose positions follow on, which no entry leaves.
    """
    samples: Index = starts.shape[0] - 1
    entries: Index = 0
    for index in range(starts[0], starts[samples]):
        run: Run = runs[index]
        stretches: Index = stretch_of[run_stop(run) - 1] - stretch_of[run_start(run)] + 1
        entries += stretches if has_length(run) else run_length(run)
    room = entries * LONGEST_ENTRY + head_starts[samples] - head_starts[0]
    text: Bytes = np.empty(room, np.uint8)
    out: BytePtr = cython.address(text[0])
    at: Index = 0
    with cython.nogil:
        for sample in range(samples):
            size: Index = head_starts[sample + 1] - head_starts[sample]
            memcpy(out + at, cython.address(heads[head_starts[sample]]), size)
            at += size
            for index in range(starts[sample], starts[sample + 1]):
                run = runs[index]
                start: Index = run_start(run)
                while start < run_stop(run):
                    stop: Index = run_stop(run) if has_length(run) else start + 1
                    if stretch_of[stop - 1] != stretch_of[start]:
                        stop = start + 1
                        while stretch_of[stop] == stretch_of[start]:
                            stop += 1
                    out[at] = run_code(run)
                    at = put_field(out, at + 1, positions[start])
                    if has_length(run):
                        at = put_field(out, at, stop - start)
                    out[at] = ord("\n")
                    at += 1
                    start = stop
    return np.asarray(text)[:at]


def bases_called(columns: CodeRows) -> np.ndarray:
    """For each site, the union of its cells, which are sets of bases; a full one is missing."""
    unions: Bytes = np.zeros(columns.shape[0], np.uint8)
    with cython.nogil:
        for site in range(columns.shape[0]):
            union: cython.ushort = 0
            for sample in range(columns.shape[1]):
                union |= columns[site, sample] if columns[site, sample] != ANY_BASE else 0
            unions[site] = union
    return np.asarray(unions)


def vcf_records(
    columns: CodeRows,
    heads: Text,
    head_starts: Longs,
    first_cells: Longs,
    cells: Words,
    sizes: Text,
) -> np.ndarray:
    """Each site's head and genotypes.

    A set of bases has the text cells[first_cells[site] + set], of which `sizes` bytes count.
    """
    sites: Index = columns.shape[0]
    room = sites * (columns.shape[1] * LONGEST_CELL + 1) + head_starts[sites] + cython.sizeof(Word)
    text: Bytes = np.empty(room, np.uint8)
    out: BytePtr = cython.address(text[0])
    at: Index = 0
    with cython.nogil:
        for site in range(sites):
            size: Index = head_starts[site + 1] - head_starts[site]
            memcpy(out + at, cython.address(heads[head_starts[site]]), size)
            at += size
            for sample in range(columns.shape[1]):
                cell: Index = first_cells[site] + columns[site, sample]
                memcpy(out + at, cython.address(cells[cell]), cython.sizeof(Word))
                at += sizes[cell]
            out[at] = ord("\n")
            at += 1
    return np.asarray(text)[:at]
