"""The other trees that are as short as one found."""

import numpy as np

from parstools.kernels.moves import UNBOUNDED, Climber
from parstools.methods.search import tactics

# The planes that may be read in judging one tree's neighbours.
_EFFORT = 2e8
_MISSES = 3


def collect(
    climber: Climber, starts: list[np.ndarray], room: int, collapse: bool, is_climb: bool
) -> list[np.ndarray]:
    """Up to `room` distinct trees, as links.

    A random walk among equal trees finds many quickly. Swapping on each in turn then finds those
    that it missed. A shorter tree, should one turn up, starts all this afresh.
    """

    def afresh() -> list[np.ndarray]:
        tactics.climb_across_ties(climber, thorough=is_climb)
        return collect(climber, [climber.links.copy()], room, collapse, is_climb)

    by_shape: dict[int, np.ndarray] = {}
    for links in starts:
        climber.load(links)
        by_shape.setdefault(climber.shape(collapse), links)
    length, misses = climber.length, 0
    while len(by_shape) < room and misses < _MISSES:
        tactics.wander(climber, 1)
        if climber.length < length:
            return afresh()
        shape = climber.shape(collapse)
        misses = misses + 1 if shape in by_shape else 0
        by_shape.setdefault(shape, climber.links.copy())

    seen, trees = set(by_shape), list(by_shape.values())[:room]
    size = climber.leaves * int(climber.matrix.depths.sum())
    # With room for two, the question is only whether there is a tie: nearby moves will do.
    is_thorough = room > 2 and size * climber.leaves < _EFFORT / 10
    climber.slack = UNBOUNDED if is_thorough else 0
    patience = int(_EFFORT / size / (1 if room > 2 else 100)) + 20
    for links in trees:
        if len(trees) >= room:
            break
        climber.load(links)
        for neighbour in climber.neighbours(collapse, seen, room - len(trees), patience):
            climber.load(neighbour)
            if climber.length < length:
                return afresh()
            trees.append(neighbour)
    return trees
