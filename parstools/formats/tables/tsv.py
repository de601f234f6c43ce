"""Tables for output: tab-separated, with a header."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from parstools.formats.quoting import quote, unquote
from parstools.kernels.text.numbers import to_text

Value = str | int | float | None
_NEEDS_QUOTES = re.compile(r'[\t\n\r]|^["\s]|\s$')


def cell(value: Value) -> str:
    """Numbers without loss; text as it is, quoted only if a reader could not otherwise keep it."""
    if isinstance(value, str):
        return quote(value, '"') if _NEEDS_QUOTES.search(value) else value
    if value is None:
        return "NA"
    return to_text(value) if isinstance(value, float) else str(value)


def uncell(text: str) -> str:
    """The text that `cell` wrote."""
    return unquote(text, '"')


def write(header: Sequence[str], rows: Iterable[Sequence[Value]]) -> Iterator[bytes]:
    lines = ("\t".join(map(cell, row)) + "\n" for row in chain([header], rows))
    while batch := "".join(islice(lines, 4096)):
        yield batch.encode()
