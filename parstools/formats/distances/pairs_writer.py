"""Lists of pairs out: the columns id1, id2 and distance, then perhaps max, in_all and part.

A row of a sample with itself only names it. `max` says that pairs further apart may be absent.
`in_all` says that nearer ones may be too, as they are from a spanning tree.
`part` is K/N on the last row of each part of a job, so that a lost or cut part is noticed.
"""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from parstools.errors import DataError
from parstools.formats.tables import tsv
from parstools.kernels.text.distance_writer import write_pairs
from parstools.kernels.text.numbers import to_text
from parstools.model.edges import Edges
from parstools.model.names import packed

HEADER = ["id1", "id2", "distance"]
NEAREST_HEADER = [*HEADER, "sites"]


class Writer:
    """`lines` may run in any thread; `write` frames what it returns."""

    def __init__(
        self,
        names: list[str],
        limit: float | None,
        part: tuple[int, int] | None,
        is_thinned: bool = False,
    ) -> None:
        for name in filter(re.compile("[\n\r]").search, names):
            raise DataError(f"a list of pairs cannot hold the name {name!r}; rename the sample")
        self.spellings, self.offsets = packed([tsv.cell(name) + "\t" for name in names])
        self.part = part
        extras = {}
        if limit is not None:
            extras["max"] = to_text(limit)
            if is_thinned:
                extras["in_all"] = "NA"
        if part is not None:
            extras["part"] = ""
        self.header = [*HEADER, *extras]
        self.ending = "".join("\t" + cell for cell in extras.values())
        self.named = np.zeros(len(names), bool)

    def lines(
        self, first: np.ndarray, second: np.ndarray, lengths: np.ndarray, mark: str = ""
    ) -> memoryview:
        self.named[first] = self.named[second] = True
        ends = np.ascontiguousarray(first, np.int32), np.ascontiguousarray(second, np.int32)
        ending = f"{self.ending}{mark}\n".encode()
        return write_pairs(*ends, lengths, self.spellings, self.offsets, ending)

    def write(self, body: Iterable[memoryview], owed: np.ndarray) -> Iterator[bytes | memoryview]:
        """The samples `owed` that `body` does not name get a row with themselves."""
        body = iter(body)
        first = next(body, b"")
        yield "\t".join(self.header).encode() + b"\n"
        yield first
        yield from body
        lonely = owed[~self.named[owed]]
        yield self.lines(lonely, lonely, np.zeros(len(lonely)))
        if self.part:
            anyone = np.zeros(1, np.int32)
            yield self.lines(anyone, anyone, anyone, "{}/{}".format(*self.part))


def write(edges: Edges, part: tuple[int, int] | None = None) -> Iterator[bytes | memoryview]:
    writer = Writer(edges.names, edges.limit, part, is_thinned=True)
    body = [writer.lines(edges.first, edges.second, edges.lengths)]
    return writer.write(body, np.arange(len(edges.names)))


def write_nearest(
    names: list[str],
    batches: Iterable[tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray | None]],
) -> Iterator[bytes]:
    """Each batch has the four columns."""
    spelled = list(map(tsv.cell, names))
    header = "\t".join(NEAREST_HEADER) + "\n"  # it waits for the first batch, which may fail
    for samples, others, lengths, sites in batches:
        compared = ["NA"] * len(samples) if sites is None else sites.tolist()
        rows = zip(samples.tolist(), others.tolist(), map(tsv.cell, lengths.tolist()), compared)
        lines = (f"{spelled[a]}\t{spelled[b]}\t{length}\t{count}\n" for a, b, length, count in rows)
        yield (header + "".join(lines)).encode()
        header = ""
    yield header.encode()


def write_ties(edges: Edges, in_all: np.ndarray) -> Iterator[bytes | memoryview]:
    writer = Writer(edges.names, edges.limit, None)
    writer.header.append("in_all")
    body = [
        writer.lines(some.first, some.second, some.lengths, mark)
        for some, mark in [(edges.select(in_all), "\tyes"), (edges.select(~in_all), "\tno")]
    ]
    writer.ending += "\tNA"
    return writer.write(body, np.arange(len(edges.names)))
