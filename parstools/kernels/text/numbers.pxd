from parstools.kernels.types cimport BytePtr
from parstools.kernels.types cimport Index
from parstools.kernels.types cimport Real
from parstools.kernels.types cimport RealPtr
from parstools.kernels.types cimport TextPtr

cdef enum:
    # write_number touches at most this many bytes.
    NUMBER_WIDTH = 32
    # The most that it keeps of them, for an int32 from 0 up and for a double.
    LONGEST_COUNT = 10
    LONGEST_REAL = 24

cdef Index read_number(TextPtr text, Index start, Index stop, RealPtr value) noexcept nogil
cdef Index write_number(BytePtr out, Real value) noexcept nogil
