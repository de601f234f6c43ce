cimport cython
from parstools.kernels.parsimony.planes cimport Layout
from parstools.kernels.parsimony.statesets cimport StateSets
from parstools.kernels.trees.children cimport Children
from parstools.kernels.types cimport Index, Ints, Long, WordPtr, WordRows

@cython.final
cdef class Scorer:
    cdef StateSets sets
    cdef readonly Index capacity
    cdef Index node_count
    cdef Ints parent
    cdef Ints rows
    cdef Children children
    cdef Layout block  # of the one block in hand
    cdef Index block_start  # its first word in a leaf's row
    cdef WordRows inner_sets
    cdef WordRows votes  # by binary digit: the digit of each state's count, at each site
    cdef WordRows most_votes  # by binary digit: the digit of the highest count, at each site

    cdef void select(self, Index block, Index block_start) noexcept nogil
    cdef Long vote(self, Index node, WordPtr lower) noexcept nogil

    cdef inline WordPtr upper(self, Index node) noexcept nogil:
        if self.children.is_leaf(node):
            return self.sets.row(self.rows[node]) + self.block_start
        return &self.inner_sets[0, 0] + node * self.block.width
