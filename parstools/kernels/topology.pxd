from parstools.kernels.statesets cimport Matrix
from parstools.kernels.types cimport BytePtr, Index, IntPtr, Layout, Long, Word, WordPtr

cdef class Topology:
    cdef readonly Matrix matrix
    cdef readonly Index leaves, slots
    cdef readonly Long length
    cdef readonly object links
    cdef list arrays
    cdef Layout layout
    cdef Word state
    cdef Index anchor, waiting_from, waiting_to
    cdef IntPtr back
    cdef IntPtr turn
    cdef IntPtr order
    cdef IntPtr waiting
    cdef BytePtr is_waiting
    cdef BytePtr touched
    cdef WordPtr views
    cdef WordPtr spare
    cdef WordPtr keys

    cdef IntPtr new_ints(self, Index count) except *
    cdef WordPtr new_rows(self, Index count) except *
    cdef Word random(self) noexcept nogil
    cdef Index below(self, Index limit) noexcept nogil
    cdef Index traverse(self, IntPtr back, IntPtr order) noexcept nogil
    cdef void find_keys(self, IntPtr back, IntPtr order, WordPtr keys) noexcept nogil
    cdef void refresh(self) noexcept nogil
    cdef void link(self, Index one, Index other) noexcept nogil
    cdef void settle(self) noexcept nogil
    cdef void lift(self, Index slot) noexcept nogil
    cdef void plant(self, Index slot, Index branch) noexcept nogil
    cdef void begin(self, Index one, Index other) noexcept nogil
    cdef Word signature(self, bint collapse) noexcept nogil
