"""pars-mst: the minimum spanning tree, as a cladogram or a network."""

import click

from parstools.commands.frame.advice import advising
from parstools.commands.frame.command import command, file_argument
from parstools.commands.frame.distance_input import ADVICE, FORMATS, Measure, measure_options
from parstools.commands.frame.options import CommaList, given, part_option
from parstools.commands.frame.run import Run
from parstools.errors import DataError, UnknownName
from parstools.formats.distances import graphml, pairs_writer
from parstools.formats.tables import tsv
from parstools.formats.trees import newick
from parstools.methods.clusters import spanning
from parstools.methods.distances import AlignmentDistances
from parstools.model.edges import Edges
from parstools.model.names import NameIndex


@command(
    "pars-mst",
    example="pars-mst seqs.fasta | pars-cut --threshold 5",
    reads=FORMATS,
    writes=["newick", "edges", "graphml", "bounds"],
    makes={"edges": "distances"},
    advice=ADVICE,
)
@file_argument("ALIGNMENT|MATRIX|PAIRS")
@click.option("--root", metavar="NAME", help="Root at this sample (default: the tree's centre).")
@click.option("--all-ties", is_flag=True, help="Give every edge of any minimum spanning tree.")
@click.option("--path", type=CommaList(), metavar="A,B", help="Give the chain that links A to B.")
@part_option
@measure_options("count")
def main(
    run: Run,
    file: str,
    root: str | None,
    all_ties: bool,
    path: list[str] | None,
    part: tuple[int, int] | None,
    measure: Measure,
    to: str,
) -> None:
    """Write a minimum spanning tree as a cladogram whose inner nodes are samples too.

    With --all-ties, --path or --part, the default output is a list of edges.
    """
    modes = sum(map(bool, [root, all_ties, path, part]))
    if modes > 1:
        raise click.UsageError("give just one of --root, --all-ties, --path and --part")
    if modes:
        allowed = ["newick"] if root else ["edges"] if part else ["edges", "graphml"]
        if to not in allowed and given("to"):
            raise click.UsageError(f"these options need --to {' or '.join(allowed)}")
        to = to if to in allowed else allowed[0]
    if path and len(path) != 2:
        raise click.UsageError("--path takes two names, as in A,B")
    if to == "bounds" and measure.model != "count":
        raise click.UsageError("--to bounds needs --model count")
    if to == "bounds":
        if measure.incomplete == "fill":
            raise click.UsageError(
                "--to bounds is for the alignment as given: drop --incomplete fill"
            )
        measure = measure._replace(incomplete=measure.incomplete or "keep")
    source = run.input(file)
    distances = measure.load(run, source)
    if part and isinstance(distances, Edges):
        raise DataError("--part needs an alignment or a matrix, not pairs", source.name)
    if to == "bounds":
        if not isinstance(distances, AlignmentDistances):
            raise DataError("--to bounds needs the alignment, not distances", source.name)
        from parstools.methods.parsimony.bounds import Bounds, bounds

        run.write(tsv.write(Bounds._fields, [bounds(distances, run.workers)]))
    elif all_ties:
        write = graphml.write if to == "graphml" else pairs_writer.write_ties
        run.write(write(*spanning.all_ties(distances, run.workers)))
    else:
        named = [root] if root else path or []
        with advising({UnknownName: "check --root" if root else "check --path"}):
            chosen = [NameIndex(distances.names).require(name) for name in named]
        tree = spanning.minimum_spanning_tree(distances, run.workers, part)
        if to == "newick":
            run.write(newick.write([spanning.cladogram(tree, *chosen)]))
        else:
            edges = spanning.chain(tree, *chosen) if path else tree
            run.write(graphml.write(edges) if to == "graphml" else pairs_writer.write(edges, part))
