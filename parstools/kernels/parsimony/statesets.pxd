cimport cython
from parstools.kernels.parsimony.planes cimport Layout
from parstools.kernels.types cimport Index, WordPtr

@cython.final
cdef class StateSets:
    cdef readonly object rows, depths, lane_depths, shifts
    cdef readonly Index count
    cdef Layout layout
    cdef WordPtr first_row

    cdef inline WordPtr row(self, Index index) noexcept nogil:
        return self.first_row + index * self.layout.width
