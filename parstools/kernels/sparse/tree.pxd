cimport cython
from parstools.kernels.sparse.layouts cimport NONE, Mutation, Mutations, Nodes, NRun, NRuns
from parstools.kernels.sparse.rows cimport SparseRows
from parstools.kernels.types cimport Index, Ints, Long

@cython.final
cdef class MutationTree:
    cdef readonly SparseRows rows
    cdef readonly Index node_count, room, root
    cdef Nodes nodes
    cdef Mutations mutations
    cdef Index mutation_count
    cdef Index first_free  # of the removed mutations, which are linked by `next_at_site`
    cdef Ints first_at_site
    cdef NRuns n_runs
    cdef Index n_run_count

    cdef Index add_node(self, Index sample) except -1 nogil
    cdef void link(self, Index node, Index parent) noexcept nogil
    cdef void unlink(self, Index node) noexcept nogil
    cdef void substitute(self, Index node, Index other) noexcept nogil
    cdef int add_n_run(self, NRun run) except -1 nogil
    cdef int admit(self, Index child) except -1 nogil
    cdef int add_mutation(self, Mutation mutation) except -1 nogil
    cdef void remove_mutation(self, Index at) noexcept nogil
    cdef void clear_branch(self, Index node) noexcept nogil
    cdef void clear_site(self, Index site) noexcept nogil
    cdef void free_first(self, Index site) noexcept nogil
    cdef void withdraw(self, Index leaf) noexcept nogil
    cdef Long branch_length(self, Index node) noexcept nogil
    cdef bint is_within(self, Index node, Index top) noexcept nogil

    cdef inline bint is_leaf(self, Index node) noexcept nogil:
        return self.nodes[node].sample != NONE

    cdef inline Index parent(self, Index node) noexcept nogil:
        return self.nodes[node].parent

    cdef inline bint is_missing(self, Index node, Index site) noexcept nogil:
        cdef Index low = self.nodes[node].first_n_run, high = self.nodes[node].n_run_stop, middle
        while low < high:
            middle = (low + high) // 2
            if self.n_runs[middle].stop <= site:
                low = middle + 1
            elif self.n_runs[middle].start > site:
                high = middle
            else:
                return True
        return False

    # In the preorder of the subtree of `top`: the first node that is not below `node`, or NONE.
    cdef inline Index after_subtree(self, Index node, Index top) noexcept nogil:
        while node != top and self.nodes[node].next_sibling == NONE:
            node = self.nodes[node].parent
        return NONE if node == top else self.nodes[node].next_sibling

    cdef inline Index after(self, Index node, Index top) noexcept nogil:
        cdef Index child = self.nodes[node].first_child
        return self.after_subtree(node, top) if child == NONE else child
