"""pars-fitch: score trees, and reconstruct their ancestors."""

from collections.abc import Iterable, Iterator

import click

from parstools.commands.frame.assumptions import Assumptions, assumption_options
from parstools.commands.frame.command import FILE, command, file_argument
from parstools.commands.frame.options import symbol_options
from parstools.commands.frame.run import Run
from parstools.formats import read, registry
from parstools.formats.alignments import ancestors
from parstools.formats.alignments.symbols import SymbolPolicy
from parstools.formats.tables import tsv
from parstools.formats.trees import newick
from parstools.methods.errors import InnerNodeWithoutSample, SamplesNotInTree
from parstools.methods.parsimony import Characters, fit
from parstools.methods.parsimony.ancestors import Reconstruction, name_inner_nodes
from parstools.methods.parsimony.synapomorphies import find_synapomorphies
from parstools.methods.trees.labels import LabelSorter
from parstools.model.tree import Tree


@command(
    "pars-fitch",
    example="pars-mst seqs.fasta | pars-fitch -a seqs.fasta",
    reads=registry.TREES,
    writes=["length", "stats", "sites", "tree", "ancestors", "changes", "synapomorphies"],
    makes={"tree": "trees"},
    advice={
        SamplesNotInTree: "remove them, or use --subset",
        InnerNodeWithoutSample: "--labelled needs a sample on every inner node, "
        "as pars-mst and pars-slink write",
    },
)
@file_argument("TREES")
@click.option("-a", "--alignment", type=FILE, required=True, help="The characters to score.")
@click.option("--labelled", is_flag=True, help="Use the tree's own inner labels as ancestors.")
@click.option("--subset", is_flag=True, help="Allow sequences that are no leaf of the tree.")
@click.option(
    "--acctran/--deltran",
    default=True,
    help="Put a change that can move near the root (default), or near the leaves.",
)
@assumption_options
@symbol_options
def main(
    run: Run,
    file: str,
    alignment: str,
    labelled: bool,
    subset: bool,
    acctran: bool,
    assumed: Assumptions,
    policy: SymbolPolicy,
    to: str,
) -> None:
    """Print each tree's parsimony length: the fewest changes that explain the alignment."""
    if labelled and to != "length":
        raise click.UsageError(f"--labelled gives a length, so it cannot go with --to {to}")
    data = assumed.apply(read.read_alignment(run.side_input(alignment), policy), run.note)
    whole = Characters(data, run.workers)
    source = run.input(file)
    streams = to in ("length", "stats", "tree", "synapomorphies")
    trees = read.read_trees(source) if streams else [read.read_tree(source)]
    cases = ((whole.on_leaves_of(tree) if subset else whole, tree) for tree in trees)
    labels = LabelSorter()
    reconstructions = (
        Reconstruction(characters, name_inner_nodes(labels.sorted(tree)), run.workers, acctran)
        for characters, tree in cases
    )
    if to == "length":
        score = Characters.labelled_length if labelled else Characters.length
        run.write(f"{tsv.cell(score(*case))}\n".encode() for case in cases)
    elif to == "stats":
        run.write(tsv.write(["tree", *fit.Fit._fields], _stats(cases)))
    elif to == "tree":
        run.write(newick.write(found.with_lengths() for found in reconstructions))
    elif to == "synapomorphies":
        all_trees = list(trees)
        characters = whole.on_leaves_of(all_trees[0]) if subset else whole
        common = find_synapomorphies(characters, all_trees)
        run.write(ancestors.write_synapomorphies(data, common.clades(characters), common.changes))
    else:
        found = next(reconstructions)
        if to == "sites":
            rows = (row[1:] for row in fit.by_site(found))
            run.write(ancestors.write_sites(data, fit.Fit._fields, rows))
        elif to == "ancestors":
            run.write(ancestors.write_states(data, found.tree, found.inner_states()))
        else:
            run.write(ancestors.write_changes(data, found.tree, found.changes))


def _stats(cases: Iterable[tuple[Characters, Tree]]) -> Iterator[tuple[tsv.Value, ...]]:
    for number, (characters, tree) in enumerate(cases, 1):
        yield number, *fit.overall(characters, tree)
