"""pars-fscore: how far clusterings agree."""

from itertools import chain, combinations

import click

from parstools.commands.frame.command import FILE, command
from parstools.commands.frame.options import CommaList
from parstools.commands.frame.run import Run
from parstools.formats.tables import clusters, tsv
from parstools.formats.tables.labels import Labels, titled
from parstools.methods.clusters.agreement import MEASURES, Agreement


@command(
    "pars-fscore",
    example="pars-slink seqs.fasta | pars-cut --threshold 5,10 | pars-fscore places.tsv -",
    writes=["table", "matrix"],
    threads=False,
)
@click.argument("files", type=FILE, nargs=-1, metavar="[TABLE]...")
@click.option(
    "--measure",
    type=CommaList(click.Choice(list(MEASURES))),
    multiple=True,
    metavar="M,...",
    help=f"Any of {', '.join(MEASURES)} (default: f).",
)
@click.option(
    "--columns",
    multiple=True,
    metavar="NAME,...",
    help="The columns to compare, as NAME or TABLE:NAME (default: all).",
)
@click.option("--common", is_flag=True, help="Leave out samples that lack a row or a label.")
def main(
    run: Run,
    files: tuple[str, ...],
    measure: tuple[list[str], ...],
    columns: tuple[str, ...],
    common: bool,
    to: str,
) -> None:
    """Compare every pair of cluster columns in the tables. Of a pair, a is the reference."""
    measures = {name: MEASURES[name] for name in chain(*measure or [["f"]])}
    if to == "matrix" and len(measures) > 1:
        raise click.UsageError("a matrix holds one measure: give --measure a single name")
    found = [column for file in files or ["-"] for column in clusters.read(run.side_input(file))]
    whole_names = {column.name for column in found}  # these may hold commas themselves
    lists = ([text] if text in whole_names else text.split(",") for text in columns)
    picked = titled(found, [name.strip() for name in chain(*lists)])
    labels = Labels(picked, common)
    for omission in labels.omissions():
        run.note(omission)

    def scores(a: str, b: str) -> list[tsv.Value]:
        agreement = Agreement(*labels.pair(a, b))
        counts = [len(agreement.truth), len(agreement.found)]
        return [*counts, *(score(agreement) for score in measures.values())]

    if to == "matrix":
        header = ["id", *picked]
        rows = [[a, *(scores(a, b)[-1] for b in picked)] for a in picked]
    else:
        header = ["a", "b", "clusters_a", "clusters_b", *measures]
        rows = [[a, b, *scores(a, b)] for a, b in combinations(picked, 2)]
    run.write(tsv.write(header, rows))
