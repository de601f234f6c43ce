"""Lists of sites as NEXUS and people write them: 1-5,9 12-.\\3, all, or columns' names."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property

import numpy as np

from parstools.errors import DataError
from parstools.formats.quoting import unquote
from parstools.model.alignment import MOST_SITES
from parstools.model.coordinates import Coordinates
from parstools.model.names import NameIndex, fold

_END = r"""'(?:[^']|'')*'|"[^"]*"|[^\s,\\'"-]+"""
_RANGE = re.compile(rf"({_END})(?:\s*-\s*({_END}))?(?:\s*\\\s*(\d{{1,18}}))?(?:[\s,]+|\Z)")
_WORD = re.compile(r"([^\s,]+)[\s,]*")
_FIELD = re.compile(r"([^,]{0,200}?)\s*(?:,[\s,]*|\Z)")


class NamedSets(Mapping[str, np.ndarray]):
    """Sets that are worked out on first use: a file may define thousands, for other programs.

    One that cannot be worked out is not listed, and asking for it raises its DataError.
    """

    def __init__(self, definitions: Mapping[str, Callable[[], np.ndarray]]) -> None:
        self._definitions = definitions

    @cached_property
    def _sound(self) -> dict[str, np.ndarray]:
        sound = {}
        for name, work_out in self._definitions.items():
            with suppress(DataError):
                sound[name] = work_out()
        return sound

    def __getitem__(self, name: str) -> np.ndarray:
        return self._definitions[name]()

    def __contains__(self, name: object) -> bool:
        return name in self._sound

    def __iter__(self) -> Iterator[str]:
        return iter(self._sound)

    def __len__(self) -> int:
        return len(self._sound)


def union(parts: list[np.ndarray]) -> np.ndarray:
    """Of lists that are ascending and distinct, as the result is."""
    if len(parts) == 1:
        return parts[0]
    return np.flatnonzero(np.bincount(np.concatenate([np.arange(0), *parts])))


def parse_sites(
    text: str,
    site_count: int,
    site_names: list[str] | None,
    find_set: Callable[[str], np.ndarray | None] = lambda _: None,
    *,
    offset: int = 0,
    noun: str = "site",
    positions: np.ndarray | None = None,
) -> np.ndarray:
    """The 0-based sites of a 1-based list, ascending and distinct. Taxa are listed alike.

    A number is a position, even if it is also a column's name; quoted, it is a name.
    `find_set` gives the sites of a named set. All others have `offset` added.
    If only some `positions` have a site, numbers are those, and `site_count` is their limit.
    """
    index = cache(lambda: NameIndex(site_names or (), fold))  # most lists name no site

    def named(name: str) -> int | None:
        found = index().look_up(name)
        if found == NameIndex.AMBIGUOUS:
            raise DataError(f"more than one {noun} is named '{name}'; give the number instead")
        return None if found == NameIndex.ABSENT else found

    def site_of(word: str) -> int:
        if word == ".":
            return site_count - 1
        if word.isascii() and word.isdigit():
            if len(word) > 18 or not 1 <= int(word) <= site_count:
                raise DataError(f"there is no {noun} {word}, as they run from 1 to {site_count}")
            return int(word) - 1
        if (found := named(unquote(word))) is None:
            problem = f"no {noun} or set is named '{unquote(word)}'"
            raise DataError(f"{problem}; write a list such as 1-5,9")
        return found

    def by_name(name: str) -> np.ndarray | None:
        if (sites := find_set(unquote(name))) is not None:
            return sites
        return None if (site := named(name)) is None else np.array([offset + site])

    def by_range(span: re.Match[str]) -> np.ndarray:
        start, stop, step = span[1], span[2], int(span[3] or 1)
        if not stop and start.lower() == "all":
            first, last = 0, site_count - 1
        elif not stop and not start.isdigit() and (sites := find_set(unquote(start))) is not None:
            return sites[:: step or 1]
        else:
            first, last = site_of(start), site_of(stop or start)
        if first > last or not step:
            raise DataError(f"the range '{span[0].strip()}' does not run upwards; mend it")
        if positions is not None:
            within = np.arange(*positions.searchsorted([first, last + 1], "right"))
            return offset + within[(positions[within].astype(np.int64) - 1 - first) % step == 0]
        return np.arange(offset + first, offset + last + 1, step)

    parts = []
    text, at = text.strip(" \t\n,"), 0
    while at < len(text):
        # A name may hold blanks or hyphens, so whole fields and words are tried first.
        for found in filter(None, [_FIELD.match(text, at), _WORD.match(text, at)]):
            is_name = re.search(r"[^\d\s.\\-]", found[1]) and not text.startswith("-", found.end())
            if is_name and (sites := by_name(found[1])) is not None:
                parts.append(sites)
                at = found.end()
                break
        else:
            if not (span := _RANGE.match(text, at)):
                raise DataError(f"'{text[at : at + 20]}' is no list such as 1-5,9")
            parts.append(by_range(span))
            at = span.end()
    return union(parts)


def parse_positions(
    text: str, coordinates: Coordinates, find_set: Callable[[str], np.ndarray | None]
) -> np.ndarray:
    """As `parse_sites`, in a genome. A chromosome is a set, and chr2:100-200 is a part of one."""
    by_name = {own.name: (own, sites) for own, sites in coordinates.by_chromosome()}

    def within(name: str, listed: str, find: Callable[[str], np.ndarray | None]) -> np.ndarray:
        chromosome, sites = by_name[name]
        limit, positions = chromosome.length or MOST_SITES, coordinates.positions[sites]
        return parse_sites(listed, limit, None, find, offset=sites.start, positions=positions)

    def find_region(word: str) -> np.ndarray | None:
        name, _, span = word.rpartition(":")
        if word in by_name and not word.isdigit():
            name, span = word, "all"
        return within(name, span, lambda _: None) if name in by_name else find_set(word)

    if len(by_name) == 1:
        return within(coordinates.chromosomes[0].name, text, find_region)
    parts = []
    for word in text.replace(",", " ").split():
        sites = np.arange(len(coordinates)) if word.lower() == "all" else find_region(word)
        if sites is None:
            example = f"{coordinates.chromosomes[0].name}:100-200"
            raise DataError(f"'{word}' names none of the chromosomes; write it as {example}")
        parts.append(sites)
    return union(parts)
