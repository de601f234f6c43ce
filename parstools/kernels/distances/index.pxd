cimport cython
from parstools.kernels.distances.layouts cimport HoldersList, LackingSteps, ListedSteps, PackedSteps
from parstools.kernels.distances.missing cimport MissingCells
from parstools.kernels.runs cimport Run, RunRows
from parstools.kernels.types cimport Bytes, Index, Int, Ints, Longs, WordRows

@cython.final
cdef class SiteIndex:
    cdef RunRows alignment
    cdef MissingCells missing
    # Site s has groups[site_groups[s]:site_groups[s + 1]], by code, and none if it is left out.
    cdef Longs site_groups
    cdef HoldersList groups
    cdef Bytes is_plain  # by site: whether each of its codes is one state of its own
    # Group g holds samples[group_starts[g]:group_starts[g + 1]], ascending.
    cdef Longs group_starts
    cdef Ints samples
    cdef Ints from_reference  # each sample's count, padded to whole blocks
    cdef Bytes bytes_from_reference
    cdef WordRows columns
    cdef Ints away_columns  # by site: one that adds -1 for all who leave the reference or lack it
    # What a missing cell adds is -1 for all who differ from the reference. Site s has the column
    # blank_ranks[s] for that, if the next rank is higher. Else they are listed once more, by band
    # and then group, so that a long run takes one stretch from each band.
    cdef Ints blank_ranks
    cdef Ints differing
    cdef Longs differing_starts  # of group g in band b, at b * groups + g

    cdef Index group_of(self, Index site, Index code) noexcept nogil

@cython.final
cdef class Steps:
    cdef SiteIndex index
    cdef Int constant
    cdef PackedSteps packed
    cdef ListedSteps listed
    cdef ListedSteps blanks  # groups, of which only those that differ from the reference count
    cdef LackingSteps lacking
    cdef Index packed_count, listed_count, blank_count, lacking_count

    cdef void add_column(self, Index column, Int sign) noexcept nogil
    cdef void add_group(self, Index group, Int weight) noexcept nogil
    cdef void add_lacking(self, Index site, Int weight) noexcept nogil
    cdef void add_cell(self, RunRows rows, Index site, Index code, Int sign) noexcept nogil
    cdef void add_run(self, RunRows rows, Run run, Int sign) noexcept nogil
    cdef void add_unshared(
        self, RunRows rows, RunRows others, Index sample, Int sign
    ) noexcept nogil
