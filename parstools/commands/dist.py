"""pars-dist: distances between sequences, or between trees."""

import math
from functools import partial

import click

from parstools.commands.frame.command import FILE, command, file_argument
from parstools.commands.frame.distance_input import ADVICE, FORMATS, Measure, measure_options
from parstools.commands.frame.options import Amount, given, part_option
from parstools.commands.frame.run import Run
from parstools.errors import DataError, MatrixTooLarge
from parstools.formats import read
from parstools.formats.distances import matrix_writer, pairs_writer
from parstools.formats.source import Source
from parstools.formats.tables import tsv
from parstools.methods.distances import pairs as close_pairs
from parstools.methods.distances.references import with_references
from parstools.model.distances import Distances
from parstools.model.edges import Edges


@command(
    "pars-dist",
    example="pars-dist seqs.fasta | pars-slink | pars-cut --threshold 5",
    reads=[*FORMATS, "newick", "phyloxml"],
    writes=["phylip", "lower", "tsv", "pairs"],
    makes="distances",
    advice={**ADVICE, MatrixTooLarge: "give the pairs to pars-mst or pars-slink as they are"},
)
@file_argument("ALIGNMENT")
@click.option("--max", "limit", type=Amount(), metavar="N", help="List only the pairs within N.")
@click.option(
    "--nearest", type=click.IntRange(1), metavar="K", help="List each sample's K closest others."
)
@click.option("--against", type=FILE, metavar="REF", help="Compare the input with REF alone.")
@part_option
@measure_options("count")
def main(
    run: Run,
    file: str,
    limit: float | None,
    nearest: int | None,
    against: str | None,
    part: tuple[int, int] | None,
    measure: Measure,
    to: str,
) -> None:
    """Write the distances between the samples of an alignment.

    A matrix is converted. Trees give their Robinson-Foulds distances. With --max, --nearest,
    --against or --part, the default output is a list of pairs.
    """
    if (limit is not None or nearest or against or part) and not given("to"):
        to = "pairs"
    if (limit is not None or nearest) and to != "pairs":
        option = "--nearest" if nearest else "--max"
        raise click.UsageError(f"{option} leaves pairs out, so it needs --to pairs")
    if against and to not in ("pairs", "tsv"):
        raise click.UsageError("--against gives no square matrix; use --to pairs or --to tsv")
    source = run.input(file)
    is_thinned = False
    if against:
        collection = run.side_input(against)
        both, (references, _) = measure.read_alignments([collection, source])
        treat = partial(measure.between, run, against=True)
        distances, references = with_references(both, references, treat, collection.name)
    else:
        loaded, references = _load(run, source, measure, limit, bool(nearest)), 0
        is_thinned = isinstance(loaded, Edges) and not loaded.has_all_pairs
        distances = loaded.matrix() if isinstance(loaded, Edges) else loaded
    if nearest:
        from parstools.methods.distances.nearest import nearest as find_nearest

        closest = find_nearest(distances, nearest, references, limit, part, run.workers)
        run.write(pairs_writer.write_nearest(distances.names, closest))
        return
    if to != "pairs":
        run.write(matrix_writer.write(distances, to, run.workers, part, references))
        return
    writer = pairs_writer.Writer(distances.names, limit, part, is_thinned)
    if against:
        found = close_pairs.against(distances, references, limit, part, writer.lines, run.workers)
    else:
        found = close_pairs.among(distances, limit, part, writer.lines, run.workers)
    run.write(writer.write(*found))


def _load(
    run: Run, source: Source, measure: Measure, limit: float | None, needs_all_pairs: bool
) -> Distances | Edges:
    if read.holds(source) == "trees":
        from parstools.methods.trees.robinson_foulds import robinson_foulds

        measure.check_unused(run)
        return robinson_foulds(read.read_trees(source), run.workers)
    loaded = measure.load(run, source)
    if not isinstance(loaded, Edges):
        return loaded
    if needs_all_pairs and len(loaded) < math.comb(len(loaded.names), 2):
        message = "lacks some pairs, which may be the nearest; give the alignment or a matrix"
        raise DataError(message, source.name)
    if loaded.limit is not None and limit is not None and limit > loaded.limit:
        message = f"lists only the pairs within {tsv.cell(loaded.limit)}; lower --max"
        raise DataError(message, source.name)
    return loaded
