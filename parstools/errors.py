"""The errors that every layer raises, and the wording that their messages share."""

from collections.abc import Iterable


class DataError(Exception):
    """Bad data. The message is one line: where, what is wrong, and what to do about it.

    Where the remedy is an option, the error has a subclass of its own and says only what is wrong.
    The command, which alone knows its options, adds the advice.
    """

    def __init__(self, message: str, place: str | None = None) -> None:
        super().__init__(f"{place}: {message}" if place else message)


class UnknownName(DataError):
    """No sample has a name that was asked for."""


class RepeatedName(DataError):
    """A tree has two leaves of one name."""


class MatrixTooLarge(DataError):
    """The distances of all pairs do not fit in memory."""


class InvalidModel(ValueError):
    """Arrays that break a model's rules. Readers prevent this, so it shows a fault in our code."""


class RepeatedLeaf(InvalidModel):
    def __init__(self, sample: int) -> None:
        super().__init__(f"sample {sample} is on two leaves")
        self.sample = sample


def listing(names: Iterable[str], most: int = 5) -> str:
    """The first few names, quoted, and how many more there are."""
    names = list(names)
    shown = ", ".join(f"'{name}'" for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {plural or noun + 's'}"
