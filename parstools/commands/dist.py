"""pars-dist: distances between sequences, or between trees."""

import click
import numpy as np

from parstools.commands.distance_input import FORMATS, Measure, measure_options
from parstools.commands.frame import FILE, Run, command, file_argument
from parstools.commands.options import Amount, given, part_option
from parstools.errors import DataError
from parstools.formats import matrix_writer, pairs, read, tsv
from parstools.formats.source import Source
from parstools.methods import pairs as close_pairs
from parstools.model.distances import Distances
from parstools.model.edges import Edges


@command(
    "pars-dist",
    example="pars-dist seqs.fasta | pars-slink | pars-cut --threshold 5",
    reads=[*FORMATS, "newick", "phyloxml"],
    writes=["phylip", "lower", "tsv", "pairs"],
)
@file_argument("ALIGNMENT")
@click.option("--max", "limit", type=Amount(), metavar="N", help="List only the pairs within N.")
@click.option("--against", type=FILE, metavar="REF", help="Compare the input with REF alone.")
@part_option
@measure_options("count")
def main(
    run: Run,
    file: str,
    limit: float | None,
    against: str | None,
    part: tuple[int, int] | None,
    measure: Measure,
    to: str,
) -> None:
    """Write the distances between the samples of an alignment.

    A matrix is converted. Trees give their Robinson-Foulds distances. With --max, --against or
    --part, the default output is a list of pairs.
    """
    if (limit is not None or against or part) and not given("to"):
        to = "pairs"
    if limit is not None and to != "pairs":
        raise click.UsageError("--max leaves pairs out, so it needs --to pairs")
    if against and to not in ("pairs", "tsv"):
        raise click.UsageError("--against gives no square matrix; use --to pairs or --to tsv")
    source = run.input(file)
    if against:
        distances, references = _with_references(run, run.side_input(against), source, measure)
    else:
        distances, references = _load(run, source, measure, limit), 0
    if to != "pairs":
        run.write(matrix_writer.write(distances, to, run.workers, part, references))
        return
    writer = pairs.Writer(distances.names, limit, part)
    if against:
        found = close_pairs.against(distances, references, limit, part, writer.lines, run.workers)
    else:
        found = close_pairs.among(distances, limit, part, writer.lines, run.workers)
    run.write(writer.write(*found))


def _load(run: Run, source: Source, measure: Measure, limit: float | None) -> Distances:
    if read.holds(source) == "trees":
        from parstools.methods.robinson_foulds import robinson_foulds

        measure.check_unused(run)
        return robinson_foulds(read.read_trees(source), run.workers)
    loaded = measure.load(run, source)
    if not isinstance(loaded, Edges):
        return loaded
    if loaded.limit is not None and limit is not None and limit > loaded.limit:
        message = f"lists only the pairs within {tsv.cell(loaded.limit)}; lower --max"
        raise DataError(message, source.name)
    return loaded.matrix()


def _with_references(
    run: Run, references: Source, source: Source, measure: Measure
) -> tuple[Distances, int]:
    """Distances among the references and then the input, and how many are references.

    The guard sees each sample once, as it would in a run on the whole collection.
    """
    both, (old, _) = read.read_alignments([references, source], measure.policy)
    firsts = both.first_of_each_name()
    distinct = np.flatnonzero(firsts == np.arange(len(both)))
    whole = both if len(distinct) == len(both) else both.take(distinct)
    distances, kept = measure.between(run, whole)
    stays = np.flatnonzero(np.isin(firsts, distinct[kept], kind="table"))
    if not stays[0] < old:
        raise DataError("no sample is left to compare with", references.name)
    if whole is not both:
        distances = distances.take(np.searchsorted(distinct[kept], firsts[stays]))
    return distances, int((stays < old).sum())
