cimport cython
from parstools.kernels.types cimport Index, Int, Ints, Word, Words

cdef enum:
    NO_SLOT = -1

# Cut the branch of the slot `cut`, and move that slot's node into the branch of the slot `near`,
# and the node at the other end into the branch of `far`. NO_SLOT leaves a node where it is.
cdef struct Move:
    Index cut
    Index near
    Index far

cdef struct Edit:
    Int slot
    Int old_back

cdef inline Index slot_count(Index leaves) noexcept nogil:
    return leaves + 3 * (leaves - 2)

cdef inline Index turned(Index slot, Index leaves) noexcept nogil:
    return slot - 2 if (slot - leaves) % 3 == 2 else slot + 1

@cython.final
cdef class Links:
    cdef readonly Index leaves, slots
    cdef readonly object array  # the NumPy array behind `back`
    cdef Ints back  # by slot: the slot at the other end of its branch
    cdef Ints turn  # by slot: the next slot of its node, which for a leaf is itself
    cdef Index anchor  # the leaf from which `traverse` starts
    cdef Ints order
    cdef Words leaf_keys  # in a sector, of the subtrees that its leaves stand for
    cdef Words keys
    cdef Edit[::1] edits
    cdef Index edit_count

    cdef void load(self, Ints links) noexcept nogil
    cdef void begin(self, Index one, Index other) noexcept nogil
    cdef void link(self, Index one, Index other) noexcept nogil
    cdef void prune(self, Index slot) noexcept nogil
    cdef void regraft(self, Index slot, Index branch) noexcept nogil
    cdef void make(self, Move move) noexcept nogil
    cdef void add_leaf(self, Index leaf, Index node, Index branch) noexcept nogil
    cdef void remove_leaf(self, Index leaf) noexcept nogil
    cdef void undo(self) noexcept nogil
    cdef Index traverse(self) noexcept nogil
    cdef Index find_keys(self) noexcept nogil

    cdef inline bint is_inner(self, Index slot) noexcept nogil:
        return slot >= self.leaves

    # After find_keys, for a slot that it listed: a hash that is the same for both sides.
    cdef inline Word split_key(self, Index slot) noexcept nogil:
        cdef Word other_side = self.keys[self.order[0]] + self.leaf_keys[0] - self.keys[slot]
        return min(self.keys[slot], other_side)

    cdef inline Index first_slot(self, Index node) noexcept nogil:
        return self.leaves + 3 * node

    cdef inline Index node_of(self, Index slot) noexcept nogil:
        return (slot - self.leaves) // 3

    # Seen through an inner slot, its node has two children. These are the slots that face it.
    cdef inline Index left(self, Index slot) noexcept nogil:
        return self.back[self.turn[slot]]

    cdef inline Index right(self, Index slot) noexcept nogil:
        return self.back[self.turn[self.turn[slot]]]
