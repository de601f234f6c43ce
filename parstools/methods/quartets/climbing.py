"""Subtree pruning and regrafting under the quartet score.

When a subtree X passes a node, only the quartets change that take one taxon from X and one from
each of the node's three sides. So each step of a walk costs one count, whatever came before.
"""

from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

from parstools.methods.quartets.nodes import Nodes, Tripartition, halves_of, tripartition
from parstools.methods.quartets.scores import Pairings, Scores, Units
from parstools.methods.search.halt import Halt
from parstools.methods.species.counting import Groups


class Reach(NamedTuple):
    radius: int  # in nodes passed
    # A walk ends once its steps have lost this much, each as a share of the quartets at stake.
    most_loss: float = 0


class _Walk(NamedTuple):
    """The subtree `moving` is on the branch between `behind` and `ahead`."""

    moving: int
    behind: int
    ahead: int
    gain: Units
    loss: float
    old_nodes: tuple[Tripartition, ...]  # of the tree, which it has left or passed
    new_nodes: tuple[Tripartition, ...]  # what the passed ones have become


class Climber:
    """Climbs with the moves that are within one reach."""

    def __init__(self, scores: Scores, reach: Reach, halt: Halt) -> None:
        self.scores, self.reach, self.halt = scores, reach, halt
        self.steps = 0  # of all walks so far
        # By a node whose subtrees had no gaining move: the nodes that their walks looked at.
        self._settled: dict[Tripartition, set[Tripartition]] = {}

    def climb(self, nodes: Nodes) -> Nodes:
        """Until no move gains. Moves that share no node are made together, the best first, since
        their gains add."""
        while not self.halt and (gaining := self._gaining_walks(nodes)):
            kept = set(nodes)
            added: set[Tripartition] = set()
            for walk in sorted(gaining, key=lambda walk: -walk.gain):
                if kept.issuperset(walk.old_nodes):
                    kept.difference_update(walk.old_nodes)
                    added.update(walk.new_nodes)
                    added.add(tripartition(walk.moving, walk.behind, walk.ahead))
            nodes = frozenset(kept | added)
        return nodes

    def _gaining_walks(self, nodes: Nodes) -> list[_Walk]:
        """All subtrees take each step together, so that vectors and threads are full."""
        halves = halves_of(nodes)
        seen: dict[Tripartition, set[Tripartition]] = {
            node: set()
            for node in sorted(nodes)
            if not (node in self._settled and self._settled[node] <= nodes)
        }
        walks = [
            _Walk(moving, behind, ahead, gain=0, loss=0, old_nodes=(node,), new_nodes=())
            for node in seen
            for moving, behind, ahead in permutations(node)
        ]
        gaining: list[_Walk] = []
        for _ in range(self.reach.radius):
            walks = [walk for walk in walks if walk.ahead in halves]
            self.steps += len(walks)
            around: list[Groups] = [(own.moving, own.behind, *halves[own.ahead]) for own in walks]
            if (pairings := self.scores.pairings(around, self.halt)) is None:
                return gaining
            onward: list[_Walk] = []
            for walk, (moving, behind, one, other), counts in zip(walks, around, pairings):
                node = tripartition(moving | behind, one, other)
                seen[walk.old_nodes[0]].add(node)
                onward += self._past(walk, node, one, other, counts)
            walks = onward
            gaining += [walk for walk in walks if walk.gain > self.scores.tolerance]
        for walk in gaining:
            seen.pop(walk.old_nodes[0], None)
        self._settled |= seen
        return gaining

    def _past(
        self, walk: _Walk, node: Tripartition, one: int, other: int, counts: Pairings
    ) -> Iterator[_Walk]:
        """The walks that go on through a node, to either of its further sides."""
        staying = counts[0]
        for ahead, beside, count in (one, other, counts[1]), (other, one, counts[2]):
            gain, loss = walk.gain + count - staying, walk.loss
            if count < staying:
                loss += (staying - count) / sum(counts)
            if gain > 0 or loss < self.reach.most_loss:
                old = (*walk.old_nodes, node)
                new = (
                    *walk.new_nodes,
                    tripartition(walk.behind, walk.moving | ahead, beside),
                )
                yield _Walk(walk.moving, walk.behind | beside, ahead, gain, loss, old, new)
