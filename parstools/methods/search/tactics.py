"""The ways of leaving a local optimum: drifting, the ratchet, fusing and sectorial search."""

from typing import NamedTuple

import numpy as np

from parstools.methods.search.halt import Halt
from parstools.methods.search.protocol import UNBOUNDED, Climber, Links, Problem

# The share of swaps that go uphill at the temperature where trees improve fastest.
_UPHILL_SHARE = 0.08
# In measuring that, the temperature starts at a share of a branch's cost and rises by a factor.
_FIRST_SHARE, _LEAST_TEMPERATURE, _WARMING = 1 / 64, 0.1, 1.25
# A step up of more temperatures than this is hardly ever taken.
_HIGHEST_STEP = 6
_COOLED = 0.3  # the share of the temperature at which a drift ends
_RATCHET_SWEEPS, _RATCHET_WARMTH, _MOST_HALVINGS = 4, 0.7, 3
# With few characters, the better place for a taxon is often beyond a ridge of worse ones.
_RATCHET_BREADTH = 2
_FIRST_SWEEPS = 5
_LEAVES_PER_ROUND, _FEWEST_ROUNDS = 8, 8
# Enough to break ties at random, and too little for any step up.
_NEAR_ZERO = 1e-6
_NNI_LEVEL_SWEEPS = 50  # NNI moves so little that it needs many sweeps to cross a plateau
_SECTORS_OVER_A_LEAF = 2


class Scale(NamedTuple):
    """The scales of a problem's lengths, measured on a good tree, so that none needs tuning."""

    temperature: float
    branch_cost: float  # the mean

    def slack(self, breadth: float) -> int:
        """At breadth 1, a walk covers a few dozen branches."""
        usual = max(_HIGHEST_STEP * self.temperature, self.branch_cost / 2)
        return min(int(breadth * usual), UNBOUNDED)


def measure_scale(climber: Climber) -> Scale:
    """Raise the temperature until enough swaps go uphill. The tree is left warm."""
    branches = 2 * climber.leaves - 3
    branch_cost = max(climber.unpenalised_length / branches, 1)
    climber.climb(int(branch_cost) + 1)
    temperature = max(branch_cost * _FIRST_SHARE, _LEAST_TEMPERATURE)
    while temperature < branch_cost:
        uphill = climber.drift(int(_HIGHEST_STEP * temperature), 1, temperature, temperature)
        if uphill >= _UPHILL_SHARE * branches:
            break
        temperature *= _WARMING
    return Scale(temperature, branch_cost)


def random_start(problem: Problem, seed: int, halt: Halt) -> Links:
    """A tree by random addition, in working memory that is then given back."""
    climber = problem.climber(seed, halt)
    climber.grow()
    return climber.links()


def add_randomly(climber: Climber, scale: Scale) -> None:
    climber.grow()
    climb(climber, scale)


def climb(climber: Climber, scale: Scale, breadth: float = 2) -> None:
    climber.climb(scale.slack(breadth))


def drift(
    climber: Climber, scale: Scale, sweeps: int, warmth: float = 1, breadth: float = 1
) -> None:
    """Tree drifting (Goloboff 1999), with a falling temperature as in simulated annealing."""
    temperature = scale.temperature
    climber.drift(scale.slack(breadth), sweeps, warmth * temperature, _COOLED * temperature)
    climb(climber, scale)


def keep_best_of(climber: Climber, scale: Scale, links: Links, length: int) -> None:
    """Fuse with another tree, and end no longer than either."""
    if climber.fuse(links):
        climb(climber, scale)
    if climber.length > length:
        own = climber.links()
        climber.load(links)
        climber.fuse(own)


def start_afresh(climber: Climber, scale: Scale) -> None:
    add_randomly(climber, scale)
    drift(climber, scale, _FIRST_SWEEPS, breadth=_RATCHET_BREADTH)


def rounds_to_settle(climber: Climber) -> int:
    """Of the ratchet, after a fresh start. Beyond them, another start is the better use of work."""
    return max(climber.leaves // _LEAVES_PER_ROUND, _FEWEST_ROUNDS)


def ratchet(
    climber: Climber, scale: Scale, rounds: int, breadth: float = _RATCHET_BREADTH, enough: int = -1
) -> None:
    """The parsimony ratchet (Nixon 1999): climb without some characters, then with all again.
    It ends early at a length that is short `enough`."""
    for number in range(rounds):
        links, length = climber.links(), climber.length
        if length <= enough:
            break
        climber.perturb(1 + number % _MOST_HALVINGS)
        climb(climber, scale, breadth)
        climber.perturb(0)
        drift(climber, scale, _RATCHET_SWEEPS, _RATCHET_WARMTH, breadth)
        keep_best_of(climber, scale, links, length)


def no_node_visited(climber: Climber) -> np.ndarray:
    return np.zeros(climber.leaves - 2, np.uint8)


def search_sectors(climber: Climber, scale: Scale, size: int, sweeps: int, halt: Halt) -> None:
    """Cover the tree with sectors (Goloboff 1999), and build each anew on just the sites that vary
    within it. Among similar genomes those are a small share of all."""
    visited = no_node_visited(climber)
    for _ in range(_SECTORS_OVER_A_LEAF * climber.leaves // size):
        if halt.flag[0]:
            break
        inner = climber.sector(size, visited)
        links, length = inner.links(), inner.length
        add_randomly(inner, scale)
        drift(inner, scale, sweeps)
        keep_best_of(inner, scale, links, length)
        climber.implant(inner)
    climb(climber, scale)


def wander(climber: Climber, sweeps: int) -> None:
    """Move at random among trees that are no longer."""
    climber.drift(0, sweeps, _NEAR_ZERO, _NEAR_ZERO)


def climb_across_ties(climber: Climber, thorough: bool) -> None:
    """A plain climb. Where it sticks it tries moves that keep the length, but never goes up.

    If `thorough`, it ends where no move of any reach improves.
    """
    near = (
        climber.unpenalised_length // climber.leaves + 2
    )  # short walks make most of the gain, and cheaply
    length = None
    while climber.length != length:
        length = climber.length
        wander(climber, _NNI_LEVEL_SWEEPS if climber.moves == "nni" else 1)
        climber.climb(near)
    if thorough:
        climber.climb(UNBOUNDED, everywhere=True)
