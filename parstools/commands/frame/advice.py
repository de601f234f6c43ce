"""A method says what is wrong, by the type of its error. The command adds what to do about it."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from parstools.errors import DataError

# By type of error: the words, or a function that makes them from the error.
Advice = Mapping[type[DataError], str | Callable[[Any], str]]


@contextmanager
def advising(advice: Advice) -> Iterator[None]:
    try:
        yield
    except tuple(advice) as error:
        words = advice[type(error)]
        raise DataError(f"{error}; {words if isinstance(words, str) else words(error)}") from None
