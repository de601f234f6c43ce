"""Names of at most 10 plain characters, for PHYLIP's own programs, and the map back."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count

from parstools.errors import DataError, listing
from parstools.formats.source import Source
from parstools.formats.tables import tsv
from parstools.model.tree import Tree

WIDTH = 10
_HEADER = ["id", "alias"]
_UNSAFE = re.compile(r"[^A-Za-z0-9_.-]")


def make(names: list[str]) -> tuple[list[str], Iterator[bytes]]:
    """Each name's alias, and the text of the map. A name that PHYLIP can hold is its own alias."""
    kept = {name for name in names if len(name) <= WIDTH and not _UNSAFE.search(name)}
    endings = (f"_{number}" for number in count(1))

    def new_alias(name: str) -> str:
        candidates = (_UNSAFE.sub("_", name[: WIDTH - len(ending)]) + ending for ending in endings)
        return next(alias for alias in candidates if alias not in kept)

    aliases = [name if name in kept else new_alias(name) for name in names]
    return aliases, tsv.write(_HEADER, zip(names, aliases))


def read_map(source: Source) -> dict[str, str]:
    """Each alias's name."""
    names: dict[str, str] = {}
    reader = csv.reader(io.StringIO(source.text()), delimiter="\t", strict=True)
    rows = (row for row in reader if any(row))
    try:
        if next(rows, None) != _HEADER:
            raise csv.Error("the header is not 'id' and 'alias'")
        for row in rows:
            if len(row) != 2 or not all(row) or row[1] in names:
                raise csv.Error("each row needs a name and an alias of its own")
            names[row[1]] = row[0]
        if len(set(names.values())) < len(names):
            raise csv.Error("a name has two aliases")
    except csv.Error as error:
        message = f"{error}; use the map as it was written"
        raise DataError(message, source.place(reader.line_num)) from None
    return names


def restore(trees: Iterable[Tree], names: dict[str, str]) -> Iterator[Tree]:
    """Every leaf must be an alias. An inner label is restored if it is one."""
    restored: list[str] = []
    for tree in trees:
        if strangers := [alias for alias in tree.leaf_names if alias not in names]:
            message = f"the map has no alias {listing(strangers)}"
            raise DataError(f"{message}; use the map that was made for this tree", tree.place)
        restored += [names.get(label, label) for label in tree.names[len(restored) :]]
        yield replace(tree, names=restored)
