"""pars-fitch: score trees, and reconstruct their ancestors."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

import click
import numpy as np

from parstools.commands.frame import usher_output
from parstools.commands.frame.assumptions import Assumptions, assumption_options
from parstools.commands.frame.command import FILE, command, file_argument
from parstools.commands.frame.options import given, symbol_options
from parstools.commands.frame.outgroup import Rooter
from parstools.commands.frame.run import Run
from parstools.commands.frame.terms import implied_option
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
from parstools.model.alignment import Alignment
from parstools.model.names import NameIndex
from parstools.model.tree import Tree

_SCORED = ("length", "stats", "sites")


@command(
    "pars-fitch",
    example="pars-mst seqs.fasta | pars-fitch -a seqs.fasta",
    reads=registry.TREES,
    writes=["length", "stats", "sites", "tree", "ancestors", "changes", "synapomorphies", "usher"],
    makes={"tree": "trees", "usher": "usher"},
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
@implied_option
@assumption_options
@symbol_options
def main(
    run: Run,
    file: str,
    alignment: str,
    labelled: bool,
    subset: bool,
    acctran: bool,
    concavity: float | None,
    assumed: Assumptions,
    policy: SymbolPolicy,
    to: str,
) -> None:
    """Print each tree's parsimony length: the fewest changes that explain the alignment."""
    to = usher_output.chosen_format(run, to)
    if labelled and to != "length":
        raise click.UsageError(f"--labelled gives a length, so it cannot go with --to {to}")
    if labelled and concavity:
        raise click.UsageError("--labelled gives a length, so it cannot go with --implied")
    data = assumed.apply(read.read_alignment(run.side_input(alignment), policy), run.note)
    if not concavity and not labelled and to in _SCORED and (concavity := data.analysis.concavity):
        run.note(f"the file sets implied weights, so scores are for K = {tsv.cell(concavity)}")
    columns = [*fit.Fit._fields, *["score"] * bool(concavity)]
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
        score: Callable[..., float] = Characters.labelled_length if labelled else Characters.length
        if concavity:
            score = partial(fit.implied_score, concavity=concavity)
        run.write(f"{tsv.cell(score(*case))}\n".encode() for case in cases)
    elif to == "stats":
        run.write(tsv.write(["tree", *columns], _stats(cases, concavity)))
    elif to == "tree":
        run.write(newick.write(found.with_lengths() for found in reconstructions))
    elif to == "usher":
        characters, tree = next(cases)
        nodes = np.arange(len(tree))
        usher_output.write(run, characters, tree, source, nodes, acctran and given("acctran"))
    elif to == "synapomorphies":
        all_trees = list(trees)
        if outgroup := _outgroup_within(all_trees[0], data):
            all_trees = list(map(Rooter(run, data.names, outgroup), all_trees))
        characters = whole.on_leaves_of(all_trees[0]) if subset else whole
        common = find_synapomorphies(characters, all_trees)
        run.write(ancestors.write_synapomorphies(data, common.clades(characters), common.changes))
    else:
        found = next(reconstructions)
        if to == "sites":
            run.write(ancestors.write_sites(data, columns, _by_site(found, concavity)))
        elif to == "ancestors":
            run.write(ancestors.write_states(data, found.tree, found.inner_states()))
        else:
            run.write(ancestors.write_changes(data, found.tree, found.changes))


def _outgroup_within(tree: Tree, alignment: Alignment) -> list[str]:
    """The file's outgroup, less any samples that --subset lets the tree lack."""
    leaves = NameIndex([tree.label(leaf) or "" for leaf in tree.leaves.tolist()])
    return [name for name in alignment.analysis.outgroup if leaves.find(name) >= 0]


def _stats(
    cases: Iterable[tuple[Characters, Tree]], concavity: float | None
) -> Iterator[tuple[tsv.Value, ...]]:
    for number, (characters, tree) in enumerate(cases, 1):
        score = [fit.implied_score(characters, tree, concavity)] if concavity else []
        yield number, *fit.overall(characters, tree), *score


def _by_site(found: Reconstruction, concavity: float | None) -> Iterator[tuple[tsv.Value, ...]]:
    if not concavity:
        return fit.by_site(found)
    scores = map(fit.rounded_score, fit.implied_scores(found, concavity).tolist())
    return ((*row, score) for row, score in zip(fit.by_site(found), scores))
