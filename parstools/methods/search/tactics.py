"""The ways of leaving a local optimum: drifting, the ratchet, and sectorial search."""

from typing import NamedTuple

import numpy as np

from parstools.kernels.moves import UNBOUNDED, Climber
from parstools.kernels.recombine import Sector, fuse
from parstools.kernels.statesets import Matrix

# The share of swaps that go uphill at the heat where trees improve fastest.
_UPHILL_SHARE = 0.08
# Enough to break ties at random, and too little for any step up.
_NO_HEAT = 1e-6
_LEVEL_SWEEPS = 50


class Climate(NamedTuple):
    """The scales of a problem's lengths, measured on a good tree, so that nothing needs tuning."""

    heat: float
    branch: float  # the mean cost of a branch

    def slack(self, breadth: float) -> int:
        """How much worse than the cut a walk may get. At breadth 1 it is a few dozen branches."""
        return min(int(breadth * max(6 * self.heat, self.branch / 2)), UNBOUNDED)


def measure_climate(climber: Climber) -> Climate:
    """Raise the heat until enough swaps go uphill. The tree is left warm."""
    branches = 2 * climber.leaves - 3
    branch = max(climber.length / branches, 1)
    climber.slack = int(branch) + 1
    climber.climb(False)
    climate = Climate(max(branch / 64, 0.1), branch)
    while climate.heat < branch:
        climber.slack = int(6 * climate.heat)
        if climber.drift(1, climate.heat, climate.heat) >= _UPHILL_SHARE * branches:
            break
        climate = Climate(climate.heat * 1.25, branch)
    return climate


def random_start(matrix: Matrix, seed: int, halt: np.ndarray) -> np.ndarray:
    """The links of a tree by random addition, in working memory that is then given back."""
    grower = Climber(matrix, seed, halt)
    grower.grow()
    return grower.links


def add_randomly(climber: Climber, climate: Climate) -> None:
    climber.slack = UNBOUNDED
    climber.grow()
    climb(climber, climate)


def climb(climber: Climber, climate: Climate, breadth: float = 2) -> None:
    climber.slack = climate.slack(breadth)
    climber.climb(False)


def drift(
    climber: Climber, climate: Climate, sweeps: int, warmth: float = 1, breadth: float = 1
) -> None:
    """Tree drifting (Goloboff 1999), with a falling heat as in simulated annealing."""
    climber.slack = climate.slack(breadth)
    climber.drift(sweeps, warmth * climate.heat, 0.3 * climate.heat)
    climb(climber, climate)


def keep_best_of(climber: Climber, climate: Climate, links: np.ndarray, length: int) -> None:
    """Fuse with another tree, and end no longer than either."""
    if fuse(climber, links):
        climb(climber, climate)
    if climber.length > length:
        own = climber.links.copy()
        climber.load(links)
        fuse(climber, own)


def ratchet(climber: Climber, climate: Climate, rounds: int) -> None:
    """The parsimony ratchet (Nixon 1999): climb without some sites, then with all again."""
    for round_ in range(rounds):
        links, length = climber.links.copy(), climber.length
        climber.mute(1 + round_ % 3)
        climb(climber, climate, 1)
        climber.mute(0)
        drift(climber, climate, 4, 0.7)
        keep_best_of(climber, climate, links, length)


def search_sectors(
    climber: Climber, climate: Climate, size: int, sweeps: int, halt: np.ndarray
) -> None:
    """Cover the tree with sectors (Goloboff 1999), and build each anew on just the sites that vary
    within it. Among similar genomes those are a small share of all."""
    visited = np.zeros(climber.leaves - 2, np.uint8)
    for _ in range(2 * climber.leaves // size):
        if halt[0]:
            break
        sector = Sector(climber, size, visited)
        inner = Climber(sector.matrix, climber.draw(), halt)
        inner.load(sector.links)
        length = inner.length
        add_randomly(inner, climate)
        drift(inner, climate, sweeps)
        keep_best_of(inner, climate, sector.links, length)
        sector.implant(inner.links, length - inner.length)
        climber.work += inner.work
    climb(climber, climate)


def wander(climber: Climber, sweeps: int) -> None:
    """Move at random among trees that are no longer."""
    climber.slack = 0
    climber.drift(sweeps, _NO_HEAT, _NO_HEAT)


def climb_across_ties(climber: Climber, thorough: bool) -> None:
    """A plain climb. Where it sticks it tries moves that keep the length, but never goes up.

    If `thorough`, it ends where no move of any reach improves.
    """
    near = climber.length // climber.leaves + 2  # short walks make most of the gain, and cheaply
    length = None
    while climber.length != length:
        length = climber.length
        wander(climber, _LEVEL_SWEEPS if climber.radius == 1 else 1)
        climber.slack = near
        climber.climb(False)
    if thorough:
        climber.slack = UNBOUNDED
        climber.climb(True)
