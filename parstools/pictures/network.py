"""A network on a canvas: a disc for each group of equal samples, and labelled edges."""

import math
from collections import Counter

import numpy as np

from parstools.errors import counted
from parstools.kernels.text.numbers import to_text
from parstools.pictures.canvas import SIZE, SMALL, Box, Canvas, sector, width_of
from parstools.pictures.network_layout import Network
from parstools.pictures.style import CUT, FAINT, INK, PLAIN, Style, short

_MOST_LINES = 4  # of one disc's label
_OVERVIEW = 1400
_EDGE = "#999999"


def draw(network: Network, style: Style) -> Canvas:
    canvas = Canvas()
    edges = network.edges
    sizes = np.array([len(names) for names in network.members])
    named = style.shows_names(len(sizes))
    labels = [_label(names) for names in network.members] if named else []
    widths = [max(map(width_of, lines)) for lines in labels]
    radii = (5 if named else 3) * np.sqrt(sizes)
    places = network.places(radii + (12 + 0.2 * np.array(widths) if named else 1))
    if not named:  # an overview fits a page, though its discs may then touch
        shrink = _OVERVIEW / max(np.ptp(places, axis=0).max(), _OVERVIEW)
        places, radii = places * shrink, radii * max(shrink, 0.5)
    ends = np.hstack([places[edges.first], places[edges.second]])
    is_long = edges.lengths > network.threshold
    pen = 0.8 if named else 0.4
    canvas.lines(ends[~is_long], _EDGE, pen)
    canvas.lines(ends[is_long], CUT, pen, dashed=True)
    discs = list(zip(*places.T.tolist(), radii.tolist()))
    if named:
        for x, y, radius in discs:
            canvas.reserve((x - radius, y - radius, x + radius, y + radius))
        unnamed = _label_discs(canvas, discs, labels, widths, ends)
        unlabelled = _label_edges(canvas, ends, edges.lengths)
        if unnamed or unlabelled:
            counts = {"name": unnamed, "distance": unlabelled}
            lacking = " and ".join(counted(count, noun) for noun, count in counts.items() if count)
            style.note(f"found no room for {lacking}; --to text lists them all")
    _fill_discs(canvas, discs, network.members, style)
    top = canvas.top
    if network.threshold < math.inf:
        canvas.text(canvas.left, top - 12, f"dashed: over {to_text(network.threshold)}", colour=CUT)
    canvas.legend(style.colours, top)
    return canvas


def _label(names: list[str]) -> list[str]:
    if len(names) <= _MOST_LINES:
        return names
    return [*names[: _MOST_LINES - 1], f"and {len(names) - _MOST_LINES + 1} more"]


def _fill_discs(
    canvas: Canvas, discs: list[tuple[float, float, float]], members: list[list[str]], style: Style
) -> None:
    outlines, fills = [], []
    for disc, names in zip(discs, members):
        counts = Counter(map(style.colours.of, names)) if style.colours else {PLAIN: len(names)}
        done = 0
        for fill, count in sorted(counts.items()):
            outlines.append(sector(*disc, done / len(names), (done + count) / len(names)))
            fills.append(fill)
            done += count
    canvas.shapes(outlines, fills, INK)


def _around(x: float, y: float, width: float, height: float) -> Box:
    return x - width / 2, y - height / 2, x + width / 2, y + height / 2


def _label_edges(canvas: Canvas, ends: np.ndarray, lengths: np.ndarray) -> int:
    """Each length on its own edge, as near the middle as is free. Returns how many found none."""
    backings = []
    for (x0, y0, x1, y1), length in zip(ends.tolist(), lengths.tolist()):
        text = short(length)
        for along in (0.5, 0.62, 0.38, 0.74, 0.26, 0.84, 0.16):
            x, y = x0 + along * (x1 - x0), y0 + along * (y1 - y0)
            box = _around(x, y, width_of(text, SMALL) + 2, SMALL + 1)
            if canvas.is_free(box):
                canvas.reserve(box)
                canvas.text(x, y, text, 0.5, SMALL, FAINT)
                backings.append(box)
                break
    canvas.boxes(backings, ["white"])
    return len(lengths) - len(backings)


def _label_discs(
    canvas: Canvas,
    discs: list[tuple[float, float, float]],
    labels: list[list[str]],
    widths: list[float],
    ends: np.ndarray,
) -> int:
    """Beside each disc, clear of the edges if it can be. Returns how many found no room."""
    on_edges = Canvas()
    for x0, y0, x1, y1 in ends.tolist():
        steps = int(math.hypot(x1 - x0, y1 - y0) / 6) + 1
        for step in range(steps):
            x, y = x0 + (x1 - x0) * step / steps, y0 + (y1 - y0) * step / steps
            on_edges.reserve((x - 1, y - 1, x + 1, y + 1))
    turns = [0, 8, 4, 12, 2, 14, 6, 10, 1, 15, 7, 9, 3, 13, 5, 11]
    directions = [(math.cos(turn * math.pi / 8), math.sin(turn * math.pi / 8)) for turn in turns]
    backings = []
    unnamed = 0
    for (x, y, radius), lines, width in zip(discs, labels, widths):
        height = len(lines) * (SIZE + 1)
        chosen = None
        for across, down in directions:
            stretch = max(abs(across), abs(down))
            box = _around(
                x + across / stretch * (radius + 2 + width / 2),
                y + down / stretch * (radius + 1 + height / 2),
                width,
                height,
            )
            if canvas.is_free(box):
                chosen = chosen or box
                if on_edges.is_free(box):
                    chosen = box
                    break
        if chosen is None:
            unnamed += 1
            continue
        canvas.reserve((chosen[0] - 2, chosen[1], chosen[2] + 2, chosen[3]))
        backings.append(chosen)
        for row, line in enumerate(lines):
            canvas.text(chosen[0], chosen[1] + (row + 0.5) * (SIZE + 1), line)
    canvas.boxes(backings, ["#FFFFFFC0"])
    return unnamed
