# The records that the scanners return. Places are offsets in the text that was scanned.
from parstools.kernels.types cimport Long

cdef struct MapleRecord:
    Long name_start
    Long name_stop
    Long line  # counted from 0
    Long first_run
    Long sequence_start  # a reference has a sequence, and a sample has none
    Long sequence_stop

ctypedef MapleRecord[::1] MapleRecords

cdef enum:
    BYTE_BITS = 8
    WORD_BYTES = 8

# A set of bases has a bit for each of A, C, G and T.
cdef enum:
    ANY_BASE = 0xF
    MISSING = 0x10  # apart from those, so that a call of bases can be seen to override it

# Of sites, or of text, such as a VCF record's field.
cdef struct Stretch:
    Long start
    Long stop

ctypedef Stretch[::1] Stretches
