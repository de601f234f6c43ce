cimport cython
from parstools.kernels.sparse.finder cimport Finder
from parstools.kernels.sparse.genome cimport Genome
from parstools.kernels.sparse.grafts cimport Grafter
from parstools.kernels.sparse.hartigan cimport Hartigan
from parstools.kernels.sparse.index cimport GainIndex
from parstools.kernels.sparse.tree cimport MutationTree
from parstools.kernels.types cimport Index, Ints, Long

cdef struct Place:
    Index node
    bint is_on_branch  # above the node, or else as its child

@cython.final
cdef class Placer:
    cdef MutationTree tree
    cdef Hartigan hartigan
    cdef GainIndex index
    cdef Finder finder
    cdef Grafter grafter
    cdef Genome swayed  # lists the sites at which the last graft may alter the reconstructions
    cdef Genome passed  # and those that a walk to the root has met
    cdef Ints ranks  # by node, rising among siblings
    cdef Long least_cost

    cdef bint comes_first(self, Index one, Index other) noexcept nogil
    cdef int choose(self, Index sample, Place* place) except -1 nogil
    cdef void list_swayed_sites(self, Place place) noexcept nogil
    cdef Index graft(self, Index sample, Place place) except -1 nogil
    cdef int refit(self, Index leaf) except -1 nogil
