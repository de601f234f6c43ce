"""The options that give a sheet of metadata, and say how to read its dates."""

from typing import TYPE_CHECKING, Literal, NamedTuple

import click

from parstools.commands.frame.command import FILE
from parstools.commands.frame.options import bundle
from parstools.commands.frame.run import Run

if TYPE_CHECKING:
    from parstools.model.metadata import Metadata


class MetadataRequest(NamedTuple):
    path: str
    date_column: str | None
    order: Literal["dmy", "mdy"] | None

    def load(self, run: Run, samples: list[str]) -> "Metadata":
        from parstools.formats.tables import metadata

        return metadata.read(run.side_input(self.path), samples, self.date_column, self.order)


def _request(
    path: str | None, date_column: str | None, order: Literal["dmy", "mdy"] | None
) -> MetadataRequest | None:
    if path is None and (date_column is not None or order):
        raise click.UsageError("--date-column and --dates need a sheet: add --metadata TABLE")
    return None if path is None else MetadataRequest(path, date_column, order)


metadata_options = bundle(
    "metadata",
    _request,
    path=click.option(
        "--metadata", "path", type=FILE, metavar="TABLE", help="The samples' dates and categories."
    ),
    date_column=click.option(
        "--date-column", metavar="NAME", help="The column of dates (default: date)."
    ),
    order=click.option(
        "--dates",
        "order",
        type=click.Choice(["dmy", "mdy"]),
        help="Whether days or months come first (default: as the column shows).",
    ),
)
