"""What a search is asked for, what it finds, and when it must stop."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

import numpy as np

from parstools.model.tree import Tree

Moves = Literal["nni", "spr", "tbr"]


@dataclass(frozen=True)
class Settings:
    seed: int = 1
    seconds: float | None = None
    target: float | None = None  # stop on reaching this length
    keep: int = 1
    collapse: bool = False  # drop the branches on which no change can fall
    exact: bool = False
    moves: Moves | None = None  # a plain climb with these
    starts: tuple[Tree, ...] = ()


@dataclass
class Found:
    trees: list[Tree]  # unrooted, without lengths
    length: int | float
    proven: bool  # no tree is shorter
    more_ties: bool  # other trees are as short
    timed_out: bool = False


class Halt:
    """A flag that kernels watch. It is raised after `seconds`, if given."""

    def __init__(self, seconds: float | None = None) -> None:
        self.flag = np.zeros(1, np.int64)
        self._is_set = False
        if seconds is not None:
            timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX), self.set)
            timer.daemon = True
            timer.start()

    def set(self) -> None:
        self._is_set = True
        self.flag[0] = 1

    def __bool__(self) -> bool:
        return self._is_set

    @contextmanager
    def briefly(self) -> Iterator[None]:
        """Raise the flag just to call off work that is no longer needed."""
        self.flag[0] = 1
        yield
        self.flag[0] = 0
        if self._is_set:
            self.flag[0] = 1


def derived_seed(*numbers: int) -> int:
    """A seed for one task, from the run's seed and the task's place, but not its thread."""
    seed = 0
    for number in numbers:
        seed = (seed ^ seed >> 31) * 0xD6E8FEB86659FD93 + number + 1 & 2**64 - 1
    return (seed ^ seed >> 29) * 0xD6E8FEB86659FD93 & 2**64 - 1
