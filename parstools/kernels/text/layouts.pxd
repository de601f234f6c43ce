# The records that the scanners return. Places are offsets in the text that was scanned.
from parstools.kernels.types cimport Long

cdef struct Span:
    Long start
    Long stop

ctypedef Span[::1] Spans

cdef struct FastaRecord:
    Long name_start
    Long name_stop
    Long line  # counted from 0
    Long first_symbol  # among the symbols of all records

ctypedef FastaRecord[::1] FastaRecords

# A line of a distance matrix.
cdef struct MatrixLine:
    Long start
    Long name_stop
    Long stop
    Long count  # of its numbers; -1 if it is not a name and then numbers

ctypedef MatrixLine[::1] MatrixLines

cdef enum:
    ENDS_NUMBER = 0x8000  # a flag above any number of four digits

# A row of delimited text.
cdef struct TableRow:
    Long width  # in cells
    Long lines  # the line ends up to its own
    Long stop

ctypedef TableRow[::1] TableRows

cdef struct NewickTree:
    Long node_stop  # among the nodes of all trees
    Long start  # of its leading comments
    Long first_node  # where that starts
    Long semicolon

ctypedef NewickTree[::1] NewickTrees

# An entry of a NameTable's hash table.
cdef struct Spelling:
    Long start
    Long size  # 0 if the entry is free
    Long name

ctypedef Spelling* SpellingPtr
ctypedef Spelling[::1] Spellings

cdef enum:
    # UTF-8's no-break space and byte order mark, byte by byte.
    NO_BREAK_0 = 0xC2
    NO_BREAK_1 = 0xA0
    ORDER_MARK_0 = 0xEF
    ORDER_MARK_1 = 0xBB
    ORDER_MARK_2 = 0xBF
