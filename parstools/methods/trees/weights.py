"""Sums of tree weights without rounding, so that 0.1 + 0.2 ties with 0.3."""

from collections.abc import Iterable
from functools import lru_cache
from math import gcd, lcm

import numpy as np


@lru_cache(maxsize=1 << 16)
def as_ratio(number: float) -> tuple[int, int]:
    """The number as it was written: a decimal, or a small fraction such as 1/3."""
    if number == int(number) and number < 1 << 53:
        return int(number), 1
    from fractions import Fraction

    written = Fraction(repr(number))
    simple = written.limit_denominator(10_000)
    return (simple if float(simple) == number else written).as_integer_ratio()


def exact_sum(weights: Iterable[float]) -> float:
    ratios = list(map(as_ratio, weights))
    scale = lcm(*(denominator for _, denominator in ratios))
    return sum(numerator * scale // denominator for numerator, denominator in ratios) / scale


class ExactSums:
    """For each numbered item, the weight of the trees that have it, in units of 1 / `scale`."""

    def __init__(self) -> None:
        self.scale = 1
        self.total = 0  # of all trees
        self._units = np.zeros(64, np.int64)

    def add(self, items: np.ndarray, weight: float | None) -> None:
        """Count one tree. An item listed twice counts once."""
        numerator, denominator = as_ratio(1.0 if weight is None else weight)
        finer = denominator // gcd(denominator, self.scale)
        self.scale *= finer
        units = numerator * (self.scale // denominator)
        self.total = self.total * finer + units
        if max(self.total, finer) >> 62:
            self._units = self._units.astype(object, copy=False)
        if finer > 1:
            self._units *= finer
        self.units(int(items.max(initial=0)) + 1)[items] += units

    def units(self, count: int) -> np.ndarray:
        """The sums of the first `count` items."""
        if count > len(self._units):
            self._units = np.concatenate([self._units, np.zeros(count, self._units.dtype)])
        return self._units[:count]


def needed_units(sums: ExactSums, least: float) -> int:
    """The lowest weight that is over half of all, and a share of `least` or more."""
    numerator, denominator = as_ratio(least)
    return max(sums.total // 2 + 1, -(-sums.total * numerator // denominator))
