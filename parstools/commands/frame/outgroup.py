"""The --outgroup option, and the midpoint root that stands in for it."""

import click

from parstools.commands.frame.advice import advising
from parstools.commands.frame.options import NAMES
from parstools.commands.frame.run import Run
from parstools.errors import UnknownName
from parstools.methods.trees import rooting
from parstools.model.tree import Tree

outgroup_option = click.option(
    "--outgroup",
    type=NAMES,
    metavar="NAMES",
    help="Root between these samples and the rest (default: at the midpoint).",
)


class Rooter:
    def __init__(self, run: Run, names: list[str], outgroup: list[str] | None) -> None:
        """Checks the outgroup now, before the work."""
        self.run = run
        self.outgroup = outgroup
        self.has_warned = False
        if outgroup:
            with advising({UnknownName: "check --outgroup"}):
                rooting.find_outgroup(names, outgroup)

    def __call__(self, tree: Tree) -> Tree:
        if not self.outgroup:
            return rooting.at_midpoint(tree)
        rooted = rooting.on_outgroup(tree, rooting.outgroup_nodes(tree, self.outgroup))
        if not self.has_warned and not rooted.is_separated:
            self.has_warned = True
            self.run.note("no branch parts the outgroup from the rest; rooted on the nearest one")
        return rooted.tree
