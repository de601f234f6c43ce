"""pars-cut: clusters from a tree, or from a list of pairs."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING

import click

from parstools.commands.frame.command import FILE, command, file_argument
from parstools.commands.frame.metadata import MetadataRequest, metadata_options
from parstools.commands.frame.options import Amount, CommaList
from parstools.commands.frame.run import Run
from parstools.errors import DataError, counted, listing
from parstools.formats import detect, read, registry
from parstools.formats.quoting import comma_list
from parstools.formats.source import Source
from parstools.formats.tables import clusters, tsv
from parstools.methods import errors
from parstools.methods.clusters import changes
from parstools.methods.clusters.cuts import Cut, Cutter, LinkCutter
from parstools.methods.clusters.ids import Clustering, name_clusters
from parstools.methods.clusters.summary import summarise
from parstools.model.edges import Edges
from parstools.model.partition import History, Partition, split_id

if TYPE_CHECKING:
    from parstools.model.metadata import Metadata

Rows = Iterator[list[tsv.Value]]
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
    reads=[*registry.TREES, "pairs"],
    writes=["table", "summary", "changes"],
    makes={"table": "clusters"},
    threads=False,
    advice={
        errors.NoBranchLengths: "use --depth or -k",
        errors.AbsentBranchLength: "give every branch a length, or use --depth",
        errors.BeyondLimit: "lower --threshold, or raise --max in pars-dist",
        errors.UnlinkedGroups: _for_unlinked_groups,
    },
)
@file_argument("TREE|PAIRS")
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
    help="Samples joined by a chain of steps, each at most T long.",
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
@metadata_options
def main(
    run: Run,
    file: str,
    depth: tuple[list[int], ...],
    threshold: tuple[list[float], ...],
    most: tuple[list[int], ...],
    previous: str | None,
    metadata: MetadataRequest | None,
    to: str,
) -> None:
    """Cut a tree or a list of pairs into clusters, with one column for each value asked for."""
    cuts = [
        *(Cut("depth", value) for value in chain(*depth)),
        *(Cut("threshold", value) for value in chain(*threshold)),
        *(Cut("clusters", value) for value in chain(*most)),
    ]
    if not cuts:
        raise click.UsageError("say where to cut, with --threshold, --depth or -k")
    if to == "changes" and previous is None:
        raise click.UsageError("--to changes needs the earlier table: add --previous TABLE")
    if metadata and to != "summary":
        raise click.UsageError("--metadata adds to the summary: add --to summary")
    histories = {} if previous is None else _read_histories(run, previous, cuts)
    cutter = _read_cutter(run, run.input(file), by_depth=bool(depth))
    notes = _departures(histories, cutter.names, previous)
    partitions = ((cut, cutter.partition(cut)) for cut in dict.fromkeys(cuts))
    clusterings = _noting(name_clusters(partitions, histories), previous, notes)
    if to == "table":
        asked = {cut.name for cut in cuts}
        if unasked := [name for name, own in histories.items() if own.ids and name not in asked]:
            notes.append(f"the ids under {listing(unasked)} in {previous} are not carried over")
        run.write(_table(cutter.names, clusterings, histories))
    elif to == "changes":
        rows = list(chain.from_iterable(map(_change_rows, clusterings)))
        run.write(tsv.write(["cut", *changes.Change._fields], rows))
    else:
        known = metadata.load(run, cutter.names) if metadata else None
        # Every cut is made first, so that an error comes before any output.
        summaries = (_summary_rows(cutter, each, known) for each in list(clusterings))
        header = _summary_header(bool(histories), known)
        run.write(tsv.write(header, chain.from_iterable(summaries)))
    for note in notes:
        run.note(note)


def _read_histories(run: Run, path: str, cuts: list[Cut]) -> dict[str, History]:
    source = run.side_input(path, holds="clusters")
    histories = clusters.read_histories(source)
    if not any(cut.name in histories for cut in cuts):
        has = f"; it has {listing(histories)}" if histories else ""
        message = f"no column is named '{cuts[0].name}'{has}; ask for the same cut, or rename one"
        raise DataError(message, source.name)
    return histories


def _read_cutter(run: Run, source: Source, by_depth: bool) -> LinkCutter:
    found = detect.format_of(source)
    if found in registry.TREES:
        return Cutter(read.read_tree(source))
    if found != "pairs":
        raise DataError(
            f"expected a tree or a list of pairs, but this looks like {found} format; "
            "pass it through pars-slink or pars-dist --to pairs, or use --from",
            source.name,
        )
    if by_depth:
        raise DataError("a list of pairs has no depths; use --threshold or -k", source.name)
    from parstools.methods.clusters.pairs import PairCutter

    pairs = read.read_distances(source)
    assert isinstance(pairs, Edges)
    return PairCutter(pairs, run.workers, source.name)


def _departures(histories: Mapping[str, History], names: list[str], path: str | None) -> list[str]:
    earlier = set().union(*(history.ids for history in histories.values()))
    absent = sorted(earlier.difference(names))
    if not absent:
        return []
    return [f"the input lacks {counted(len(absent), 'sample')} of {path}: {listing(absent)}"]


def _noting(
    clusterings: Iterable[Clustering], previous: str | None, notes: list[str]
) -> Iterator[Clustering]:
    """Passes each on, so that only what is to be written need be kept."""
    for clustering in clusterings:
        cut, succession = clustering.cut, clustering.succession
        if succession:
            if succession.is_newcomer.all():
                notes.append(f"{cut.name}: no sample has an id in {previous}, so all ids are new")
            notes += (f"{cut.name}: {change}" for change in changes.in_words(succession))
        yield clustering


def _table(
    names: list[str], clusterings: Iterable[Clustering], histories: Mapping[str, History]
) -> Iterator[bytes]:
    columns, last_ids = {}, {}
    for cut, partition, ids, succession in clusterings:
        are_text = bool(succession and succession.earlier.has_text_ids)
        columns[cut.name] = clusters.IdColumn.of(partition.clusters, ids, are_text)
        if succession:
            last_ids[cut.name] = succession.last_id
    for name, history in histories.items():  # a cut that is left out today may come back
        last_ids.setdefault(name, history.last_id)
    return clusters.write(names, columns, last_ids)


def _listed(names: Iterable[str]) -> str:
    return comma_list(names, '"')


def _change_rows(clustering: Clustering) -> Rows:
    cut, partition, _, succession = clustering
    assert succession
    for change in changes.changes(partition, succession):
        yield [cut.name, *(_listed(cell) if isinstance(cell, list) else cell for cell in change)]


def _summary_header(has_history: bool, metadata: "Metadata | None") -> list[str]:
    header = [*_SUMMARY, *(["previous_clusters", "new_samples"] if has_history else []), "members"]
    if metadata:
        header += ["first_date", "last_date"]
        for title in (categories.title for categories in metadata.categories):
            while title in header:
                title = f"metadata_{title}"
            header.append(title)
    return header


def _summary_rows(cutter: LinkCutter, clustering: Clustering, metadata: "Metadata | None") -> Rows:
    cut, partition, ids, succession = clustering
    summaries = summarise(cutter, cut, partition)
    columns: list[Sequence[tsv.Value]] = []
    if succession:
        columns.append(list(map(_listed, succession.origins)))
        columns.append(list(map(len, partition.members(succession.is_newcomer))))
    columns.append(list(map(_listed, partition.members())))
    if metadata:
        columns += _metadata_columns(partition, metadata)
    further = list(zip(*columns))
    unknown = [None] * 3
    for cluster in sorted(range(len(ids)), key=lambda cluster: split_id(ids[cluster])):
        size, longest, nearest, neighbour, connectors = summaries[cluster]
        row: list[tsv.Value] = [cut.name, ids[cluster], size, *(longest or unknown)]
        row += [None if neighbour is None else ids[neighbour], *(nearest or unknown)]
        yield [*row, None if connectors is None else _listed(connectors), *further[cluster]]


def _metadata_columns(partition: Partition, metadata: "Metadata") -> Rows:
    from parstools.methods.clusters.attributes import date_spans, tallies

    spans = date_spans(partition, metadata.dates) if metadata.dates else [None] * len(partition)
    yield [span[0].text if span else None for span in spans]
    yield [span[1].text if span else None for span in spans]
    for categories in metadata.categories:
        yield [
            _listed(f"{value or 'NA'}={count}" for value, count in tally)
            for tally in tallies(partition, categories)
        ]
