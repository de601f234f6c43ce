"""The options that choose and rename samples, in pars-seq and pars-tree."""

from typing import NamedTuple

import click

from parstools.commands.frame.command import FILE
from parstools.commands.frame.options import NAMES, bundle
from parstools.commands.frame.run import Run
from parstools.errors import DataError, listing
from parstools.methods.selection import Selection, Wanted


class Choice(NamedTuple):
    samples: list[str] | None
    drop: list[str] | None
    rename: str | None

    def load(self, run: Run) -> Selection:
        if self.rename is None:
            return Selection(self.samples, self.drop)
        from parstools.formats.tables import name_map

        renamed = name_map.read(run.side_input(self.rename, holds="names"))
        return Selection(self.samples, self.drop, renamed)


def unmatched(selection: Selection, outgroup: Wanted | None = None) -> DataError | None:
    """The error for names that have matched no sample so far. A map may list other samples too."""
    lists = {"--samples": selection.kept, "--drop": selection.dropped, "--outgroup": outgroup}
    for option, wanted in lists.items():
        if wanted and wanted.seen_count < len(wanted.names):
            return DataError(f"no sample is called {listing(wanted.unseen)}; check {option}")
    if (old_names := selection.old_names) and not old_names.seen_count:
        problem = f"no sample has any of the map's old names, {listing(old_names.names, 3)}"
        return DataError(f"{problem}; give --rename a table of old names and then new ones")
    return None


def unused_names(selection: Selection) -> list[str]:
    """A note, since a map's row for another sample looks just like a misspelt one."""
    unseen = selection.old_names.unseen if selection.old_names else []
    return [f"--rename: no sample is called {listing(unseen, 3)}"] if unseen else []


selection_options = bundle(
    "choice",
    Choice,
    samples=click.option(
        "--samples", type=NAMES, metavar="NAMES", help="Keep only these: a,b,c or @FILE."
    ),
    drop=click.option("--drop", type=NAMES, metavar="NAMES", help="Leave these samples out."),
    rename=click.option(
        "--rename", type=FILE, metavar="MAP", help="Rename by a table of old and new names."
    ),
)
