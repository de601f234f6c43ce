"""A whole search, in stages: explore, test the clades if asked, then prove or collect the ties."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count

from parstools.methods.criteria import Objective
from parstools.methods.parsimony import Characters
from parstools.methods.search.finish import Finish, ShorterTree
from parstools.methods.search.leaves import FEWEST_LEAVES, Leaves, star
from parstools.methods.search.problem import ViewProblem, require_room
from parstools.methods.search.protocol import Links
from parstools.methods.search.settings import Consensus, Found, Settings, derived_seed
from parstools.methods.search.strategy import Explored, Explorer
from parstools.model.tree import Tree
from parstools.workers import Workers

_REPEAT = 2  # keeps the seeds of further searches apart from those of trials and tests


class Search:
    """`best_so_far` and `stop` may be called from another thread while `run` is at work.

    `scout` gives short trees from another search, which are a start and witnesses against clades.
    """

    def __init__(
        self,
        characters: Characters,
        settings: Settings,
        workers: Workers,
        scout: Callable[[], list[Tree]] = list,
    ) -> None:
        self._scout = scout
        self.characters = characters
        self.settings = settings
        self.workers = workers
        self.halt, self._first_halt = settings.halts()
        self.objective = Objective(characters)
        self._leaves = Leaves(characters.names, self.objective.signatures(every_site=False))
        self._best: tuple[int, Links] | None = None

    def best_so_far(self) -> Tree | None:
        return None if self._best is None else self._leaves.tree_of(self._best[1])

    def stop(self) -> None:
        self._first_halt.set()
        self.halt.set()

    def run(self) -> Found:
        objective, settings, leaves = self.objective, self.settings, self._leaves
        if len(self.characters.names) < FEWEST_LEAVES:
            only = star(self.characters.names)
            consensus = Consensus(only, clades=0, untested=0, proven=True)
            return Found([only], objective.score(only), True, False, consensus=consensus)
        require_room(objective.planes(every_site=False), len(leaves.samples), self.workers.threads)
        self._problem = ViewProblem(objective.terms(leaves.samples))
        scouted = self._scout()
        witnesses = [leaves.links_of(tree, tree.samples) for tree in scouted]
        starts = (*scouted[:1], *settings.starts)
        while True:
            explored = self._explore(starts)
            explored = explored._replace(others=witnesses + explored.others)
            was_cut_short = bool(self._first_halt)
            self._problem.terms.require_allowed(explored.length)
            try:
                found = Finish(objective, settings, self.halt, self.workers).run(explored, leaves)
                return found._replace(timed_out=found.timed_out or was_cut_short)
            except ShorterTree as shorter:
                starts = (shorter.tree,)

    def _explore(self, trees: tuple[Tree, ...]) -> Explored:
        settings, problem, halt = self.settings, self._problem, self._first_halt
        explorer = self._explorer(settings.seed)
        starts = [self._leaves.links_of(tree, self.characters.rows(tree)) for tree in trees]
        is_huge = problem.leaves > settings.tuning.most_leaves_added and explorer.is_large
        if is_huge and not (starts or settings.moves or problem.terms.required):
            starts = [self._spanning_start()]
        starts = [problem.allowed_start(links, halt) for links in starts]
        if settings.moves:
            return explorer.climb(starts, settings.moves)
        target = None
        if settings.target is not None:
            target = self.objective.to_units(settings.target) + problem.terms.offset
        explored = explorer.explore(starts, target)
        for number in count():
            if explored.hits >= settings.hits or halt:
                break
            again = self._explorer(derived_seed(settings.seed, _REPEAT, number)).explore([], target)
            explored = explored.joined(again)
        return explored

    def _explorer(self, seed: int) -> Explorer:
        tuning, halt = self.settings.tuning, self._first_halt
        return Explorer(self._problem, tuning, seed, halt, self.workers, self._note_best)

    def _note_best(self, length: int, links: Links, share: float) -> None:
        terms = self._problem.terms
        if terms.is_allowed(length) and (self._best is None or length <= self._best[0]):
            self._best = length, links
        if self._best:
            score = self.objective.to_score(self._best[0] - terms.offset)
            self.workers.progress(f"best {self.objective.measure} {score}", share)

    def _spanning_start(self) -> Links:
        """On thousands of samples a spanning tree is far cheaper than random addition."""
        from parstools.methods.clusters import spanning
        from parstools.methods.distances import AlignmentDistances

        plain = replace(self.characters.alignment, weights=None, ordered=None, step_matrices=None)
        distances = AlignmentDistances(plain, workers=self.workers)
        tree = spanning.cladogram(spanning.minimum_spanning_tree(distances, self.workers))
        return self._leaves.links_of(tree, tree.samples)


def search(characters: Characters, settings: Settings, workers: Workers) -> Found:
    return Search(characters, settings, workers).run()


def enumerate_trees(characters: Characters) -> Iterator[tuple[int | float, Tree]]:
    """Every unrooted binary tree that is allowed, with its score: 135,135 for nine samples."""
    from parstools.methods.search.exact import every_tree

    objective = Objective(characters)
    if len(characters.names) < FEWEST_LEAVES:
        only = star(characters.names)
        yield objective.score(only), only
        return
    leaves = Leaves.unmerged(characters.names)
    terms = objective.terms(leaves.samples)
    for length, links in every_tree(ViewProblem(terms)):
        if terms.is_allowed(length):
            yield objective.to_score(length - terms.offset), leaves.tree_of(links)
