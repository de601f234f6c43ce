"""The same rows, as differences from another reference. Codes are bytes here."""

import cython
import numpy as np
from cython.cimports.parstools.kernels.genomes.run_list import RunList
from cython.cimports.parstools.kernels.runs import Run, run_code, run_length, run_start, run_stop
from cython.cimports.parstools.kernels.text.scan import find
from cython.cimports.parstools.kernels.types import Index, Longs, Text, TextPtr, Words


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
@cython.inline
def add_differing(out: RunList, run: Run, reference: TextPtr) -> cython.int:
    """The parts of the run that differ from the reference."""
    start: Index = run_start(run)
    while start < run_stop(run):
        same: Index = find(reference, run_code(run), start, run_stop(run))
        out.add(start, same, run_code(run))
        start = same + 1
    return 0


def is_minimal(starts: Longs, runs: Words, reference: Text) -> bool:
    """Whether no run repeats the reference or goes on from the one before."""
    bases: TextPtr = cython.address(reference[0])
    spare: cython.bint = False
    with cython.nogil:
        for row in range(starts.shape[0] - 1):
            last: Run = 0
            for index in range(starts[row], starts[row + 1]):
                run: Run = runs[index]
                spare |= (run_stop(last) == run_start(run)) & (run_code(last) == run_code(run))
                if run_length(run) == 1:
                    spare |= bases[run_start(run)] == run_code(run)
                else:
                    spare |= find(bases, run_code(run), run_start(run), run_stop(run)) < run_stop(
                        run
                    )
                last = run
    return not spare


def rebase(starts: Longs, runs: Words, old: Text, new: Text) -> tuple:
    """The new starts and runs. A row's runs must be in order, but may repeat the reference."""
    changed: Longs = np.append(np.flatnonzero(np.asarray(old) != np.asarray(new)), old.shape[0])
    if changed.shape[0] == 1 and is_minimal(starts, runs, new):
        first: Index = starts[0]
        return np.asarray(starts) - first, np.asarray(runs)[first : starts[starts.shape[0] - 1]]
    new_starts: Longs = np.zeros(starts.shape[0], np.int64)
    out: RunList = RunList(starts[starts.shape[0] - 1] - starts[0])
    with cython.nogil:
        for row in range(starts.shape[0] - 1):
            at: Index = 0  # among the changed sites
            for index in range(starts[row], starts[row + 1]):
                run: Run = runs[index]
                while changed[at] < run_stop(run):
                    if changed[at] < run_start(run):
                        out.add(changed[at], changed[at] + 1, old[changed[at]])
                    at += 1
                add_differing(out, run, cython.address(new[0]))
            for rest in range(at, changed.shape[0] - 1):
                out.add(changed[rest], changed[rest] + 1, old[changed[rest]])
            new_starts[row + 1] = out.end_row()
    return np.asarray(new_starts), out.finish()
