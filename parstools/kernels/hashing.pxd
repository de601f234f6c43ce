# SplitMix64, with its published constants (Steele, Lea and Flood 2014).
from parstools.kernels.types cimport Index, Word

cdef extern from * nogil:
    const Word GOLDEN_STEP "0x9E3779B97F4A7C15ULL"

cdef inline Word scramble(Word word) noexcept nogil:
    word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9ULL
    word = (word ^ word >> 27) * 0x94D049BB133111EBULL
    return word ^ word >> 31

cdef inline Word key_of(Index number) noexcept nogil:
    # A fixed random word for each number. The sum of a set's keys is a hash of the set.
    return scramble(GOLDEN_STEP * (number + 1))
