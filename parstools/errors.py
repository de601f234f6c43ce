"""The one error that bad input raises, and the wording that its messages share."""

import os
from collections.abc import Iterable


class DataError(Exception):
    """Bad data. The message is one line: where, what is wrong, and the way on."""

    def __init__(self, message: str, place: str | None = None) -> None:
        super().__init__(f"{place}: {message}" if place else message)


def listing(names: Iterable[str], most: int = 5) -> str:
    """The first few names, quoted, and how many more there are."""
    names = list(names)
    shown = ", ".join(f"'{name}'" for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def require_memory(size: float, what: str, way_on: str, place: str | None = None) -> None:
    """Refuse at once a job that needs `size` bytes and cannot fit."""
    installed = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    if size > installed:
        raise DataError(
            f"{what} would need {size / 1e9:,.1f} GB of memory, and this machine has "
            f"{installed / 1e9:,.1f} GB; {way_on}",
            place,
        )
