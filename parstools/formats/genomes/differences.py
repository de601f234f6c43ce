"""What the writers of MAPLE and VCF share: the rows as symbols that differ from a reference."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from parstools.formats.alignments.symbols import GAPS, KIND_NAMES
from parstools.formats.genomes.bases import UNKNOWN
from parstools.formats.writers import coding
from parstools.formats.writers.errors import MixedKinds, UnwritableStates
from parstools.formats.writers.request import Request
from parstools.kernels import runs as run_kernels
from parstools.kernels.genomes.rebase import rebase
from parstools.kernels.sites import renumber
from parstools.model.coordinates import Chromosome, Coordinates
from parstools.model.supermatrix import Supermatrix

REFERENCE_NAME = "reference"


class Differences(NamedTuple):
    """A run's code is its symbol."""

    coordinates: Coordinates
    reference: np.ndarray  # uint8 by site
    starts: np.ndarray
    runs: np.ndarray


def kind_of(matrix: Supermatrix, title: str, kinds: Collection[str]) -> str:
    """The data must be of just one of these kinds."""
    first, *others = dict.fromkeys(map(coding.written_kind, matrix.parts()))
    if others:
        raise MixedKinds(f"{title} cannot hold {KIND_NAMES[first]} beside {KIND_NAMES[others[0]]}")
    if first not in kinds:
        raise MixedKinds(f"{title} cannot hold {KIND_NAMES[first]}")
    return first


def symbols_by_code(request: Request, title: str, kind: str) -> np.ndarray:
    """In upper case. A code that no cell has is N."""
    matrix = request.matrix
    dialect = coding.Dialect(title, symbol_count=0)
    stretches = list(coding.stretches(matrix, dialect))
    symbols = np.full(len(matrix.symbols), UNKNOWN, np.uint8)
    for code in np.flatnonzero(matrix.code_counts()).tolist():
        states, symbol = matrix.alignment.alphabet.sets[code], matrix.symbols[code]
        if not states:
            texts = {coding.missing_text(kind, symbol)}
        elif symbol:
            texts = {coding.GAP if symbol in GAPS else symbol}
        else:
            fitting = (own for own in stretches if states[-1] < len(own.symbols))
            texts = {coding.cell_text(own, states, symbol, dialect) for own in fitting}
        text = max(texts, key=len)
        if len(texts) > 1 or not (len(text) == 1 and (text.isalpha() or text in "-?*")):
            raise UnwritableStates(f"{title} has no symbol for the cell {text}")
        if text.islower():
            request.lose("the case of symbols")
        symbols[code] = ord(text.upper())
    return symbols


def against_reference(
    request: Request, symbols: np.ndarray, respelled: np.ndarray, residues: bytes
) -> Differences:
    """The reference is the alignment's own, or else has each site's commonest residue.

    `symbols` goes by code. `respelled` gives each symbol's spelling in the reference.
    """
    matrix, alignment = request.matrix, request.matrix.alignment
    same_sites = np.arange(alignment.site_count + 1, dtype=np.int32)
    starts, runs = renumber(alignment.starts, alignment.runs, same_sites, symbols.astype(np.uint16))
    usual = symbols[alignment.reference]
    coordinates = alignment.coordinates
    if coordinates is None:
        chromosome = Chromosome(REFERENCE_NAME, request.whole_length)
        bases = _commonest(len(alignment), runs, usual, residues)
        coordinates = Coordinates([chromosome], np.array([0, len(usual)]), matrix.numbers, bases)
    reference = respelled[coordinates.bases]
    return Differences(coordinates, reference, *rebase(starts, runs, usual, reference))


def _commonest(samples: int, runs: np.ndarray, usual: np.ndarray, residues: bytes) -> np.ndarray:
    """The first of equals. Where no sample has a residue, it is '?'."""

    def covering(is_marked: np.ndarray) -> np.ndarray:
        return run_kernels.coverage(runs, is_marked.view(np.uint8), len(usual))

    uncovered = samples - covering(np.ones(256, bool))
    commonest, most = np.full(len(usual), ord("?"), np.uint8), np.zeros(len(usual), np.int32)
    for residue in residues:
        counts = covering(np.arange(256) == residue) + uncovered * (usual == residue)
        commonest[counts > most] = residue
        most = np.maximum(most, counts)
    return commonest
