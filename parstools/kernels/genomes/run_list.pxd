cimport cython
from parstools.kernels.types cimport Index, Words

@cython.final
cdef class RunList:
    cdef Words runs
    cdef Index count
    cdef Index row_start  # the first run of the row being written

    cdef int add(self, Index start, Index stop, Index code) except -1 nogil
    cdef Index end_row(self) noexcept nogil
    cdef object finish(self)
