cimport cython
from parstools.kernels.sparse.layouts cimport STATE_BITS, Mutations, States
from parstools.kernels.sparse.tree cimport MutationTree
from parstools.kernels.types cimport Index, Int, Ints, Long, Words

# A node at the site in hand.
cdef struct Visit:
    Int node
    States former, former_above  # its state and its parent's, in the reconstruction that was given
    States upper, lower
    States optimal, chosen
    # Children whose upper sets are not just `former`, as a list of visits.
    Int first_dissenter, next_dissenter
    Int dissents
    Int next_at_height

@cython.final
cdef class Hartigan:
    cdef MutationTree tree
    cdef States keeps_lower
    cdef bint lists_alternatives
    cdef Ints preferred
    cdef Index site
    cdef Visit[::1] visits
    cdef Index visit_count
    cdef Ints visit_of  # by node, or NONE
    cdef Ints first_at_height
    cdef Words waiting_heights  # a bit for each that has visits
    cdef Ints ascent  # the visits of the pass up, in order
    cdef Int votes[STATE_BITS]
    cdef Mutations found
    cdef Index found_count

    cdef Index add_visit(self, Index node, States former, States former_above) noexcept nogil
    cdef Index enqueue(self, Index node, States former, States former_above) noexcept nogil
    cdef Index vote(self, Index visit) noexcept nogil
    cdef Long ascend(self) noexcept nogil
    cdef int settle(self, Index visit) except -1 nogil
    cdef int descend(self) except -1 nogil
    cdef void forget(self) noexcept nogil
    cdef Long refit(self, Index site) except -1 nogil
