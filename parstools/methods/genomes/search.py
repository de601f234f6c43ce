"""The search for a shortest tree of genomes: grow one, then swap and search its tangles in turn."""

import time
from collections.abc import Iterator
from itertools import count

from parstools.methods.criteria import Objective
from parstools.methods.genomes import growth, plateau, sectors
from parstools.methods.genomes.stopping import DiminishingReturns
from parstools.methods.genomes.swapping import EVERYWHERE, NEARBY, Shape, Swapper
from parstools.methods.parsimony import Characters
from parstools.methods.parsimony.sparse import unweighted
from parstools.methods.search import Search
from parstools.methods.search.settings import Found, Settings, derived_seed
from parstools.methods.trees.shape import resolved
from parstools.model.tree import Tree
from parstools.workers import Workers

# If a site changes more often than once in so many samples, the tree is one tangle, and the dense
# search finds shorter ones.
_SAMPLES_PER_CHANGE = 200
_CELLS_PER_CALL = 4  # distant lineages have many calls, and yet few mutations
_MOST_SAMPLES_TESTED = 1000
_SCOUTED_TREES, _SCOUTING_SHARE = 100, 0.25  # the share is of a time that is given
_FINISHING_SHARE = 0.25  # fitting and writing a tree take about this share of the time to grow it
_FIRST_SWEEPS = 2
_PLATEAU_STEPS = 4  # after each sweep, for the subtrees that have places as good
_ROUNDS_PER_FAR_SWEEP = 6
_SLIDE_STEPS = 200  # a vast polytomy has too many clades for each subtree to try


def suits(characters: Characters) -> bool:
    """Whether these are many sequences with little homoplasy, under no terms but their weights."""
    analysis = characters.alignment.analysis
    if analysis.constraints or analysis.concavity is not None:
        return False
    if len(characters.names) < _SAMPLES_PER_CHANGE or not characters.has_few_calls(_CELLS_PER_CALL):
        return False
    genomes = characters.genomes
    longest = int(genomes.units.sum()) * len(characters.names) // _SAMPLES_PER_CHANGE
    star_length = int(genomes.dissenters @ genomes.units)
    return (
        star_length <= longest or growth.grow(genomes, None, 0, longest=longest).length <= longest
    )


def best_suited(
    characters: Characters, settings: Settings, workers: Workers
) -> "Search | GenomeSearch":
    """Proofs, plain climbs and tests of clades are the dense search's, whatever the data."""
    is_tested = settings.tests == "bremer" or (
        settings.tests and len(characters.names) <= _MOST_SAMPLES_TESTED
    )
    is_suited = not (settings.exact or settings.moves) and suits(characters)
    if is_suited and not is_tested:
        return GenomeSearch(characters, settings, workers)

    def scout() -> list[Tree]:
        """The dense tests look near each clade, and miss the far moves of a polytomy."""
        seconds = None if settings.seconds is None else settings.seconds * _SCOUTING_SHARE
        own = settings._replace(keep=_SCOUTED_TREES, hits=1, seconds=seconds)
        return GenomeSearch(characters, own, workers).run().trees

    starts = tuple(_completed(characters, tree, settings.seed) for tree in settings.starts)
    return Search(
        characters, settings._replace(starts=starts), workers, scout if is_suited else list
    )


class GenomeSearch:
    """`best_so_far` and `stop` may be called from another thread while `run` is at work."""

    def __init__(self, characters: Characters, settings: Settings, workers: Workers) -> None:
        self.characters = characters
        self.settings = settings
        self.workers = workers
        self.halt, self._first_halt = settings.halts()
        self.objective = Objective(characters)
        self._target = None if settings.target is None else self.objective.to_units(settings.target)
        self._best: tuple[int, Shape] | None = None

    def best_so_far(self) -> Tree | None:
        return None if self._best is None else self._binary(self._best[1])

    def stop(self) -> None:
        self._first_halt.set()
        self.halt.set()

    def run(self) -> Found:
        settings, names = self.settings, self.characters.names
        best = self._explore(settings.seed, settings.starts)
        hits = 1
        for number in count(1):
            if hits >= settings.hits or self._first_halt:
                break
            again = self._explore(derived_seed(settings.seed, number), ())
            if again.length < best.length:
                best, hits = again, 0
            hits += again.length == best.length
        best.halt = self.halt
        consensus = None
        if settings.tests:
            explored_length = best.length
            trees, has_more, consensus = plateau.survey(best, names, settings.keep, settings.seed)
            hits = hits if best.length == explored_length else 1
        else:
            trees, has_more = [self._binary(best.shape)], plateau.has_tie(best)
        length = self.objective.score(trees[0])
        timed_out = bool(self._first_halt)
        return Found(trees, length, False, has_more, timed_out, hits, consensus)

    def _binary(self, shape: Shape) -> Tree:
        return resolved(Tree.without_lengths(*shape, self.characters.names))

    def _explore(self, seed: int, starts: tuple[Tree, ...]) -> Swapper:
        """From the shortest of the starts. The first tree is finished even if time is up."""
        shapes: list[Shape | None] = [
            Shape(tree.parent, self.characters.find_rows(tree)) for tree in starts
        ]
        begun = time.monotonic()
        grown = (
            growth.grow(self.characters.genomes, shape, seed, self._show_growth)
            for shape in shapes or [None]
        )
        swapper = min(grown, key=lambda swapper: swapper.length)
        swapper.halt = self._first_halt
        if not starts:
            swapper.halt.bring_forward(_FINISHING_SHARE * (time.monotonic() - begun))
        for share in _improve(swapper, seed, has_target=self._target is not None):
            if self._best is None or swapper.length <= self._best[0]:
                self._best = swapper.length, swapper.shape
            self.workers.progress(f"best length {self.objective.to_score(self._best[0])}", share)
            if swapper.halt or (self._target is not None and swapper.length <= self._target):
                break
        return swapper

    def _show_growth(self, share: float) -> None:
        self.workers.progress("adding samples", share)


def _improve(swapper: Swapper, seed: int, has_target: bool) -> Iterator[float]:
    """Yields before each step, with how near the end seems."""
    rule = DiminishingReturns(swapper.tree.node_count, has_target)
    for number in count(-_FIRST_SWEEPS):
        if number >= 0:
            yield rule.progress
            sectors.search_sectors(swapper, number, derived_seed(seed, number))
        yield rule.progress
        is_far = number % _ROUNDS_PER_FAR_SWEEP == _ROUNDS_PER_FAR_SWEEP - 1
        # Where cells are missing, each reconstruction shows moves that the other hides.
        swapper.acctran = number % 2 == 1
        radius = EVERYWHERE if is_far else NEARBY
        restless = swapper.swap(
            swapper.every_node(), radius, 0 if swapper.acctran else _SLIDE_STEPS
        )
        for _ in range(_PLATEAU_STEPS):
            yield rule.progress
            restless = swapper.swap(restless)
        if number >= -1:
            rule.record(swapper.length)
        if rule.is_met:
            break
    yield 1


def _completed(characters: Characters, tree: Tree, seed: int) -> Tree:
    """A start for the dense search: the tree, with the samples that it lacks.

    They are placed as if every site were unordered and weighed 1.
    """
    rows = characters.find_rows(tree)
    if len(tree.leaves) == len(characters.names):
        return tree
    genomes = unweighted(characters.alignment, characters.workers)
    return Tree.without_lengths(
        *growth.grow(genomes, Shape(tree.parent, rows), seed).shape, characters.names
    )
