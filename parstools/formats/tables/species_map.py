"""The species of individuals: a table with individuals first, or ASTRAL's `species:one,two`."""

import re
from collections.abc import Iterator, Sequence

from parstools.errors import DataError, listing
from parstools.formats.source import Source
from parstools.formats.tables import name_map
from parstools.model.names import NameIndex, underscored

_BY_SPECIES = re.compile(rb"(?:\s*+[^:,\t\n]++:[^:\t\n]++(?:\n|\Z))++\s*+")
_NO_SPECIES = ("NA", "N/A", "?", "-")


def read(source: Source, leaves: Sequence[str]) -> list[str]:
    """Each leaf's species. One that is not listed is its own."""
    index, rows = NameIndex(leaves), list(_rows_of(source))
    if all(index.find(individual) < 0 for individual, _, _ in rows):
        problem = f"lists none of the gene trees' leaves, such as '{leaves[0]}'"
        raise DataError(f"{problem}; put individuals first, and species second", source.name)
    species_of: dict[int, str] = {}
    spellings: dict[str, str] = {}
    for individual, species, line in rows:
        if (leaf := index.find(individual)) < 0:
            continue
        if species in _NO_SPECIES:
            problem = f"'{individual}' has no species; give it one, or prune it with pars-tree"
            raise DataError(problem, source.place(line))
        species = spellings.setdefault(underscored(species), species)
        if species_of.setdefault(leaf, species) != species:
            problem = f"'{individual}' is in both '{species_of[leaf]}' and '{species}'; keep one"
            raise DataError(problem, source.place(line))
    if unlisted := [name for leaf, name in enumerate(leaves) if leaf not in species_of]:
        source.note(f"not listed, and so each a species of its own: {listing(unlisted)}")
    return [
        species_of.get(leaf) or spellings.get(underscored(name), name)
        for leaf, name in enumerate(leaves)
    ]


def _rows_of(source: Source) -> Iterator[tuple[str, str, int]]:
    """Each individual, its species and its line. A header is a row that matches no leaf."""
    if not _BY_SPECIES.fullmatch(source.head):
        yield from zip(*name_map.columns_of(source))
        return
    for line, text in enumerate(source.text().split("\n"), 1):
        species, _, individuals = text.partition(":")
        for individual in filter(None, map(str.strip, individuals.split(","))):
            yield individual, species.strip(), line
