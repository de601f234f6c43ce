"""The fewest and most changes that any tree could need, and the indices made from them."""

import math
from collections.abc import Callable, Iterator
from functools import lru_cache, reduce
from itertools import pairwise
from operator import or_
from typing import NamedTuple

import numpy as np

from parstools.methods.parsimony.ancestors import Reconstruction
from parstools.methods.parsimony.characters import Characters
from parstools.methods.parsimony.costed import Costed
from parstools.methods.parsimony.patterns import Patterns
from parstools.methods.parsimony.sparse import Genomes
from parstools.model.tree import Tree

_SCORE_DIGITS = 10


def _fewest_states(planes: list[int], uncovered: int) -> int:
    """The fewest of these sets of samples that cover `uncovered`, by breadth-first search."""
    frontier, count = {uncovered}, 0
    while 0 not in frontier:
        frontier = {left & ~plane for left in frontier for plane in planes if plane & left & -left}
        count += 1
    return count


def _least_changes(planes: list[int]) -> int:
    once = twice = 0
    for plane in planes:
        twice |= once & plane
        once |= plane
    needed = [plane for plane in planes if plane & ~twice]
    return len(needed) + _fewest_states(planes, once & ~reduce(or_, needed, 0)) - 1


def fewest_changes(patterns: Patterns) -> np.ndarray:
    """By pattern, on the tree that suits it best."""
    least = [
        _least_changes([int.from_bytes(plane, "little") for plane in patterns.planes[start:end]])
        for start, end in pairwise(patterns.starts.tolist())
    ]
    return np.array(least, np.int64)


def _fewest_sparse_changes(genomes: Genomes) -> np.ndarray:
    """By site. Each plain cell needs its state, and mixed ones seldom need any more."""
    starts, calls = genomes.rows.by_site(np.arange(genomes.rows.samples, dtype=np.int32))
    sites, states = np.repeat(np.arange(len(genomes.sites)), np.diff(starts)), calls["states"]
    is_plain = np.bitwise_count(states) == 1
    needed = np.where(genomes.called > np.diff(starts), genomes.base, 0)
    np.bitwise_or.at(needed, sites[is_plain], states[is_plain])
    fewest = np.bitwise_count(needed).astype(np.int64)
    is_unmet = states & needed[sites] == 0
    for site in np.unique(sites[is_unmet]).tolist():
        own = slice(starts[site], starts[site + 1])
        cells = np.unique(states[own][is_unmet[own]]).tolist()
        planes = [
            sum((cell >> state & 1) << place for place, cell in enumerate(cells))
            for state in range(max(cells).bit_length())
        ]
        fewest[site] += _fewest_states(planes, (1 << len(cells)) - 1)
    return np.maximum(fewest - 1, 0)


class Extremes:
    """Each site's minimum changes, on the tree that suits it best, and maximum, on a star."""

    def __init__(self, characters: Characters) -> None:
        if characters.is_sparse:
            genomes = characters.genomes
            sites, column_units = genomes.sites, genomes.units
            fewest, on_a_star = _fewest_sparse_changes(genomes), genomes.dissenters
        else:
            patterns = characters.reduced
            sites, column_units = patterns.sites, characters.units(patterns)
            fewest, on_a_star = (
                np.append(by_pattern, 0)[patterns.pattern_of] + patterns.fixed_costs
                for by_pattern in (
                    fewest_changes(patterns),
                    patterns.sample_count - patterns.holders,
                )
            )

        def add_up(
            changes: np.ndarray, steps_of: Callable[[Costed], np.ndarray]
        ) -> tuple[np.ndarray, int | float]:
            units = np.zeros(characters.alignment.site_count, np.int64)
            np.add.at(units, sites, changes * column_units)
            for part in characters.costed:
                units[part.sites] = steps_of(part)[part.pattern_of] * characters.units(part)
            return units / characters.scale, characters.to_length(int(units.sum()))

        self.site_minima, self.minimum = add_up(fewest, Costed.fewest_steps)
        self.site_maxima, self.maximum = add_up(on_a_star, lambda part: part.most_steps)


_extremes_of = lru_cache(maxsize=1)(Extremes)


class Fit(NamedTuple):
    """With the consistency index (Kluge and Farris 1969) and the retention index (Farris 1989)."""

    length: float
    minimum: float
    maximum: float
    ci: float | None
    ri: float | None


def _fit(length: float, minimum: float, maximum: float) -> Fit:
    consistency = minimum / length if length else None
    retention = (maximum - length) / (maximum - minimum) if maximum > minimum else None
    return Fit(length, minimum, maximum, consistency, retention)


def overall(characters: Characters, tree: Tree) -> Fit:
    extremes = _extremes_of(characters)
    return _fit(characters.length(tree), extremes.minimum, extremes.maximum)


def implied_scores(reconstruction: Reconstruction, concavity: float) -> np.ndarray:
    """By site: its weight times e / (e + K), where e is its extra steps (Goloboff 1993)."""
    characters = reconstruction.characters
    extra_length = reconstruction.site_lengths() - _extremes_of(characters).site_minima
    weights = characters.alignment.weights
    weights = np.ones(len(extra_length)) if weights is None else weights
    extra = np.divide(extra_length, weights, out=np.zeros(len(weights)), where=weights > 0)
    return weights * extra / (extra + concavity)


def rounded_score(score: float) -> float:
    """To the digits that hold however the sum was taken, so that ties print alike."""
    return float(f"{score:.{_SCORE_DIGITS}g}")


def implied_score(characters: Characters, tree: Tree, concavity: float) -> float:
    reconstruction = Reconstruction(characters, tree, characters.workers)
    return rounded_score(math.fsum(implied_scores(reconstruction, concavity).tolist()))


def by_site(reconstruction: Reconstruction) -> Iterator[Fit]:
    extremes = _extremes_of(reconstruction.characters)
    columns = [reconstruction.site_lengths(), extremes.site_minima, extremes.site_maxima]
    return (_fit(*values) for values in np.column_stack(columns).tolist())
