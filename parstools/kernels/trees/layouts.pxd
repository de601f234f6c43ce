# The records of the kernels on trees.
from parstools.kernels.types cimport VECTOR_BYTES, Int, Long, Real, Word

# A hash of a set of taxa.
cdef struct Key:
    Word low
    Word high

ctypedef Key[::1] Keys

# One side of a split, as a stretch of the leaves of the first tree that had it.
cdef struct Side:
    Long start  # in a SplitTable's `members`
    Long size
    Long tree  # counting only the trees that brought a new split

ctypedef Side[::1] Sides

# The nearest leaf seen so far, and the nearest of another group than that one's.
cdef struct Nearest:
    Long leaf
    Real distance
    Long other
    Real other_distance

ctypedef Nearest[::1] NearestList

# A branch of a supertree has four groups of taxa around it: a and b on one side, c and d on the
# other. So many branches are taken at once, one in each lane. Counts are held as reals.
cdef enum:
    BRANCHES = 16

cdef extern from * nogil:
    ctypedef double RealVector "double __attribute__((vector_size(VECTOR_BYTES)))"
    enum: PARTS "(16 * 8 / VECTOR_BYTES)"  # the vectors that hold BRANCHES lanes

# These must start on a cache line.
cdef struct GroupCounts:
    RealVector a[PARTS]
    RealVector b[PARTS]
    RealVector c[PARTS]
    RealVector d[PARTS]

# A count for each group with which a can be paired.
cdef struct Pairings:
    RealVector ab[PARTS]
    RealVector ac[PARTS]
    RealVector ad[PARTS]

ctypedef RealVector* RealVectorPtr
ctypedef GroupCounts* GroupCountsPtr
ctypedef Pairings* PairingsPtr
