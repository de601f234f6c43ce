"""Scan the text of NEXUS and its kin: where commands end, and where rows do."""

import cython
import numpy as np
from cython.cimports.parstools.kernels.text.layouts import NO_BREAK_0, NO_BREAK_1
from cython.cimports.parstools.kernels.types import Byte, BytePtr, Bytes, Index, TextPtr

MARKS = cython.declare(Byte[256], [byte in b"[;'\"\xc2" for byte in bytes(range(256))])
# A quote opens only where a word starts, so that 5'end is a name.
PRECEDES_WORD = cython.declare(Byte[256], [byte in b" \t\n(),=/;:*" for byte in bytes(range(256))])
IN_WORD = cython.declare(
    Byte[256], [byte > ord(" ") and byte not in b"()[]{},;:='\"" for byte in bytes(range(256))]
)


def split(source: bytes, closes_up: cython.bint) -> tuple:
    """A copy with blanks for comments, and where its commands end. Line ends are kept.

    With `closes_up`, the blanks for a comment within a word come after that word.
    """
    size: Index = len(source)
    plain = np.frombuffer(source + b" ", np.uint8).copy()
    view: Bytes = plain
    text: BytePtr = cython.address(view[0])
    ends = []
    at: Index = 0
    while at < size:
        mark: Byte = text[at]
        if MARKS[mark]:
            if mark == ord(";"):
                ends.append(at)
            elif mark == ord("[") and closes_up and at > 0 and IN_WORD[text[at - 1]]:
                at = close_up_word(text, at, size)
            elif mark == ord("["):
                at = blank_comment(text, at, size)
            elif mark == NO_BREAK_0:
                if text[at + 1] == NO_BREAK_1:
                    text[at] = text[at + 1] = ord(" ")
            elif at == 0 or PRECEDES_WORD[text[at - 1]]:
                at = closing_quote(text, at, size)
        at += 1
    return plain[:size], ends


@cython.cfunc
def blank_comment(text: BytePtr, at: Index, size: Index) -> Index:
    """Returns where the comment closes. Comments nest."""
    nesting: Index = 0
    while at < size:
        nesting += (text[at] == ord("[")) - (text[at] == ord("]"))
        if text[at] != ord("\n"):
            text[at] = ord(" ")
        if not nesting:
            break
        at += 1
    return at


@cython.cfunc
def close_up_word(text: BytePtr, at: Index, size: Index) -> Index:
    """Move the rest of a word up over the comment at `at`, and any more. Returns its old end."""
    free: Index = at
    while at < size:
        if text[at] == ord("["):
            at = blank_comment(text, at, size)
        elif IN_WORD[text[at]] and not (text[at] == NO_BREAK_0 and text[at + 1] == NO_BREAK_1):
            text[free], text[at] = text[at], text[free]
            free += 1
        else:
            break
        at += 1
    return at - 1


@cython.cfunc
def closing_quote(text: BytePtr, start: Index, size: Index) -> Index:
    """A double quote that its line does not close is an ordinary byte."""
    quote: Byte = text[start]
    at: Index = start + 1
    while at < size:
        if text[at] == quote:
            if text[at + 1] != quote:
                break
            at += 1
        elif text[at] == ord("\n") and quote == ord('"'):
            return start
        at += 1
    return at


def pass_sites(source: bytes, at: Index, most: Index) -> tuple:
    """Pass up to `most` sites: where they end, and their number. A set is one; blanks are none."""
    text: TextPtr = source
    size: Index = len(source)
    count: Index = 0
    while at < size and count < most:
        byte: Byte = text[at]
        if byte == ord("(") or byte == ord("[") or byte == ord("{"):
            closing: Byte = (
                ord(")") if byte == ord("(") else ord("]") if byte == ord("[") else ord("}")
            )
            while at + 1 < size and text[at] != closing:
                at += 1
        elif byte == NO_BREAK_0 and text[at + 1] == NO_BREAK_1:
            at += 2
            continue
        continues_character: cython.bint = byte & 0xC0 == 0x80  # in UTF-8
        count += byte > ord(" ") and not continues_character
        at += 1
    return at, count
