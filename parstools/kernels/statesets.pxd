from parstools.kernels.types cimport Index, Layout, LayoutPtr, Long, WordPtr

cdef class Matrix:
    cdef readonly object rows, depths, shifts
    cdef readonly Index count
    cdef Layout layout
    cdef WordPtr cells

cdef Long weigh(WordPtr sites, WordPtr shifts) noexcept nogil
cdef Long join(LayoutPtr layout, WordPtr out, WordPtr left, WordPtr right) noexcept nogil
cdef bint rejoin(LayoutPtr layout, WordPtr out, WordPtr left, WordPtr right) noexcept nogil
cdef Long price(LayoutPtr layout, WordPtr left, WordPtr right, Long bound) noexcept nogil
cdef Long advance(LayoutPtr layout, WordPtr behind, WordPtr beside, WordPtr ahead, WordPtr out, WordPtr guest) noexcept nogil
cdef Index first_within(LayoutPtr layout, WordPtr guest, WordPtr* hosts, Index start, Index stop, Long bound) noexcept nogil
