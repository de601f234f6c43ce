"""pars-slink: the single-linkage dendrogram, and other linkages."""

import click

from parstools.commands.frame.command import command, file_argument
from parstools.commands.frame.distance_input import ADVICE, FORMATS, Measure, measure_options
from parstools.commands.frame.run import Run
from parstools.errors import MatrixTooLarge
from parstools.formats.tables import tsv
from parstools.formats.trees import newick
from parstools.methods.clusters import linkage as linkages


@command(
    "pars-slink",
    example="pars-slink seqs.fasta | pars-cut --threshold 5,10",
    reads=FORMATS,
    writes=["newick", "linkage"],
    advice={**ADVICE, MatrixTooLarge: "use single linkage"},
)
@file_argument("ALIGNMENT|MATRIX|PAIRS")
@click.option(
    "--linkage",
    type=click.Choice(["single", "complete", "average", "weighted"]),
    default="single",
    help="The distance between two clusters (default: single).",
)
@measure_options("count")
def main(run: Run, file: str, linkage: str, measure: Measure, to: str) -> None:
    """Write a dendrogram in which the path between two leaves is the distance at which they merge.

    Under single linkage, each inner node is labelled with the sample through which it joins.
    """
    source = run.input(file)
    if linkage == "single":
        dendrogram = linkages.single(measure.load(run, source), run.workers)
    else:
        dendrogram = linkages.other(measure.load_all_pairs(run, source), linkage, run.workers)
    if to == "newick":
        run.write(newick.write([dendrogram.tree()]))
    else:
        sizes = dendrogram.sizes()[len(dendrogram.names) :]
        columns = (*dendrogram.sides.T, dendrogram.heights, sizes)
        rows = zip(*(column.tolist() for column in columns))
        run.write(tsv.write(["left", "right", "distance", "size"], rows))
