# The records that the scanners return. Places are offsets in the text that was scanned.
from parstools.kernels.types cimport Int, Long

cdef struct MapleRecord:
    Long name_start
    Long name_stop
    Long line  # counted from 0
    Long first_run
    Long sequence_start  # a reference has a sequence, and a sample has none
    Long sequence_stop

ctypedef MapleRecord[::1] MapleRecords

# A set of bases has a bit for each of A, C, G and T.
cdef enum:
    ANY_BASE = 0xF
    MISSING = 0x10  # apart from those, so that a call of bases can be seen to override it

# A stretch over which a VCF's sample is not as REF.
cdef struct Call:
    Int sample
    Int bases
    Int start
    Int stop

ctypedef Call[::1] Calls

# Where a VCF record's field, or one of its alleles, lies.
cdef struct Field:
    Long start
    Long stop

ctypedef Field[::1] Fields
