"""Looking into the fields of a VCF record."""

import cython
from cython.cimports.libc.string import strlen
from cython.cimports.parstools.kernels.genomes.fields import starts_with, take_number
from cython.cimports.parstools.kernels.genomes.layouts import Stretch
from cython.cimports.parstools.kernels.genomes.vcf_fields import NONE
from cython.cimports.parstools.kernels.text.scan import find
from cython.cimports.parstools.kernels.types import Index, Long, TextPtr


def is_word(text: TextPtr, field: Stretch, word: cython.p_const_char) -> cython.bint:
    size: Index = strlen(word)
    return field.stop - field.start == size and starts_with(text, field.start, field.stop, word)


def place_in_list(text: TextPtr, field: Stretch, word: cython.p_const_char) -> Index:
    """Among the words between the field's colons; or NONE."""
    at: Index = field.start
    place: Index = 0
    while at < field.stop:
        stop: Index = find(text, ord(":"), at, field.stop)
        if is_word(text, Stretch(at, stop), word):
            return place
        at, place = stop + 1, place + 1
    return NONE


def is_zero_at(text: TextPtr, field: Stretch, place: Index) -> cython.bint:
    """Of the words between the field's colons."""
    at: Index = field.start
    for _ in range(place):
        at = min(find(text, ord(":"), at, field.stop) + 1, field.stop)
    return is_word(text, Stretch(at, find(text, ord(":"), at, field.stop)), b"0")


def declared_end(text: TextPtr, info: Stretch) -> Long:
    """END's value, or a negative number."""
    at: Index = info.start
    while at < info.stop:
        if starts_with(text, at, info.stop, b"END="):
            at += strlen(b"END=")
            return take_number(text, cython.address(at))
        at = find(text, ord(";"), at, info.stop) + 1
    return NONE
