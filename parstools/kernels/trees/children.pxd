cimport cython
from parstools.kernels.types cimport Index, IntPtr

cdef enum:
    NO_NODE = -1

@cython.final
cdef class Children:
    cdef IntPtr first  # by node; NO_NODE for a leaf
    cdef IntPtr next_sibling  # by node; NO_NODE for a last child and for the root

    cdef void find(self, IntPtr parent, Index count) noexcept nogil

    cdef inline bint is_leaf(self, Index node) noexcept nogil:
        return self.first[node] == NO_NODE
