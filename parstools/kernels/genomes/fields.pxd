# Small steps of scanning that MAPLE and VCF share.
from libc.string cimport memcmp, strlen
from parstools.kernels.types cimport Byte, Index, Long, TextPtr

cdef enum:
    NO_NUMBER = -1
    HUGE_NUMBER = 0x7FFFFFFF  # stands for this or more, and is beyond every genome

cdef inline bint is_digit(Byte byte) noexcept nogil:
    return <Byte> (byte - c'0') < 10

cdef inline Byte upper_case(Byte byte) noexcept nogil:
    return byte - 32 if <Byte> (byte - c'a') < 26 else byte

cdef inline bint is_letter(Byte byte) noexcept nogil:
    return <Byte> (upper_case(byte) - c'A') < 26

cdef inline Long take_number(TextPtr text, Index* at) noexcept nogil:
    # Moves `at` past the digits, which must be followed by some other byte.
    if not is_digit(text[at[0]]):
        return NO_NUMBER
    cdef Long number = 0
    while is_digit(text[at[0]]):
        number = min(number * 10 + (text[at[0]] - c'0'), HUGE_NUMBER)
        at[0] += 1
    return number

cdef inline bint starts_with(TextPtr text, Index at, Index stop, const char* word) noexcept nogil:
    cdef Index size = strlen(word)
    return stop - at >= size and memcmp(text + at, word, size) == 0
