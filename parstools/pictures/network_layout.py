"""A network whose nodes are groups of equal samples, and where those nodes go."""

from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from parstools.memory import require_room_to_load
from parstools.model.edges import Edges
from parstools.model.tree import Tree

_MOST_FOR_STRESS = 200
_MOST_WITHOUT_CROSSINGS = 300
_LOOSENESS = 5  # the area that a disc is given in a large network, as a multiple of its own
_ROUNDS = 100
_WIDEST_FAN, _WIDEST_WEDGE = 1.4 * np.pi, 0.9 * np.pi
_COMPASS = np.exp(2j * np.pi * np.arange(48) / 48)


@dataclass(eq=False)
class Network:
    members: list[list[str]]  # by node
    edges: Edges  # between nodes, each named after its first member
    threshold: float  # longer edges are marked

    @classmethod
    def of(cls, edges: Edges, threshold: float | None) -> "Network":
        """Samples at distance 0 become one node. Of parallel edges the shortest is kept."""
        leaders = edges.select(edges.lengths == 0).components()
        node_of = (np.cumsum(leaders == np.arange(len(leaders))) - 1)[leaders].astype(np.int32)
        members: list[list[str]] = [[] for _ in range(node_of.max() + 1)]
        for name, node in zip(edges.names, node_of.tolist()):
            members[node].append(name)
        first, second = np.sort([node_of[edges.first], node_of[edges.second]], axis=0)
        merged = Edges([names[0] for names in members], first, second, edges.lengths)
        merged = merged.select((first != second) & np.isfinite(edges.lengths))
        merged = merged.select(np.lexsort([merged.lengths, merged.second, merged.first]))
        is_new = np.diff(merged.first, prepend=-1) | np.diff(merged.second, prepend=-1) != 0
        return cls(members, merged.select(is_new), np.inf if threshold is None else threshold)

    @property
    def names(self) -> list[str]:
        return list(chain.from_iterable(self.members))

    def skeleton(self) -> Tree:
        """A minimum spanning forest, each part hung by its centroid from one extra root.

        Its samples and labels are the network's nodes.
        """
        forest = self.edges.minimum_forest()
        count = len(self.members)

        def hung(tops: np.ndarray) -> Tree:
            return Tree.from_edges(
                np.append(forest.first, tops),
                np.append(forest.second, np.full(len(tops), count)),
                np.append(forest.lengths, np.full(len(tops), np.inf)),
                np.append(np.arange(count), -1).astype(np.int32),
                forest.names,
                count,
            )

        parts = forest.components()
        draft = hung(np.flatnonzero(parts == np.arange(count)))
        nodes = draft.name_ids[:-1]
        holds_most = 2 * draft.sum_below(np.ones(count + 1))[:-1] > np.bincount(parts)[parts[nodes]]
        # Children come first, so in each part the first such node is the lowest: its centroid.
        centroids = dict(zip(parts[nodes[holds_most]][::-1].tolist(), nodes[holds_most][::-1]))
        sizes = np.bincount(parts)
        return hung(
            np.array([centroids[p] for p in sorted(centroids, key=lambda p: (-sizes[p], p))])
        )

    def places(self, radii: np.ndarray) -> np.ndarray:
        """Centres for discs of these radii, which keep apart. Edges are not to scale.

        The edges of a small spanning tree never cross. A large one would then be mostly empty
        space, so its edges are shortened and its discs pushed apart again.
        """
        skeleton = self.skeleton()
        steps = _fanned(skeleton, radii)
        is_large = len(radii) > _MOST_WITHOUT_CROSSINGS
        if is_large:
            _shorten(steps, skeleton, radii)
        places = _walked(skeleton, steps)
        parts = self.edges.components()
        order = np.argsort(parts, kind="stable")
        groups = np.split(order, np.flatnonzero(np.diff(parts[order])) + 1)
        groups.sort(key=len, reverse=True)
        edge_counts = np.bincount(parts[self.edges.first], minlength=len(parts))
        for nodes in groups:
            if len(nodes) <= min(edge_counts[nodes[0]], _MOST_FOR_STRESS):  # it has a cycle
                relaxed = self._least_stress(nodes, places) * 4 * radii[nodes].mean()
                places[nodes] = _spread(relaxed, radii[nodes])
            elif is_large and len(nodes) > 2:
                places[nodes] = _spread(places[nodes], radii[nodes])
        points = np.column_stack([places.real, places.imag])
        _shelve(points, groups, 1.5 * radii)
        return points

    def _least_stress(self, nodes: np.ndarray, start: np.ndarray) -> np.ndarray:
        """Kamada and Kawai's layout of one part, with edges of about unit length."""
        import networkx

        own = self.edges.select(np.isin(self.edges.first, nodes))
        graph = networkx.Graph(list(zip(own.first.tolist(), own.second.tolist())))
        # The nudge bends a straight row, which the minimiser would leave straight.
        start = start / abs(start[own.first] - start[own.second]).mean()
        nudged = {node: start[node] + 0.1 * np.exp(1j * node) for node in graph}
        found = networkx.kamada_kawai_layout(
            graph, pos={node: (place.real, place.imag) for node, place in nudged.items()}
        )
        unit = np.mean([np.hypot(*found[a] - found[b]) for a, b in graph.edges])
        return np.array([complex(*found[node]) for node in nodes.tolist()]) / unit


class _Outline(NamedTuple):
    """The outermost discs of a subtree whose top is at 0, and whose parent lies to the left."""

    centres: np.ndarray  # complex
    radii: np.ndarray


def _fanned(skeleton: Tree, radii: np.ndarray) -> np.ndarray:
    """The step to each node from its parent, if that faces right, as a complex number.

    Each subtree has a wedge to itself, so no edges cross.
    """
    nodes = skeleton.name_ids.tolist()
    parents = skeleton.parent.tolist()
    steps = np.zeros(len(skeleton), complex)
    outlines: dict[int, _Outline] = {}
    for place, children in enumerate(skeleton.children()[:-1]):
        outline = _Outline(np.zeros(1, complex), radii[[nodes[place]]])
        if children:
            below = [outlines.pop(child) for child in children]
            reaches = 1.2 * (radii[skeleton.name_ids[children]] + outline.radii)
            steps[children], outline = _fan(
                outline, below, reaches, parents[place] == skeleton.root
            )
        outlines[place] = outline
    return steps


def _shorten(steps: np.ndarray, skeleton: Tree, radii: np.ndarray) -> None:
    """Bring each subtree as near as its smaller siblings, packed around the parent, allow."""
    own = np.append(radii, 0)[skeleton.name_ids] ** 2
    areas = skeleton.sum_below(own) * _LOOSENESS
    scattered = np.arange(len(areas)) * 0.618034 % 1  # so that equal siblings form no spiral
    order = np.lexsort([scattered, areas, skeleton.parent])[1:]
    parents = skeleton.parent[order]
    before = np.cumsum(areas[order]) - areas[order]
    nearer = before - before[np.searchsorted(parents, parents)] + own[parents] * _LOOSENESS
    # Subtrees that are large beside their siblings stand clear of them.
    most = np.sqrt(nearer) + np.sqrt(np.minimum(areas[order], 4 * nearer))
    steps[order] *= np.minimum(1, most / np.maximum(abs(steps[order]), 1e-9))


def _walked(skeleton: Tree, steps: np.ndarray) -> np.ndarray:
    """The place of each node of the network."""
    parents = skeleton.parent.tolist()
    places = np.zeros(len(skeleton), complex)
    facing = np.ones(len(skeleton), complex)
    for place in range(len(skeleton) - 2, -1, -1):
        if step := facing[parents[place]] * steps[place]:
            places[place], facing[place] = places[parents[place]] + step, step / abs(step)
    return places[np.argsort(skeleton.name_ids)[1:]]


def _fan(
    own: _Outline, below: list[_Outline], reaches: np.ndarray, is_centre: bool
) -> tuple[np.ndarray, _Outline]:
    """Lengthen the edges to these subtrees until their wedges fit side by side."""
    centres, radii = map(np.concatenate, zip(*below))
    sizes = [len(outline.radii) for outline in below]
    starts = np.cumsum([0, *sizes[:-1]])
    breadths = np.maximum.reduceat(abs(centres.imag) + radii, starts)
    room = 2 * np.pi if is_centre else _WIDEST_FAN
    # For a given total angle, edges are shortest when they grow as the root of the breadth.
    wanted = np.sqrt(breadths) * np.sqrt(breadths).sum() / room / 2
    while True:
        lengths = np.maximum(reaches, wanted)
        seen = centres + np.repeat(lengths, sizes)
        halves = np.arcsin(np.minimum(radii / np.maximum(abs(seen), 1e-9), 1))
        low = np.minimum.reduceat(np.angle(seen) - halves, starts)
        widths = np.maximum.reduceat(np.angle(seen) + halves, starts) - low
        too_near = np.minimum.reduceat(abs(seen) - radii, starts) < own.radii
        if (blocked := too_near | (widths > _WIDEST_WEDGE)).any():
            reaches = np.where(blocked, 1.15 * lengths, reaches)
        elif widths.sum() > room:
            wanted *= 1.15
        else:
            break
    gap = min((room - widths.sum()) / len(below), np.inf if is_centre else 0.3)
    ends = np.cumsum(widths + gap)
    turns = np.exp(1j * (ends - widths - low - (ends[-1] + gap) / 2))
    centres = np.append(own.centres, seen * np.repeat(turns, sizes))
    radii = np.append(own.radii, radii)
    kept = np.zeros(len(radii), bool)
    kept[((centres * _COMPASS[:, None]).real + radii).argmax(axis=1)] = True
    return lengths * turns, _Outline(centres[kept], radii[kept])


def _spread(places: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """Push overlapping discs apart."""
    require_room_to_load("SciPy")
    from scipy.spatial import KDTree

    usual = 1.3 * np.median(radii)
    large = np.flatnonzero(radii > usual)
    for _ in range(_ROUNDS):
        index = KDTree(np.column_stack([places.real, places.imag]))
        near = index.query_ball_point(index.data[large], 2 * radii[large])
        of_large = [np.repeat(large, list(map(len, near))), np.fromiter(chain(*near), np.intp)]
        first, second = np.hstack([index.query_pairs(2 * usual, output_type="ndarray").T, of_large])
        offsets = places[second] - places[first]
        overlap = np.maximum(radii[first] + radii[second] - abs(offsets), 0) * (first != second)
        if not (overlap > 0.15 * usual).any():
            break
        push = overlap * np.exp(1j * np.angle(offsets)) / (radii[first] ** 2 + radii[second] ** 2)
        np.add.at(places, second, push * radii[first] ** 2)  # the smaller disc gives way
        np.add.at(places, first, -push * radii[second] ** 2)
    return places


def _shelve(places: np.ndarray, groups: list[np.ndarray], radii: np.ndarray) -> None:
    """Move the parts into rows, on a page that is about square."""
    corners = [(places[nodes] - radii[nodes, None]).min(axis=0) for nodes in groups]
    sizes = np.array([(places[nodes] + radii[nodes, None]).max(axis=0) for nodes in groups])
    sizes -= corners
    page = max(sizes[:, 0].max(), 1.2 * np.sqrt(sizes.prod(axis=1).sum()))
    x = y = bottom = 0.0
    for nodes, corner, (width, height) in zip(groups, corners, sizes.tolist()):
        if x and x + width > page:
            x, y = 0.0, bottom
        places[nodes] += (x, y) - corner
        x, bottom = x + width, max(bottom, y + height)
