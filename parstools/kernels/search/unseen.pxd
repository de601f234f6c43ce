cimport cython
from parstools.kernels.parsimony.planes cimport LayoutPtr
from parstools.kernels.parsimony.statesets cimport StateSets
from parstools.kernels.types cimport Index, Long, WordRows

@cython.final
cdef class UnseenStates:
    cdef StateSets sets
    cdef LayoutPtr layout
    cdef WordRows allowed  # by leaf: its sets, but empty where it is missing
    cdef WordRows unseen  # by the number of leaves placed

    cdef void begin(self, Index one, Index other) noexcept nogil
    cdef Long place(self, Index leaf, Index placed) noexcept nogil
