"""Support values from the text of inner labels."""

import cython
import numpy as np
from cython.cimports.libc.math import NAN
from cython.cimports.parstools.kernels.text.numbers import read_number
from cython.cimports.parstools.kernels.types import Index, Real, RealPtr, RealRows, TextPtr

MOST_MEASURES = cython.declare(Index, 8)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def read_label(text: TextPtr, size: Index, values: RealPtr) -> Index:
    """Returns how many measures the label has, or 0 if it is not a list of them."""
    at: Index = 0
    for measure in range(MOST_MEASURES):
        while at < size and text[at] == ord(" "):
            at += 1
        stop: Index = read_number(text, at, size, values + measure) if at < size else at
        if stop == at or not values[measure] >= 0:
            return 0
        at = stop
        while at < size and (text[at] == ord(" ") or text[at] == ord("%")):
            at += 1
        if at == size:
            return measure + 1
        if text[at] != ord("/"):
            return 0
        at += 1
    return 0


def read_measures(labels: list) -> np.ndarray:
    """A row for each label: the numbers from 0 up in one such as 0.9, 95% or 80.5/95, and then
    NaN. A label of any other form has only NaN."""
    result = np.full((len(labels), 1), NAN)
    table: RealRows = result
    values = cython.declare(Real[8])  # MOST_MEASURES
    row: Index
    for row in range(len(labels)):
        label: bytes = labels[row].encode()
        count: Index = read_label(label, len(label), values)
        if count > table.shape[1]:
            result = np.pad(result, [(0, 0), (0, count - table.shape[1])], constant_values=NAN)
            table = result
        for measure in range(count):
            table[row, measure] = values[measure]
    return result
