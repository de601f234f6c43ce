"""pars-seq: convert, select and join alignments."""

import os
import re
from dataclasses import replace

import click
import numpy as np

from parstools.commands.frame.assumptions import Assumptions, assumption_options
from parstools.commands.frame.command import FILE, command
from parstools.commands.frame.options import Amount, format_by_ending, given, symbol_options
from parstools.commands.frame.run import Run
from parstools.commands.frame.selection import Choice, selection_options, unmatched, unused_names
from parstools.errors import DataError, counted, listing
from parstools.formats import detect, read, registry
from parstools.formats.alignments.symbols import SymbolPolicy
from parstools.formats.tables import tsv
from parstools.formats.writers import errors as unwritable
from parstools.formats.writers.output import FORMATS, Output, Writer
from parstools.methods.alignments import joining, samples, sites
from parstools.methods.alignments.samples import Completeness
from parstools.methods.errors import EqualNames
from parstools.model.supermatrix import Supermatrix

_ENDINGS = {
    **dict.fromkeys(["fasta", "fa", "fas", "fna", "faa", "afa", "aln"], "fasta"),
    **dict.fromkeys(["phy", "phylip"], "phylip"),
    **dict.fromkeys(["nex", "nexus", "nxs"], "nexus"),
    "tnt": "tnt",
    "maple": "maple",
    "vcf": "vcf",
    "tsv": "table",
}


@command(
    "pars-seq",
    example="pars-seq --min-called 0.9 --variable seqs.fasta -o snps.nex",
    reads=registry.ALIGNMENTS,
    writes=[*FORMATS, "stats"],
    default_format="by the ending of -o, or else one that loses nothing",
    makes=dict.fromkeys(FORMATS, "alignment"),
    advice={
        EqualNames: "mend the map of --rename",
        unwritable.UnwritableName: "use --rename, or another --to",
        unwritable.MixedKinds: "use --to nexus, tnt or table, or check --type",
        unwritable.UnwritableStates: "use --to table",
        unwritable.MixedGaps: "use --gaps state, or --no-assumptions",
    },
)
@click.argument("files", type=FILE, nargs=-1, metavar="[ALIGNMENT...]")
@selection_options
@click.option(
    "--min-called",
    type=Amount(1),
    metavar="FRACTION",
    help="Drop the samples with a smaller share of their sites called.",
)
@click.option(
    "--max-ambiguous",
    type=click.IntRange(0),
    metavar="N",
    help="Drop the samples with more ambiguous sites.",
)
@click.option("--variable", is_flag=True, help="Keep only the sites that need a change.")
@assumption_options
@symbol_options
def main(
    run: Run,
    files: tuple[str, ...],
    choice: Choice,
    min_called: float | None,
    max_ambiguous: int | None,
    variable: bool,
    assumed: Assumptions,
    policy: SymbolPolicy,
    to: str,
) -> None:
    """Convert alignments, choose their samples and sites, and join several side by side by name."""
    chosen = to if given("to") else format_by_ending(run.out, _ENDINGS)
    notes: list[str] = []  # about what is written, so they wait until that is certain
    matrix, own_format = _read(run, files or ("-",), choice, policy, assumed, notes)
    coordinates = matrix.alignment.coordinates
    whole_length = len(matrix.numbers) if coordinates is None or coordinates.is_whole else None
    matrix = replace(matrix, alignment=assumed.apply(matrix.alignment, notes.append))
    if matrix.alignment.weights is not None and not matrix.alignment.weights.any():
        raise DataError("every site is excluded; use --no-assumptions to include them")
    if min_called is not None or max_ambiguous is not None:
        matrix = _good_samples(matrix, min_called, max_ambiguous, notes)
    if variable:
        matrix = sites.only_variable(matrix)
    gaps_by_option = policy.literal or policy.gaps == "state"
    writer = Writer(matrix, run.workers, policy.literal, gaps_by_option, whole_length)
    if chosen == "stats":
        output = _stats(matrix)
    else:
        output = writer.in_format(chosen) if chosen else writer.without_loss(own_format)
    for note in filter(None, [*notes, *output.notes, output.loss]):
        run.note(note)
    run.write(output.chunks)


def _stats(matrix: Supermatrix) -> Output:
    columns = (column.tolist() for column in Completeness.of(matrix))
    rows = zip(matrix.alignment.names, *columns)
    return Output(tsv.write(["id", *Completeness._fields], rows), notes=[], loss=None)


def _read(
    run: Run,
    files: tuple[str, ...],
    choice: Choice,
    policy: SymbolPolicy,
    assumed: Assumptions,
    notes: list[str],
) -> tuple[Supermatrix, str]:
    """The chosen samples of all inputs, joined under their new names; and the first's format."""
    selection = choice.load(run)
    parts, formats = [], []
    for file in files:
        source = run.input(file)
        formats.append(detect.format_of(source))
        # Of several inputs, any but a VCF may be another gene.
        own = policy if len(files) == 1 or formats[-1] == "vcf" else policy._replace(reference=None)
        parts.append(samples.select(read.read_alignment(source, own), selection, source.name))
    if policy.reference is not None and len(files) > 1 and "vcf" not in formats:
        raise click.UsageError("--reference is for one alignment: join first, and pipe that on")
    if error := unmatched(selection):
        raise error
    notes += unused_names(selection)
    if not any(map(len, parts)):
        raise DataError("no sample is left; check --samples and --drop")
    matrix = joining.join(parts, list(map(_title, files)))
    if len(parts) > 1 and any(part.coordinates for part in parts):
        if assumed.mask:
            raise click.UsageError("joined sites lose their positions: apply --mask to each input")
        notes.append("joined sites lose their positions, and are numbered from 1")
    total = len(matrix.alignment)
    if lacking := [file for file, part in zip(files, parts) if len(part) < total]:
        notes.append(f"not all {total} samples are in {listing(lacking)}; their sites are missing")
        if total == sum(map(len, parts)):
            notes.append("the inputs share no sample; to pool samples, cat the files instead")
    return matrix, formats[0]


def _title(path: str) -> str:
    """For a character set: the file's name, without its folder and its endings."""
    name = re.sub(r"(\.\w+)?(\.(gz|bz2|xz|zst))$|\.\w+$", "", os.path.basename(path), count=1)
    name = "stdin" if path == "-" else re.sub(r"\W", "_", name)
    return name if name.strip("0123456789_") else f"part{name}"


def _good_samples(
    matrix: Supermatrix, min_called: float | None, max_ambiguous: int | None, notes: list[str]
) -> Supermatrix:
    found, names = Completeness.of(matrix), matrix.alignment.names
    failures = {}
    if min_called is not None:
        failures["--min-called"] = found.called_fraction < min_called
    if max_ambiguous is not None:
        failures["--max-ambiguous"] = found.ambiguous > min(max_ambiguous, len(matrix.numbers))
    is_kept = ~np.any(list(failures.values()), axis=0)
    if not is_kept.any():
        raise DataError(f"no sample passes {' and '.join(failures)}; see --to stats")
    for option, fails in failures.items():
        if dropped := [names[sample] for sample in np.flatnonzero(fails).tolist()]:
            count = len(dropped)
            notes.append(f"{option} dropped {counted(count, 'sample')}: {listing(dropped, count)}")
    return matrix.with_samples(is_kept)
