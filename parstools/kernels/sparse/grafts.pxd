cimport cython
from parstools.kernels.sparse.genome cimport Genome
from parstools.kernels.sparse.layouts cimport Mutation, States
from parstools.kernels.sparse.tree cimport MutationTree
from parstools.kernels.types cimport Index, Long

@cython.final
cdef class Grafter:
    cdef MutationTree tree
    cdef Genome scion  # what is to be grafted
    cdef Genome stock  # the node that it joins

    cdef int add(self, Index node, Index site, States old, States new) except -1 nogil
    cdef void spell_stock(self, Index node) noexcept nogil
    cdef Long shared_length(self, Index node) noexcept nogil
    cdef Long cost_on_branch(self, Index node) noexcept nogil
    cdef Long cost_at(self, Index node) noexcept nogil
    cdef Index split(self, Index node) except -1 nogil
    cdef int raise_shared(self, Index node) except -1 nogil
    cdef Index joint_on_branch(self, Index node) except -1 nogil
    cdef int join(self, Index node, Index joint) except -1 nogil

    # Whether the scion would save a change by joining below this mutation.
    cdef inline bint shares(self, Mutation mutation) noexcept nogil:
        cdef States allowed = self.scion.states[mutation.site]
        return not allowed & mutation.old and allowed & mutation.new != 0
