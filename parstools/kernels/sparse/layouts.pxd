# The records of the sparse engine. Sites are those that vary, numbered from 0.
from parstools.kernels.types cimport Int, Long

# A set, with a bit for each state. The sign bit stands for none, and is set in ANY alone.
ctypedef Int States

cdef enum:
    ANY = -1
    STATE_BITS = 31
    NONE = -1  # no node, sample or mutation

cdef inline States lowest_state(States states) noexcept nogil:
    return states & -states

cdef inline bint has_several(States states) noexcept nogil:
    return states != lowest_state(states)

# A called cell that is not the base state. `place` is its site in a row, and its leaf in a column.
cdef struct Call:
    Int place
    States states

cdef struct NRun:
    Int start
    Int stop

cdef struct Node:
    Int parent
    Int first_child
    Int next_sibling
    Int previous_sibling  # of a first child, the last
    Int sample
    Int first_mutation
    Int height  # more than any child's
    Int first_n_run  # the sites at which every sample below is missing
    Int n_run_stop

# What happens at one site on the branch above a node. The root hangs from the base sequence, at
# no cost. Where a branch lists nothing, both its ends have the same state and the same choices.
cdef struct Mutation:
    Int node  # NONE once it is removed
    Int site
    # In the reconstruction that is kept. A leaf's `new` is its cell. A mixed cell is always
    # listed, and is no change if it allows `old`.
    States old
    States new
    # The states that the two ends may have at no more cost.
    States above
    States below
    Int next_on_branch
    Int next_at_site

cdef inline bint is_change(Mutation mutation) noexcept nogil:
    return not mutation.old & mutation.new

# A subtree could go on the branch above `place`.
cdef struct Move:
    Long node
    Long place
    Long added  # to the length
    Long enters  # whether it could as well be a child of `place`

ctypedef Move[::1] Moves
ctypedef Call[::1] Calls
ctypedef NRun[::1] NRuns
ctypedef Node[::1] Nodes
ctypedef Mutation[::1] Mutations
