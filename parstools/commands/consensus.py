"""pars-consensus: what a set of trees agrees on."""

from collections.abc import Iterable

import click

from parstools.commands.frame.command import FILE, command, file_argument
from parstools.commands.frame.options import NAMES, given
from parstools.commands.frame.outgroup import Rooter
from parstools.commands.frame.run import Run
from parstools.errors import counted
from parstools.formats import read, registry
from parstools.formats.tables import tsv
from parstools.formats.trees import newick
from parstools.kernels.text.numbers import from_text
from parstools.methods.trees.consensus import CladeCounts, count_groups
from parstools.methods.trees.labels import LabelSorter
from parstools.methods.trees.onto import after_labels, replacing_labels, support_on
from parstools.methods.trees.rogues import Rogue, find_rogues
from parstools.methods.trees.weights import as_ratio
from parstools.model.tree import Tree


def _share_and_file(majority: str, file: str) -> tuple[float, str]:
    """The option's value is optional, so in `--majority trees.nwk` it has taken the file."""
    share = from_text(majority.removesuffix("%").encode(errors="replace"))
    if share is None and not given("file"):
        return 0.5, majority
    if share is not None and 50 <= share <= 100:
        numerator, denominator = as_ratio(share)
        return numerator / (100 * denominator), file
    if share is None or not 0.5 <= share <= 1 or majority.endswith("%"):
        raise click.UsageError(f"--majority takes a fraction from 0.5 to 1, not '{majority}'")
    return share, file


@command(
    "pars-consensus",
    example="pars-consensus --majority genes.nwk",
    reads=registry.TREES,
    writes=["tree", "rogues"],
    makes={"tree": "trees"},
    threads=False,
)
@file_argument("TREES")
@click.option(
    "--majority",
    is_flag=False,
    flag_value="0.5",
    metavar="[FRACTION]",
    help="Keep the splits in over half of the trees, or in at least FRACTION, with percentages.",
)
@click.option(
    "--onto", type=FILE, metavar="TREE", help="Write each split's percentage on TREE instead."
)
@click.option("--append", is_flag=True, help="With --onto, keep each old label, as in 3/95.")
@click.option(
    "--outgroup",
    type=NAMES,
    metavar="NAMES",
    help="Root on these leaves (default: as the trees are rooted).",
)
@click.option(
    "--rooted/--unrooted",
    default=None,
    help="Count clades, or splits (default: clades if every tree is marked [&R]).",
)
def main(
    run: Run,
    file: str,
    majority: str | None,
    onto: str | None,
    append: bool,
    outgroup: list[str] | None,
    rooted: bool | None,
    to: str,
) -> None:
    """Write the strict consensus of trees that have the same leaves.

    A tree counts by its weight, as in [&W 0.25].
    """
    if rooted and outgroup:
        raise click.UsageError("--rooted keeps the trees' roots: move them first with pars-tree")
    if append and onto is None:
        raise click.UsageError("--append adds to the labels of a tree: give that with --onto")
    if to == "rogues" and onto is not None:
        raise click.UsageError("--to rogues is about the trees' own consensus: drop --onto")
    least = 1.0
    if majority is not None:
        if onto is not None:
            raise click.UsageError("--onto labels every split of its tree: drop --majority")
        least, file = _share_and_file(majority, file)
    target = None if onto is None else read.read_tree(run.side_input(onto))
    trees, rooted = read.read_trees(run.input(file)), False if outgroup else rooted
    if target is not None:
        tree, are_clades = _labelled(run, target, trees, rooted, outgroup, append)
        chunks = newick.write([tree])
    elif to == "rogues":
        rogues, are_clades = find_rogues(trees, least, rooted)
        if not rogues:
            run.note("no leaf adds a clade by its removal alone")
        chunks = tsv.write(Rogue._fields, rogues)
    else:
        counts = count_groups(trees, rooted)
        tree, are_clades = counts.consensus(least), isinstance(counts, CladeCounts)
        if outgroup:
            tree = Rooter(run, tree.leaf_names, outgroup)(tree)
        chunks = newick.write([tree if majority is None else counts.with_support(tree)])
    if rooted is None and are_clades:
        run.note("every tree is marked [&R], so clades were counted; --unrooted counts splits")
    run.write(chunks)


def _labelled(
    run: Run,
    target: Tree,
    trees: Iterable[Tree],
    rooted: bool | None,
    outgroup: list[str] | None,
    append: bool,
) -> tuple[Tree, bool]:
    """The tree of --onto with its percentages, and whether those are of clades."""
    if outgroup:  # an old support must stay with its split
        target = Rooter(run, target.leaf_names, outgroup)(LabelSorter().sorted(target))
    support = support_on(target, trees, rooted)
    if count := support.partial_count:
        run.note(
            f"leaves are absent from {counted(count, 'tree')}, so each percentage is of the trees "
            "that could have its group"
        )
    if count := support.untested_count:
        run.note(f"gave no percentage to {counted(count, 'group')} that no tree could have")
    label = after_labels if append else replacing_labels
    return label(target, support.percentages), support.is_rooted
