"""pars-nj: the neighbour-joining tree."""

from parstools.commands.distance_input import FORMATS, Measure, measure_options
from parstools.commands.frame import Run, command, file_argument
from parstools.commands.outgroup import Rooter, outgroup_option
from parstools.formats import newick
from parstools.methods.nj import neighbour_joining


@command("pars-nj", example="pars-nj seqs.fasta | pars-fitch -a seqs.fasta", reads=FORMATS)
@file_argument("ALIGNMENT|MATRIX")
@outgroup_option
@measure_options("p")
def main(run: Run, file: str, outgroup: list[str] | None, measure: Measure) -> None:
    """Write the exact neighbour-joining tree."""
    distances = measure.load_all_pairs(run, run.input(file))
    root = Rooter(run, distances.names, outgroup)
    run.write(newick.write([root(neighbour_joining(distances, run.workers))]))
