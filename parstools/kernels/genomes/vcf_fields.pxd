from parstools.kernels.genomes.layouts cimport Stretch
from parstools.kernels.types cimport Index, Long, TextPtr

cdef enum:
    NONE = -1

cdef bint is_word(TextPtr text, Stretch field, const char* word) noexcept nogil
cdef Index place_in_list(TextPtr text, Stretch field, const char* word) noexcept nogil
cdef bint is_zero_at(TextPtr text, Stretch field, Index place) noexcept nogil
cdef Long declared_end(TextPtr text, Stretch info) noexcept nogil
