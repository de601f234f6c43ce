"""Alignments in VCF: a record for each site, with haploid calls, and a mixed call for a set."""

import re
import zlib
from collections.abc import Iterator
from itertools import chain, product

import numpy as np

from parstools import __version__
from parstools.formats.genomes import differences
from parstools.formats.genomes.bases import ANY_BASE, BASES, SET_OF, SYMBOL_OF, UNKNOWN
from parstools.formats.genomes.vcf import COLUMNS, DIGEST_LINE
from parstools.formats.writers import names
from parstools.formats.writers.coding import GAP
from parstools.formats.writers.request import Request
from parstools.formats.writers.rows import Chunks
from parstools.kernels import runs as run_kernels
from parstools.kernels.genomes import writers as kernel
from parstools.kernels.sites import renumber
from parstools.model.arrays import offsets_of
from parstools.model.coordinates import Chromosome
from parstools.model.names import packed
from parstools.workers import spans

_TITLE = "VCF"
_REFS = BASES + chr(UNKNOWN)
_SETS = range(ANY_BASE + 1)
_CELLS_PER_CHUNK = 1 << 22
_UNFIT_FOR_CHROMOSOME = re.compile(r"""[\s\\,"'`()\[\]{}<>]|^[#*=]""")


def write(request: Request) -> Chunks:
    samples = request.matrix.alignment.names
    names.refuse(samples, r"[\t\n\r]|^\s|\s$", _TITLE)
    kind = differences.kind_of(request.matrix, _TITLE, ["dna"])
    symbols = differences.symbols_by_code(request, _TITLE, kind)
    if ord(GAP) in symbols:
        request.lose("gaps")
    plain = SYMBOL_OF[SET_OF]
    as_ref = np.where(np.isin(plain, list(BASES.encode())), plain, UNKNOWN).astype(np.uint8)
    found = differences.against_reference(request, plain[symbols], as_ref, BASES.encode())
    is_written = np.ones(len(found.reference), bool)
    digest = None
    if request.whole_length is not None:
        digest = zlib.crc32(found.reference.tobytes())
        is_written = run_kernels.coverage(found.runs, np.ones(256, np.uint8), len(is_written)) > 0
        if count := int((~is_written).sum()):
            request.note(f"left out the sites where all samples are as the reference ({count})")
    records = _Records(found, is_written)
    batches = spans(0, int(is_written.sum()), _CELLS_PER_CHUNK // len(samples))
    chunks = request.workers.map(records.text, batches)
    header = "".join(_header(found.coordinates.chromosomes, samples, digest)).encode()
    return chain([header], request.workers.track("writing", chunks, len(batches)))


def _name_of(chromosome: Chromosome) -> str:
    return _UNFIT_FOR_CHROMOSOME.sub("_", chromosome.name) or differences.REFERENCE_NAME


def _header(chromosomes: list[Chromosome], samples: list[str], digest: int | None) -> Iterator[str]:
    yield f"##fileformat=VCFv4.2\n##source=parstools {__version__}\n"
    if digest is not None:
        yield f"{DIGEST_LINE}{digest:08x}\n"
    for chromosome in chromosomes:
        length = f",length={chromosome.length}" if chromosome.length else ""
        yield f"##contig=<ID={_name_of(chromosome)}{length}>\n"
    yield '##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">\n'
    yield "\t".join([*COLUMNS, *samples]) + "\n"


def _bases_in(bits: int) -> list[str]:
    return [base for place, base in enumerate(BASES) if bits >> place & 1]


def _alleles(ref: str, called: int) -> list[str]:
    return [ref, *(base for base in _bases_in(called) if base != ref)]


def _genotype(alleles: list[str], bits: int) -> bytes:
    numbers = [str(at) for at, allele in enumerate(alleles) if allele in _bases_in(bits)]
    return f"\t{'.' if bits == ANY_BASE else '/'.join(numbers)}".encode()


class _Records:
    """Only a few sites at a time are dense. Sites with the same alleles share their texts."""

    def __init__(self, found: differences.Differences, is_written: np.ndarray) -> None:
        ranks = offsets_of(is_written).astype(np.int32)
        self._starts, self._runs = renumber(
            found.starts, found.runs, ranks, SET_OF.astype(np.uint16)
        )
        self._coordinates = found.coordinates.with_sites(is_written)
        self._refs = found.reference[is_written]
        self._names = list(map(_name_of, found.coordinates.chromosomes))
        patterns = [_alleles(ref, called) for ref, called in product(_REFS, _SETS)]
        self._fields = [
            f".\t{ref}\t{','.join(alts) or '.'}\t.\tPASS\t.\tGT" for ref, *alts in patterns
        ]
        cells = [_genotype(alleles, bits) for alleles, bits in product(patterns, _SETS)]
        self._cells = np.array(cells, "S8").view(np.uint64)
        self._sizes = bytes(map(len, cells))
        self._first_patterns = np.zeros(256, np.int64)  # by REF
        self._first_patterns[list(_REFS.encode())] = np.arange(len(_REFS)) * len(_SETS)

    def text(self, batch: tuple[int, int]) -> memoryview:
        start, stop = batch
        refs, coordinates = self._refs[start:stop], self._coordinates
        columns = np.repeat(SET_OF[refs, None].astype(np.uint16), len(self._starts) - 1, axis=1)
        ranks = np.arange(-start, len(coordinates) + 1 - start, dtype=np.int32).clip(0, len(refs))
        run_kernels.overlay(self._starts, self._runs, ranks, columns)
        patterns = self._first_patterns[refs] + kernel.bases_called(columns)
        chromosomes = coordinates.bounds.searchsorted(np.arange(start, stop), "right") - 1
        sites = zip(
            chromosomes.tolist(), coordinates.positions[start:stop].tolist(), patterns.tolist()
        )
        heads = [
            f"{self._names[chromosome]}\t{position}\t{self._fields[pattern]}"
            for chromosome, position, pattern in sites
        ]
        first_cells = patterns * len(_SETS)
        return kernel.vcf_records(
            columns, *packed(heads), first_cells, self._cells, self._sizes
        ).data
