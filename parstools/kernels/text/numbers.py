"""Decimal text to doubles and back, both exact: what is written reads back as the same number."""

import cython
from cython.cimports.libc.math import INFINITY, NAN, fabs, floor, ldexp
from cython.cimports.libc.stdio import snprintf
from cython.cimports.libc.stdlib import strtod
from cython.cimports.libc.string import memcpy
from cython.cimports.parstools.kernels.text.numbers import NUMBER_WIDTH
from cython.cimports.parstools.kernels.types import (
    WORD_BITS,
    Byte,
    BytePtr,
    Index,
    Long,
    Real,
    RealPtr,
    TextPtr,
    Wide,
    Word,
    bit_of,
    leading_zeros,
)

# The powers that fit in a word.
FIVES = cython.declare(Word[28])
TENS = cython.declare(Word[20])
MANTISSA_BITS = cython.declare(Index, 52)  # of a double (IEEE 754)
EXPONENT_BIAS = cython.declare(Index, 1023)
DIGIT_PAIRS = cython.declare(Byte[200])  # 00 to 99
LOWER_CASE_BIT = cython.declare(Byte, ord("a") - ord("A"))


def _fill_tables() -> None:
    FIVES[0] = TENS[0] = 1
    for power in range(1, 28):
        FIVES[power] = 5 * FIVES[power - 1]
    for power in range(1, 20):
        TENS[power] = 10 * TENS[power - 1]
    for number in range(100):
        DIGIT_PAIRS[2 * number] = ord("0") + number // 10
        DIGIT_PAIRS[2 * number + 1] = ord("0") + number % 10


_fill_tables()


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def spelled(text: TextPtr, start: Index, stop: Index, word: cython.p_const_char) -> Index:
    """Where `word` ends if it stands at `start`, in either case; otherwise `start`."""
    size: Index = 0
    while word[size]:
        if start + size >= stop or (text[start + size] | LOWER_CASE_BIT) != word[size]:
            return start
        size += 1
    return start + size


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def divided_by_ten(digits: Word, power: Index) -> Real:
    """digits / 10**power, rounded once.

    The dividend is shifted up until the quotient by 5**power nearly fills a word. Any remainder
    sets its last bit, so that the conversion to a double sees that it is not exactly halfway.
    """
    shift: Index = 63 + leading_zeros(digits) - leading_zeros(FIVES[power])
    scaled: Wide = cython.cast(Wide, digits) << shift
    quotient: Word = cython.cast(Word, scaled // FIVES[power])
    inexact: Word = cython.cast(Wide, quotient) * FIVES[power] != scaled
    return ldexp(cython.cast(Real, quotient | inexact), cython.cast(cython.int, -shift - power))


def read_number(text: TextPtr, start: Index, stop: Index, value: RealPtr) -> Index:
    """Store the number that begins at `start` and return its end, or `start` if there is none."""
    at: Index = start
    sign: Real = 1
    if at < stop and (text[at] == ord("-") or text[at] == ord("+")):
        sign = -1 if text[at] == ord("-") else 1
        at += 1
    first: Index = at
    digits: Word = 0
    significant: Index = 0
    point: Index = -1
    while at < stop:
        digit: Byte = text[at] - ord("0")
        if digit < 10:
            digits = digits * 10 + digit
            significant += (significant | digit) != 0
        elif text[at] == ord(".") and point < 0:
            point = at
        else:
            break
        at += 1
    has_digit: cython.bint = at - first > (point >= 0)
    if not has_digit:
        end: Index = spelled(text, first, stop, "nan")
        value[0] = NAN if end > first else sign * INFINITY
        end = max(end, spelled(text, first, stop, "inf"), spelled(text, first, stop, "infinity"))
        return end if end > first else start
    exponent: Index = point + 1 - at if point >= 0 else 0
    if at + 1 < stop and (text[at] | LOWER_CASE_BIT) == ord("e"):
        end = at + 1 + (text[at + 1] == ord("-") or text[at + 1] == ord("+"))
        written: Index = 0
        lowers: cython.bint = text[at + 1] == ord("-")
        while end < stop and ord("0") <= text[end] <= ord("9"):
            written = min(written * 10 + text[end] - ord("0"), 100000)
            end += 1
            at = end
        exponent += -written if lowers else written
    if significant <= 15 and -19 <= exponent <= 0:  # both are exact as doubles
        value[0] = sign * digits / TENS[-exponent]
    elif 0 < significant <= 19 and -27 <= exponent <= 0:  # both fit in words
        value[0] = sign * divided_by_ten(digits, -exponent)
    else:
        copy = cython.declare(cython.char[400])
        if at - start >= 400:
            return start
        memcpy(copy, text + start, at - start)
        copy[at - start] = 0
        value[0] = strtod(copy, cython.NULL)
    return at


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def decimal_exponent(binary_exponent: Long) -> Long:
    """Of a power of two, rounded down. 78913 / 2**18 is log10(2), as in Ryu (Adams 2018)."""
    return binary_exponent * 78913 >> 18


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def write_digits(out: BytePtr, digits: Word, least: Index) -> Index:
    """Write `digits`, padded with zeros in front to at least `least` places."""
    size: Index = decimal_exponent(WORD_BITS - leading_zeros(digits | 1))  # or one more
    size = max(size + (digits >= TENS[size]), least)
    at: Index = size
    while at >= 2:
        at -= 2
        memcpy(out + at, cython.address(DIGIT_PAIRS[digits % 100 * 2]), 2)
        digits //= 100
    if at:
        out[0] = ord("0") + digits
    return size


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def write_fraction(out: BytePtr, value: Real) -> Index:
    """The shortest decimal that reads back as `value`, a fraction of at least 1e-9.

    The value and the two ends of the interval that rounds to it are scaled to 17 or 18 digits
    in exact arithmetic. Digits then come off for as long as the interval holds a shorter number.
    """
    bits: Word = 0
    memcpy(cython.address(bits), cython.address(value), 8)
    exponent: Long = cython.cast(Long, bits >> MANTISSA_BITS) - EXPONENT_BIAS
    leading: Word = bit_of(MANTISSA_BITS)
    mantissa: Word = bits & (leading - 1) | leading
    places: Index = 17 - decimal_exponent(exponent)
    # The unit is a quarter of the mantissa's last place. The interval reaches two units each way,
    # but only one below a power of two. 10**places is 5**places and a shift.
    shift: Index = MANTISSA_BITS + 2 - exponent - places
    scale: Wide = FIVES[places]
    exact: Wide = scale * (4 * mantissa)
    below: Wide = scale if mantissa == leading else 2 * scale
    low: Word = cython.cast(Word, (exact - below) >> shift)
    high: Word = cython.cast(Word, (exact + 2 * scale - 1) >> shift)
    digits: Word = cython.cast(Word, exact >> shift)
    dropped: Word = 0
    while places > 1 and low // 10 < high // 10:
        dropped = digits % 10
        low //= 10
        high //= 10
        digits //= 10
        places -= 1
    # Round to the nearest, but stay within the interval, whose lower end is left out.
    digits += digits == low or (dropped >= 5 and digits < high)
    whole: Word = cython.cast(Word, value)
    size: Index = write_digits(out, whole, 1)
    out[size] = ord(".")
    if whole:
        digits -= whole * TENS[places]
    return size + 1 + write_digits(out + size + 1, digits, places)


def write_number(out: BytePtr, value: Real) -> Index:
    """Write `value` in the fewest digits, a whole number without a point. Returns the size."""
    size: Real = fabs(value)
    sign: Index = value < 0
    out[0] = ord("-")
    if size < 1e15:
        if size == floor(size):
            return sign + write_digits(out + sign, cython.cast(Word, size), 1)
        if 1e-9 <= size < 1e12:
            return sign + write_fraction(out + sign, size)
    chars: cython.p_char = cython.cast(cython.p_char, out)
    written: Index = 0
    for precision in range(15, 18):
        written = snprintf(chars, NUMBER_WIDTH, "%.*g", cython.cast(cython.int, precision), value)
        if strtod(chars, cython.NULL) == value:
            break
    return written


def to_text(value: Real) -> str:
    out = cython.declare(Byte[32])
    size: Index = write_number(out, value)
    return cython.cast(cython.p_char, out)[:size].decode("ascii")


def from_text(text: bytes) -> float | None:
    """The number that all of `text` spells, or None."""
    value: Real = 0
    end: Index = read_number(text, 0, len(text), cython.address(value))
    return value if 0 < end == len(text) else None
