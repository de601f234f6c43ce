"""A sheet that grows to hold whatever is drawn on it, so that nothing is ever clipped.

Coordinates are points, and y runs down the page.
"""

import io
import math
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import product
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font

from parstools.errors import DataError, listing
from parstools.pictures.style import INK, Colours, printable

SIZE, SMALL = 8.0, 6.5  # of text
_FAMILY = "DejaVu Sans"  # comes with Matplotlib
_MARGIN = 10
_CELL = 24
_DPI, _LEAST_DPI, _MOST_PIXELS, _LONGEST_PNG = 200, 72, 24e6, 65_000
_LONGEST_PDF = 14_400  # the largest page that viewers open
_SETTINGS = {
    "font.sans-serif": [_FAMILY, "Verdana"],  # about equally wide
    "svg.fonttype": "none",
    "svg.hashsalt": "parstools",
    "pdf.fonttype": 42,
    "text.hinting": "none",
}
_UNDATED: dict[str, dict[str, None]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
Box = tuple[float, float, float, float]  # left, top, right, bottom


@cache
def _font(size: float) -> font_manager.FontProperties:
    return font_manager.FontProperties(family=[_FAMILY, "sans-serif"], size=size)


@cache
def _face() -> FT2Font:
    face = FT2Font(font_manager.findfont(_font(SIZE)))
    face.set_size(100, 72)
    return face


@cache
def _advance(character: str) -> float:
    """A character's width, as a share of the size of the text."""
    glyph = _face().get_char_index(ord(character))
    return _face().load_glyph(glyph).linearHoriAdvance / 65536 / 100 if glyph else 1.15


def width_of(text: str, size: float = SIZE) -> float:
    return size * sum(map(_advance, printable(text)))


class _Text(NamedTuple):
    x: float  # where its baseline starts
    y: float
    text: str
    size: float
    colour: str
    angle: float


class _Texts(Artist):
    """Plain text, straight to the renderer: '$' starts no formula, and no layout is computed."""

    def __init__(self, texts: list[_Text]) -> None:
        super().__init__()
        self.texts = texts
        self.set_zorder(math.inf)

    def draw(self, renderer: Any) -> None:
        pen = renderer.new_gc()
        places = self.get_transform().transform([text[:2] for text in self.texts])
        if renderer.flipy():
            places[:, 1] = renderer.get_canvas_width_height()[1] - places[:, 1]
        for (x, y), text in zip(places.tolist(), self.texts):
            pen.set_foreground(text.colour)
            renderer.draw_text(pen, x, y, text.text, _font(text.size), text.angle)
        pen.restore()


class Canvas:
    """Later things cover earlier ones, and text covers all."""

    def __init__(self) -> None:
        self.left = self.top = math.inf
        self.right = self.bottom = -math.inf
        self._layers: list[Callable[[Any, float], object]] = []  # given the axes and the zoom
        self._texts: list[_Text] = []
        self._taken: dict[tuple[int, int], list[Box]] = defaultdict(list)

    def _cover(self, left: float, top: float, right: float, bottom: float) -> None:
        self.left, self.top = min(self.left, left), min(self.top, top)
        self.right, self.bottom = max(self.right, right), max(self.bottom, bottom)

    def lines(self, ends: Any, colour: str = INK, width: float = 0.8, dashed: bool = False) -> None:
        """`ends` has a row x, y, x, y for each line."""
        points = np.reshape(ends, (-1, 2))
        if not len(points):
            return
        self._cover(*points.min(axis=0), *points.max(axis=0))
        # One path with breaks is drawn much faster than a path for each line.
        path = np.insert(points.astype(float), np.arange(2, len(points), 2), np.nan, axis=0)
        paths = [path[start : start + 3000] for start in range(0, len(path), 3000)]
        look: Any = {"linestyles": "--"} if dashed else {"capstyle": "projecting"}
        self._layers.append(
            lambda axes, zoom: axes.add_collection(
                LineCollection(paths, colors=colour, linewidths=width * zoom, zorder=1, **look)
            )
        )

    def shapes(self, outlines: Sequence[Any], fills: Sequence[str], edge: str = "none") -> None:
        if not len(outlines):
            return
        points = np.concatenate(outlines)
        self._cover(*points.min(axis=0), *points.max(axis=0))
        self._layers.append(
            lambda axes, zoom: axes.add_collection(
                PolyCollection(outlines, facecolors=fills, edgecolors=edge, linewidths=0.5 * zoom)
            )
        )

    def boxes(self, boxes: Iterable[Box], fills: Sequence[str], edge: str = "none") -> None:
        self.shapes([[(a, b), (c, b), (c, d), (a, d)] for a, b, c, d in boxes], fills, edge)

    def image(self, pixels: np.ndarray, box: Box) -> None:
        self._cover(*box)
        extent = (box[0], box[2], box[3], box[1])
        self._layers.append(
            lambda axes, zoom: axes.imshow(pixels, extent=extent, interpolation="none")
        )

    def text(
        self,
        x: float,
        y: float,
        text: str,
        align: float = 0,
        size: float = SIZE,
        colour: str = INK,
        upright: bool = False,
    ) -> Box:
        """`align` is the share of the text that comes before (x, y). Upright text reads upwards."""
        width = width_of(text, size)
        if upright:
            y += align * width
            box = (x - size / 2, y - width, x + size / 2, y)
            x += 0.35 * size
        else:
            x -= align * width
            box = (x, y - size / 2, x + width, y + size / 2)
            y += 0.35 * size
        self._cover(*box)
        if text.strip():
            self._texts.append(_Text(x, y, printable(text), size, colour, 90 * upright))
        return box

    def is_free(self, box: Box) -> bool:
        """Whether `box` meets none that was reserved."""
        left, top, right, bottom = box
        return not any(
            a < right and left < c and b < bottom and top < d
            for cell in _cells(box)
            for a, b, c, d in self._taken.get(cell, ())
        )

    def reserve(self, box: Box) -> None:
        for cell in _cells(box):
            self._taken[cell].append(box)

    def legend(self, colours: Colours | None, top: float) -> None:
        """To the right of all that has been drawn."""
        if colours is None:
            return
        x = self.right + 20
        self.text(x, top + 4, colours.title, size=SIZE + 1)
        rows = [top + 18 + 12 * row for row in range(len(colours.legend))]
        values, fills = zip(*colours.legend)
        self.boxes([(x, y - 4, x + 8, y + 4) for y in rows], fills, INK)
        for y, value in zip(rows, values):
            self.text(x + 12, y, value)

    def save(self, kind: str, note: Callable[[str], None]) -> bytes:
        """As "svg", "png" or "pdf". The bytes depend on neither the time nor a user's settings."""
        width, height = self.right - self.left + 2 * _MARGIN, self.bottom - self.top + 2 * _MARGIN
        zoom = min(1, _LONGEST_PDF / max(width, height)) if kind == "pdf" else 1
        dpi = _png_resolution(width, height) if kind == "png" else _DPI
        written = set("".join(text.text for text in self._texts))
        lacking = sorted(c for c in written if not _face().get_char_index(ord(c)))
        if lacking and kind != "svg":
            note(f"the font lacks {listing(lacking)}; SVG leaves the choice of font to the viewer")
        settings: Any = {**matplotlib.rcParamsDefault, **_SETTINGS, "backend": "agg"}
        with matplotlib.rc_context(settings), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph")
            figure = Figure((width * zoom / 72, height * zoom / 72))
            axes = figure.add_axes((0, 0, 1, 1))
            axes.set_axis_off()
            for layer in self._layers:
                layer(axes, zoom)
            if self._texts:
                axes.add_artist(_Texts([t._replace(size=t.size * zoom) for t in self._texts]))
            axes.set_aspect("auto")
            axes.set_xlim(self.left - _MARGIN, self.right + _MARGIN)
            axes.set_ylim(self.bottom + _MARGIN, self.top - _MARGIN)
            out = io.BytesIO()
            # At the default level, compressing a large heat map takes as long as all the rest.
            quick: Any = {"pil_kwargs": {"compress_level": 2}} if kind == "png" else {}
            figure.savefig(out, format=kind, dpi=dpi, metadata=_UNDATED.get(kind), **quick)
        return out.getvalue()


def _cells(box: Box) -> Iterable[tuple[int, int]]:
    left, top, right, bottom = (int(side // _CELL) for side in box)
    return product(range(left, right + 1), range(top, bottom + 1))


def _png_resolution(width: float, height: float) -> int:
    sharpest = 72 * _LONGEST_PNG / max(width, height)
    affordable = 72 * math.sqrt(_MOST_PIXELS / (width * height))
    if min(sharpest, 3 * affordable) < _LEAST_DPI:
        raise DataError("this picture is too large for a legible PNG; use SVG, PDF or --no-names")
    return int(min(_DPI, sharpest, max(affordable, _LEAST_DPI)))


def sector(x: float, y: float, radius: float, start: float = 0, stop: float = 1) -> np.ndarray:
    """The outline of a disc, or of the part between two shares of a turn."""
    corners = 3 + int((stop - start) * (16 + 2 * radius))
    angles = np.linspace(start, stop, corners) * 2 * np.pi
    rim = np.column_stack([x + radius * np.sin(angles), y - radius * np.cos(angles)])
    return rim if stop - start == 1 else np.vstack([rim, (x, y)])


def colour_scale(lightness: np.ndarray) -> np.ndarray:
    """Pixels for values from 0 to 1. NaN is left clear."""
    return matplotlib.colormaps["viridis"](lightness, bytes=True)
