# The records of the distance engine. methods/distances/hamming.py says how they fit together.
from libc.stdint cimport uint32_t
from parstools.kernels.types cimport Index, Int, Word

# A cell holds a code, which stands for a set of states; it is called unless that is empty. Runs
# hold the cells that differ from a reference row (model/alignment.py).

# A summary of the states of one code, or of all the codes at a site.
cdef struct Contents:
    Int state_bits  # a bit for each state; those from LAST_STATE_BIT up share one
    Int lowest  # state
    Int highest
    Int has_set
    Int has_wide_code  # one that does not fit in an Entry

ctypedef Contents[::1] ContentsList

# A called cell of a rare site that is not the reference's. From the top: 23 bits for its sample,
# one that says whether its states are disjoint from the reference's, and 8 for its code.
ctypedef uint32_t Entry
ctypedef Entry* EntryPtr
ctypedef Entry[::1] Entries

cdef enum:
    NARROW_CODES = 256

cdef inline Entry make_entry(Index sample, bint differs, Index code) noexcept nogil:
    return sample << 9 | differs << 8 | code

cdef inline Index entry_sample(Entry entry) noexcept nogil:
    return entry >> 9

cdef inline Int entry_differs(Entry entry) noexcept nogil:
    return entry >> 8 & 1

cdef inline Index entry_code(Entry entry) noexcept nogil:
    return entry & 0xFF

# Common sites are bit planes. Each sample has a row of words, and each word is one plane of 64
# sites. A tile holds the rows of 32 samples with their words interleaved, so that one word of one
# sample meets the same word of 32 others in a few vector instructions.
cdef enum:
    TILE = 32

ctypedef Word TileWords[TILE]

# How a site's states are written in planes. A site's depth is its number of planes for states.
cdef enum:
    BINARY = 0  # the state's number; or at depth 1, whether it is other than the lowest
    MASKED = 1  # the same, then one more plane that marks the called cells
    # For sites with state sets: a plane for each state. Two cells differ unless some plane has
    # both, so a missing cell is in every plane, and so are the spare bits of a word in one.
    ONE_HOT = 2

cdef inline Index plane_count(Index depth, Index coding) noexcept nogil:
    return depth + (coding == MASKED)

# Sites of one coding and depth, which lie together in a row.
cdef struct Group:
    Int first_word
    Int stretches  # of 64 sites
    Int depth
    Int coding

ctypedef Group[::1] Groups

# Where in a row a site is.
cdef struct Place:
    Int site
    Int first_word  # its planes are this word and those after it
    Int bit
    Int depth
    Int coding
    Int lowest  # state

ctypedef Place* PlacePtr
ctypedef Place[::1] Places

# A sample near another, and one that joins two samples that are not near each other.
cdef struct Neighbour:
    Int sample
    Int distance

cdef struct Bridge:
    Int one  # -1 until one is found
    Int other
    Int distance

ctypedef Neighbour[::1] NeighbourList
ctypedef Bridge[::1] Bridges
