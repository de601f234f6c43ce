from parstools.kernels.types cimport BytePtr, Index, Real, RealPtr, TextPtr

cdef enum:
    # write_number touches at most this many bytes.
    NUMBER_WIDTH = 32

cdef Index read_number(TextPtr text, Index start, Index stop, RealPtr value) noexcept nogil
cdef Index write_number(BytePtr out, Real value) noexcept nogil
