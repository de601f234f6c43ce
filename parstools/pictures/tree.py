"""A tree on a canvas, with its scale, labels, colours and cut."""

from itertools import groupby

import numpy as np

from parstools.pictures.canvas import SMALL, Canvas, sector
from parstools.pictures.style import CUT, FAINT, INK, Style
from parstools.pictures.tree_layout import TreeLayout

_ROW, _ROW_WITH_INNER_LABELS, _OVERVIEW_HEIGHT = 12, 16, 900


def draw(layout: TreeLayout, style: Style) -> Canvas:
    canvas = Canvas()
    count = len(layout.names)
    named = style.shows_names(count)
    if named:
        row: float = _ROW_WITH_INNER_LABELS if layout.inner_labels() else _ROW
    else:
        row = min(_ROW, _OVERVIEW_HEIGHT / count)
    width = min(240 + 3 * count, 520)
    x, y = layout.x * width, layout.y * row
    top, bottom = -row / 2 - 4, (count - 0.5) * row + 4
    _branches(canvas, layout, x, y, min(0.8, max(row, 0.3)))
    if layout.cut_x is not None:
        # The line stops for the names of leaves that end before it.
        early = np.sort(y[layout.leaves][named & (layout.x[layout.leaves] < layout.cut_x)])
        starts, stops = np.append(top, early + row / 2), np.append(early - row / 2, bottom)
        across = np.full(len(starts), layout.cut_x * width)
        canvas.lines(np.column_stack([across, starts, across, stops]), CUT, 1, dashed=True)
    if named:
        _labels(canvas, layout, x, y, style)
    columns_from = max(canvas.right, width + 30) + 12
    for edge, outwards in [(bottom, 1), (top, -1)][: 1 if bottom < 600 else 2]:
        _scale(canvas, layout, width, edge, outwards)
    heading = min(canvas.top, top) - 7
    if layout.cut:
        if layout.cut_x is None:
            canvas.text(0, heading, f"{layout.cut.title}: branches between clusters", colour=CUT)
        else:
            canvas.text(layout.cut_x * width, heading, layout.cut.title, 0.5, colour=CUT)
        clusters = [str(cluster) for cluster in layout.clusters.tolist()]
        columns_from = _column(canvas, columns_from, row, "cluster", clusters, None)
    if colours := style.colours:
        values = [colours.value_of[name] or "" for name in layout.names]
        fills = [colours.of(name) for name in layout.names]
        _column(canvas, columns_from, row, colours.title, values if named else None, fills)
    canvas.legend(colours, top)
    return canvas


def _branches(canvas: Canvas, layout: TreeLayout, x: np.ndarray, y: np.ndarray, pen: float) -> None:
    above = layout.tree.parent[:-1]
    across = np.column_stack([x[above], y[:-1], x[:-1], y[:-1]])
    upright = np.column_stack([x[above], y[above], x[above], y[:-1]])
    unlinked, severed = layout.unlinked[:-1], layout.severed[:-1]
    for picked, colour in [(severed & ~unlinked, CUT), (~severed & ~unlinked, INK)]:
        canvas.lines(np.vstack([across[picked], upright[picked]]), colour, pen)
    canvas.lines(across[unlinked], FAINT, pen, dashed=True)
    canvas.lines(upright[unlinked], "#BBBBBB", pen)
    canvas.lines([-5, y[-1], 0, y[-1]], FAINT, pen)


def _labels(canvas: Canvas, layout: TreeLayout, x: np.ndarray, y: np.ndarray, style: Style) -> None:
    tips = list(zip(x[layout.leaves].tolist(), y[layout.leaves].tolist()))
    if colours := style.colours:
        dot = sector(4.5, 0, 3)
        canvas.shapes([dot + tip for tip in tips], list(map(colours.of, layout.names)), INK)
    for (tip_x, tip_y), name in zip(tips, layout.names):
        canvas.text(tip_x + (10 if colours else 3), tip_y, name)
    backings = [
        canvas.text(x[node] + 2.5, y[node], label, size=SMALL, colour=FAINT)
        for node, label in layout.inner_labels()
    ]
    if layout.cut_x is not None:  # the cut line passes behind the labels
        canvas.boxes(backings, ["white"])


def _scale(canvas: Canvas, layout: TreeLayout, width: float, y: float, outwards: int) -> None:
    ticks = [(place * width, y, place * width, y + 3 * outwards) for place, _ in layout.ticks]
    canvas.lines([(0, y, width, y), *ticks], FAINT, 0.5)
    for place, text in layout.ticks:
        canvas.text(place * width, y + 9 * outwards, text, 0.5, SMALL, FAINT)
    canvas.text(width / 2, y + 20 * outwards, layout.scale, 0.5, colour=FAINT)


def _column(
    canvas: Canvas,
    x: float,
    row: float,
    title: str,
    values: list[str] | None,
    fills: list[str] | None,
) -> float:
    """A bar for each run of rows that are alike, and its value. Returns where the next may go."""
    right = canvas.text(x, -row / 2 - 10, title, colour=FAINT)[2]
    width = 3 if fills is None else 8 if values else 24
    gap = 0 if fills else min(1.5, row / 4)
    bars, bar_fills = [], []
    start = 0
    keys = zip(values or [""] * len(fills or ()), fills or [CUT] * len(values or ()))
    for (value, fill), run in groupby(keys):
        size = len(list(run))
        top, bottom = (start - 0.5) * row, (start + size - 0.5) * row
        start += size
        bars.append((x, top + gap, x + width, bottom - gap))
        bar_fills.append(fill)
        if value and bottom - top >= SMALL + 1:
            right = max(right, canvas.text(x + width + 3, (top + bottom) / 2, value, size=SMALL)[2])
    canvas.boxes(bars, bar_fills)
    return max(right, x + width) + 12
