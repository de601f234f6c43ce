cimport cython
from parstools.kernels.sparse.layouts cimport Calls, NRuns
from parstools.kernels.types cimport Index, Ints, Long, Longs

@cython.final
cdef class SparseRows:
    cdef readonly Index samples, sites
    cdef readonly Ints base
    cdef readonly Longs weights
    cdef Long least_weight
    cdef readonly Longs call_starts, n_run_starts
    cdef readonly Calls calls
    cdef readonly NRuns n_runs
    cdef Index call_count, n_run_count

    cdef int add(self, Index sample, Index start, Index stop, int states) except -1 nogil
