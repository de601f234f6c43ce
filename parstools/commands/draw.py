"""pars-draw: pictures of trees, networks and matrices."""

import math
import os
import shutil
import sys

import click

from parstools.commands.frame.command import FILE, command, file_argument
from parstools.commands.frame.options import Amount, format_by_ending, given
from parstools.commands.frame.run import Run
from parstools.errors import DataError
from parstools.formats import detect, read, registry
from parstools.formats.source import Source
from parstools.memory import require_room_to_load
from parstools.methods import errors
from parstools.methods.clusters.cuts import Cut, Cutter
from parstools.model.edges import Edges
from parstools.pictures import inputs
from parstools.pictures.heatmap_layout import HeatMap
from parstools.pictures.network_layout import Network
from parstools.pictures.style import Style
from parstools.pictures.terminal import Terminal
from parstools.pictures.tree_layout import Cutting, TreeLayout

_KINDS = ["text", "svg", "png", "pdf"]
_ENDINGS = {kind: kind for kind in _KINDS if kind != "text"}
_NAMES_ON_A_PAGE, _NAMES_TO_ZOOM = 500, 20_000
_MOST_EDGES = 200_000
_FILE_WIDTH = 100
Subject = TreeLayout | Network | HeatMap


@command(
    "pars-draw",
    example="pars-slink seqs.fasta | pars-draw --threshold 5 --colour places.tsv -o tree.svg",
    reads=[*registry.TREES, *registry.DISTANCES],
    writes=_KINDS,
    threads=False,
    advice={
        errors.NoBranchLengths: "use --depth",
        errors.AbsentBranchLength: "give every branch a length, or use --depth",
        errors.BeyondLimit: "lower --threshold, or raise --max in pars-dist",
    },
)
@file_argument("TREE|EDGES|MATRIX")
@click.option("--colour", type=FILE, metavar="TABLE", help="Colour samples by a column of TABLE.")
@click.option("--column", metavar="NAME", help="The column to colour by (default: the first).")
@click.option("--threshold", type=Amount(), metavar="T", help="Mark the cut at this distance.")
@click.option(
    "--depth",
    type=click.IntRange(0, 1 << 31),
    metavar="D",
    help="Mark the cut D edges below the root.",
)
@click.option(
    "--names/--no-names",
    default=None,
    help="Whether to write samples' names (default: unless they are too many).",
)
def main(
    run: Run,
    file: str,
    colour: str | None,
    column: str | None,
    threshold: float | None,
    depth: int | None,
    names: bool | None,
    to: str,
) -> None:
    """Draw a tree, a list of edges as a network, or a matrix as a heat map.

    The picture is text, unless --to or the ending of -o asks for SVG, PNG or PDF.
    """
    if column is not None and colour is None:
        raise click.UsageError("--column needs a table: add --colour TABLE")
    if threshold is not None and depth is not None:
        raise click.UsageError("a picture shows one cut: give --threshold or --depth")
    kind = to if given("to") else format_by_ending(run.out, _ENDINGS, "draw") or "text"
    on_terminal = run.out == "-" and sys.stdout.isatty()
    if on_terminal and kind in ("png", "pdf"):
        raise click.UsageError(f"a terminal cannot show {kind.upper()}: add -o picture.{kind}")
    subject = _subject(run, run.input(file), threshold, depth)
    colours = None
    if colour is not None:
        colours = inputs.read_colours(run.side_input(colour), column, subject.names, run.note)
    if names is None and kind != "text":
        most: float = (
            _NAMES_ON_A_PAGE if kind == "png" or type(subject) is HeatMap else _NAMES_TO_ZOOM
        )
    else:
        most = 0 if names is False else math.inf
    style = Style(colours, most, run.note)
    if kind == "text":
        width = shutil.get_terminal_size().columns if on_terminal else _FILE_WIDTH
        in_colour = on_terminal and not os.environ.get("NO_COLOR")
        run.write(Terminal(style, width, in_colour).write(subject))
    else:
        run.write([_picture(subject, style, kind)])


def _subject(run: Run, source: Source, threshold: float | None, depth: int | None) -> Subject:
    found = "scores" if inputs.holds_scores(source) else detect.format_of(source)
    if found in registry.TREES:
        tree = read.read_tree(source)
        cutting = None
        if (value := depth if threshold is None else threshold) is not None:
            cut = Cut("threshold" if depth is None else "depth", value)
            cutting = Cutting(depth is not None, value, Cutter(tree).partition(cut))
        return TreeLayout(tree, cutting, run.note)
    if found not in ("scores", *registry.DISTANCES):
        raise DataError(
            f"expected a tree, edges or a matrix, but this looks like {found} format; "
            "make one with pars-slink, pars-mst, pars-dist or pars-fscore --to matrix",
            source.name,
        )
    if depth is not None or (threshold is not None and found != "pairs"):
        raise DataError("this is no tree, so it cannot be cut; run pars-slink first", source.name)
    if found == "scores":
        return inputs.read_scores(source)
    distances = read.read_distances(source)
    if not isinstance(distances, Edges):
        return HeatMap.of(distances, run.workers)
    if len(distances) > _MOST_EDGES:
        message = f"over {_MOST_EDGES:,} edges cannot be told apart; run pars-mst --to edges first"
        raise DataError(message, source.name)
    return Network.of(distances, threshold)


def _picture(subject: Subject, style: Style, kind: str) -> bytes:
    import logging

    logging.getLogger("matplotlib").setLevel(logging.ERROR)  # it reports on its caches at import
    require_room_to_load("Matplotlib")
    from parstools.pictures import heatmap, network, tree

    if isinstance(subject, TreeLayout):
        canvas = tree.draw(subject, style)
    elif isinstance(subject, Network):
        canvas = network.draw(subject, style)
    else:
        canvas = heatmap.draw(subject, style)
    return canvas.save(kind, style.note)
