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
