cimport cython
from parstools.kernels.criteria.criterion cimport Criterion
from parstools.kernels.search.links cimport Links, Move
from parstools.kernels.search.veto cimport Veto
from parstools.kernels.types cimport (
    BytePtr, Bytes, Index, IntPtr, Ints, Long, Word, WordPtr, WordRows
)

# A ScoredTree's queue while it is in use. Its ends count on, and `wrap` turns them into places.
cdef struct Queue:
    IntPtr slots
    BytePtr is_queued
    IntPtr turn
    Index wrap
    Index start
    Index stop

ctypedef Queue* QueuePtr

@cython.final
cdef class ScoredTree:
    cdef Links links
    cdef Criterion criterion
    cdef Veto veto
    cdef Long length
    cdef Index width
    cdef WordRows views  # by slot
    cdef WordRows scratch  # two views for each slot, for whoever is working on the tree
    cdef Bytes touched  # by slot: whether its view or its branch changed since it was last cut
    # The slots whose views are out of date, as a circular queue whose size is a power of two.
    cdef Ints stale
    cdef Bytes is_queued  # by slot. Leaves always count as queued, so that they never are.

    cdef void refresh(self) noexcept nogil
    cdef bint allows(self, Move move) noexcept nogil
    cdef bint settle_if_allowed(self, Long added_length) noexcept nogil
    cdef void settle(self, Long added_length) noexcept nogil
    cdef Long cut(self, Index slot) noexcept nogil
    cdef void mend(self, Index slot) noexcept nogil
    cdef bint can_change(self, Index slot) noexcept nogil
    cdef bint must_change(self, Index slot) noexcept nogil
    cdef Word shape(self, bint collapse) noexcept nogil

    cdef inline WordPtr view(self, Index slot) noexcept nogil:
        return &self.views[0, 0] + slot * self.width

    cdef inline WordPtr spare(self, Index row) noexcept nogil:
        return &self.scratch[0, 0] + row * self.width
