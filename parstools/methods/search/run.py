"""A whole search: the shortest trees, then their ties."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from parstools.kernels.moves import UNBOUNDED, Climber
from parstools.kernels.statesets import Matrix
from parstools.methods.parsimony import Characters
from parstools.methods.search import exact, strategy, tactics, ties
from parstools.methods.search.problem import FEWEST_LEAVES, Leaves, star
from parstools.methods.search.settings import Found, Halt, Settings, derived_seed
from parstools.model.tree import Tree
from parstools.workers import Workers

_MOST_ADDED = 1000


class Search:
    """`best_so_far` may be called from another thread while `run` is at work."""

    def __init__(self, characters: Characters, settings: Settings, workers: Workers) -> None:
        self.characters = characters
        self.settings = settings
        self.workers = workers
        self.halt = Halt(settings.seconds)
        self.leaves = Leaves(characters.matrix, characters.names)
        self.matrix = self.leaves.rows_of(characters.matrix)
        self._best: np.ndarray | None = None

    def best_so_far(self) -> Tree | None:
        return None if self._best is None else self.leaves.tree_of(self._best)

    def _note_best(self, units: int, links: np.ndarray, share: float) -> None:
        self._best = links
        length = self.characters.to_length(units + self.characters.fixed_units)
        self.workers.progress(f"best length {length}", share)

    def run(self) -> Found:
        characters, settings = self.characters, self.settings
        if len(characters.names) < FEWEST_LEAVES:
            only = star(characters.names)
            return Found([only], characters.length(only), proven=True, more_ties=False)
        starts = [self.leaves.links_of(tree, characters.rows(tree)) for tree in settings.starts]
        shortest = self._climb(starts) if settings.moves else self._explore(starts)
        trees = self._ties([self.leaves.tree_of(links) for links in shortest])
        timed_out = bool(self.halt)
        return Found(
            trees[: settings.keep],
            characters.length(trees[0]),
            proven=settings.exact and not timed_out,
            more_ties=len(trees) > settings.keep,
            timed_out=timed_out,
        )

    def _explore(self, starts: list[np.ndarray]) -> list[np.ndarray]:
        characters, settings, target = self.characters, self.settings, None
        if settings.target is not None:
            target = math.floor(min(settings.target * characters.scale * (1 + 1e-15), UNBOUNDED))
            target += characters.tolerance - characters.fixed_units
        if not starts and self.matrix.count > _MOST_ADDED and strategy.is_large(self.matrix):
            starts = [self._spanning_start()]
        explorer = strategy.Explorer(
            self.matrix, settings.seed, self.halt, self.workers, self._note_best
        )
        return explorer.run(starts, target)

    def _spanning_start(self) -> np.ndarray:
        """On thousands of samples a spanning tree is far cheaper than random addition."""
        from parstools.methods import spanning
        from parstools.methods.distances import AlignmentDistances

        plain = replace(self.characters.alignment, weights=None, ordered=None)
        distances = AlignmentDistances(plain, workers=self.workers)
        tree = spanning.cladogram(spanning.minimum_spanning_tree(distances, self.workers))
        return self.leaves.links_of(tree, tree.labels)

    def _climber(self, matrix: Matrix, seed: int) -> Climber:
        climber = Climber(matrix, derived_seed(self.settings.seed, seed), self.halt.flag)
        climber.reroots = self.settings.moves in (None, "tbr")
        if self.settings.moves == "nni":
            climber.radius = 1
        return climber

    def _climb(self, starts: list[np.ndarray]) -> list[np.ndarray]:
        """From each start, or from one random addition, until no move improves."""

        def climb(task: tuple[int, np.ndarray]) -> tuple[int, np.ndarray]:
            climber = self._climber(self.matrix, task[0])
            climber.load(task[1])
            if self._best is None:
                self._best = climber.links.copy()
            tactics.climb_across_ties(climber, thorough=True)
            return climber.length, climber.links

        if not starts:
            starts = [
                tactics.random_start(self.matrix, derived_seed(self.settings.seed), self.halt.flag)
            ]
        ends: list[tuple[int, np.ndarray]] = []
        for end in self.workers.map(climb, enumerate(starts)):
            ends.append(end)
            self._note_best(*min(ends, key=lambda end: end[0]), len(ends) / len(starts))
        least = min(length for length, _ in ends)
        return [links for length, links in ends if length == least]

    def _ties(self, trees: list[Tree]) -> list[Tree]:
        """One more tree than is to be kept, if there are so many.

        Trees count as distinct once collapsed, unless several binary ones are asked for.
        """
        characters, settings = self.characters, self.settings
        by_collapse = settings.collapse or settings.keep == 1
        shapes = characters.weighted_full_matrix if settings.collapse else characters.matrix
        merge = settings.keep == 1 or (settings.collapse and not settings.exact)
        leaves = Leaves(shapes, characters.names, merge)
        climber = self._climber(leaves.rows_of(shapes), 0)
        starts = [leaves.links_of(tree, tree.labels) for tree in trees]
        room = settings.keep + 1
        if settings.exact:
            found = exact.shortest(
                leaves.rows_of(characters.matrix),
                climber.matrix if by_collapse else None,
                starts[0],
                room,
                characters.tolerance,
                self.halt,
                settings.seconds is not None,
                self.workers,
            )
        else:
            found = ties.collect(climber, starts, room, by_collapse, bool(settings.moves))
        return [leaves.tree_of(links, climber if settings.collapse else None) for links in found]


def search(characters: Characters, settings: Settings, workers: Workers) -> Found:
    return Search(characters, settings, workers).run()


def enumerate_trees(characters: Characters) -> Iterator[tuple[int | float, Tree]]:
    """Every unrooted binary tree, with its length: 135,135 for nine samples."""
    if len(characters.names) < FEWEST_LEAVES:
        only = star(characters.names)
        yield characters.length(only), only
        return
    leaves = Leaves(characters.matrix, characters.names, merge=False)
    for units, links in exact.every_tree(characters.matrix):
        yield characters.to_length(units + characters.fixed_units), leaves.tree_of(links)
