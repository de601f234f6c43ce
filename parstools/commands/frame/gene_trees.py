"""What the commands on gene trees share: their reading, and the table of branches."""

from collections.abc import Callable

import click

from parstools.commands.frame.advice import Advice
from parstools.commands.frame.command import FILE
from parstools.commands.frame.run import Run
from parstools.commands.frame.support import Support
from parstools.formats.quoting import comma_list
from parstools.formats.read import read_trees
from parstools.formats.tables import tsv
from parstools.methods import errors
from parstools.methods.species.branches import Branch
from parstools.methods.species.genes import GeneTrees
from parstools.methods.trees.supports import LeastSupport, collapse_weak
from parstools.model.tree import Tree

Root = Callable[[Tree], Tree]
BRANCH_COLUMNS = ["branch", "genes", "share", "q1", "q2", "q3", "length", "flag", "rival"]
ADVICE: Advice = {
    errors.UnreadableSupports: "give trees with support values, or drop --min-support",
    errors.AmbiguousSupport: "write 1% or 100% after --min-support",
    errors.TooManyTaxa: "name those to score with --candidates",
}

min_support_option = click.option(
    "--min-support",
    type=Support(100),
    metavar="S",
    help="First collapse branches with less support, such as 0.7 or 70.",
)
candidates_option = click.option(
    "--candidates", type=FILE, metavar="TREES", help="Score these trees instead of searching."
)


def read(run: Run, path: str, min_support: LeastSupport | None, rooted: bool) -> GeneTrees:
    trees = list(read_trees(run.input(path)))
    if min_support is not None:
        trees = collapse_weak(trees, min_support, rooted)
    return GeneTrees(trees, rooted)


def branch_row(branch: Branch) -> list[tsv.Value]:
    evidence = [branch.genes, branch.share, *(branch.frequencies or [None] * 3), branch.length]
    taxa, rival = comma_list(branch.taxa, "'"), comma_list(branch.rival or [], "'")
    return [taxa, *evidence, branch.flag, rival or None]
