"""The batches of one or more VCFs or .pb files, laid on one list of sites."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from parstools.errors import DataError, listing
from parstools.formats.genomes.bases import SET_OF, SYMBOL_OF, UNKNOWN
from parstools.formats.genomes.builder import GenomeBuilder
from parstools.formats.genomes.vcf import Batch, Records, read_batches
from parstools.formats.source import Source
from parstools.kernels import runs as run_kernels
from parstools.model.alignment import MOST_SITES
from parstools.model.arrays import offsets_of
from parstools.model.coordinates import Chromosome, Coordinates

_Rows = tuple[np.ndarray, np.ndarray]  # starts and runs
_ONE_GENOME = "all samples must be called against one reference"


class Variants:
    """Each VCF covers sites of its own, so all are scanned before any is given to the builder."""

    def __init__(self, sources: Sequence[Source], reference: Coordinates | None) -> None:
        self._batches = {source: read_batches(source) for source in sources if not source.is_usher}
        for source in (source for source in sources if source.is_usher):
            self._batches[source] = [self._batch_of_tree(source, reference)]
        batches = [*chain(*self._batches.values())]
        _check_digests(batches)
        self._genome = reference or _covered_sites(batches)

    def _batch_of_tree(self, source: Source, reference: Coordinates | None) -> Batch:
        from parstools.formats.genomes import usher

        others = chain.from_iterable(map(_chromosomes_of, chain(*self._batches.values())))
        return usher.batch_of(source, next(others, None), reference)

    def read(self, source: Source, builder: GenomeBuilder) -> None:
        builder.declared.kind = "dna"
        builder.coordinates = self._genome
        symbols = SYMBOL_OF.copy()
        if builder.policy.gaps == "state":  # N would differ from another input's gap
            symbols[symbols == UNKNOWN] = ord("?")
        for batch in self._batches[source]:
            lines = [batch.line] * len(batch.names)
            bases, starts, runs = _rows(batch, self._genome, symbols)
            if _has_missing_for_reference(runs, len(batch.names), len(bases)):
                source.note(
                    "warning: some calls are missing and none is as the reference, as from "
                    "bcftools merge without -0; the samples' own variants then count for nothing"
                )
            builder.add_differences(batch.names, lines, bases, starts, runs)


def _check_digests(batches: Sequence[Batch]) -> None:
    marked = [batch for batch in batches if batch.digest]
    for batch in marked:
        if batch.digest != marked[0].digest:
            raise DataError(
                "was written against another reference or mask than the input before, so their "
                "differences are lost; write all with one pars-seq --reference, or as MAPLE",
                _place(batch),
            )


def _has_missing_for_reference(runs: np.ndarray, samples: int, sites: int) -> bool:
    """Whether some site has both a change and a missing call, and none a change and REF."""
    if samples < 2:  # such batches come in thousands, and each pass costs the whole genome
        return False

    def covering(is_marked: np.ndarray) -> np.ndarray:
        return run_kernels.coverage(runs, is_marked.view(np.uint8), sites)

    listed = covering(np.ones(256, bool))
    if ((listed > 0) & (listed < samples)).any():
        return False
    missing = covering(np.isin(np.arange(256), [UNKNOWN, ord("?")]))
    return bool(((missing > 0) & (missing < samples)).any())


def _covered_sites(batches: Sequence[Batch]) -> Coordinates:
    """The positions that some record covers. Chromosomes stand in the order in which they come."""
    lengths: dict[str, int | None] = {}
    for batch in batches:
        own = _chromosomes_of(batch)
        if lengths and own and lengths.keys().isdisjoint(own):
            problem = f"has {listing(own, 3)}, but the VCF before has {listing(lengths, 3)}"
            advice = "give a chromosome one name, or give --reference if it is the only one"
            raise DataError(f"{problem}; {advice}", _place(batch))
        for name, length in own.items():
            if length and lengths.get(name) not in (None, length):
                problem = f"'{name}' has the length {length:,}, but {lengths[name]:,} before"
                raise DataError(f"{problem}; {_ONE_GENOME}", _place(batch))
            lengths[name] = length or lengths.get(name)
    by_chromosome = [_covered(batches, Chromosome(*each)) for each in lengths.items()]
    counts = np.array([len(positions) for positions, _ in by_chromosome], np.int64)
    if not counts.any():
        problem = "has no record that passes FILTER, so no site"
        raise DataError(f"{problem}; check the file, or give --reference", batches[0].file)
    if counts.sum() > MOST_SITES:
        raise DataError(f"more than {MOST_SITES:,} sites, the limit", batches[0].file)
    positions, bases = map(np.concatenate, zip(*by_chromosome))
    chromosomes = [Chromosome(*each) for each in lengths.items()]
    return Coordinates(chromosomes, offsets_of(counts), positions, bases)


def _place(batch: Batch) -> str:
    return f"{batch.file}:{batch.line}"


def _chromosomes_of(batch: Batch) -> dict[str, int | None]:
    return {name: batch.lengths.get(name) for name in [*batch.lengths, *batch.records]}


def _covered(batches: Sequence[Batch], chromosome: Chromosome) -> tuple[np.ndarray, np.ndarray]:
    having = [batch for batch in batches if chromosome.name in batch.records]
    parts = [batch.records[chromosome.name] for batch in having]
    for batch, part in zip(having, parts):
        _check_reach(batch, part.positions, chromosome)
    if len(parts) == 1:
        return parts[0].positions, parts[0].bases
    positions = np.unique(np.concatenate([np.empty(0, np.int32), *(p.positions for p in parts)]))
    bases = np.full(len(positions), UNKNOWN, np.uint8)
    for part in reversed(parts):
        is_known = part.bases != UNKNOWN
        bases[positions.searchsorted(part.positions[is_known])] = part.bases[is_known]
    return positions, bases


def _check_reach(batch: Batch, positions: np.ndarray, chromosome: Chromosome) -> None:
    if chromosome.length is not None and (last := positions.max(initial=0)) > chromosome.length:
        problem = (
            f"a record reaches {last:,}, but '{chromosome.name}' ends at {chromosome.length:,}"
        )
        raise DataError(f"{problem}; check the reference, and the ##contig line", batch.file)


def _rows(
    batch: Batch, genome: Coordinates, symbols: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The bases, starts and runs. This uses up the batch, whose sites `genome` must have."""
    by_name = {chromosome.name: (chromosome, sites) for chromosome, sites in genome.by_chromosome()}
    own = _chromosomes_of(batch)
    if len(own) == len(by_name) == 1:
        by_name = dict(zip(own, by_name.values()))
    for name, length in own.items():
        if name in by_name and length not in (None, expected := by_name[name][0].length):
            problem = f"'{name}' has the length {length:,}, but {expected:,} in the reference"
            raise DataError(f"{problem}; {_ONE_GENOME}", _place(batch))
    if strays := [name for name in batch.records if name not in by_name]:
        problem = f"the reference has no chromosome '{strays[0]}', only {listing(by_name, 3)}"
        raise DataError(f"{problem}; {_ONE_GENOME}", batch.file)
    bases, parts = genome.bases.copy(), []
    for name in sorted(batch.records, key=lambda name: by_name[name][1].start):
        records, (chromosome, sites) = batch.records.pop(name), by_name[name]
        _check_reach(batch, records.positions, chromosome)
        positions = genome.positions[sites]
        covered = positions.searchsorted(records.positions)
        _check_refs(records, bases[sites][covered], name, batch.file)
        bases[sites][covered] = records.bases
        parts.append(records.calls.rows(covered, positions, sites.start, symbols))
    return bases, *_end_to_end(parts, len(batch.names))


def _end_to_end(parts: list[_Rows], samples: int) -> _Rows:
    """Each sample's runs on all chromosomes."""
    if len(parts) == 1:
        return parts[0]
    starts = sum((own for own, _ in parts), np.zeros(samples + 1, np.int64))
    runs, filled = np.empty(starts[-1], np.uint64), starts[:-1].copy()
    for own_starts, own_runs in parts:
        counts = np.diff(own_starts)
        runs[np.repeat(filled - own_starts[:-1], counts) + np.arange(len(own_runs))] = own_runs
        filled += counts
    return starts, runs


def _check_refs(records: Records, expected: np.ndarray, chromosome: str, file: str) -> None:
    """N fits any base. So does a gap in the reference, which is in no set."""
    differs = (SET_OF[records.bases] & SET_OF[expected] == 0) & (SET_OF[expected] > 0)
    for at in np.flatnonzero(differs):
        ref = f"REF has {chr(records.bases[at])} at {chromosome}:{records.positions[at]}"
        raise DataError(f"{ref}, but the reference has {chr(expected[at])}; {_ONE_GENOME}", file)
