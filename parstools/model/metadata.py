"""What is known about samples: when they were taken, and the categories that they fall in."""

from dataclasses import dataclass
from datetime import date
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from parstools.model.check import check_column, check_indexes

UNKNOWN = -1
Value = TypeVar("Value")


class Period(NamedTuple):
    """The days that a date may stand for. A whole date is a period of one day."""

    first: date
    last: date
    text: str  # as in ISO 8601, to the precision known: 2020-03-31, 2020-03, 2020 or 20XX


@dataclass(eq=False)
class Attribute(Generic[Value]):
    """A column of metadata. Its distinct values ascend, and each sample has one or none."""

    title: str
    values: list[Value]
    codes: np.ndarray  # by sample: an index into `values`, or UNKNOWN

    def __post_init__(self) -> None:
        check_column("codes", self.codes, np.integer, len(self.codes))
        check_indexes("codes", self.codes - UNKNOWN, len(self.values) - UNKNOWN)


class Metadata(NamedTuple):
    dates: Attribute[Period] | None
    categories: list[Attribute[str]]
