from libc.stdint cimport uint8_t, uint32_t
from parstools.kernels.criteria.criterion cimport Criterion, Quartet
from parstools.kernels.search.randomness cimport Random
from parstools.kernels.types cimport (
    ByteRows, Bytes, Index, Ints, Long, Longs, Word, WordPtr, WordRows
)

ctypedef uint8_t* NarrowPtr
ctypedef uint32_t* WidePtr

ctypedef fused CostPtr:
    NarrowPtr
    WidePtr

cdef enum:
    MOST_STATES = 128

# A plane for each state.
ctypedef Word Block[8 * MOST_STATES]

cdef class Sankoff(Criterion):
    cdef readonly object rows, blocks
    cdef bint is_narrow
    cdef Index lanes  # the sites in a block
    cdef Ints depths
    cdef Longs matrix_starts
    cdef WordRows matrices
    cdef Longs units
    cdef ByteRows copies

    cdef Sankoff on_rows(self, object rows)
    cdef Long weigh(self, Index block, WordPtr steps, Long action) noexcept nogil
    cdef Long add_up(self, WordPtr left, WordPtr right, Long bound, Long action) noexcept nogil

    cdef void write_leaves(self, WordRows views, Index halvings, Random random)
    cdef Criterion with_leaves(self, WordRows views, Ints slots)
    cdef bint join(self, WordPtr out, WordPtr left, WordPtr right) noexcept nogil
    cdef Long price(self, WordPtr left, WordPtr right, Long bound) noexcept nogil
    cdef Long tally(self, WordPtr left, WordPtr right, Long action) noexcept nogil
    cdef bint must_change(self, Quartet around) noexcept nogil

    cdef inline Long cost_in(self, WordPtr planes, Index index) noexcept nogil:
        return (<NarrowPtr> planes)[index] if self.is_narrow else (<WidePtr> planes)[index]
