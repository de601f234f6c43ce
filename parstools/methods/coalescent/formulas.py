"""Probabilities and expected MRP scores as exact formulas in the branch lengths."""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from math import gcd, lcm
from typing import Any, NamedTuple

import numpy as np

from parstools.methods.coalescent.clades import split_probabilities
from parstools.methods.coalescent.lineages import tavare
from parstools.methods.coalescent.matrix import SplitMatrix
from parstools.methods.coalescent.species import Length, SpeciesTree
from parstools.methods.coalescent.topologies import topology_states, trees_of
from parstools.model.tree import Tree
from parstools.workers import Workers

MOST_TAXA = 7  # with eight, the formulas of one species tree fill hundreds of megabytes


class Formulas(NamedTuple):
    tree: Tree
    probability: str
    expected_score: str


def formulas(species: SpeciesTree, rooted: bool, workers: Workers) -> Iterator[Formulas]:
    """For each topology, in an order fixed by the taxa's places in the species tree.

    Each formula is a polynomial, with rational coefficients, in exp(-length) of each branch. A
    tree's expected score is the sum over all splits of probability times Fitch length.
    """
    species.require_at_most(MOST_TAXA, "the list of formulas")
    from sympy import QQ
    from sympy.polys.rings import ring

    lengths = [length for length in dict.fromkeys(species.lengths.values()) if length]
    polynomials, *variables = ring([f"x{index}" for index in range(len(lengths) + 1)], QQ)
    decays = {**dict(zip(lengths, variables)), 0.0: polynomials.one}

    def transition(entering: int, leaving: int, length: Length) -> Any:
        return tavare(entering, leaving, decays[length])

    keys, probabilities = topology_states(species, rooted, transition)
    groups, chances = split_probabilities(species, rooted, transition)
    terms = _Terms([*probabilities, *chances], lengths)
    by_split = terms.numerators[len(keys) :]
    matrix = SplitMatrix(species, rooted, groups, np.ones(len(groups)))
    trees = workers.track("formulas", trees_of(keys, species.names), len(keys))
    for tree, probability in zip(trees, terms.numerators):
        score = matrix.steps(tree).astype(int).astype(object) @ by_split
        yield Formulas(tree, terms.text(probability), terms.text(score))


class _Terms:
    """Polynomials as rows of whole numbers over one denominator, with a column for each term."""

    def __init__(self, polynomials: list[Any], lengths: list[Length]) -> None:
        monomials = sorted({m for p in polynomials for m in p}, key=lambda m: (sum(m), m[::-1]))
        # Numbers can make different monomials one term: exp(-1)**2 is exp(-2).
        columns: dict[str, int] = defaultdict(lambda: len(columns))
        column_of = {m: columns[_exponential(m, lengths)] for m in monomials}
        self._factors = list(columns)
        self._denominator = lcm(*{int(c.denominator) for p in polynomials for c in p.values()})
        self.numerators = np.zeros((len(polynomials), len(columns)), object)
        for row, polynomial in zip(self.numerators, polynomials):
            for monomial, coefficient in polynomial.items():
                row[column_of[monomial]] += int(coefficient * self._denominator)

    def text(self, numerators: np.ndarray) -> str:
        text = ""
        for numerator, factor in zip(numerators.tolist(), self._factors):
            if numerator:
                common = gcd(numerator, self._denominator)
                above, below = abs(numerator) // common, self._denominator // common
                text += " - " if numerator < 0 else " + "
                text += _times(above, factor) + (f"/{below}" if below > 1 else "")
        return _signed(text) or "0"


def _exponential(monomial: tuple[int, ...], lengths: list[Length]) -> str:
    powers = [(power, length) for power, length in zip(monomial, lengths) if power]
    parts = [_times(power, length) for power, length in powers if isinstance(length, str)]
    if numbers := [n * Decimal(repr(length)) for n, length in powers if isinstance(length, float)]:
        parts.append(f"{sum(numbers, Decimal()).normalize():f}")
    return f"exp(-{' - '.join(parts)})" if parts else ""


def _times(number: int, factor: str) -> str:
    return f"{number}*{factor}" if factor and number > 1 else factor or str(number)


def _signed(text: str) -> str:
    """Without the blanks and the plus before a first term."""
    return ("-" if text.startswith(" -") else "") + text[3:]
