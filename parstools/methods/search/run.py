"""A whole search on characters, in stages: explore, then prove or collect the ties."""

import math
from collections.abc import Iterator
from dataclasses import replace

from parstools.methods.parsimony import Characters
from parstools.methods.search import ties
from parstools.methods.search.fitch import FitchProblem, require_room
from parstools.methods.search.halt import Halt
from parstools.methods.search.leaves import FEWEST_LEAVES, Leaves, star
from parstools.methods.search.protocol import UNBOUNDED, Links
from parstools.methods.search.settings import Found, Settings, derived_seed
from parstools.methods.search.strategy import Explorer
from parstools.model.tree import Tree
from parstools.workers import Workers

_ROUNDING = 1e-15  # of a target, when it is turned into units


class Search:
    """`best_so_far` may be called from another thread while `run` is at work."""

    def __init__(self, characters: Characters, settings: Settings, workers: Workers) -> None:
        self.characters = characters
        self.settings = settings
        self.workers = workers
        self.halt = Halt(settings.seconds)
        self._leaves = Leaves(characters.sets, characters.names)
        self._best: Links | None = None

    def best_so_far(self) -> Tree | None:
        return None if self._best is None else self._leaves.tree_of(self._best)

    def run(self) -> Found:
        characters, settings = self.characters, self.settings
        if len(characters.names) < FEWEST_LEAVES:
            only = star(characters.names)
            return Found([only], characters.length(only), proven=True, more_ties=False)
        # One tree more than is to be kept shows whether there are more.
        trees = self._prove_or_collect(self._explore(), room=settings.keep + 1)
        timed_out = bool(self.halt)
        return Found(
            trees[: settings.keep],
            characters.length(trees[0]),
            proven=settings.exact and not timed_out,
            more_ties=len(trees) > settings.keep,
            timed_out=timed_out,
        )

    def _explore(self) -> list[Tree]:
        """Some trees of the best length that the strategy finds."""
        characters, settings, leaves = self.characters, self.settings, self._leaves
        require_room(characters.sets, len(leaves.samples), self.workers.threads)
        problem, tuning = FitchProblem(leaves.rows_of(characters.sets)), settings.tuning
        explorer = Explorer(
            problem, tuning, settings.seed, self.halt, self.workers, self._note_best
        )
        starts = [leaves.links_of(tree, characters.rows(tree)) for tree in settings.starts]
        if settings.moves:
            found = explorer.climb(starts, settings.moves)
        else:
            if not starts and problem.leaves > tuning.most_leaves_added and explorer.is_large:
                starts = [self._spanning_start()]
            found = explorer.explore(starts, self._target_units())
        return [leaves.tree_of(links) for links in found]

    def _note_best(self, units: int, links: Links, share: float) -> None:
        self._best = links
        length = self.characters.to_length(units + self.characters.fixed_units)
        self.workers.progress(f"best length {length}", share)

    def _target_units(self) -> int | None:
        characters, target = self.characters, self.settings.target
        if target is None:
            return None
        units = math.floor(min(target * characters.scale * (1 + _ROUNDING), UNBOUNDED))
        return units + characters.tolerance - characters.fixed_units

    def _spanning_start(self) -> Links:
        """On thousands of samples a spanning tree is far cheaper than random addition."""
        from parstools.methods.clusters import spanning
        from parstools.methods.distances import AlignmentDistances

        plain = replace(self.characters.alignment, weights=None, ordered=None)
        distances = AlignmentDistances(plain, workers=self.workers)
        tree = spanning.cladogram(spanning.minimum_spanning_tree(distances, self.workers))
        return self._leaves.links_of(tree, tree.samples)

    def _prove_or_collect(self, trees: list[Tree], room: int) -> list[Tree]:
        """Up to `room` of the shortest trees. Both stages tell ties apart in the same way.

        Trees count as distinct once collapsed, unless several binary ones are asked for. Trees to
        be written collapsed need every site for that, since uninformative ones have changes too.
        """
        characters, settings = self.characters, self.settings
        by_collapse = settings.collapse or settings.keep == 1
        sets = characters.weighted_full_sets if settings.collapse else characters.sets
        merges_equals = settings.keep == 1 or (settings.collapse and not settings.exact)
        leaves = Leaves(sets, characters.names, merges_equals)
        require_room(sets, len(leaves.samples), 1)
        shapes = FitchProblem(leaves.rows_of(sets))
        climber = shapes.climber(derived_seed(settings.seed, 0), self.halt, settings.moves or "tbr")
        starts = [leaves.links_of(tree, tree.samples) for tree in trees]
        if settings.exact:
            from parstools.methods.search.exact import Proof

            problem = FitchProblem(leaves.rows_of(characters.sets))
            collapse_under = shapes if by_collapse else None
            proof = Proof(problem, collapse_under, characters.tolerance, self.halt, self.workers)
            found = proof.shortest(starts[0], room)
        else:
            found = ties.collect(shapes, climber, starts, room, by_collapse, bool(settings.moves))
        return [leaves.tree_of(links, climber if settings.collapse else None) for links in found]


def search(characters: Characters, settings: Settings, workers: Workers) -> Found:
    return Search(characters, settings, workers).run()


def enumerate_trees(characters: Characters) -> Iterator[tuple[int | float, Tree]]:
    """Every unrooted binary tree, with its length: 135,135 for nine samples."""
    from parstools.methods.search.exact import every_tree

    if len(characters.names) < FEWEST_LEAVES:
        only = star(characters.names)
        yield characters.length(only), only
        return
    leaves = Leaves(characters.sets, characters.names, merge=False)
    for units, links in every_tree(FitchProblem(characters.sets)):
        yield characters.to_length(units + characters.fixed_units), leaves.tree_of(links)
