"""What every writer of alignments is given."""

from collections.abc import Callable
from typing import NamedTuple

from parstools.model.supermatrix import Supermatrix
from parstools.workers import Workers


class Request(NamedTuple):
    """A writer checks the data and makes its notes at once. Only its rows are put off."""

    matrix: Supermatrix
    workers: Workers
    literal: bool  # whether each symbol was read as a state of its own
    note: Callable[[str], None]
    lose: Callable[[str], None]  # names a thing that the data have and the output lacks
    whole_length: int | None = None  # the sites read, unless they were just those of a VCF
