"""Each column of a table as codes of its own."""

import cython
from cython.cimports.parstools.kernels.types import CodeRows, Codes, Index, IntRows, Ints, Longs


def list_words(cells: IntRows, column: Index, places: Ints, found: Ints, codes: CodeRows) -> Index:
    """List a column's distinct cells in `found`, as indexes from 0 up, and return their number.

    Each cell's place in that list goes to `codes`. `places` has an entry for each word, which
    is -1 before and after.
    """
    count: Index = 0
    words: Index = places.shape[0]
    with cython.nogil:
        for row in range(cells.shape[0]):
            word: Index = cells[row, column]
            word += words if word < 0 else 0
            if places[word] < 0:
                places[word] = count
                found[count] = word
                count += 1
            codes[row, column] = places[word]
        for index in range(count):
            places[found[index]] = -1
    return count


def recode(codes: CodeRows, starts: Longs, table: Codes) -> None:
    """Replace each code by its entry in its column's stretch of `table`."""
    with cython.nogil:
        for row in range(codes.shape[0]):
            for column in range(codes.shape[1]):
                codes[row, column] = table[starts[column] + codes[row, column]]
