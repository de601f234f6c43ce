# How a row of state sets is laid out.
#
# A row is a series of blocks of 512 sites. A block has one plane of 512 bits for each state, and
# its depth is its number of planes. A site's bit is set in the planes of the states that it allows.
# Every site has at least one state: a missing cell has them all, and padding has the first.
# The 8 words of a plane are its lanes. All 64 sites of a lane weigh the same power of two.
#
# In a small matrix most of a block is padding, and few sites need all its planes. So a search
# skips the vectors that lie deeper than any site of their lanes, and leaves them as they were.
from parstools.kernels.types cimport VECTOR_BYTES, WORD_BITS, Index, IntPtr, Vector, Word, WordPtr

cdef enum:
    LANES = 8
    PLANE_BYTES = 8 * LANES
    BLOCK_SITES = WORD_BITS * LANES

ctypedef Word Plane[LANES]

# A plane as vectors, of which there are 1, 2 or 4.
cdef extern from * nogil:
    enum: PLANE_VECTORS "(64 / VECTOR_BYTES)"
    enum: VECTOR_LANES "(VECTOR_BYTES / 8)"

ctypedef Vector VectorPlane[PLANE_VECTORS]

ctypedef struct Layout:
    Index blocks
    Index width  # of a row, in words
    IntPtr depths  # by block
    IntPtr lane_depths  # by block and lane: the planes in use, there or later in the block
    WordPtr shifts  # by block and lane: a site weighs 2**shift

ctypedef Layout* LayoutPtr

cdef inline Index block_words(LayoutPtr layout, Index block) noexcept nogil:
    return LANES * layout.depths[block]

cdef inline Index vector_depth(LayoutPtr layout, Index block, Index part) noexcept nogil:
    return layout.lane_depths[LANES * block + VECTOR_LANES * part]

cdef inline WordPtr block_shifts(LayoutPtr layout, Index block) noexcept nogil:
    return layout.shifts + LANES * block

# A change on a branch of a reconstruction. The states are given by their planes.
cdef struct Change:
    int node
    int site
    int old_plane
    int new_plane

ctypedef Change[::1] Changes
