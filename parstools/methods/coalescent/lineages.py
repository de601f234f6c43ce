"""Tavaré's g_ij: the probability that i lineages have become j by the top of a branch."""

from decimal import Context, Decimal, localcontext
from fractions import Fraction
from functools import cache, lru_cache
from math import ceil, factorial, lcm, log10, perm
from typing import Any

# So far beyond a float's digits that values which are equal on paper round to the same float.
PRECISE = Context(prec=36, traps=[])


@cache
def _coefficients(entering: int, leaving: int) -> tuple[list[int], int]:
    """Of the terms k = leaving, ..., entering: whole numbers, and their common denominator."""
    i, j = entering, leaving
    terms = [
        Fraction(
            (2 * k - 1) * (-1) ** (k - j) * perm(j + k - 2, k - 1) * perm(i, k),
            factorial(j) * factorial(k - j) * perm(i + k - 1, k),
        )
        for k in range(j, i + 1)
    ]
    denominator = lcm(*(term.denominator for term in terms))
    return [int(term * denominator) for term in terms], denominator


def tavare(entering: int, leaving: int, decay: Any) -> Any:
    """g_ij (Tavaré 1984, as equation 1 of arXiv 1703.05810), where `decay` is exp(-length).

    `decay` is a number or the variable of a polynomial ring.
    """
    numerators, denominator = _coefficients(entering, leaving)
    powers = (decay ** (k * (k - 1) // 2) if k > 1 else 1 for k in range(leaving, entering + 1))
    return sum((n * power for n, power in zip(numerators, powers)), decay * 0) / denominator


def transition(entering: int, leaving: int, length: float) -> Decimal:
    """g_ij to PRECISE's digits, however small it is.

    The sum alternates, and on a short branch its terms cancel to about length**(i - j). So it is
    taken with as many more digits as cancel. At length 0 it is a sum of whole numbers, and exact.
    """
    lost_per_lineage = 2 + (max(ceil(-log10(length)), 0) if length else 0)
    digits = PRECISE.prec + entering * lost_per_lineage
    with localcontext(PRECISE, prec=digits):
        return PRECISE.plus(tavare(entering, leaving, _decay(length, digits)))


@lru_cache(maxsize=64)
def _decay(length: float, digits: int) -> Decimal:
    return Decimal(repr(-length)).exp(Context(prec=digits, traps=[]))
