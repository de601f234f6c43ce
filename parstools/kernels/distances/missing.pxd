cimport cython
from parstools.kernels.types cimport Index, Int, IntPtr, Ints, Longs, Word, Words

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

    cdef void add_missing(
        self, IntPtr row, Index width, Index window, Word sites, Int sign
    ) noexcept nogil
