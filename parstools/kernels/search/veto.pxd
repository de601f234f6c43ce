from parstools.kernels.search.links cimport Links

cdef class Veto:
    cdef object rule

    cdef bint forbids(self, Links links) noexcept nogil
