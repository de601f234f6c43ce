"""The bootstrap (Felsenstein 1985) and the jackknife (Farris et al. 1996)."""

import math
from collections.abc import Iterator
from typing import Literal

import numpy as np

from parstools.methods.criteria import Objective
from parstools.methods.search import tactics
from parstools.methods.search.halt import Halt
from parstools.methods.search.leaves import FEWEST_LEAVES, Leaves, star
from parstools.methods.search.problem import ViewProblem, require_room
from parstools.methods.search.settings import derived_seed
from parstools.model.alignment import Alignment
from parstools.model.tree import Tree
from parstools.workers import Workers

Scheme = Literal["bootstrap", "jackknife"]
_SWEEPS, _WARMTH = 12, 1.2  # of each replicate's drift


def site_copies(alignment: Alignment, scheme: Scheme, seed: int, number: int) -> np.ndarray:
    """How often a replicate has each site. The bootstrap draws as many as are included, with
    replacement. The jackknife drops each with probability 1/e."""
    weights = np.ones(alignment.site_count) if alignment.weights is None else alignment.weights
    included = np.flatnonzero(weights)
    rng = np.random.default_rng([seed, number])
    if scheme == "bootstrap":
        drawn = included[rng.integers(len(included), size=len(included))]
    else:
        drawn = included[rng.random(len(included)) >= math.exp(-1)]
    return np.bincount(drawn, minlength=alignment.site_count)


def replicates(
    objective: Objective, scheme: Scheme, numbers: range, seed: int, workers: Workers
) -> Iterator[Tree]:
    """A search for each replicate, which depends only on the seed and its number.

    A site keeps its weight. Ties are broken at random, and a branch stays only if every most
    parsimonious reconstruction of the replicate has a change on it.
    """
    characters = objective.characters
    if len(characters.names) < FEWEST_LEAVES:
        return (star(characters.names) for _ in numbers)
    leaves = Leaves(characters.names, objective.signatures(every_site=False), per_group=2)
    never = Halt()
    require_room(objective.planes(every_site=False), len(leaves.samples), workers.threads)
    pilot = ViewProblem(objective.terms(leaves.samples)).climber(derived_seed(seed), never)
    pilot.grow()
    scale = tactics.measure_scale(pilot)

    def replicate(number: int) -> Tree:
        copies = site_copies(characters.alignment, scheme, seed, number)
        terms = objective.terms(leaves.samples, copies=copies)
        climber = ViewProblem(terms).climber(derived_seed(seed, number), never)
        tactics.add_randomly(climber, scale)
        tactics.drift(climber, scale, _SWEEPS, _WARMTH)
        terms.require_allowed(climber.length)
        return leaves.tree_of(climber.links(), climber.has_change(always=True))

    return workers.track("replicates", workers.map(replicate, numbers), len(numbers))
