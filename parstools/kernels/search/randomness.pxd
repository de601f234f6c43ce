cimport cython
from parstools.kernels.hashing cimport GOLDEN_STEP, scramble
from parstools.kernels.types cimport Index, IntPtr, Word

@cython.final
cdef class Random:
    cdef Word state

    cdef void shuffle(self, IntPtr items, Index count) noexcept nogil

    cdef inline Word word(self) noexcept nogil:
        self.state += GOLDEN_STEP
        return scramble(self.state)

    cdef inline Index below(self, Index limit) noexcept nogil:
        # The upper half of a word, as a fraction of 1, times `limit`.
        return (self.word() >> 32) * limit >> 32
