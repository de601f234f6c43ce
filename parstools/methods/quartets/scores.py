"""Quartet scores: the (gene tree, four species) cases that a species tree resolves alike."""

import math
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate
from operator import or_

import numpy as np

from parstools.methods.quartets.nodes import Nodes, Tripartition, sides_of_nodes
from parstools.methods.search.halt import Halt
from parstools.methods.species.counting import Groups, QuartetCounter
from parstools.methods.species.genes import Gene
from parstools.methods.trees.weights import as_ratio
from parstools.model.tree import Tree
from parstools.workers import Workers

Units = int | float
Pairings = tuple[Units, Units, Units]
_ROUNDING = 1e-12


class Scores:
    """Counts are in units, `scale` to a quartet of weight 1. They are whole numbers if the weights
    allow, and otherwise scores within `tolerance` are ties. Each count is made once, and kept."""

    def __init__(self, genes: list[Gene], taxon_count: int, workers: Workers) -> None:
        self.genes, self.taxon_count = genes, taxon_count
        self.counter = QuartetCounter(genes, taxon_count, workers)
        self._has_individuals = any(np.bincount(gene.taxa + 1)[1:].max() > 1 for gene in genes)
        self._counts: dict[Groups, tuple[Units, ...]] = {}
        self._shares: dict[Tripartition, Units] = {}
        ratios = list(map(as_ratio, self.counter.weights.tolist()))
        self.scale = math.lcm(*(denominator for _, denominator in ratios))
        self._units = np.array([top * self.scale // bottom for top, bottom in ratios], object)
        sizes = [gene.leaf_count for gene in self.genes]
        self.tolerance = 0.0
        if sum(units * size**4 for units, size in zip(self._units, sizes)) < 2**63:
            self._units = self._units.astype(np.int64)
        elif self.scale > 1:
            self.scale, self._units = 1, self.counter.weights
            self.tolerance = _ROUNDING * float(self._units @ [math.comb(size, 4) for size in sizes])

    @property
    def work(self) -> int:
        """Counted, never timed, in units of about a nanosecond."""
        return 2 * len(self._counts) * self.counter.node_count

    def _learn(self, asked: Iterable[Groups], halt: Halt | None = None) -> bool:
        """Count together what has not been counted yet. Tells whether that was finished."""
        new = [groups for groups in dict.fromkeys(asked) if groups not in self._counts]
        keys = iter(new)
        for block in self.counter.by_gene(new):
            counts = block[:, :3] if self._units.dtype == float else block[:, :3].astype(np.int64)
            totals = (counts * self._units[:, None, None]).sum(axis=0).T.tolist()
            self._counts.update((next(keys), tuple(own)) for own in totals)
            if halt:
                return False
        return True

    def pairings(self, asked: list[Groups], halt: Halt) -> list[Pairings] | None:
        """How often the first of four groups is paired with each of the others. None if halted."""
        ordered: list[Groups] = [tuple(sorted(groups)) for groups in asked]  # type: ignore[misc]
        if not self._learn(ordered, halt):
            return None
        found = []
        for (a, b, c, d), key in zip(asked, ordered):
            # The counts are for the places 01|23, 02|13 and 03|12, where i ^ j is 1, 2 and 3.
            counts, place_of, first = self._counts[key], key.index, key.index(a)
            with_b, with_c, with_d = first ^ place_of(b), first ^ place_of(c), first ^ place_of(d)
            found.append((counts[with_b - 1], counts[with_c - 1], counts[with_d - 1]))
        return found

    def of_nodes(self, nodes: Iterable[Tripartition]) -> dict[Tripartition, Units]:
        """Each node's share of a tree's score, times four: a quartet has two nodes, and
        `_anchored` counts it twice at each."""
        nodes = list(nodes)
        asked = {
            node: list(self._asked_at(list(node))) for node in nodes if node not in self._shares
        }
        self._learn(groups for own in asked.values() for groups in own)
        self._shares |= {node: sum(map(self._anchored, own)) for node, own in asked.items()}
        return {node: self._shares[node] for node in nodes}

    def of_binary(self, nodes: Nodes) -> Units:
        return self.from_shares(self.of_nodes(sorted(nodes)).values())

    def of_tree(self, tree: Tree) -> Units:
        """It may have polytomies, which resolve nothing."""
        asked = [groups for sides in sides_of_nodes(tree) for groups in self._asked_at(sides)]
        self._learn(asked)
        return self.from_shares(map(self._anchored, asked))

    def from_shares(self, shares: Iterable[Units]) -> Units:
        total = sum(shares) - 2 * self._with_a_species_twice
        return total / 4 if self.tolerance else total // 4

    def to_score(self, units: Units) -> Units:
        if self.tolerance:
            return float(f"{units:.12g}")
        return units // self.scale if units % self.scale == 0 else units / self.scale

    def _asked_at(self, sides: list[int]) -> Iterable[Groups]:
        """A quartet ab|cd has two nodes: one where a and b part, while c and d lie in one side."""
        for at, together in enumerate(sides):
            if together.bit_count() > 1 or self._has_individuals:
                others = sides[:at] + sides[at + 1 :]
                for one, earlier in zip(others[1:], accumulate(others, or_)):
                    yield one, earlier, together, together

    def _anchored(self, groups: Groups) -> Units:
        """Twice the quartets ab|cd, since c and d come from one group, in either order."""
        return self._counts[groups][0]

    @cached_property
    def _with_a_species_twice(self) -> Units:
        """The quartets ab|cc' of three species, which every species tree counts, at one node."""
        if not self._has_individuals:
            return 0
        counts = map(_quartets_of_three_species, self.genes)
        return sum(count * units for count, units in zip(counts, self._units.tolist()))


def _quartets_of_three_species(gene: Gene) -> int:
    """Those ab|cc', by the node where c and c' part. Each branch is a side of both its ends."""
    leaves, starts, stops = gene.shape().leaf_order()
    species = np.unique(gene.taxa[leaves], return_inverse=True)[1]
    before = np.zeros((len(leaves) + 1, species.max() + 1), np.int64)
    before[np.arange(1, len(before)), species] = 1
    before = before.cumsum(axis=0)
    below, whole = (before[stops] - before[starts])[:-1], before[-1]
    sides = np.concatenate([below, whole - below])  # by side and species
    nodes = np.append(gene.parent[:-1], np.arange(len(below)))
    same = _pairs(sides)  # pairs of one species, within the side
    within_sides = np.zeros((len(gene.parent), len(whole)), np.int64)
    np.add.at(within_sides, nodes, same)
    # Pairs cc' that part at the node outside the side, and pairs ab of two other species within it.
    parting = _pairs(whole - sides) - (within_sides[nodes] - same)
    others = _pairs(sides.sum(axis=1, keepdims=True) - sides)
    others -= same.sum(axis=1, keepdims=True) - same
    return int((parting * others).sum())


def _pairs(counts: np.ndarray) -> np.ndarray:
    return counts * (counts - 1) // 2
