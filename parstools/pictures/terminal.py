"""Trees, networks and matrices drawn with characters."""

import math
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from parstools.kernels.text.numbers import to_text
from parstools.pictures.heatmap_layout import HeatMap
from parstools.pictures.network_layout import Network
from parstools.pictures.style import Style, printable, short
from parstools.pictures.tree_layout import TreeLayout

_LEFT, _RIGHT, _UP, _DOWN = 1, 2, 4, 8
_JOINTS = np.array(list(" ───│┘└┴│┐┌┬│┤├┼"))  # by the sum of a cell's arms
_SHADES = np.array(list("·░▒▓█"))
_LEAST_COLUMNS = 30
_DEEPEST_INDENT = 16


def _columns(text: str) -> int:
    if text.isascii():
        return len(text)
    wide = sum(unicodedata.east_asian_width(character) in "WF" for character in text)
    return len(text) + wide - sum(map(bool, map(unicodedata.combining, text)))


def _padded(text: str, width: int) -> str:
    return text + " " * (width - _columns(text))


@dataclass
class Terminal:
    """Names are never shortened: a line may exceed `width`."""

    style: Style
    width: int
    in_colour: bool

    def write(self, subject: TreeLayout | Network | HeatMap) -> Iterator[bytes]:
        if isinstance(subject, TreeLayout):
            lines = self._tree(subject)
        else:
            lines = (
                self._heatmap(subject) if isinstance(subject, HeatMap) else self._network(subject)
            )
        return (f"{line.rstrip()}\n".encode() for line in lines)

    def _value(self, name: str) -> str:
        """The sample's value in the column that colours it, in words and, if possible, colour."""
        colours = self.style.colours
        if colours is None:
            return ""
        value = printable(colours.value_of[name] or "NA")
        if not self.in_colour:
            return value
        red, green, blue = bytes.fromhex(colours.of(name)[1:])
        return f"\033[38;2;{red};{green};{blue}m■\033[0m {value}"

    def _shown(self, names: list[str]) -> list[str]:
        return list(map(printable, names)) if self.style.most_names else [""] * len(names)

    def _tree(self, layout: TreeLayout) -> Iterator[str]:
        names = self._shown(layout.names)
        colours, cut = self.style.colours, layout.cut
        reserved = max(map(_columns, names)) + 4 + 9 * bool(cut) + 12 * bool(colours)
        span = max(self.width - reserved, _LEAST_COLUMNS)
        x = np.rint(layout.x * span).astype(int) + 1
        y = np.rint(layout.y * 2).astype(int)
        cells = _branches(layout, x, y, span + 3)
        heading = cut.title if cut else ""
        if layout.cut_x is not None:
            at = min(max(round(layout.cut_x * span) + 1, 0), span + 2)
            cells[:, at][np.isin(cells[:, at], [" ", "─"])] = "┊"
            heading = heading.rjust(at + 1)
        elif cut:
            heading += ": ╌ between clusters"
        lines = ["".join(row).rstrip() for row in cells.tolist()]
        inner = layout.inner_labels() if self.style.most_names else []
        labels = [(n, printable(label)) for n, label in inner]
        for node, label in [*labels, *zip(layout.leaves.tolist(), names)]:
            line = lines[y[node]]
            label = f"{line[: x[node] + 1]} {label}"
            lines[y[node]] = label + line[_columns(label) :]
        width = max(map(_columns, [heading, *lines[::2]])) + 2
        if cut or colours:
            titles = ("cluster  " if cut else "") + (printable(colours.title) if colours else "")
            yield _padded(heading, width) + titles
            for row, name in enumerate(layout.names):
                cluster = f"{layout.clusters[row]:<9}" if cut else ""
                lines[2 * row] = _padded(lines[2 * row], width) + cluster + self._value(name)
        yield from lines
        yield from _scale(layout, span)

    def _network(self, network: Network) -> Iterator[str]:
        """An outline of each part's minimum spanning tree, then the edges that this leaves out."""

        def members(node: int) -> str:
            names = network.members[node]
            if not self.style.most_names:
                values = Counter(map(self._value, names))
                return ", ".join(f"{count} {value}".strip() for value, count in values.items())
            values_after = (f" [{self._value(n)}]" if self.style.colours else "" for n in names)
            return " = ".join(printable(name) + value for name, value in zip(names, values_after))

        def edge(length: float) -> str:
            dash = "╌" if length > network.threshold else "─"
            return f"{dash}{to_text(length)}{dash}"

        skeleton = network.skeleton()
        children = skeleton.children()
        nodes = skeleton.name_ids.tolist()
        drawn = defaultdict(set)
        waiting = [(top, 0, "", "") for top in reversed(children[-1])]
        while waiting:
            place, depth, indent, joint = waiting.pop()
            line = members(nodes[place])
            if depth:
                level = f"({depth}) " if depth > _DEEPEST_INDENT else ""
                line = f"{indent}{joint}{edge(skeleton.lengths[place])} {level}{line}"
            yield line
            if 0 < depth < _DEEPEST_INDENT:
                indent += "  " if joint == "└" else "│ "
            for rank, child in enumerate(reversed(children[place])):
                waiting.append((child, depth + 1, indent, "├" if rank else "└"))
                drawn[min(nodes[place], nodes[child])].add(max(nodes[place], nodes[child]))
        edges = network.edges
        for a, b, length in zip(
            edges.first.tolist(), edges.second.tolist(), edges.lengths.tolist()
        ):
            if b not in drawn[a]:
                yield f"also {printable(edges.names[a])} {edge(length)} {printable(edges.names[b])}"

    def _heatmap(self, heat_map: HeatMap) -> Iterator[str]:
        """Columns are in the order of the rows. They hold numbers if these fit, or else shades."""
        count = len(heat_map.names)
        labels = [
            f"{row:>{len(str(count))}} {n}" for row, n in enumerate(self._shown(heat_map.names), 1)
        ]
        margin = max(map(_columns, labels)) + 1
        room = max(self.width - margin - 12 * bool(self.style.colours), _LEAST_COLUMNS)
        shades = _SHADES[::-1] if heat_map.is_distance else _SHADES
        shares = heat_map.shares(count, room)
        levels = np.minimum(shares * len(shades), len(shades) - 1)
        cells = np.append(shades, "?")[np.nan_to_num(levels, nan=-1).astype(int)].tolist()
        rows = ["".join(row) for row in cells]
        if count <= room // 3:
            numbers = [
                ["NA" if math.isnan(v) else short(v) for v in r] for r in heat_map.values.tolist()
            ]
            width = max(len(text) for row in [*numbers, [str(count)]] for text in row) + 1
            if count * (width + 1) <= room:
                yield " " * margin + "".join(f"{column + 1:>{width}} " for column in range(count))
                rows = [
                    "".join(f"{text:>{width}}{shade}" for text, shade in zip(*pair))
                    for pair in zip(numbers, cells)
                ]
        for label, row, name in zip(labels, rows, heat_map.names):
            yield f"{_padded(label, margin)}{row} {self._value(name)}"
        low, high = heat_map.limits()
        blocks = f"; a column is the mean of about {count / room:.3g}" if count > room else ""
        yield f"{heat_map.title}: {short(low)} {''.join(shades)} {short(high)}{blocks}"


def _branches(layout: TreeLayout, x: np.ndarray, y: np.ndarray, width: int) -> np.ndarray:
    arms = np.zeros((2 * len(layout.names) - 1, width), np.uint8)
    dashed = np.zeros(arms.shape, bool)
    above = layout.tree.parent[:-1]
    is_dashed = (layout.unlinked | layout.severed).tolist()
    for left, right, joint, row, gap in zip(
        x[above].tolist(), x.tolist(), y[above].tolist(), y.tolist(), is_dashed
    ):
        top, bottom = sorted([joint, row])
        arms[top:bottom, left] |= _DOWN
        arms[top + 1 : bottom + 1, left] |= _UP
        arms[row, left:right] |= _RIGHT
        arms[row, left + 1 : right + 1] |= _LEFT
        dashed[row, left + 1 : right + 1] = gap
    arms[y[layout.leaves], x[layout.leaves]] |= _RIGHT
    arms[y[-1], :2] |= _LEFT
    cells = _JOINTS[arms]
    cells[dashed & (cells == "─")] = "╌"
    return cells


def _scale(layout: TreeLayout, span: int) -> Iterator[str]:
    rule = [" "] + ["─"] * (span + 1)
    numbers = ""
    for place, text in sorted(layout.ticks):
        column = round(place * span) + 1
        if column > len(numbers):
            rule[column] = "┬"
            numbers = numbers.ljust(column) + text
    yield from ["".join(rule), numbers, f" {layout.scale}"]
