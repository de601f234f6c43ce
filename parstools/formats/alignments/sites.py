"""Lists of sites as NEXUS and people write them: 1-5,9 12-.\\3, all, or columns' names."""

import re
from collections.abc import Callable
from functools import cache

import numpy as np

from parstools.errors import DataError
from parstools.formats.quoting import unquote
from parstools.model.names import NameIndex, fold

_END = r"""'(?:[^']|'')*'|"[^"]*"|[^\s,\\'"-]+"""
_RANGE = re.compile(rf"({_END})(?:\s*-\s*({_END}))?(?:\s*\\\s*(\d{{1,18}}))?(?:[\s,]+|\Z)")
_WORD = re.compile(r"([^\s,]+)[\s,]*")
_FIELD = re.compile(r"([^,]{0,200}?)\s*(?:,[\s,]*|\Z)")


def parse_sites(
    text: str,
    site_count: int,
    site_names: list[str] | None,
    find_set: Callable[[str], np.ndarray | None] = lambda _: None,
) -> np.ndarray:
    """The 0-based sites of a 1-based list, ascending and distinct.

    A number is a position, even if it is also a column's name; quoted, it is a name.
    `find_set` gives the sites of a named set.
    """
    index = cache(lambda: NameIndex(site_names or (), fold))  # most lists name no site

    def named(name: str) -> int | None:
        found = index().look_up(name)
        if found == NameIndex.AMBIGUOUS:
            raise DataError(f"several sites are named '{name}'; give the number instead")
        return None if found == NameIndex.ABSENT else found

    def site_of(word: str) -> int:
        if word == ".":
            return site_count - 1
        if word.isascii() and word.isdigit():
            if len(word) > 18 or not 1 <= int(word) <= site_count:
                raise DataError(f"there is no site {word}; sites run from 1 to {site_count}")
            return int(word) - 1
        if (found := named(unquote(word))) is None:
            raise DataError(f"no site is named '{unquote(word)}'; write a list such as 1-5,9")
        return found

    chosen = np.zeros(site_count, bool)
    text, at = text.strip(" \t\n,"), 0
    while at < len(text):
        # A name may hold blanks or hyphens, so whole fields and words are tried first.
        for found in filter(None, [_FIELD.match(text, at), _WORD.match(text, at)]):
            if re.search(r"[^\d\s.\\-]", found[1]) and not text.startswith("-", found.end()):
                sites = find_set(unquote(found[1]))
                if (picked := named(found[1]) if sites is None else sites) is not None:
                    chosen[picked] = True
                    at = found.end()
                    break
        else:
            if not (span := _RANGE.match(text, at)):
                raise DataError(f"'{text[at : at + 20]}' is no list of sites, such as 1-5,9")
            if span[1].lower() == "all" and not span[2]:
                first, last = 0, site_count - 1
            elif not span[2] and (sites := find_set(unquote(span[1]))) is not None:
                chosen[sites[:: int(span[3] or 1) or 1]] = True
                at = span.end()
                continue
            else:
                first, last = site_of(span[1]), site_of(span[2] or span[1])
            step = int(span[3] or 1)
            if first > last or not step:
                raise DataError(f"the range '{span[0].strip()}' does not run upwards; mend it")
            chosen[first : last + 1 : step] = True
            at = span.end()
    return np.flatnonzero(chosen)
