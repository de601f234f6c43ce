# A run is a stretch of equal cells in one row, packed into a word: from the top, 32 bits for its
# first site, 16 for its length and 16 for its code.
cimport cython
from parstools.kernels.types cimport Codes, Index, Ints, Longs, Word, Words

ctypedef Word Run

cdef enum:
    LONGEST_RUN = 0xFFFF

cdef inline Run make_run(Index start, Index length, Index code) noexcept nogil:
    return <Word> start << 32 | <Word> length << 16 | code

cdef inline Index run_start(Run run) noexcept nogil:
    return run >> 32

cdef inline Index run_length(Run run) noexcept nogil:
    return run >> 16 & 0xFFFF

cdef inline Index run_stop(Run run) noexcept nogil:
    return run_start(run) + run_length(run)

cdef inline Index run_code(Run run) noexcept nogil:
    return run & 0xFFFF

@cython.final
cdef class RunRows:
    cdef Index samples, sites
    cdef Longs starts
    cdef Words runs
    cdef Codes reference
    cdef Ints offsets, members

    cdef inline bint is_missing(self, Index code) noexcept nogil:
        return self.offsets[code + 1] == self.offsets[code]

    cdef inline Index first_state(self, Index code) noexcept nogil:
        return self.members[self.offsets[code]]
