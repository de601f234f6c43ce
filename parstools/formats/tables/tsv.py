"""Tables for output: tab-separated, with a header."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from parstools.formats.quoting import quote
from parstools.kernels.text.numbers import to_text

Value = str | int | float | None
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", re.ASCII)
_NEEDS_CARE = re.compile(r"""[\t\n\r]|^["'=+@\s-]|\s$""")
_NEEDS_QUOTES = re.compile(r'[\t\n\r]|^["\s]|\s$')
_FORMULA = re.compile(r"'*[=+@-]")


def _needs_guard(text: str) -> bool:
    """Whether a spreadsheet would run the text, or it would be taken for one that was guarded."""
    return bool(_FORMULA.match(text)) and text not in ("+", "-") and not NUMBER.fullmatch(text)


def cell(value: Value) -> str:
    """Numbers without loss. Text as it is, but with a ' before it if it could be run as a formula,
    and in quotes if a reader could not otherwise keep it."""
    if isinstance(value, str):
        if not _NEEDS_CARE.search(value):
            return value
        text = "'" + value if _needs_guard(value) else value
        return quote(text, '"') if _NEEDS_QUOTES.search(text) else text
    if value is None:
        return "NA"
    return to_text(value) if isinstance(value, float) else str(value)


def unguarded(text: str) -> str:
    """Without the ' that `cell` put before it."""
    return text[1:] if text.startswith("'") and _needs_guard(text[1:]) else text


def write(header: Sequence[str], rows: Iterable[Sequence[Value]]) -> Iterator[bytes]:
    lines = ("\t".join(map(cell, row)) + "\n" for row in chain([header], rows))
    while batch := "".join(islice(lines, 4096)):
        yield batch.encode()
