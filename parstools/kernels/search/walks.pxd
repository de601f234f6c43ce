cimport cython
from parstools.kernels.search.links cimport Move
from parstools.kernels.search.views cimport ScoredTree
from parstools.kernels.types cimport Index, Long, WordPtr

# A branch that a walk has reached.
cdef struct Stop:
    Long slot  # at its nearer end; NO_SLOT for the home of a side of a cut
    Long distance  # in branches
    Long cost  # of regrafting the pruned subtree there

cdef enum:
    NEAR_HOME = 0

@cython.final
cdef class Walker:
    cdef ScoredTree tree
    cdef Index radius
    cdef Index furthest  # for the walk in hand
    cdef Stop[::1] stops
    cdef Index count
    cdef Index cut  # the slot last surveyed
    cdef Index far_start  # the stops before this are on its own side, and the rest on the other
    cdef WordPtr near_view
    cdef WordPtr far_view
    # What has been done so far:
    cdef Long crossings  # of nodes
    cdef Long pairs_priced  # of a near stop and a far one

    cdef void survey(self, Index slot, Long cost, Long slack) noexcept nogil
    cdef void survey_for_leaf(self, Index leaf, Index start, Long slack) noexcept nogil
    cdef Index next_target(self, Index near, Index start, Index end, Long bound) noexcept nogil

    # Each stop has two spare views: what arrives at its branch, and the tree rooted on it.
    cdef inline WordPtr arriving(self, Index stop) noexcept nogil:
        return self.tree.spare(2 * stop)

    cdef inline WordPtr rooted_at(self, Index stop) noexcept nogil:
        if stop == NEAR_HOME:
            return self.near_view
        return self.far_view if stop == self.far_start else self.tree.spare(2 * stop + 1)

    cdef inline Move move(self, Index near, Index far) noexcept nogil:
        return Move(self.cut, self.stops[near].slot, self.stops[far].slot)
