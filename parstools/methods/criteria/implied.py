"""Characters under implied weights (Goloboff 1993), for the kernels of the search."""

import math
from collections import Counter
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from parstools.errors import DataError
from parstools.kernels.criteria.criterion import Criterion
from parstools.kernels.criteria.fits import Fits
from parstools.kernels.criteria.implied import ImpliedFitch
from parstools.methods.criteria import sankoff
from parstools.methods.parsimony import Characters
from parstools.methods.parsimony.fit import fewest_changes
from parstools.methods.parsimony.patterns import Patterns
from parstools.model.arrays import offsets_of

_MOST_SCALE = 2**48  # a double then holds each fit with bits to spare
_LEAST_SCALE = 2**12
_WEIGHT_UNITS = 2**24  # for the heaviest site, if the weights are not whole at a smaller scale
_STEP_DIGITS = 6  # of the gaps between the states of an ordered site


class _Character(NamedTuple):
    """Sites with the same columns. A change in a column is `sizes` steps of `step` each."""

    patterns: tuple[int, ...]
    sizes: tuple[int, ...]
    step: float


class Implied:
    """`scale` units make a score of 1. It is a multiple of e + K for as many e as fit, so trees
    that tie by different characters tie exactly."""

    def __init__(self, characters: Characters, concavity: float) -> None:
        self.characters = characters
        self.concavity = concavity
        self._site_weights, per_weight = _whole_weights(characters)
        self._least = {part: part.fewest_steps() for part in characters.costed}
        self._grouped: dict[Patterns, tuple[dict[_Character, list[int]], np.ndarray]] = {}
        self._fit_scale = self._choose_scale()
        self.scale = self._fit_scale * per_weight

    @cached_property
    def _costed_sites(self) -> list[sankoff.Site]:
        parts = self.characters.costed
        return [sankoff.Site(part, at) for part in parts for at in range(len(part.cells))]

    def _choose_scale(self) -> int:
        # No character's steps cost more than its states, each reached by its dearest change.
        characters = self.characters
        patterns = characters.reduced
        spans = np.append(patterns.depths, 0)[patterns.pattern_of] * patterns.sizes
        steps = float(self._site_weights[patterns.sites] @ spans)
        for part, least in self._least.items():
            steps += float(self._site_weights[part.sites] @ least[part.pattern_of]) * part.step
        longest = float(self._site_weights.sum()) + steps / self.concavity
        room = min(characters.most_units * len(characters.names) / (longest or 1), _MOST_SCALE)
        if room < _LEAST_SCALE:
            raise DataError("implied weights cannot be added up exactly here; use a larger K")
        numerator, denominator = Fraction(self.concavity).limit_denominator(1000).as_integer_ratio()
        scale = 1
        for extra in range(1, 2 * len(characters.names) + 64):
            if (larger := math.lcm(scale, denominator * extra + numerator)) <= room:
                scale = larger
        return scale * int(room // scale)

    def criteria(
        self, patterns: Patterns, copies: np.ndarray | None, samples: np.ndarray
    ) -> tuple[list[Criterion], int]:
        """With each site taken `copies` times. Also returns their length at a score of 0."""
        weights = self._site_weights * (1 if copies is None else copies)
        built = [self._on_planes(patterns, weights, samples)]
        if self.characters.costed:
            built.append(self._on_costs(weights, samples))
        return [criterion for criterion, _ in built], sum(fits.least_cost for _, fits in built)

    def _fits(self, weights: np.ndarray, least: np.ndarray, steps: np.ndarray) -> Fits:
        return Fits(self._fit_scale, weights, least, self.concavity / steps)

    def _on_planes(
        self, patterns: Patterns, site_weights: np.ndarray, samples: np.ndarray
    ) -> tuple[Criterion, Fits]:
        if patterns not in self._grouped:
            self._grouped[patterns] = _group(patterns), fewest_changes(patterns)
        sites_of, fewest = self._grouped[patterns]
        by_site = site_weights.tolist()
        weights = Counter({own: sum(by_site[site] for site in sites_of[own]) for own in sites_of})
        kept = list(+weights)
        starts = offsets_of(np.array([len(own.patterns) for own in kept], int)).astype(np.int32)
        pattern_at = np.array([pattern for own in kept for pattern in own.patterns], np.int64)
        sizes = np.array([size for own in kept for size in own.sizes], np.int64)
        fits = self._fits(
            np.array([weights[own] for own in kept], np.int64),
            np.diff(offsets_of(fewest[pattern_at] * sizes)[starts]),
            np.array([own.step for own in kept]),
        )
        sets = patterns.pack_in_order(pattern_at, np.zeros(0)).sets
        return ImpliedFitch(sets.take(samples), fits, starts, sizes), fits

    def _on_costs(self, site_weights: np.ndarray, samples: np.ndarray) -> tuple[Criterion, Fits]:
        from parstools.kernels.criteria.implied_sankoff import ImpliedSankoff

        parts, sites = self.characters.costed, self._costed_sites
        rows, blocks, places = sankoff.pack(sites, samples)
        weights, least = np.zeros((2, blocks.copies.size), np.int64)
        steps = np.ones(blocks.copies.size)
        weights[places] = np.concatenate([p.merge_weights(site_weights[p.sites]) for p in parts])
        least[places] = np.concatenate([self._least[part] for part in parts])
        steps[places] = [site.part.step for site in sites]
        blocks.copies.ravel()[weights == 0] = 0
        fits = self._fits(weights, least, steps)
        return ImpliedSankoff(rows, blocks, fits), fits


def _whole_weights(characters: Characters) -> tuple[np.ndarray, float]:
    """Each site's weight in whole units, and how many of those make 1. Constant sites get none."""
    alignment = characters.alignment
    weights = np.zeros(alignment.site_count)
    sites = characters.variable_sites
    weights[sites] = 1 if alignment.weights is None else alignment.weights[sites]
    most = _WEIGHT_UNITS / (weights.max() or 1)
    decimals = (10**places for places in range(8) if 10**places <= most)
    per_weight = next((s for s in decimals if (np.rint(weights * s) / s == weights).all()), most)
    return np.rint(weights * per_weight).astype(np.int64), per_weight


def _group(patterns: Patterns) -> dict[_Character, list[int]]:
    """The sites of each distinct character, those with most states first, since a block is as deep
    as its deepest. Columns that tell no trees apart never have an extra step, and are left out."""
    columns_of: dict[int, list[tuple[int, float]]] = {}
    for site, pattern, size in zip(
        patterns.sites.tolist(), patterns.pattern_of.tolist(), patterns.sizes.tolist()
    ):
        if pattern >= 0:
            columns_of.setdefault(site, []).append((pattern, size))
    sites_of: dict[_Character, list[int]] = {}
    for site, columns in columns_of.items():
        own_patterns, sizes = zip(*columns)
        sites_of.setdefault(_Character(own_patterns, *_in_whole_steps(sizes)), []).append(site)
    depths = patterns.depths.tolist()
    return dict(sorted(sites_of.items(), key=lambda item: -depths[item[0].patterns[0]]))


def _in_whole_steps(sizes: tuple[float, ...]) -> tuple[tuple[int, ...], float]:
    if len(set(sizes)) == 1:
        return (1,) * len(sizes), sizes[0] or 1
    step = 10.0 ** (math.floor(math.log10(max(sizes))) - _STEP_DIGITS)
    return tuple(round(size / step) for size in sizes), step
