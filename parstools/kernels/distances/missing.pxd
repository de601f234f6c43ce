cimport cython
from parstools.kernels.distances.layouts cimport Count
from parstools.kernels.types cimport Index, Int, IntPtr, Ints, Longs, Word, WordPtr, Words, popcount

@cython.final
cdef class MissingCells:
    # By sample: its windows are windows[starts[sample]:starts[sample + 1]], each with its mask.
    cdef Longs starts
    cdef Ints windows
    cdef Words masks
    # The same by window, with the samples ascending.
    cdef readonly Longs window_starts
    cdef Ints window_samples
    cdef Words window_masks

    cdef Index lacked_by_both(self, Index one, Index other) noexcept nogil

cdef inline void add_missing(
    MissingCells cells, Count* row, Index width, Index window, Word sites, Int weight
) noexcept nogil:
    # To each of the first `width` samples add, times `weight`, how many `sites` it lacks.
    cdef Index start = cells.window_starts[window]
    cdef Index count = cells.window_starts[window + 1] - start
    cdef Index index
    if count == 0:
        return
    cdef IntPtr samples = &cells.window_samples[start]
    cdef WordPtr masks = &cells.window_masks[start]
    for index in range(count):
        if samples[index] >= width:
            break
        row[samples[index]] += weight * popcount(sites & masks[index])
