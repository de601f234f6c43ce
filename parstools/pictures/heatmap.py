"""A matrix on a canvas. Like things are dark, on a scale that colour-blind readers can follow."""

import math

import numpy as np

from parstools.pictures.canvas import SMALL, Canvas, colour_scale, width_of
from parstools.pictures.heatmap_layout import HeatMap
from parstools.pictures.style import FAINT, INK, Style, round_steps, short

_MOST_WITH_NUMBERS = 30
_MOST_PIXELS = 1500
_CELL, _OVERVIEW = 10, 600


def draw(heat_map: HeatMap, style: Style) -> Canvas:
    canvas = Canvas()
    count = len(heat_map.names)
    named = style.shows_names(count)
    pixels = count if named else _MOST_PIXELS
    shares = heat_map.shares(pixels, pixels)
    lightness = shares if heat_map.is_distance else 1 - shares
    cell = _CELL if named else min(_CELL, _OVERVIEW / count)
    if count <= _MOST_WITH_NUMBERS:
        cell = _numbers(canvas, heat_map, lightness)
    side = count * cell
    canvas.image(colour_scale(lightness), (0, 0, side, side))
    edge = -3.0
    if style.colours:
        strip = np.array(
            [list(bytes.fromhex(style.colours.of(name)[1:])) for name in heat_map.names]
        )
        canvas.image(strip[:, None].astype(np.uint8), (-13, 0, -3, side))
        canvas.image(strip[None].astype(np.uint8), (0, -13, side, -3))
        edge -= 13
    for index, name in enumerate(heat_map.names if named else ()):
        canvas.text(edge, (index + 0.5) * cell, name, 1)
        canvas.text((index + 0.5) * cell, edge, name, upright=True)
    _key(canvas, heat_map, side + 16, min(max(side - 14, 70), 200))
    canvas.legend(style.colours, 0)
    return canvas


def _numbers(canvas: Canvas, heat_map: HeatMap, lightness: np.ndarray) -> float:
    """Write each value in its cell. Returns the size of a cell that holds the longest."""
    texts = [["NA" if math.isnan(v) else short(v) for v in row] for row in heat_map.values.tolist()]
    cell = max(24, 6 + max(width_of(text, SMALL) for row in texts for text in row))
    for (row, column), light in np.ndenumerate(lightness):
        colour = "white" if light < 0.6 else INK
        canvas.text(
            (column + 0.5) * cell, (row + 0.5) * cell, texts[row][column], 0.5, SMALL, colour
        )
    return cell


def _key(canvas: Canvas, heat_map: HeatMap, x: float, height: float) -> None:
    canvas.text(x, 4, heat_map.title, colour=FAINT)
    ramp = np.linspace(1, 0, 256)[:, None]
    canvas.image(
        colour_scale(ramp if heat_map.is_distance else 1 - ramp), (x, 14, x + 10, 14 + height)
    )
    low, high = heat_map.limits()
    for step in round_steps(low, high, 6):
        y = 14 + height * (high - step) / (high - low)
        canvas.lines([x + 10, y, x + 13, y], FAINT, 0.5)
        canvas.text(x + 15, y, f"{step:.10g}", size=SMALL, colour=FAINT)
