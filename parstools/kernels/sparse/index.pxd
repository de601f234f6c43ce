cimport cython
from parstools.kernels.hashing cimport GOLDEN_STEP
from parstools.kernels.sparse.layouts cimport States
from parstools.kernels.sparse.tree cimport MutationTree
from parstools.kernels.types cimport Index, Int, Ints, Word, Words

cdef struct Range:
    Int start
    Int stop

# A branch at whose lower end a site may have states that it cannot have at the upper.
cdef struct Gain:
    Int key
    Int node
    States states

cdef inline Word bit_for(Index site) noexcept nogil:
    return <Word> 1 << (site * GOLDEN_STEP >> 58)

@cython.final
cdef class GainIndex:
    cdef MutationTree tree
    cdef Range[::1] keys  # by node: its own, and those of its subtree
    cdef Range[::1] of_site  # among the gains
    cdef Ints room_of_site
    cdef Gain[::1] gains
    cdef Index gain_count
    # By gain: `bit_for` each site that is listed above its branch, on it or below it.
    cdef Words sketches
    cdef bint has_sketches

    cdef int rebuild(self) except -1
    cdef int sketch(self) except -1
    cdef int update_site(self, Index site) except -1 nogil

    cdef inline Index first_from(self, Index low, Index high, Index key) noexcept nogil:
        cdef Index middle
        while low < high:
            middle = (low + high) >> 1
            if self.gains[middle].key < key:
                low = middle + 1
            else:
                high = middle
        return low

    # Those of one site's `gains` that have the keys of a node's subtree.
    cdef inline Range within(self, Range gains, Index node) noexcept nogil:
        gains.start = self.first_from(gains.start, gains.stop, self.keys[node].start)
        if gains.start < gains.stop and self.gains[gains.start].key >= self.keys[node].stop:
            gains.stop = gains.start
        gains.stop = self.first_from(gains.start, gains.stop, self.keys[node].stop)
        return gains
