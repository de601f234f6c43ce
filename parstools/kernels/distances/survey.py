"""What each site of an alignment holds, in one pass over the runs."""

import cython
import numpy as np
from cython.cimports.parstools.kernels.distances.layouts import NARROW_CODES, Contents, ContentsList
from cython.cimports.parstools.kernels.runs import Run, RunRows, run_code, run_start, run_stop
from cython.cimports.parstools.kernels.types import Index, Ints

from parstools.kernels.arrays import record_type

CONTENTS = record_type(Contents(0, 0, 0, 0, 0), np.int32)
LAST_STATE_BIT = 28
NO_STATE = 1 << 30  # the lowest of a code that has none


def contents_by_code(rows: RunRows) -> np.ndarray:
    result = np.empty(rows.offsets.shape[0] - 1, CONTENTS)
    contents: ContentsList = result
    for code in range(contents.shape[0]):
        if rows.is_missing(code):
            contents[code] = Contents(
                state_bits=0, lowest=NO_STATE, highest=-1, has_set=False, has_wide_code=False
            )
        else:
            contents[code] = Contents(
                state_bits=1 << min(rows.first_state(code), LAST_STATE_BIT),
                lowest=rows.first_state(code),
                highest=rows.members[rows.offsets[code + 1] - 1],
                has_set=rows.offsets[code + 1] - rows.offsets[code] > 1,
                has_wide_code=code >= NARROW_CODES,
            )
    return result


def survey(rows: RunRows) -> tuple:
    """For each site: its Contents, and how many of its cells in runs are called, and missing."""
    code_array = contents_by_code(rows)
    site_array = code_array.take(rows.reference)
    by_code: ContentsList = code_array
    by_site: ContentsList = site_array
    called: Ints = np.zeros(rows.sites, np.int32)
    missing_steps: Ints = np.zeros(rows.sites + 1, np.int32)  # since such runs are long
    with cython.nogil:
        for index in range(rows.runs.shape[0]):
            run: Run = rows.runs[index]
            if rows.is_missing(run_code(run)):
                missing_steps[run_start(run)] += 1
                missing_steps[run_stop(run)] -= 1
                continue
            cell: Contents = by_code[run_code(run)]
            site: Index
            for site in range(run_start(run), run_stop(run)):
                called[site] += 1
                known = cython.address(by_site[site])
                known.state_bits |= cell.state_bits
                known.lowest = min(known.lowest, cell.lowest)
                known.highest = max(known.highest, cell.highest)
                known.has_set |= cell.has_set
                known.has_wide_code |= cell.has_wide_code
    return site_array, np.asarray(called), np.cumsum(missing_steps[: rows.sites], dtype=np.int32)
