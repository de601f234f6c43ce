"""pars-nj: the neighbour-joining tree."""

from parstools.commands.frame.command import command, file_argument
from parstools.commands.frame.distance_input import ADVICE, FORMATS, Measure, measure_options
from parstools.commands.frame.outgroup import Rooter, outgroup_option
from parstools.commands.frame.run import Run
from parstools.errors import MatrixTooLarge
from parstools.formats.trees import newick
from parstools.methods.trees.nj import neighbour_joining


@command(
    "pars-nj",
    example="pars-nj seqs.fasta | pars-fitch -a seqs.fasta",
    reads=FORMATS,
    advice={**ADVICE, MatrixTooLarge: "use pars-mst, which stores no matrix"},
)
@file_argument("ALIGNMENT|MATRIX")
@outgroup_option
@measure_options("p")
def main(run: Run, file: str, outgroup: list[str] | None, measure: Measure) -> None:
    """Write the exact neighbour-joining tree."""
    distances = measure.load_all_pairs(run, run.input(file))
    root = Rooter(run, distances.names, outgroup)
    run.write(newick.write([root(neighbour_joining(distances, run.workers))]))
