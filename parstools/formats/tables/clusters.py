"""Cluster tables: a column of sample names, then a column of labels for each clustering."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from parstools.errors import DataError
from parstools.formats.source import Source
from parstools.formats.tables import tsv
from parstools.model.partition import History

if TYPE_CHECKING:
    from parstools.formats.tables.sheet import Sheet

# A column named with this prefix holds, in every row, the highest id that a cut has ever issued.
_LAST_ID = "last_id_"
_CUT = re.compile(r"(depth|threshold|clusters)_[-+.e\d]+")
_MOST_DIGITS = 15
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


def read_histories(source: Source) -> dict[str, History]:
    """Each cut's ids, by its name, from a table that pars-cut wrote. Other columns are ignored."""
    table = _read_sheet(source)
    samples = table.column(0)
    histories: dict[str, History] = {}
    for index, name in enumerate(table.header):
        spelled = name.lower().replace(" ", "_")
        cut = spelled.removeprefix(_LAST_ID)
        if not index or not _CUT.fullmatch(cut):
            continue
        if name in table.header[:index]:
            message = f"the column '{name}' is repeated; keep one"
            raise DataError(message, source.place(table.header_line))
        ids = {}
        for row, label in enumerate(labels_in(table, index)):
            if label is None or label in SINGLETONS:
                continue
            if not (label.isascii() and label.isdigit() and len(label) <= _MOST_DIGITS):
                raise DataError(
                    f"'{samples[row]}' has '{label}' under {name}, which is no cluster id; ids "
                    f"are whole numbers of up to {_MOST_DIGITS} digits",
                    table.place(row),
                )
            ids[samples[row]] = int(label)
        known = histories.get(cut, History({}, 0))
        last_id = max(known.last_id, max(ids.values(), default=0))
        histories[cut] = History(ids if cut == spelled else known.ids, last_id)
    return histories


def write(
    samples: list[str], columns: Mapping[str, Sequence[int]], last_ids: Mapping[str, int]
) -> Iterator[bytes]:
    yield from tsv.write(["id", *columns, *(_LAST_ID + name for name in last_ids)], [])
    ending = "".join(f"\t{last_id}" for last_id in last_ids.values()) + "\n"
    cells = [map(tsv.cell, samples), *(map(str, ids) for ids in columns.values())]
    yield (ending.join(map("\t".join, zip(*cells))) + ending).encode()
