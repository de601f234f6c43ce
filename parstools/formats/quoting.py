"""Quotes, as Newick, NEXUS and tables all write them: a quote within quotes is doubled."""

import re
from collections.abc import Iterable

QUOTED = rb"""'(?:[^']|'')*+'|"[^"\n]*+\""""  # a pattern for a quoted word


def quote(text: str, mark: str) -> str:
    return mark + text.replace(mark, 2 * mark) + mark


def quote_names(names: Iterable[str], unsafe: re.Pattern[str]) -> list[str]:
    """For Newick and NEXUS, where an underscore outside quotes may be read as a blank."""
    return [quote(name, "'") if "_" in name or unsafe.search(name) else name for name in names]


def unquote(word: str, marks: str = "'\"") -> str:
    """The word as it is, unless it stands between two of one of these marks."""
    if len(word) > 1 and word[0] == word[-1] and word[0] in marks:
        return word[1:-1].replace(2 * word[0], word[0])
    return word


def comma_list(names: Iterable[str], mark: str) -> str:
    """Names between commas, quoted where the list would not otherwise split back into them.

    As in CSV, a double quote anywhere calls for that; but 5'end is a name, even in Newick.
    """

    def is_unclear(name: str) -> bool:
        return "," in name or (mark in name if mark == '"' else name.startswith(mark))

    return ",".join(quote(name, mark) if is_unclear(name) else name for name in names)
