"""The ways of leaving a local optimum: drifting, the ratchet, and sectorial search."""

from typing import NamedTuple

import numpy as np

from parstools.kernels.moves import UNBOUNDED, Climber
from parstools.kernels.recombine import Sector, fuse

# The share of swaps that go uphill at the heat where trees improve fastest.
_UPHILL_SHARE = 0.08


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
    climber: Climber, climate: Climate, size: int, sweeps: int, afresh: bool, halt: np.ndarray
) -> None:
    """Cover the tree with sectors (Goloboff 1999), and search each on just the sites that vary
    within it. Among similar genomes those are a small share of all."""
    visited = np.zeros(climber.leaves - 2, np.uint8)
    for _ in range(2 * climber.leaves // size):
        if halt[0]:
            break
        sector = Sector(climber, size, visited)
        inner = Climber(sector.matrix, climber.draw(), halt)
        inner.load(sector.links)
        length = inner.length
        if afresh:
            add_randomly(inner, climate)
        drift(inner, climate, sweeps)
        keep_best_of(inner, climate, sector.links, length)
        sector.implant(inner.links, length - inner.length)
        climber.work += inner.work
    climb(climber, climate)
