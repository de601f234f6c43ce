"""pars-tree: prune, rename, root, collapse and convert trees."""

from collections.abc import Iterator

import click

from parstools.commands.frame.command import command, file_argument
from parstools.commands.frame.options import NAMES, format_by_ending, given
from parstools.commands.frame.run import Run
from parstools.commands.frame.selection import Choice, selection_options, unmatched, unused_names
from parstools.commands.frame.support import Support
from parstools.errors import DataError, counted
from parstools.formats import read, registry
from parstools.formats.trees import newick
from parstools.formats.writers import nexus_trees
from parstools.formats.writers.errors import UnwritableName
from parstools.kernels.text.numbers import to_text
from parstools.methods import errors
from parstools.methods.selection import Wanted
from parstools.methods.trees.collapsing import Collapser
from parstools.methods.trees.editing import Editor
from parstools.methods.trees.supports import LeastSupport
from parstools.model.tree import Tree

_ENDINGS = {
    **dict.fromkeys(["nwk", "newick", "nw", "tre", "tree", "trees", "treefile"], "newick"),
    **dict.fromkeys(["nex", "nexus", "nxs"], "nexus"),
}


@command(
    "pars-tree",
    example="pars-tree --drop ant --outgroup earwig --ladderize genes.nwk",
    reads=registry.TREES,
    writes=["newick", "nexus"],
    default_format="by the ending of -o, or else newick",
    makes="trees",
    threads=False,
    advice={
        errors.NoBranchLengths: "use --outgroup",
        errors.AbsentBranchLength: "give every branch a length, or use --outgroup",
        errors.InfiniteBranch: "use --outgroup, or keep one linked group with --samples",
        errors.UnreadableSupports: "give trees with support values, or drop --min-support",
        errors.EqualNames: "mend the map of --rename",
        UnwritableName: "use --rename, or --to newick",
    },
)
@file_argument("TREES")
@selection_options
@click.option(
    "--outgroup", type=NAMES, metavar="NAMES", help="Root between these samples and the rest."
)
@click.option("--midpoint", is_flag=True, help="Root halfway along the longest path.")
@click.option(
    "--min-support", type=Support(), metavar="S", help="Collapse the branches with less support."
)
@click.option("--ladderize", is_flag=True, help="Put each node's smaller clades first.")
def main(
    run: Run,
    file: str,
    choice: Choice,
    outgroup: list[str] | None,
    midpoint: bool,
    min_support: LeastSupport | None,
    ladderize: bool,
    to: str,
) -> None:
    """Prune, root, collapse, ladderize, rename and convert trees, in that order.

    Pruning and rooting keep all path lengths, and a support stays with its split.
    """
    if outgroup and midpoint:
        raise click.UsageError("a tree has one root: give --outgroup or --midpoint")
    to = to if given("to") else format_by_ending(run.out, _ENDINGS) or "newick"
    editor = Editor(
        choice.load(run),
        Wanted(outgroup) if outgroup else None,
        midpoint,
        Collapser(min_support) if min_support else None,
        ladderize,
        marks_new_roots=to == "nexus",  # where a tree without a mark is taken as unrooted
    )
    trees = _once_names_match(editor, editor.edit(read.read_trees(run.input(file))))
    run.write(nexus_trees.write(trees) if to == "nexus" else newick.write(trees, marks_root=True))
    for note in _notes(editor):
        run.note(note)


def _once_names_match(editor: Editor, trees: Iterator[Tree]) -> Iterator[Tree]:
    """A name may match only in a late tree. Until all have, nothing is written."""
    held = []
    for tree in trees:
        held.append(tree)
        if len(held).bit_count() == 1 and not unmatched(editor.selection, editor.outgroup):
            break  # asked ever less often, since a list may be long
    if error := unmatched(editor.selection, editor.outgroup):
        raise error
    if not held:
        raise DataError("no tree has a leaf left; check --samples and --drop")
    yield from held
    yield from trees


def _notes(editor: Editor) -> Iterator[str]:
    if editor.labels.took_numbers_as_samples:
        yield "the inner labels name leaves, so they were taken as samples, and not as supports"
    if label := editor.labels.mixed_label:
        yield f"took labels such as '{label}' for names, which stay with nodes and not with splits"
    if count := editor.exceptions.with_comments:
        yield f"left out the [comments] within {counted(count, 'tree')}, with any support in them"
    yield from unused_names(editor.selection)
    if (collapser := editor.collapser) and collapser.converted_to is not None:
        yield f"on the scale of these supports, --min-support is {to_text(collapser.converted_to)}"
    if collapser and collapser.passed_over:
        problem = f"number {collapser.passed_over} of each label is far below --min-support"
        yield f"{problem}, so it was taken for a count of steps, and not compared"
    if count := editor.exceptions.emptied:
        yield f"left out {counted(count, 'tree')} with none of the samples"
    if count := editor.exceptions.without_outgroup:
        yield f"did not root {counted(count, 'tree')} with no outgroup, or with nothing else"
    if count := editor.exceptions.unseparated:
        problem = f"in {counted(count, 'tree')}, no branch parts the outgroup from the rest"
        yield f"{problem}; rooted on the nearest one"
