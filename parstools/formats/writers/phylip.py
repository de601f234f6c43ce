"""Alignments in sequential PHYLIP. Names of up to 10 characters suit strict readers too."""

from dataclasses import replace
from itertools import chain

import numpy as np

from parstools.errors import DataError
from parstools.formats.alignments.symbols import GAPS
from parstools.formats.writers import names, plain
from parstools.formats.writers.coding import UNDECLARED_SYMBOLS, Dialect, cell_text
from parstools.formats.writers.errors import UnwritableStates
from parstools.formats.writers.request import Request
from parstools.formats.writers.rows import Chunks, Rows
from parstools.model.alignment import Alignment
from parstools.model.supermatrix import Supermatrix
from parstools.workers import Workers

_STRICT = Dialect("PHYLIP", UNDECLARED_SYMBOLS, keeps_values=False, keeps_symbols=True)


def write(request: Request) -> Chunks:
    alignment = request.matrix.alignment
    names.refuse(alignment.names, r"[\x00- \xa0]", "PHYLIP")
    return _lines(alignment, alignment.names, plain.rows_of(request, "PHYLIP"), request.workers)


def _lines(alignment: Alignment, samples: list[str], rows: Rows, workers: Workers) -> Chunks:
    header = b"%d %d\n" % (len(alignment), alignment.site_count)
    return chain([header], rows.lines([f"{name:10} " for name in samples], workers))


def write_strict(alignment: Alignment, aliases: list[str], file: str, workers: Workers) -> Chunks:
    """For PHYLIP's own programs, which take one symbol for each site. `file` is for messages."""
    if alignment.weights is not None or alignment.ordered is not None or alignment.step_matrices:
        message = "PHYLIP's format cannot hold this file's weights, exclusions, ordering or costs"
        raise DataError(f"{message}; leave them out with --no-assumptions", file)
    # To those programs a '-' is a state, so missing data is '?', but for the gaps of sequences.
    matrix = Supermatrix.of(alignment)
    gaps = {*GAPS} if alignment.alphabet.kind in ("dna", "protein") else set()
    matrix = replace(matrix, symbols=[own if own in gaps else "?" for own in matrix.symbols])
    try:
        rows = Rows.of_symbols(matrix, _STRICT)
    except UnwritableStates as error:
        raise DataError(f"{error}; recode the site with fewer states", file) from None
    if any(len(text) > 1 for text in rows.used_texts):
        raise DataError(_first_set(alignment, rows), file)
    return _lines(alignment, aliases, rows, workers)


def _first_set(alignment: Alignment, rows: Rows) -> str:
    """The message for the first cell that takes several symbols."""
    alphabet = alignment.alphabet
    is_set = alphabet.sizes > 1
    if alphabet.site_states is None:  # IUPAC has a symbol for most sets
        texts = (cell_text(rows.stretches[0], states, "?", _STRICT) for states in alphabet.sets)
        is_set = np.array([len(text) > 1 for text in texts])
    sample = int(np.argmax(alignment.count_cells(is_set) > 0))
    row = alignment.row(sample)
    site = int(np.argmax(is_set[row]))
    cell = f"'{alignment.names[sample]}' at site {alignment.site_name(site)}"
    advice = "use --ambiguous missing" if alphabet.sizes[row[site]] > 1 else "drop --literal"
    return f"PHYLIP has no symbol for {cell}; {advice}"
