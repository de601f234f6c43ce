"""pars-cut: clusters from a tree."""

from collections.abc import Iterator
from itertools import chain

import click

from parstools.commands.frame.command import FILE, command, file_argument
from parstools.commands.frame.options import Amount, CommaList
from parstools.commands.frame.run import Run
from parstools.errors import DataError, listing
from parstools.formats import read, registry
from parstools.formats.quoting import comma_list
from parstools.formats.tables import clusters, tsv
from parstools.methods import errors
from parstools.methods.clusters.cuts import Cut, Cutter
from parstools.methods.clusters.ids import Clustering, last_ids, name_clusters
from parstools.methods.clusters.summary import summarise
from parstools.model.partition import History

_MOST = 1 << 31
_SUMMARY = [
    *("cut", "cluster", "size"),
    *("longest_link", "longest_id1", "longest_id2"),
    *("nearest_cluster", "nearest_distance", "nearest_id1", "nearest_id2"),
    "connectors",
]


def _for_unlinked_groups(error: errors.UnlinkedGroups) -> str:
    return f"use -k {error.groups} or more" + ", or raise --max in pars-dist" * error.is_limited


@command(
    "pars-cut",
    example="pars-slink seqs.fasta | pars-cut --threshold 5,10 > clusters.tsv",
    reads=registry.TREES,
    writes=["table", "summary"],
    makes={"table": "clusters"},
    threads=False,
    advice={
        errors.NoBranchLengths: "use --depth or -k",
        errors.AbsentBranchLength: "give every branch a length, or use --depth",
        errors.BeyondLimit: "lower --threshold, or raise --max in pars-dist",
        errors.UnlinkedGroups: _for_unlinked_groups,
    },
)
@file_argument("TREE")
@click.option(
    "--depth",
    type=CommaList(click.IntRange(0, _MOST)),
    multiple=True,
    metavar="D,...",
    help="The subtrees D edges below the root.",
)
@click.option(
    "--threshold",
    type=CommaList(Amount()),
    multiple=True,
    metavar="T,...",
    help="Leaves joined by a chain of paths, each at most T long.",
)
@click.option(
    "-k",
    "--clusters",
    "most",
    type=CommaList(click.IntRange(1, _MOST)),
    multiple=True,
    metavar="K,...",
    help="The finest cut with at most K clusters.",
)
@click.option("--previous", type=FILE, metavar="TABLE", help="Keep the ids of this earlier table.")
def main(
    run: Run,
    file: str,
    depth: tuple[list[int], ...],
    threshold: tuple[list[float], ...],
    most: tuple[list[int], ...],
    previous: str | None,
    to: str,
) -> None:
    """Cut a tree into clusters, and write a table with one column for each value asked for."""
    cuts = [
        *(Cut("depth", value) for value in chain(*depth)),
        *(Cut("threshold", value) for value in chain(*threshold)),
        *(Cut("clusters", value) for value in chain(*most)),
    ]
    if not cuts:
        raise click.UsageError("say where to cut, with --threshold, --depth or -k")
    histories = {} if previous is None else _read_histories(run, previous, cuts)
    cutter = Cutter(read.read_tree(run.input(file)))
    clusterings = [
        name_clusters(cut, cutter.partition(cut), histories) for cut in dict.fromkeys(cuts)
    ]
    if to == "summary":
        rows = (row for clustering in clusterings for row in _summary_rows(cutter, clustering))
        header = _SUMMARY + (["previous_clusters", "new_samples"] if histories else [])
        run.write(tsv.write(header, rows))
    else:
        columns = {each.cut.name: each.ids_by_sample() for each in clusterings}
        run.write(clusters.write(cutter.names, columns, last_ids(histories, clusterings)))
    for cut, _, _, succession in clusterings:
        if succession and sum(succession.newcomers) == len(cutter.names):
            run.note(f"{cut.name}: no sample has an id in {previous}, so all ids are new")
        for change in succession.changes() if succession else ():
            run.note(f"{cut.name}: {change}")


def _read_histories(run: Run, path: str, cuts: list[Cut]) -> dict[str, History]:
    source = run.side_input(path, holds="clusters")
    histories = clusters.read_histories(source)
    if not any(cut.name in histories for cut in cuts):
        has = f"; it has {listing(histories)}" if histories else ""
        message = f"no column is named '{cuts[0].name}'{has}; ask for the same cut, or rename one"
        raise DataError(message, source.name)
    return histories


def _summary_rows(cutter: Cutter, clustering: Clustering) -> Iterator[list[tsv.Value]]:
    cut, partition, ids, succession = clustering
    summaries = summarise(cutter, cut, partition)
    unknown = [None] * 3
    for cluster in sorted(range(len(ids)), key=ids.__getitem__):
        size, longest, nearest, neighbour, connectors = summaries[cluster]
        row: list[tsv.Value] = [cut.name, ids[cluster], size, *(longest or unknown)]
        row += [None if neighbour is None else ids[neighbour], *(nearest or unknown)]
        row.append(comma_list(connectors, '"'))
        if succession:
            row += [",".join(map(str, succession.origins[cluster])), succession.newcomers[cluster]]
        yield row
