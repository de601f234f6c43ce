"""Write an alignment's common sites as tiles of bit planes (see layouts.pxd)."""

import cython
import numpy as np
from cython.cimports.libc.string import memcpy
from cython.cimports.parstools.kernels.distances.layouts import (
    BINARY,
    MASKED,
    ONE_HOT,
    TILE,
    Group,
    Place,
    PlacePtr,
    Places,
    plane_count,
)
from cython.cimports.parstools.kernels.runs import Run, RunRows, run_code, run_start, run_stop
from cython.cimports.parstools.kernels.types import (
    Index,
    Ints,
    Word,
    WordPtr,
    WordRows,
    Words,
    bit_of,
)

from parstools.kernels.arrays import record_type

GROUP = record_type(Group(0, 0, 0, 0), np.int32)
PLACE = record_type(Place(0, 0, 0, 0, 0, 0), np.int32)
CODINGS = {"binary": BINARY, "masked": MASKED, "one hot": ONE_HOT}
SAMPLES_IN_TILE = TILE
NO_CODE = cython.declare(Index, -1)  # of a cell whose bits are all clear


def planes_for(depth: Index, coding: Index) -> int:
    return plane_count(depth, coding)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def binary_value(rows: RunRows, place: PlacePtr, code: Index) -> Word:
    """A cell's bits under BINARY or MASKED, the first plane's being the lowest."""
    if code == NO_CODE or rows.is_missing(code):
        return 0
    state: Index = rows.first_state(code)
    value: Word = state != place.lowest if place.depth == 1 else state
    return value | (place.coding == MASKED) << place.depth


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def toggle_one_hot(rows: RunRows, planes: WordPtr, place: PlacePtr, code: Index) -> cython.void:
    if code == NO_CODE:
        return
    if rows.is_missing(code):  # it allows every state
        for plane in range(place.depth):
            planes[plane] ^= bit_of(place.bit)
    for member in range(rows.offsets[code], rows.offsets[code + 1]):
        planes[rows.members[member]] ^= bit_of(place.bit)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def rewrite(rows: RunRows, row: WordPtr, place: PlacePtr, old: Index, new: Index) -> cython.void:
    """Change one cell from the code `old` to `new`."""
    planes: WordPtr = row + place.first_word
    if place.coding == ONE_HOT:
        toggle_one_hot(rows, planes, place, old)
        toggle_one_hot(rows, planes, place, new)
        return
    flips: Word = binary_value(rows, place, old) ^ binary_value(rows, place, new)
    plane: Index = plane_count(place.depth, place.coding)
    while plane:  # a range would be vectorised, which costs more than it saves on so few planes
        plane -= 1
        planes[plane] ^= (flips >> plane & 1) << place.bit


def fill_tiles(
    rows: RunRows,
    places: Places,
    ranks: Ints,
    blank: Words,
    tiles: WordRows,
    start: Index,
    stop: Index,
) -> None:
    """Write the samples from `start` to `stop`. ranks[site] counts the `places` before the site,
    and `blank` is a row that has no site yet. Row t * width + w of `tiles` is word w of tile t."""
    width: Index = blank.shape[0]
    reference_row: Words = np.array(blank)
    sample_row: Words = np.array(blank)
    usual: WordPtr = cython.address(reference_row[0])
    row: WordPtr = cython.address(sample_row[0])
    with cython.nogil:
        for rank in range(places.shape[0]):
            place: PlacePtr = cython.address(places[rank])
            rewrite(rows, usual, place, NO_CODE, rows.reference[place.site])
        for sample in range(start, stop):
            memcpy(row, usual, width * cython.sizeof(Word))
            for index in range(rows.starts[sample], rows.starts[sample + 1]):
                run: Run = rows.runs[index]
                for rank in range(ranks[run_start(run)], ranks[run_stop(run)]):
                    place = cython.address(places[rank])
                    rewrite(rows, row, place, rows.reference[place.site], run_code(run))
            for word in range(width):
                tiles[sample // TILE * width + word, sample % TILE] = row[word]
