"""MAPLE: a reference, and then each sample's differences, as lines of symbol, position and length.

Files may be concatenated, so the reference may come again, under the same name.
"""

import numpy as np

from parstools.errors import DataError
from parstools.formats.genomes.builder import GenomeBuilder
from parstools.formats.genomes.reference import bases_of
from parstools.formats.source import Source, decode
from parstools.kernels.genomes import maple as kernel
from parstools.model.coordinates import Coordinates

_FAULTS = {
    "nameless": "text before the first '>' line; remove it",
    "entry": "this is no symbol, position and perhaps length, as in 'n 101 25'; "
    "mend it, or check that the file is whole",
    "reference": "MAPLE starts with its reference, which has a sequence and no differences; "
    "put that first",
    "order": "this position is not after those before it; sort the sample's lines, "
    "or check that the file is whole",
    "beyond": "this goes past the end of the reference; check that it is the right one",
}


def read(source: Source, builder: GenomeBuilder) -> None:
    genome: Coordinates | None = None
    line = 1
    for piece in source.pieces(b"\n>"):
        if not piece.endswith(b"\n") and piece.startswith(b">", piece.rfind(b"\n") + 1):
            raise DataError("ends within a name, so it is cut short; make it again", source.name)
        text = piece if piece.endswith(b"\n") else piece + b"\n"
        try:
            records, runs, line_count = kernel.scan(text, 0 if genome is None else len(genome))
        except kernel.BadLine as bad:
            raise DataError(_FAULTS[bad.args[0]], source.place(line + bad.args[1])) from None
        spans = records[["name_start", "name_stop"]].tolist()
        joined = b"\n".join([text[start:stop].rstrip() for start, stop in spans])
        names, lines = decode(joined, source.name).split("\n"), (records["line"] + line).tolist()
        starts = np.append(records["first_run"], len(runs))
        references = np.flatnonzero(records["sequence_start"] < records["sequence_stop"]).tolist()
        first = 0  # of the samples after the latest reference
        for stop in [*references, len(records)]:
            if first < stop:
                if genome is None:
                    raise DataError(_FAULTS["reference"], source.place(lines[first]))
                own = slice(first, stop)
                builder.add_differences(
                    names[own], lines[own], genome.bases, starts[first : stop + 1], runs
                )
            if stop < len(records):
                sequence = text[records["sequence_start"][stop] : records["sequence_stop"][stop]]
                genome = _reference(names[stop], sequence, genome, source.place(lines[stop]))
                builder.coordinates = builder.coordinates or genome
            first = stop + 1
        line += line_count


def reference_of(source: Source) -> Coordinates:
    """The first record, without using up the source."""
    while b"\n>" not in source.head.lstrip() and source.extend_head():
        pass
    title, _, rest = source.head.lstrip().partition(b"\n")
    sequence = (b"\n" + rest).partition(b"\n>")[0]
    return _reference(decode(title[1:].strip(), source.name), sequence, None, source.place(1))


def _reference(name: str, text: bytes, earlier: Coordinates | None, place: str) -> Coordinates:
    if earlier is not None and name != (expected := earlier.chromosomes[0].name):
        raise DataError(
            f"'{name}' has text that is no list of differences, as only the reference "
            f"'{expected}' may; mend it, or convert that batch with pars-seq --to maple",
            place,
        )
    bases = bases_of(text, place)
    if earlier is not None and len(bases) != len(earlier):
        problem = f"this reference has {len(bases):,} sites, but the first has {len(earlier):,}"
        raise DataError(f"{problem}; give all batches one reference", place)
    return Coordinates.whole([name], [bases])
