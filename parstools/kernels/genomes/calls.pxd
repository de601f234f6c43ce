# A call is a stretch of positions over which a VCF's sample is not as REF, packed into a word: from
# the top, 31 bits for its first position's place among those that records cover, 28 for its length
# and 5 for its bases.
cimport cython
from parstools.kernels.types cimport Index, Longs, Word, Words

ctypedef Word Call

cdef enum:
    LONGEST_CALL = 0xFFFFFFF

cdef inline Call make_call(Index place, Index length, Index bases) noexcept nogil:
    return <Word> place << 33 | <Word> length << 5 | bases

cdef inline Index call_place(Call call) noexcept nogil:
    return call >> 33

cdef inline Index call_length(Call call) noexcept nogil:
    return call >> 5 & LONGEST_CALL

cdef inline Index call_bases(Call call) noexcept nogil:
    return call & 0x1F

@cython.final
cdef class CallLists:
    cdef Words blocks
    cdef Index used  # words of `blocks`
    cdef Longs firsts, lasts, counts  # by sample; the first two are places in `blocks`

    cdef int append(self, Index sample, Call call) except -1 nogil
    cdef Call* last(self, Index sample) noexcept nogil
