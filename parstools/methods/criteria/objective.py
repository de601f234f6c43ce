"""The characters, their weighting and the constraints, as one criterion for the kernels."""

import math
from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

import numpy as np

from parstools.errors import DataError
from parstools.kernels.criteria.criterion import Criterion
from parstools.kernels.criteria.fitch import Fitch
from parstools.methods.criteria.constraints import Constraints
from parstools.methods.parsimony import Characters, fit
from parstools.methods.parsimony.costed import Costed
from parstools.methods.parsimony.patterns import Patterns
from parstools.model.tree import Tree

NO_PENALTY = 2**61
_ROUNDING = 1e-15  # of a score, when it is turned into units
_IMPLIED_ROUNDING = 1e-9  # a score is printed to ten digits


class Terms(NamedTuple):
    """What the kernels need to search among some samples."""

    criterion: Criterion
    offset: int  # by how much its length passes the score, in units, if a tree is allowed
    penalty: int  # for each step by which a tree misses a required split; above any score
    required: int  # the number of such splits
    # The keys of splits that no tree may have, and of some that every tree must:
    forbidden: tuple[int, ...]
    forced: tuple[int, ...]

    @property
    def longest_allowed(self) -> int:
        return (self.required + 1) * self.penalty - 1

    def is_allowed(self, length: int) -> bool:
        return length <= self.longest_allowed

    def require_allowed(self, length: int) -> None:
        if not self.is_allowed(length):
            raise DataError("found no tree that meets all the constraints; check that they agree")


class Objective:
    """A score is a length, or a sum of implied weights. Kernels count `scale` units to 1, and
    scores within `tolerance` units of each other are ties."""

    def __init__(self, characters: Characters) -> None:
        self.characters = characters
        self.concavity = characters.alignment.analysis.concavity
        self.measure = "length" if self.concavity is None else "score"
        self.constraints = Constraints(characters.alignment)
        self.scale: float = characters.scale
        self.tolerance = characters.tolerance
        self._implied = None
        if self.concavity is not None:
            from parstools.methods.criteria.implied import Implied

            self._implied = Implied(characters, self.concavity)
            self.scale, self.tolerance = self._implied.scale, 0

    def score(self, tree: Tree) -> int | float:
        if self.concavity is None:
            return self.characters.length(tree)
        return fit.implied_score(self.characters, tree, self.concavity)

    def to_score(self, units: int) -> int | float:
        if self.concavity is None:
            return self.characters.to_length(units)
        return fit.rounded_score(units / self.scale)

    def to_units(self, score: float) -> int:
        """The most that come to no more than this."""
        rounding = _ROUNDING if self.concavity is None else _IMPLIED_ROUNDING
        return math.floor(min(score * self.scale * (1 + rounding), NO_PENALTY)) + self.tolerance

    def signatures(self, every_site: bool) -> Iterator[bytes]:
        """Samples with equal ones can stand for each other. Under a forbidden split none can."""
        characters, constraints = self.characters, self.constraints
        sets = characters.weighted_full_sets if every_site else characters.sets
        columns = [sets.rows, *(part.cells.T for part in characters.costed)]
        if constraints.required.size:
            columns.append(constraints.required)
        if constraints.forbidden.size:
            columns.append(np.arange(len(characters.names)))
        return (b"".join(part.tobytes() for part in row) for row in zip(*columns))

    def planes(self, every_site: bool) -> int:
        """About the size of a view, in planes of 64 bytes."""
        characters = self.characters
        sets = characters.weighted_full_sets if every_site else characters.sets
        costs = sum(len(part.cells) * len(part.states) for part in characters.costed)
        return int(sets.depths.sum()) + costs // 64

    def terms(
        self, samples: np.ndarray, every_site: bool = False, copies: np.ndarray | None = None
    ) -> Terms:
        """With `every_site`, views keep what tells no trees apart, so as to show where changes can
        fall. `copies` takes each site so many times."""
        characters = self.characters
        patterns = characters.full if every_site else characters.reduced
        if self._implied:
            parts, offset = self._implied.criteria(patterns, copies, samples)
        else:
            parts, offset = self._equally_weighted(patterns, copies, samples)
        longest = 2 * len(characters.names) * characters.most_units
        penalty = 2 ** math.ceil(math.log2(longest))
        keeper, required = self.constraints.criterion(samples, penalty)
        if keeper:
            parts.append(keeper)
        return Terms(
            _sum_of(parts),
            offset + required * penalty,
            penalty if keeper else NO_PENALTY,
            required,
            self.constraints.forbidden_keys(samples),
            self.constraints.forced_keys(samples),
        )

    def _equally_weighted(
        self, patterns: Patterns, copies: np.ndarray | None, samples: np.ndarray
    ) -> tuple[list[Criterion], int]:
        """Also returns their length at a score of 0."""
        characters = self.characters
        is_reduced = patterns is characters.reduced
        offset = -characters.fixed_units if is_reduced else 0

        def weights_of(part: Patterns | Costed) -> np.ndarray:
            units = characters.units(part)
            return part.merge_weights(units if copies is None else units * copies[part.sites])

        if copies is not None:
            sets = patterns.pack(weights_of(patterns)).sets
        else:
            sets = characters.sets if is_reduced else characters.weighted_full_sets
        parts: list[Criterion] = [Fitch(sets if len(samples) == sets.count else sets.take(samples))]
        if characters.costed:
            from parstools.methods.criteria import sankoff

            weights = list(map(weights_of, characters.costed))
            for part, own in zip(characters.costed if is_reduced else (), weights):
                offset -= int(own @ (part.is_fixed * part.most_steps))
                own[part.is_fixed] = 0
            parts.append(sankoff.weighted(characters.costed, weights, samples))
        return parts if len(patterns.depths) else parts[-1:], offset


def _sum_of(parts: list[Criterion]) -> Criterion:
    if len(parts) == 1:
        return parts[0]
    from parstools.kernels.criteria.combined import Combined

    return reduce(Combined, parts)
