"""Read an input of any format as the model that a command needs."""

from collections.abc import Iterator, Sequence
from importlib import import_module
from types import ModuleType
from typing import Literal

from parstools.errors import DataError
from parstools.formats import detect
from parstools.formats.source import Source
from parstools.formats.symbols import SymbolPolicy
from parstools.model.alignment import Alignment
from parstools.model.distances import DistanceMatrix
from parstools.model.edges import Edges
from parstools.model.tree import Tree


def _module_for(source: Source, formats: Sequence[str], wanted: str, **modules: str) -> ModuleType:
    """Each format's module is loaded only when used, to keep start-up short."""
    found = detect.format_of(source)
    if found not in formats:
        raise DataError(
            f"expected {wanted}, but this looks like {found} format; if not, use --from",
            source.name,
        )
    return import_module(f"parstools.formats.{modules.get(found, found)}")


def holds(source: Source) -> Literal["alignment", "distances", "trees"]:
    """For commands that take any. A NEXUS file with both a matrix and trees is an alignment."""
    found = detect.format_of(source)
    if found == "nexus":
        return "alignment" if detect.nexus_has_matrix(source) else "trees"
    if found in detect.TREE_FORMATS:
        return "trees"
    return "distances" if found in detect.DISTANCE_FORMATS else "alignment"


def read_alignments(sources: Sequence[Source], policy: SymbolPolicy) -> tuple[Alignment, list[int]]:
    """The samples of all sources, under one coding, and how many each source gave."""
    modules = [_module_for(source, detect.ALIGNMENT_FORMATS, "an alignment") for source in sources]
    tables = [source for source in sources if detect.format_of(source) == "table"]
    if len(tables) == len(sources):
        return modules[0].read(sources, policy)
    if tables:
        message = "a table cannot be compared with sequences; give two of a kind"
        raise DataError(message, tables[0].name)

    from parstools.formats.sequences import SequenceBuilder

    builder = SequenceBuilder(policy, sources[0].workers)
    sizes: list[int] = []
    for source, module in zip(sources, modules):
        builder.start_file(source.name)
        module.read(source, builder)
        sizes.append(len(builder.names) - sum(sizes))
    return builder.finish(), sizes


def read_alignment(source: Source, policy: SymbolPolicy) -> Alignment:
    return read_alignments([source], policy)[0]


def read_trees(source: Source, symbolic: bool = False) -> Iterator[Tree]:
    """At least one tree. All share one list of names. With `symbolic`, lengths may be words."""
    return _module_for(source, detect.TREE_FORMATS, "trees", nexus="nexus_trees").read(
        source, symbolic
    )


def read_tree(source: Source, symbolic: bool = False) -> Tree:
    trees = read_trees(source, symbolic)
    tree = next(trees)
    if (second := next(trees, None)) is not None:
        message = "more than one tree; pick one, or combine them with pars-consensus"
        raise DataError(message, second.place)
    return tree


def read_distances(source: Source) -> DistanceMatrix | Edges:
    wanted = "an alignment or distances"
    return _module_for(source, detect.DISTANCE_FORMATS, wanted).read(source)
