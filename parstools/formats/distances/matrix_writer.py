"""Distance matrices out, a batch of rows at a time, so that none is ever held whole."""

import re
from collections.abc import Iterator

from parstools.errors import DataError
from parstools.formats.tables import tsv
from parstools.kernels.text import distance_writer as kernel
from parstools.kernels.text.numbers import from_text
from parstools.model.distances import Distances, batch_size, triangle_batches, triangle_part
from parstools.model.names import packed
from parstools.workers import Part, Workers, share_of, spans


def _phylip_name(name: str) -> str:
    if re.search(r"[\x00-\x1f]|^\s|\s$", name):
        raise DataError(f"a PHYLIP matrix cannot hold the name {name!r}; use --to tsv")
    # A tab shows where a name ends that could be taken for a name and a distance.
    last = name.rpartition(" ")[2].encode()
    doubtful = " " in name and (
        from_text(last.replace(b",", b".").strip(b'"')) is not None or len(last) < 4
    )
    return name + " " * (10 - len(name.encode())) + ("\t" if doubtful else "")


def write(
    distances: Distances, layout: str, workers: Workers, part: Part = None, against: int = 0
) -> Iterator[bytes | memoryview]:
    """`layout` is phylip, lower or tsv. The parts of a matrix, joined in order, are the whole.

    With `against`, the first that many samples are the columns, and the others the rows.
    """
    count, lower = len(distances), layout == "lower"
    width = against or count
    if layout == "tsv":
        names = list(map(tsv.cell, distances.names))
    elif re.search(r"[^!-~]", "".join(distances.names)):
        names = list(map(_phylip_name, distances.names))
    else:  # the usual case, at one look
        names = [name.ljust(10) for name in distances.names]
    spellings, offsets = packed(names)
    if lower:
        batches = triangle_batches(*triangle_part(count, part))
    else:
        batches = spans(*share_of(against, count, part), batch_size(width))

    def lines(start: int, stop: int) -> memoryview:
        rows = distances.defined_rows(start, stop, stop if lower else width)
        separator = ord("\t" if layout == "tsv" else " ")
        return kernel.write_rows(rows, start, lower, spellings, offsets, separator)

    body = distances.map_batches(lines, batches, workers)
    first = next(body, b"")
    if part is None or part[0] == 1:
        yield (
            "\t".join(["id", *names[:width]]) if layout == "tsv" else f"{count:5}"
        ).encode() + b"\n"
    yield first
    yield from body
