from parstools.kernels.parsimony.planes cimport LayoutPtr
from parstools.kernels.types cimport Index, Long, WordPtr

cdef Long weigh(WordPtr sites, WordPtr shifts) noexcept nogil
cdef Long join(LayoutPtr layout, WordPtr out, WordPtr left, WordPtr right) noexcept nogil
cdef bint rejoin(LayoutPtr layout, WordPtr out, WordPtr left, WordPtr right) noexcept nogil
cdef void find_disjoint(
    LayoutPtr layout, Index block, WordPtr left, WordPtr right, WordPtr sites
) noexcept nogil
cdef Long price(LayoutPtr layout, WordPtr left, WordPtr right, Long bound) noexcept nogil
cdef Index first_within(
    LayoutPtr layout, WordPtr pruned, WordPtr targets, Index stride, Index count, Long bound
) noexcept nogil
cdef Long advance(
    LayoutPtr layout,
    WordPtr behind,
    WordPtr beside,
    WordPtr ahead,
    WordPtr first_join,
    WordPtr second_join,
    WordPtr pruned,
) noexcept nogil
cdef bint must_change(LayoutPtr layout, WordPtr* rows) noexcept nogil
