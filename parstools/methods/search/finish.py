"""The stages after exploring: the test of the clades, and the proof or collection of the ties."""

from typing import TYPE_CHECKING

import numpy as np

from parstools.methods.criteria import Objective
from parstools.methods.search import ties
from parstools.methods.search.halt import Halt
from parstools.methods.search.leaves import Leaves
from parstools.methods.search.problem import ViewProblem, require_room
from parstools.methods.search.protocol import UNBOUNDED, Climber, Links
from parstools.methods.search.settings import Consensus, Found, Settings, derived_seed
from parstools.methods.search.strategy import Explored
from parstools.model.tree import Tree
from parstools.workers import Workers

if TYPE_CHECKING:
    from parstools.methods.search.exact import Proof
    from parstools.methods.support.rivals import Rivals


class ShorterTree(Exception):
    """The tests were of a tree that is not the shortest. The search must go on from this one."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree


class Finish:
    """Trees count as distinct once collapsed, unless several binary ones are asked for.

    `problem` gives lengths. `shapes` gives the same but for a constant, and if trees are to be
    written collapsed it has every site, since uninformative ones have changes too.
    """

    def __init__(
        self, objective: Objective, settings: Settings, halt: Halt, workers: Workers
    ) -> None:
        self.objective = objective
        self.settings = settings
        self.halt = halt
        self.workers = workers
        self.by_collapse = settings.collapse or settings.keep == 1
        self.leaves = self._choose_leaves()
        samples, every_site = self.leaves.samples, settings.collapse
        climbers = workers.threads + 1 if settings.tests else 1
        require_room(objective.planes(every_site), len(samples), climbers)
        self.problem = self.shapes = ViewProblem(objective.terms(samples))
        if every_site:
            self.shapes = ViewProblem(objective.terms(samples, every_site=True))

    def _choose_leaves(self) -> Leaves:
        objective, settings = self.objective, self.settings
        names = objective.characters.names
        if settings.keep > 1 and (settings.exact or not settings.collapse):
            return Leaves.unmerged(names)
        is_one_tree = not (settings.collapse or settings.tests)
        signatures = objective.signatures(every_site=not is_one_tree)
        return Leaves(names, signatures, per_group=1 if is_one_tree else 2)

    def run(self, explored: Explored, explored_leaves: Leaves) -> Found:
        settings = self.settings
        room = settings.keep + 1  # one tree more than is to be kept shows whether there are more
        trees = self.leaves.links_from(explored_leaves, explored.shortest)
        explored_length = self._length(trees[0])
        climber = self.shapes.climber(
            derived_seed(settings.seed, 0), self.halt, settings.moves or "tbr"
        )
        if settings.exact:
            collapse_under = self.shapes if self.by_collapse else None
            trees = self._proof(self.problem, collapse_under).shortest(trees[0], room)
        consensus = None
        if settings.tests:
            others = self.leaves.links_from(explored_leaves, explored.others)
            consensus, witnesses = self._test(trees, others, explored, climber)
            trees = witnesses + trees
        if settings.exact:
            trees = list(ties.distinct(climber, trees, self.by_collapse).values())
        else:
            is_plain = bool(settings.moves)
            trees = ties.collect(self.shapes, climber, trees, room, self.by_collapse, is_plain)
        has_gained = self._length(trees[0]) < explored_length - self.objective.tolerance
        if has_gained and not settings.exact and (settings.tests or settings.hits > 1):
            raise ShorterTree(self.leaves.tree_of(trees[0]))
        kept = [self._written(links, climber) for links in trees[: settings.keep]]
        return Found(
            trees=kept,
            length=self.objective.score(kept[0]),
            proven=settings.exact and not self.halt,
            more_ties=len(trees) > settings.keep,
            timed_out=bool(self.halt),
            hits=1 if has_gained else explored.hits,
            consensus=consensus,
        )

    def _loaded(self, links: Links) -> Climber:
        climber = self.problem.climber(0, self.halt)
        climber.load(links)
        return climber

    def _length(self, links: Links) -> int:
        return self._loaded(links).length

    def _written(self, links: Links, climber: Climber) -> Tree:
        if not self.settings.collapse:
            return self.leaves.tree_of(links)
        climber.load(links)
        return self.leaves.tree_of(links, climber.has_change(always=False))

    def _proof(self, problem: ViewProblem, collapse_under: ViewProblem | None = None) -> "Proof":
        from parstools.methods.search.exact import Proof

        return Proof(problem, collapse_under, self.objective.tolerance, self.halt, self.workers)

    def _test(
        self, shortest: list[Links], others: list[Links], explored: Explored, climber: Climber
    ) -> tuple[Consensus, list[Links]]:
        """The consensus, and some shortest trees that show it."""
        from parstools.methods.support.challenge import Challenge
        from parstools.methods.support.rivals import Rivals

        settings, problem = self.settings, self.problem
        rivals = Rivals(self._loaded(shortest[0]), self.objective.tolerance, problem.terms.forced)
        challenge = Challenge(problem, rivals, explored.scale, settings, self.halt, self.workers)
        challenge.review(shortest[1:] + others)
        is_known = settings.exact and not self.by_collapse and len(shortest) <= settings.keep
        if not is_known:  # or else every shortest tree is at hand
            challenge.run(explored)
        if settings.tests == "bremer":
            self._seek_allowed_rivals(rivals)
        if shorter := rivals.shorter_tree():
            shorter.load_into(climber)
            raise ShorterTree(self.leaves.tree_of(climber.links()))
        if settings.exact and not is_known:
            self._prove_supports(rivals)
        is_proven = settings.exact and not self.halt
        witnesses = rivals.witnesses(climber, settings.collapse, shortest[1:])
        shown = min(settings.keep, len(witnesses.trees))
        consensus = Consensus(
            tree=self._consensus_tree(rivals),
            clades=int(rivals.is_standing.sum()),
            untested=0 if is_proven else int(challenge.is_untested.sum()),
            proven=is_proven,
            false_clades=witnesses.false_clades[shown - 1],
            trees_needed=len(witnesses.trees),
        )
        return consensus, witnesses.trees

    def _seek_allowed_rivals(self, rivals: "Rivals") -> None:
        """Lest a split pass for forced because the move that loses it is a long one."""
        from parstools.methods.support.rivals import Reach

        has_none = ~rivals.is_forced & (rivals.lengths > self.problem.terms.longest_allowed)
        if has_none.any():
            climber = self.problem.climber(0, Halt())  # even when time is up
            climber.load(rivals.links)
            to_beat = np.where(has_none, rivals.lengths, rivals.best_length - rivals.tolerance)
            rivals.record(rivals.sight(climber, to_beat, Reach(UNBOUNDED, self.problem.leaves)))

    def _prove_supports(self, rivals: "Rivals") -> None:
        """By branch and bound, among the trees that lack each split in turn."""
        for split in np.flatnonzero(~rivals.is_forced).tolist():
            if not rivals.is_standing[split]:
                continue
            longest = rivals.best_length
            if self.settings.tests == "bremer":
                longest = min(int(rivals.lengths[split]) - 1, self.problem.terms.longest_allowed)
            proof = self._proof(self.problem.forbidding(int(rivals.keys[split])))
            for links in proof.no_longer_than(longest):
                rivals.record(rivals.sight(self._loaded(links), rivals.lengths))

    def _consensus_tree(self, rivals: "Rivals") -> Tree:
        is_kept = np.zeros(len(rivals.links), bool)
        is_kept[rivals.slots] = rivals.is_standing
        if self.settings.tests != "bremer":
            return self.leaves.tree_of(rivals.links, is_kept)
        supports = np.full(len(rivals.links), np.nan)
        longest = min(self.problem.terms.longest_allowed, UNBOUNDED - 1)
        supports[rivals.slots] = [
            self.objective.to_score(length - rivals.best_length) if length <= longest else np.inf
            for length in rivals.lengths.tolist()
        ]
        return self.leaves.tree_of(rivals.links, is_kept, supports)
