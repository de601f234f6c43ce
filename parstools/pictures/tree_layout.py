"""Where a tree's nodes go: the root on the left, and one row for each leaf."""

from collections.abc import Callable
from dataclasses import dataclass
from math import isnan

import numpy as np

from parstools.errors import counted
from parstools.kernels.text.numbers import to_text
from parstools.model.partition import Partition
from parstools.model.tree import Tree
from parstools.pictures.style import round_steps

_LEVEL = 1e-4  # leaves are level if they differ by no more than printed lengths are rounded


@dataclass
class Cutting:
    """A threshold or a depth, and the clusters of leaves that it gives."""

    by_depth: bool
    value: float
    partition: Partition

    @property
    def title(self) -> str:
        return f"{'depth' if self.by_depth else 'threshold'} {to_text(self.value)}"


class TreeLayout:
    """`x` runs from 0 to 1, and `y` counts rows.

    An inner node lies between the rows of two of its children. No line passes to the right of it
    there, and no other node has that place, so there is always room for its label.
    """

    def __init__(self, tree: Tree, cut: Cutting | None, note: Callable[[str], None]) -> None:
        self.tree = tree
        self.cut = cut
        # A node's leaves have the rows from its start to its stop.
        self.leaves, self._start, self._stop = tree.leaf_order()
        self.names = [tree.names[sample] for sample in tree.samples[self.leaves].tolist()]
        self.unlinked = np.isinf(tree.lengths)
        self.unlinked[-1] = False
        self.cut_x: float | None = None
        self.clusters = np.zeros(0, int)  # by row
        self.severed = np.zeros(len(tree), bool)  # branches that lie within no cluster
        self._place_rows()
        self._place_columns(note)
        if hidden := np.count_nonzero((tree.child_counts == 1) & (tree.name_ids >= 0)):
            note(f"left out {counted(int(hidden), 'label')} of nodes that have a single child")
        if cut:
            cluster_of = dict(zip(cut.partition.names, cut.partition.clusters.tolist()))
            self.clusters = np.array([cluster_of[name] + 1 for name in self.names])
            if self.cut_x is None:
                self._mark_severed()

    def _place_rows(self) -> None:
        start = self._start.tolist()
        y = self._start.astype(float).tolist()
        for node, children in enumerate(self.tree.children()):
            if children:
                middle = children[len(children) // 2]
                y[node] = start[middle] - 0.5 if children[1:] else y[middle]
        self.y = np.array(y)

    def _place_columns(self, note: Callable[[str], None]) -> None:
        tree, cut = self.tree, self.cut
        lengths = np.where(np.isfinite(tree.lengths), tree.lengths, 0)
        lengths[-1] = 0
        by_depth = cut.by_depth if cut else not (lengths > 0).any()
        if by_depth:
            depths = tree.depths()
        else:
            if absent := np.isnan(tree.lengths[:-1]).sum():
                note(f"{counted(absent, 'absent length')} drawn as 0")
            if negative := (lengths < 0).sum():
                note(f"{counted(negative, 'negative length')} drawn as 0")
            depths = self._linked(np.maximum(lengths, 0))
        deepest = float(depths.max())
        span = deepest or 1.0
        self.x = depths / span
        if by_depth:
            self.scale = "branches from the root"
            steps = round_steps(0, deepest, 6, whole=True)
            places = steps
            if cut:
                self.cut_x = max(min(cut.value - 0.5, 1.02 * span) / span, -0.02)
        elif np.ptp(depths[self.leaves]) <= _LEVEL * deepest:
            self.scale = "distance between leaves"
            steps = round_steps(0, 2 * (deepest - depths[~self._above_gap()].min()), 6)
            places = [deepest - step / 2 for step in steps]
            if cut:  # just clear of the nodes that stand exactly at the threshold
                joined = (deepest - cut.value / 2) / span
                apart = self.x[self.x < joined - 1e-9].max(initial=-1)
                self.cut_x = max(joined - min(0.008, (joined - apart) / 2), -0.02)
                if self.unlinked.any():
                    self.cut_x = max(self.cut_x, self.x[~self._above_gap()].min() / 2)
        else:
            self.scale = "branch length"
            steps = round_steps(0, deepest, 6)
            places = steps
        self.ticks = [(place / span, f"{step:.10g}") for place, step in zip(places, steps)]

    def _above_gap(self) -> np.ndarray:
        """The nodes that only hold unlinked parts together."""
        return self.tree.sum_below(self.unlinked) > self.unlinked

    def _linked(self, lengths: np.ndarray) -> np.ndarray:
        """Depths, with each unlinked part moved right until it ends where the tallest does."""
        if self.unlinked.any():
            heights = [0.0] * len(lengths)
            for node, parent in enumerate(self.tree.parent[:-1].tolist()):
                heights[parent] = max(heights[parent], heights[node] + lengths[node])
            tops = self.unlinked & ~self._above_gap()
            lengths[tops] = (1.1 * heights[-1] or 1.0) - np.array(heights)[tops]
        return self.tree.depths(lengths)

    def _mark_severed(self) -> None:
        """A branch is within a cluster if that has members both below it and elsewhere."""
        rows = np.arange(len(self.leaves))
        reach = np.zeros((2, len(self.tree)), int)
        reach[0] = len(rows)
        for side, extreme in enumerate([np.minimum, np.maximum]):
            of_cluster = np.full(self.clusters.max() + 1, reach[side, 0])
            extreme.at(of_cluster, self.clusters, rows)
            reach[side, self.leaves] = of_cluster[self.clusters]
        first, last = reach.tolist()
        for node, parent in enumerate(self.tree.parent[:-1].tolist()):
            first[parent] = min(first[parent], first[node])
            last[parent] = max(last[parent], last[node])
        self.severed = (self._start <= first) & (self._stop > last)

    def inner_labels(self) -> list[tuple[int, str]]:
        """The labelled forks. A node of one child has no room: its line runs straight on."""
        tree = self.tree
        supports = np.full((len(tree), 1), np.nan) if tree.supports is None else tree.supports
        has_text = (tree.name_ids >= 0) | ~np.isnan(supports[:, 0])

        def text(node: int) -> str:
            values = "/".join(to_text(own) for own in supports[node].tolist() if not isnan(own))
            return " ".join(filter(None, [tree.label(node), values]))

        nodes = np.flatnonzero((tree.child_counts > 1) & has_text)
        return [(node, text(node)) for node in nodes.tolist()]
