"""Layouts keep their promises: nothing crosses, overlaps or falls off the page."""

import io
import math
import random
from itertools import combinations

import numpy as np
import pytest
from matplotlib.image import imread

from parstools.methods.clusters.cuts import Cut, Cutter
from parstools.model.distances import NO_COUNT, DistanceMatrix
from parstools.model.edges import Edges
from parstools.pictures import canvas, heatmap, network, style, tree
from parstools.pictures.heatmap_layout import HeatMap
from parstools.pictures.network_layout import Network
from parstools.pictures.tree_layout import Cutting, TreeLayout
from parstools.workers import Workers

from harness import tree_of


def ignore(message):
    pass


def names_for(count):
    return [f"A/York/{index}/2021" for index in range(count)]


def random_tree(count, seed):
    rng = random.Random(seed)
    parts = [f"{name}:{rng.randint(0, 5)}" for name in names_for(count)]
    while len(parts) > 1:
        rng.shuffle(parts)
        children = [parts.pop() for _ in range(min(rng.choice([2, 2, 4]), len(parts)))]
        parts.append(f"({','.join(children)}){rng.randint(1, 100)}:{rng.randint(0, 5)}")
    return tree_of(parts[0] + ";")


def random_network(count, seed, extra=0):
    rng = np.random.default_rng(seed)
    second = np.append(np.arange(1, count), rng.integers(1, count, extra)).astype(np.int32)
    first = (second * rng.random(len(second)) ** 2).astype(np.int32)
    lengths = rng.integers(0, 9, len(first)).astype(float)
    return Network.of(Edges(names_for(count), first, second, lengths), 5)


def cut_layout(drawn, by, value):
    partition = Cutter(drawn).partition(Cut(by, value))
    return TreeLayout(drawn, Cutting(by == "depth", value, partition), ignore)


def picture(kind, count):
    names = names_for(count)
    colours = style.Colours("ward", names, [f"ward {index % 12}" for index in range(count)])
    look = style.Style(colours, math.inf, ignore)
    if kind == "tree":
        return tree.draw(cut_layout(random_tree(count, 1), "threshold", 6), look)
    if kind == "network":
        return network.draw(random_network(count, 1, extra=2), look)
    places = np.random.default_rng(1).integers(0, 2000, count)
    matrix = DistanceMatrix(names, abs(places[:, None] - places))
    return heatmap.draw(HeatMap.of(matrix, Workers()), look)


@pytest.mark.parametrize("count", [5, 80])
@pytest.mark.parametrize("kind", ["tree", "network", "heatmap"])
def test_no_text_overlaps_and_the_margin_is_blank(kind, count, monkeypatch):
    boxes = []
    write = canvas.Canvas.text

    def recorded(*arguments, **options):
        boxes.append(write(*arguments, **options))
        return boxes[-1]

    monkeypatch.setattr(canvas.Canvas, "text", recorded)
    pixels = imread(io.BytesIO(picture(kind, count).save("png", ignore)))
    assert len(boxes) > count
    for one, other in combinations(boxes, 2):
        assert not all(one[n] < other[n + 2] and other[n] < one[n + 2] for n in (0, 1))
    assert pixels[12:-12, 12:-12].min() < 0.2
    pixels[12:-12, 12:-12] = 1
    assert pixels.min() == 1


@pytest.mark.parametrize("seed", range(4))
def test_a_spanning_tree_has_no_crossings_and_no_discs_overlap(seed):
    drawn = random_network(120, seed)
    radii = 5 * np.sqrt([len(names) for names in drawn.members])
    places = drawn.places(radii) @ [1, 1j]
    apart = abs(places[:, None] - places) - radii - radii[:, None]
    assert apart[np.triu_indices(len(radii), 1)].min() > -0.5

    def parts(a, b, c, d):
        return ((c - a) / (b - a)).imag * ((d - a) / (b - a)).imag < -1e-9

    for one, other in combinations(zip(places[drawn.edges.first], places[drawn.edges.second]), 2):
        assert not (parts(*one, *other) and parts(*other, *one))


def test_a_large_network_is_compact_and_its_discs_keep_apart():
    from scipy.spatial import KDTree

    drawn = random_network(1500, 1)
    places = drawn.places(np.ones(len(drawn.members)))
    assert KDTree(places).query(places, 2)[0][:, 1].min() > 1.5
    assert np.ptp(places, axis=0).prod() < 100 * len(places)


@pytest.mark.parametrize("threshold", [0, 3, 6, 10])
def test_severed_branches_part_exactly_the_clusters(threshold):
    layout = cut_layout(random_tree(60, 2), "threshold", threshold)
    tops = list(range(len(layout.tree)))
    for node in reversed(tops[:-1]):
        tops[node] = node if layout.severed[node] else tops[layout.tree.parent[node]]
    pairs = {(tops[leaf], cluster) for leaf, cluster in zip(layout.leaves, layout.clusters)}
    assert len(pairs) == len(dict(pairs)) == len(set(layout.clusters))


@pytest.mark.parametrize(
    ("by", "value"), [("threshold", t) for t in (0, 2, 3.99, 4, 99)] + [("depth", 1), ("depth", 2)]
)
def test_the_cut_line_crosses_one_branch_for_each_cluster(by, value):
    drawn = tree_of("(((a:1,b:1):1,(c:0,d:0):2):inf,((e:0.5,f:0.5):inf,g:inf):inf);")
    layout = cut_layout(drawn, by, value)
    crossed = (layout.x[drawn.parent[:-1]] < layout.cut_x) & (layout.cut_x < layout.x[:-1])
    assert crossed.sum() == len(set(layout.clusters))


def test_heat_maps_average_the_known_cells_of_a_block():
    values = np.array([[0, 9, 1, 9], [9, 0, NO_COUNT, 2], [1, NO_COUNT, 0, 6], [9, 2, 6, 0]])
    grid = HeatMap.of(DistanceMatrix(list("abcd"), values), Workers())
    assert grid.names == list("acbd")
    assert np.isnan(grid.values).sum() == 2
    assert grid.shares(2, 2)[0, 1] * 9 == pytest.approx(8)


def test_the_commonest_values_get_the_palette():
    values = [f"ward {n}" for n in range(1, 13) for _ in range(n)] + [None]
    colours = style.Colours("ward", list(map(str, range(len(values)))), values)
    assert [value for value, _ in colours.legend] == [
        *(f"ward {n}" for n in range(4, 13)),
        *("3 others", "no value"),
    ]
    assert len({colour for _, colour in colours.legend}) == 11 and colours.of("0") == style.OTHER
