"""Names of at most 10 plain characters, for PHYLIP's own programs, and the map back."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count

from parstools.errors import DataError, listing
from parstools.formats.source import Source
from parstools.formats.tables import name_map, tsv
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
    advice = "use the map as it was written"
    (*header, line), *rows = zip(*name_map.columns_of(source))
    if header != _HEADER:
        raise DataError(f"the header is not 'id' and 'alias'; {advice}", source.place(line))
    names: dict[str, str] = {}
    seen: set[str] = set()
    for name, alias, line in rows:
        if alias in names or name in seen:
            message = f"each row needs a name and an alias of its own; {advice}"
            raise DataError(message, source.place(line))
        names[alias] = name
        seen.add(name)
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
