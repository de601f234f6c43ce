"""Alignments in MAPLE. Sites keep their positions, so one that is left out is unknown in the
reference, and thus in every sample."""

from itertools import chain

import numpy as np

from parstools.formats.alignments.symbols import ANY_RESIDUE
from parstools.formats.genomes import differences
from parstools.formats.writers import names
from parstools.formats.writers.errors import Unwritable
from parstools.formats.writers.request import Request
from parstools.formats.writers.rows import Chunks
from parstools.kernels.genomes.writers import maple_samples
from parstools.memory import require_memory
from parstools.model.alignment import MOST_SITES
from parstools.model.coordinates import Coordinates
from parstools.model.names import packed
from parstools.workers import spans

_TITLE = "MAPLE"
_RUNS_PER_CHUNK = 1 << 17


def write(request: Request) -> Chunks:
    samples = request.matrix.alignment.names
    names.refuse(samples, r"[\n\r]|^\s|\s$", _TITLE)
    kind = differences.kind_of(request.matrix, _TITLE, ANY_RESIDUE)
    ((unknown, residues),) = ANY_RESIDUE[kind].items()
    lower_case = bytes(range(256)).lower()
    spelling = lower_case.translate(bytes.maketrans(b"?x", unknown.lower().encode() * 2))
    respelled = np.frombuffer(spelling, np.uint8)
    symbols = respelled[differences.symbols_by_code(request, _TITLE, kind)]
    found = differences.against_reference(request, symbols, respelled, residues.lower().encode())
    if request.whole_length is None:
        request.note(
            "the positions that the input omits are now unknown, so they would hide another "
            "batch's variants; give --reference to keep them"
        )
    positions, length = _along_genome(found.coordinates)
    require_memory(3 * length, "MAPLE's reference", "use --to vcf")
    reference = np.full(length, respelled[ord("?")])
    reference[positions - 1] = found.reference
    stretch_of = np.cumsum(np.diff(positions, prepend=positions[0]) > 1, dtype=np.int32)
    heads, head_starts = packed([f">{name}\n" for name in samples])

    def text(batch: tuple[int, int]) -> memoryview:
        own = slice(batch[0], batch[1] + 1)
        return maple_samples(
            found.starts[own], found.runs, positions, stretch_of, heads, head_starts[own]
        ).data

    step = _RUNS_PER_CHUNK * len(samples) // (len(found.runs) + 1)
    opening = b">%s\n%s\n" % (differences.REFERENCE_NAME.encode(), reference.tobytes())
    return chain([opening], request.workers.map(text, spans(0, len(samples), step)))


def _along_genome(coordinates: Coordinates) -> tuple[np.ndarray, int]:
    """With the chromosomes end to end: each site's position, and the length of the whole."""
    positions, length = coordinates.positions.copy(), 0
    for chromosome, sites in coordinates.by_chromosome():
        own_length = chromosome.length or int(positions[sites].max(initial=0))
        if length + own_length >= MOST_SITES:
            raise Unwritable(f"MAPLE cannot hold a genome of {MOST_SITES:,} sites; use --to vcf")
        positions[sites] += length
        length += own_length
    return positions, length
