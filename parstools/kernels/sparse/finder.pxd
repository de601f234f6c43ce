cimport cython
from parstools.kernels.sparse.genome cimport Genome
from parstools.kernels.sparse.index cimport GainIndex, Range
from parstools.kernels.sparse.tree cimport MutationTree
from parstools.kernels.types cimport Index, Int, Ints, Long, Longs, Word

# What joining the query to a node, or to the branch above it, adds to the length.
cdef struct Price:
    Long at_node
    Long on_branch
    Long priced_for  # the numbers of queries
    Long searched_for

# A site at which the query differs from a node, and the gains below that node.
cdef struct Lead:
    Int site
    Int first_gain
    Int gain_stop

@cython.final
cdef class Finder:
    cdef MutationTree tree
    cdef GainIndex index
    cdef Genome query
    cdef Long query_number
    cdef Long base_cost
    cdef Price[::1] prices  # by node
    cdef Ints path
    cdef Lead[::1] leads  # a stack, with a list for each node whose search is under way
    cdef Index lead_count
    cdef Longs met_by  # by site: the last walk that met it
    cdef Long walk_number
    cdef Range barred
    cdef Long bound, slack
    cdef Ints found  # nodes whose branches were within the bound
    cdef Index found_count

    cdef void begin(self) noexcept nogil
    cdef Price price(self, Index node) noexcept nogil
    cdef Long add_lead(self, Index site, Range gains, Index node) except -1 nogil
    cdef Long gather(self, Index node, Index top, Range top_leads, Long lost) except -1 nogil
    cdef void bring_forward(self, Index place, Index stop) noexcept nogil
    cdef Long unmet(self, Word wanted, Index gain) noexcept nogil
    cdef int search_below(self, Index node, Index top, Range top_leads, Long lost) except -1 nogil
    cdef int search(self, Index top, Long bound, Long slack, Index barred) except -1 nogil
