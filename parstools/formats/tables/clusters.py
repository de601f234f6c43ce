"""Cluster tables: a column of sample names, then a column of labels for each clustering."""

import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from parstools.errors import DataError
from parstools.formats.source import Source
from parstools.formats.tables import tsv
from parstools.model.partition import MOST_ID_DIGITS, History, split_id
from parstools.workers import spans

if TYPE_CHECKING:
    from parstools.formats.tables.sheet import Sheet

# A column named with this prefix holds, in every row, the highest id that a cut has ever issued.
_LAST_ID = "last_id_"
_CUT = re.compile(r"(depth|threshold|clusters)_[-+.e\d]+")
_WHOLE_NUMBER = re.compile(r"[0-9]+").fullmatch
_PLAIN_ID = re.compile(r"(cluster_|singleton_)?[1-9][0-9]*").fullmatch
_BATCH_CELLS = 1 << 19
# How TreeCluster and ReporTree label a sample that is in a cluster of its own.
SINGLETONS = ("-1", "singleton")


class Column(NamedTuple):
    table: str
    name: str
    samples: list[str]
    labels: list[str | None]  # None where the cell is empty or NA


def _read_sheet(source: Source) -> "Sheet":
    from parstools.formats.tables import sheet  # writing a table needs no reader

    if source.head.lstrip()[:1] in (b"(", b"[") and source.head.rstrip().endswith(b";"):
        raise DataError("this is a tree, not a table; cut it with pars-cut first", source.name)
    table = sheet.by_sample(sheet.read(source))
    table.report()
    return table


def labels_in(table: "Sheet", index: int) -> list[str | None]:
    """One spelling for all the cells that mean the same."""
    from parstools.formats.tables.states import label_state

    def label_of(cell: str) -> str | None:
        if _PLAIN_ID(cell):  # as nearly all are
            return cell
        state = label_state(cell)
        return None if state is None else state[2] or str(int(state[1]))

    cells = table.column(index)
    labels = {cell: label_of(cell) for cell in set(cells)}
    return [labels[cell] for cell in cells]


def read(source: Source) -> list[Column]:
    """The columns of labels."""
    table = _read_sheet(source)
    samples = table.column(0)
    return [
        Column(source.name, name, samples, labels_in(table, index))
        for index, name in enumerate(table.header)
        if index and not (name.startswith(_LAST_ID) and _CUT.fullmatch(name, len(_LAST_ID)))
    ]


def spelled_labels(table: "Sheet", index: int, in_any_case: bool = False) -> list[str | None]:
    """As `labels_in`, but each as it is first written. `in_any_case` holds for M and m too."""
    labels = labels_in(table, index)
    if in_any_case:
        labels = [label and label.casefold() for label in labels]
    return _first_spellings(table, index, labels)


def _first_spellings(table: "Sheet", index: int, labels: list[str | None]) -> list[str | None]:
    spellings: dict[str | None, str | None] = {None: None}
    cells = zip(labels, table.column(index))
    return [spellings.setdefault(label, cell.strip()) for label, cell in cells]


def _cut_columns(headings: list[str], place: str) -> Iterator[tuple[int, str, bool]]:
    """Each column about a cut: its index, the cut, and whether it holds the last id."""
    spellings = [name.lower().replace(" ", "_") for name in headings]
    for index, spelled in enumerate(spellings):
        cut = spelled.removeprefix(_LAST_ID)
        if index and _CUT.fullmatch(cut):
            if spelled in spellings[:index]:
                raise DataError(f"the column '{headings[index]}' is repeated; keep one", place)
            yield index, cut, cut != spelled


def _read_ids(table: "Sheet", index: int, may_be_text: bool) -> History:
    samples, labels = table.column(0), labels_in(table, index)
    distinct = set(filter(None, labels)).difference(SINGLETONS)
    numbers = set(filter(_WHOLE_NUMBER, distinct))
    texts = distinct - numbers
    bad = {number for number in numbers if len(number) > MOST_ID_DIGITS}
    if bad := bad if may_be_text else bad | texts:
        row = next(row for row, label in enumerate(labels) if label in bad)
        raise DataError(
            f"'{samples[row]}' has '{labels[row]}' under {table.header[index]}, which is no whole "
            f"number of up to {MOST_ID_DIGITS} digits; mend it",
            table.place(row),
        )
    last_id = max([0, *map(int, numbers), *(split_id(text)[1] for text in texts)])
    cells = zip(samples, labels, _first_spellings(table, index, labels) if texts else labels)
    ids = {sample: cell for sample, label, cell in cells if cell and label in distinct}
    return History(ids, last_id, bool(texts))


def read_histories(source: Source) -> dict[str, History]:
    """Each cut's ids, by its name. Other columns are ignored. A header alone is a first day."""
    from parstools.formats.tables.header import SURE_ID, tops_of

    for top in tops_of(source)[-1:]:
        if not top.rows and SURE_ID.fullmatch(top.header[0]) and not source.extend_head():
            columns = _cut_columns(top.header, source.place(top.line))
            return {cut: History({}, 0) for _, cut, _ in columns}
    table = _read_sheet(source)
    histories: dict[str, History] = {}
    for index, cut, is_last_id in _cut_columns(table.header, source.place(table.header_line)):
        found = _read_ids(table, index, may_be_text=not is_last_id)
        known = histories.get(cut, History({}, 0))
        last_id = max(known.last_id, found.last_id)
        histories[cut] = (known if is_last_id else found)._replace(last_id=last_id)
    return histories


class IdColumn(NamedTuple):
    clusters: np.ndarray  # by sample
    cells: np.ndarray  # of str: each cluster's id, as it is written

    @classmethod
    def of(cls, clusters: np.ndarray, ids: np.ndarray, are_text: bool) -> "IdColumn":
        return cls(clusters, np.array(list(map(tsv.cell, ids)), object) if are_text else ids)


def write(
    samples: list[str], columns: Mapping[str, IdColumn], last_ids: Mapping[str, int]
) -> Iterator[bytes]:
    yield from tsv.write(["id", *columns, *(_LAST_ID + name for name in last_ids)], [])
    ending = "".join(f"\t{last_id}" for last_id in last_ids.values()) + "\n"
    for start, stop in spans(0, len(samples), max(_BATCH_CELLS // len(columns), 1)):
        ids = (cells[clusters[start:stop]].tolist() for clusters, cells in columns.values())
        rows = zip(map(tsv.cell, samples[start:stop]), *ids)
        yield (ending.join(map("\t".join, rows)) + ending).encode()
