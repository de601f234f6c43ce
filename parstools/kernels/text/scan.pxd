from parstools.kernels.types cimport Index
from parstools.kernels.types cimport TextPtr

cdef Index find(TextPtr text, int byte, Index start, Index stop) noexcept nogil
cdef Index occurrences(TextPtr text, int byte, Index size) noexcept nogil
