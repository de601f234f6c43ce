# The records of the distance engine. methods/distances/hamming.py says how they fit together.
from libc.stdint cimport int32_t, uint8_t
from parstools.kernels.runs cimport RunRows
from parstools.kernels.types cimport Index, Int, Vector, Word

# What a row holds. Counts are bytes only if all are below 255, and are summed modulo 256.
ctypedef fused Count:
    uint8_t
    int32_t

ctypedef fused Distance:
    uint8_t
    int32_t
    double

# Rows are searched a stretch at a time, by one vector test.
cdef enum:
    STRETCH = 64
    STRETCH_WORDS = 8

ctypedef Word StretchFlags[STRETCH_WORDS]  # a byte for each, 0 or 1

cdef inline Word flags_as_bits(Word* flags) noexcept nogil:
    cdef Word bits = 0
    cdef Index word
    for word in range(STRETCH_WORDS):
        bits |= flags[word]
    if bits == 0:
        return 0
    bits = 0
    for word in range(STRETCH_WORDS):  # the product gathers eight flags in its top byte
        bits |= (flags[word] * 0x0102040810204080ULL >> 56) << 8 * word
    return bits

# A cell holds a code, which stands for a set of states; it is called unless that is empty. Runs
# hold the cells that differ from a reference row (model/alignment.py).

# A summary of the states of one code, or of all the codes at a site.
cdef struct Contents:
    Int state_bits  # a bit for each state; those from LAST_STATE_BIT up share one
    Int lowest  # state
    Int highest
    Int has_set

ctypedef Contents[::1] ContentsList

cdef inline bint cells_differ(RunRows rows, Index one, Index other) noexcept nogil:
    # Whether two codes are both called, and have no state in common.
    cdef Index own = rows.offsets[one], theirs = rows.offsets[other]
    if rows.is_missing(one) or rows.is_missing(other):
        return False
    while own < rows.offsets[one + 1] and theirs < rows.offsets[other + 1]:
        if rows.members[own] == rows.members[theirs]:
            return False
        if rows.members[own] < rows.members[theirs]:
            own += 1
        else:
            theirs += 1
    return True

# In the index, a group is the samples that have one called code, not the reference's, at one site.
cdef struct Holders:
    Int code
    Int differs  # from the reference
    Int column  # what this cell adds to a row, or NO_COLUMN

ctypedef Holders[::1] HoldersList

# A column has two bits for each sample, which hold 1 more than what it adds to that sample's count.
# Sample 256b + 64q + i is in byte 64b + i, at bits 2q and 2q + 1.
cdef enum:
    NO_COLUMN = -1
    BLOCK_SAMPLES = 256
    BLOCK_BYTES = 64
    BLOCK_WORDS = 8
    BLOCK_VECTORS = 16  # of sums, at the narrowest
    QUARTERS = 4
    BAND_SAMPLES = 16384  # whole blocks, whose part of a row stays in the nearest cache

ctypedef Vector BlockSums[BLOCK_VECTORS]
ctypedef Vector QuarterSums[QUARTERS]

# Steps towards a row: add a column, or `weight` for some samples, or for those missing at a site.
cdef struct Packed:
    Index column
    Index flip  # all bits, to subtract it

cdef struct Listed:
    Index start  # the first group, and the one after the last
    Index stop
    Index weight

cdef struct Lacking:
    Index site
    Index weight

ctypedef Packed[::1] PackedSteps
ctypedef Listed[::1] ListedSteps
ctypedef Lacking[::1] LackingSteps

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
