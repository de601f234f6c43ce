# The names that kernels use for C's types and for the compiler's bit operations.
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t

ctypedef Py_ssize_t Index
ctypedef uint8_t Byte
ctypedef uint16_t Code
ctypedef int32_t Int
ctypedef uint32_t Entry
ctypedef int64_t Long
ctypedef uint64_t Word
ctypedef double Real

ctypedef const uint8_t* TextPtr
ctypedef uint8_t* BytePtr
ctypedef int32_t* IntPtr
ctypedef uint32_t* EntryPtr
ctypedef int64_t* LongPtr
ctypedef uint64_t* WordPtr
ctypedef double* RealPtr

ctypedef const uint8_t[::1] Text
ctypedef uint8_t[::1] Bytes
ctypedef uint16_t[::1] Codes
ctypedef int32_t[::1] Ints
ctypedef uint32_t[::1] Entries
ctypedef int64_t[::1] Longs
ctypedef uint64_t[::1] Words
ctypedef double[::1] Reals

ctypedef uint8_t[:, ::1] ByteRows
ctypedef uint16_t[:, ::1] CodeRows
ctypedef int32_t[:, ::1] IntRows
ctypedef int64_t[:, ::1] LongRows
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

cdef extern from * nogil:
    ctypedef unsigned long long Wide "unsigned __int128"
    int popcount "__builtin_popcountll" (unsigned long long)
    int trailing_zeros "__builtin_ctzll" (unsigned long long)
    int leading_zeros "__builtin_clzll" (unsigned long long)

# The widest vector of words that the target has. Only bitwise operators apply to it.
cdef extern from * nogil:
    ctypedef uint64_t Lanes "uint64_t __attribute__((vector_size(__BIGGEST_ALIGNMENT__)))"

ctypedef Lanes* LanesPtr

# How a row of state sets is laid out: see statesets.py.
ctypedef struct Layout:
    Index blocks
    Index width
    IntPtr depths
    WordPtr shifts

ctypedef Layout* LayoutPtr
