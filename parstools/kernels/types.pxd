# The names that kernels use for C's types and for the compiler's bit operations.
# For a type X, XPtr is a pointer, Xs a NumPy array of one dimension, and XRows one of two.
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint64_t

ctypedef Py_ssize_t Index
ctypedef uint8_t Byte
ctypedef uint16_t Code
ctypedef int32_t Int
ctypedef int64_t Long
ctypedef uint64_t Word
ctypedef double Real

ctypedef const uint8_t* TextPtr
ctypedef uint8_t* BytePtr
ctypedef uint16_t* CodePtr
ctypedef int32_t* IntPtr
ctypedef int64_t* LongPtr
ctypedef uint64_t* WordPtr
ctypedef double* RealPtr

ctypedef const uint8_t[::1] Text
ctypedef uint8_t[::1] Bytes
ctypedef uint16_t[::1] Codes
ctypedef int32_t[::1] Ints
ctypedef int64_t[::1] Longs
ctypedef uint64_t[::1] Words
ctypedef double[::1] Reals

ctypedef uint8_t[:, ::1] ByteRows
ctypedef uint16_t[:, ::1] CodeRows
ctypedef int32_t[:, ::1] IntRows
ctypedef uint64_t[:, ::1] WordRows
ctypedef double[:, ::1] RealRows

# A function that takes one of these is compiled once for each member.
ctypedef fused Number:
    int32_t
    double

ctypedef fused Stored:
    uint16_t
    double

ctypedef fused Cell:
    uint8_t
    uint16_t

cdef enum:
    WORD_BITS = 64

cdef extern from * nogil:
    const Word ALL_BITS "(~0ULL)"
    # Above any length of a tree, yet small enough that a few can be added up.
    const Long NO_BOUND "(1LL << 61)"
    ctypedef unsigned long long Wide "unsigned __int128"
    int popcount "__builtin_popcountll" (unsigned long long)
    int trailing_zeros "__builtin_ctzll" (unsigned long long)
    int leading_zeros "__builtin_clzll" (unsigned long long)

cdef inline Word bit_of(Index place) noexcept nogil:
    # The bit that stands for `place` within its word.
    return <Word> 1 << (<Word> place % WORD_BITS)

cdef inline Index word_of(Index place) noexcept nogil:
    # The word that holds the bit for `place`.
    return <Word> place // WORD_BITS

cdef inline Word lowest_bits(Index count) noexcept nogil:
    # `count` is from 1 to WORD_BITS.
    return ALL_BITS >> (WORD_BITS - count)

# The widest vector of words that the target has. Only bitwise operators apply to it.
cdef extern from * nogil:
    """
    #if defined(__AVX512F__)
    #define VECTOR_BYTES 64
    #elif defined(__AVX2__)
    #define VECTOR_BYTES 32
    #else
    #define VECTOR_BYTES 16
    #endif
    """
    enum: VECTOR_BYTES
    ctypedef uint64_t Vector "uint64_t __attribute__((vector_size(VECTOR_BYTES)))"

ctypedef Vector* VectorPtr
