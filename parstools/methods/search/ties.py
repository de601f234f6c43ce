"""The last stage of a search: the other trees that are as short as one found."""

from parstools.methods.search import tactics
from parstools.methods.search.protocol import UNBOUNDED, Climber, Links, Problem

# In planes read: what judging one tree's neighbours may take, and the most for walks of full reach.
_EFFORT, _THOROUGH_EFFORT = 2e8, 2e7
_EFFORT_FOR_ANY_TIE = _EFFORT / 100
_FEWEST_NEIGHBOURS = 20
_MOST_MISSES = 3  # in a row, by the random walk


class _ShorterTree(Exception):
    """The climber holds a tree that is shorter than those being collected."""


def collect(
    problem: Problem,
    climber: Climber,
    starts: list[Links],
    room: int,
    collapse: bool,
    is_plain_climb: bool,
) -> list[Links]:
    """Up to `room` trees that are distinct; with `collapse`, once collapsed.

    A random walk among equal trees finds many quickly. Swapping on each in turn then finds those
    that it missed. A shorter tree, should one turn up, starts all this afresh.
    """
    while True:
        try:
            by_shape = _wander(climber, starts, room, collapse)
            return _swap_on_each(problem, climber, by_shape, room, collapse)
        except _ShorterTree:
            tactics.climb_across_ties(climber, thorough=is_plain_climb)
            starts = [climber.links()]


def distinct(climber: Climber, trees: list[Links], collapse: bool) -> dict[int, Links]:
    """The first tree of each shape. The climber is left with the last of all."""
    by_shape: dict[int, Links] = {}
    for links in trees:
        climber.load(links)
        by_shape.setdefault(climber.shape(collapse), links)
    return by_shape


def _wander(climber: Climber, starts: list[Links], room: int, collapse: bool) -> dict[int, Links]:
    by_shape = distinct(climber, starts, collapse)
    length, misses = climber.length, 0
    while len(by_shape) < room and misses < _MOST_MISSES:
        tactics.wander(climber, 1)
        if climber.length < length:
            raise _ShorterTree
        shape = climber.shape(collapse)
        misses = misses + 1 if shape in by_shape else 0
        by_shape.setdefault(shape, climber.links())
    return by_shape


def _swap_on_each(
    problem: Problem, climber: Climber, by_shape: dict[int, Links], room: int, collapse: bool
) -> list[Links]:
    seen, trees, length = set(by_shape), list(by_shape.values())[:room], climber.length
    tree_planes = problem.leaves * problem.planes
    # With room for two, the question is only whether there is a tie: nearby moves will do.
    wants_all = room > 2
    slack = UNBOUNDED if wants_all and tree_planes * problem.leaves < _THOROUGH_EFFORT else 0
    effort = _EFFORT if wants_all else _EFFORT_FOR_ANY_TIE
    patience = int(effort / tree_planes) + _FEWEST_NEIGHBOURS
    for links in trees:  # the list grows meanwhile
        if len(trees) >= room:
            break
        climber.load(links)
        for neighbour in climber.neighbours(slack, collapse, seen, room - len(trees), patience):
            climber.load(neighbour)
            if climber.length < length:
                raise _ShorterTree
            trees.append(neighbour)
    return trees
