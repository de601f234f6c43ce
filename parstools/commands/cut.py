"""pars-cut"""

import os
from collections.abc import Iterator
from itertools import chain

import click
import numpy as np

from parstools.commands.frame import FILE, Run, command, file_argument
from parstools.commands.options import Amount, CommaList
from parstools.errors import DataError, listing
from parstools.formats import clusters, detect, read, tsv
from parstools.methods.cut.cuts import Cut, Cutter
from parstools.methods.cut.ids import Succession, succeed
from parstools.methods.cut.summary import summarise
from parstools.model.partition import Partition

_MOST = 1 << 31
_SUMMARY = [
    *("cut", "cluster", "size"),
    *("longest_link", "longest_id1", "longest_id2"),
    *("nearest_cluster", "nearest_distance", "nearest_id1", "nearest_id2"),
    "connectors",
]


@command(
    "pars-cut",
    example="pars-slink seqs.fasta | pars-cut --threshold 5,10 > clusters.tsv",
    reads=detect.TREE_FORMATS,
    writes=["table", "summary"],
    threads=False,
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
    overwrites = previous and os.path.realpath(previous) == os.path.realpath(run.out)
    if to == "summary" and overwrites and previous != "-":
        raise click.UsageError("the summary would replace the --previous table: name another file")
    histories = {} if previous is None else _read_histories(run, previous, cuts)
    cutter = Cutter(read.read_tree(run.input(file)))
    partitions = {cut: cutter.partition(cut) for cut in cuts}
    successions = {
        cut: succeed(partition, *histories.get(cut.name, ({}, 0)))
        for cut, partition in partitions.items()
        if histories
    }
    ids = {
        cut: np.array(successions[cut].ids) if histories else np.arange(1, len(partition) + 1)
        for cut, partition in partitions.items()
    }
    if to == "summary":
        rows = (
            _summary_rows(cutter, cut, partition, ids[cut].tolist(), successions.get(cut))
            for cut, partition in partitions.items()
        )
        header = _SUMMARY + (["previous_clusters", "new_samples"] if histories else [])
        run.write(tsv.write(header, chain.from_iterable(rows)))
    else:
        # A cut that is left out today keeps its highest id, in case it comes back.
        last_ids = {name: history.last_id for name, history in histories.items()}
        last_ids |= {cut.name: succession.last_id for cut, succession in successions.items()}
        columns = {cut.name: ids[cut][partitions[cut].clusters].tolist() for cut in partitions}
        run.write(clusters.write(cutter.names, columns, last_ids))
    for cut, succession in successions.items():
        if sum(succession.newcomers) == len(cutter.names):
            run.note(f"{cut.name}: no sample has an id in {previous}, so all ids are new")
        for change in succession.changes():
            run.note(f"{cut.name}: {change}")


def _read_histories(run: Run, path: str, cuts: list[Cut]) -> dict[str, clusters.History]:
    source = run.side_input(path)
    histories = clusters.read_histories(source)
    if not any(cut.name in histories for cut in cuts):
        has = f"; it has {listing(histories)}" if histories else ""
        message = f"no column is named '{cuts[0].name}'{has}; ask for the same cut, or rename one"
        raise DataError(message, source.name)
    return histories


def _summary_rows(
    cutter: Cutter, cut: Cut, partition: Partition, ids: list[int], succession: Succession | None
) -> Iterator[list[tsv.Value]]:
    summaries = summarise(cutter, cut, partition)
    unknown = [None] * 3
    for cluster in sorted(range(len(ids)), key=ids.__getitem__):
        size, longest, nearest, neighbour, connectors = summaries[cluster]
        row: list[tsv.Value] = [cut.name, ids[cluster], size, *(longest or unknown)]
        row += [None if neighbour is None else ids[neighbour], *(nearest or unknown)]
        row.append(",".join(map(_list_item, connectors)))
        if succession:
            row += [",".join(map(str, succession.origins[cluster])), succession.newcomers[cluster]]
        yield row


def _list_item(name: str) -> str:
    """Quoted as in CSV, so that a list splits back into its names."""
    return '"' + name.replace('"', '""') + '"' if "," in name or '"' in name else name
