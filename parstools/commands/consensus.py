"""pars-consensus: what a set of trees agrees on."""

import click

from parstools.commands.frame.command import FILE, command, file_argument
from parstools.commands.frame.options import NAMES, given
from parstools.commands.frame.outgroup import Rooter
from parstools.commands.frame.run import Run
from parstools.formats import read, registry
from parstools.formats.trees import newick
from parstools.kernels.text.numbers import from_text
from parstools.methods.trees.consensus import CladeCounts, count_groups
from parstools.methods.trees.weights import as_ratio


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
    makes="trees",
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
    outgroup: list[str] | None,
    rooted: bool | None,
) -> None:
    """Write the strict consensus of trees that have the same leaves.

    A tree counts by its weight, as in [&W 0.25].
    """
    if rooted and outgroup:
        raise click.UsageError("--rooted keeps the trees' roots: move them first with pars-tree")
    least = 1.0
    if majority is not None:
        if onto is not None:
            raise click.UsageError("--onto labels every split of its tree: drop --majority")
        least, file = _share_and_file(majority, file)
    target = None if onto is None else read.read_tree(run.side_input(onto))
    counts = count_groups(read.read_trees(run.input(file)), False if outgroup else rooted)
    if rooted is None and isinstance(counts, CladeCounts):
        run.note("every tree is marked [&R], so clades were counted; --unrooted counts splits")
    tree = counts.consensus(least) if target is None else target
    if outgroup:
        tree = Rooter(run, tree.leaf_names, outgroup)(tree)
    strict = majority is None and onto is None
    run.write(newick.write([tree if strict else counts.with_support(tree)]))
