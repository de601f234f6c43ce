"""pars-place: add samples to a tree."""

import click

from parstools.commands.frame import findings, usher_output
from parstools.commands.frame.assumptions import Assumptions, assumption_options
from parstools.commands.frame.command import FILE, command, file_argument
from parstools.commands.frame.options import symbol_options
from parstools.commands.frame.run import Run
from parstools.errors import DataError, counted
from parstools.formats import read, registry
from parstools.formats.alignments.symbols import SymbolPolicy
from parstools.formats.tables import tsv
from parstools.formats.trees import newick
from parstools.methods.errors import BeyondPlacement
from parstools.methods.genomes import placement
from parstools.methods.parsimony import Characters
from parstools.methods.parsimony.ancestors import Reconstruction

_BY_SEARCH = "use pars-search --start, which moves the other samples too"


@command(
    "pars-place",
    example="cat seqs.fasta new.fasta | pars-place -a - tree.nwk > larger.nwk",
    reads=registry.TREES,
    writes=["tree", "placements", "usher"],
    default_format="tree, or usher if -o ends in .pb",
    makes={"tree": "trees", "usher": "usher"},
    advice={BeyondPlacement: _BY_SEARCH},
)
@file_argument("TREE")
@click.option(
    "-a",
    "--alignment",
    type=FILE,
    required=True,
    help="The new samples; and the tree's own, unless it is a .pb.",
)
@assumption_options
@symbol_options
def main(
    run: Run, file: str, alignment: str, assumed: Assumptions, policy: SymbolPolicy, to: str
) -> None:
    """Add the samples that a tree lacks, in input order, each where it adds the fewest changes."""
    to = usher_output.chosen_format(run, to)
    samples, source = run.side_input(alignment), run.input(file)
    tree = read.read_tree(source)
    if source.is_usher:
        data, _ = read.read_alignments([source, samples], policy)
        data = placement.without_repeats(assumed.apply(data, run.note), samples.name)
    else:
        data = assumed.apply(read.read_alignment(samples, policy), run.note)
    if data.analysis.concavity or data.analysis.constraints:
        problem = "the file sets implied weights or constraints, which placement cannot honour"
        raise DataError(f"{problem}; give --no-assumptions, or {_BY_SEARCH}", samples.name)
    characters = Characters(data, run.workers)
    if warning := findings.poor_samples(data, placement.absent_samples(characters, tree)):
        run.note(warning)
    if to == "placements":
        run.write(tsv.write(placement.Placement._fields, placement.judge(characters, tree)))
        return
    extended = placement.extend(characters, tree)
    if to == "usher":
        length = usher_output.write(run, characters, extended.tree, source, extended.origins)
    else:
        found = Reconstruction(characters, extended.tree, run.workers, acctran=False)
        run.write(newick.write([found.with_lengths()], marks_root=True))
        length = found.length
    added = counted(len(data) - len(tree.leaves), "sample")
    run.note(
        f"added {added}, at a cost of {tsv.cell(extended.added_length)}; length {tsv.cell(length)}"
    )
