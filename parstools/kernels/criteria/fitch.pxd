from parstools.kernels.parsimony.planes cimport LayoutPtr
from parstools.kernels.parsimony.statesets cimport StateSets
from parstools.kernels.criteria.criterion cimport Criterion, Quartet, StepPtr
from parstools.kernels.search.randomness cimport Random
from parstools.kernels.types cimport Index, Ints, Long, WordPtr, WordRows

cdef class Fitch(Criterion):
    cdef readonly StateSets sets
    cdef LayoutPtr layout
    cdef bint can_be_muted

    cdef void write_leaves(self, WordRows views, Index halvings, Random random)
    cdef Criterion with_leaves(self, WordRows views, Ints slots)
    cdef bint join(self, WordPtr out, WordPtr left, WordPtr right) noexcept nogil
    cdef Long price(self, WordPtr left, WordPtr right, Long bound) noexcept nogil
    cdef Index first_within(
        self, WordPtr pruned, WordPtr targets, Index stride, Index count, Long bound
    ) noexcept nogil
    cdef Long advance(self, StepPtr step, Long bound) noexcept nogil
    cdef bint must_change(self, Quartet around) noexcept nogil
