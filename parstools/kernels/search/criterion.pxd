from parstools.kernels.search.randomness cimport Random
from parstools.kernels.types cimport Index, Ints, Long, WordPtr, WordRows

cdef class Criterion:
    cdef readonly Index leaves
    cdef readonly Index width  # of a view, in words

    cdef void write_leaves(self, WordRows views, Index halvings, Random random)
    cdef Criterion with_leaves(self, WordRows views, Ints slots)
    cdef Long join(self, WordPtr out, WordPtr left, WordPtr right) noexcept nogil
    cdef bint rejoin(self, WordPtr out, WordPtr left, WordPtr right) noexcept nogil
    cdef Long price(self, WordPtr left, WordPtr right, Long bound) noexcept nogil
    cdef Index first_within(
        self, WordPtr pruned, WordPtr targets, Index stride, Index count, Long bound
    ) noexcept nogil
    cdef Long advance(
        self, WordPtr behind, WordPtr beside, WordPtr ahead, WordPtr out, WordPtr pruned
    ) noexcept nogil
