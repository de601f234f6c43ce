from parstools.kernels.search.randomness cimport Random
from parstools.kernels.types cimport Index, Ints, Long, WordPtr, WordRows

# What `tally` does with some changes.
cdef enum:
    REMOVE = -1
    PRICE = 0
    ADD = 1

# The views of the four subtrees around an inner branch: two at one end, then two at the other.
cdef struct Quartet:
    WordPtr views[4]

# One step of a walk: across a node from `behind`, onto the branch that leads `ahead`.
cdef struct Step:
    WordPtr behind
    WordPtr beside
    WordPtr ahead
    WordPtr arriving  # takes the join of `behind` and `beside`
    WordPtr rooted  # takes the join of that and `ahead`: the tree rooted on the branch
    WordPtr pruned

ctypedef Step* StepPtr

cdef class Criterion:
    cdef readonly Index leaves
    cdef readonly Index width  # of a view, in words
    cdef readonly Index join_cost  # roughly, as the width of a Fitch view that takes as long
    cdef readonly bint is_additive

    cdef Criterion for_one_tree(self)
    cdef void write_leaves(self, WordRows views, Index halvings, Random random)
    cdef Criterion with_leaves(self, WordRows views, Ints slots)
    cdef void continue_from(self, Criterion whole)
    cdef bint join(self, WordPtr out, WordPtr left, WordPtr right) noexcept nogil
    cdef Long price(self, WordPtr left, WordPtr right, Long bound) noexcept nogil
    cdef void forget(self) noexcept nogil
    cdef Long tally(self, WordPtr left, WordPtr right, Long action) noexcept nogil
    cdef Index first_within(
        self, WordPtr pruned, WordPtr targets, Index stride, Index count, Long bound
    ) noexcept nogil
    cdef Long advance(self, StepPtr step, Long bound) noexcept nogil
    cdef bint must_change(self, Quartet around) noexcept nogil
