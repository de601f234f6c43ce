cimport cython
from parstools.kernels.search.links cimport Links
from parstools.kernels.types cimport Index, Long, Word, Words

@cython.final
cdef class Veto:
    cdef Words keys  # of the forbidden splits
    cdef bint is_set
    cdef Index tolerated  # how many of them a tree may have, while it is escaping from them
    cdef Long questions  # asked so far

    cpdef void forbid(self, object keys)
    cdef bint names(self, Word key) noexcept nogil
    cdef Index count(self, Links links) noexcept nogil

    cdef inline bint forbids(self, Links links) noexcept nogil:
        return self.is_set and self.count(links) > self.tolerated
