"""Read an input of any format as the model that a command needs."""

from collections.abc import Iterator, Mapping, Sequence
from importlib import import_module
from operator import attrgetter
from types import ModuleType
from typing import Any, Literal

from parstools.errors import DataError
from parstools.formats import detect, registry, signatures
from parstools.formats.alignments.symbols import SymbolPolicy
from parstools.formats.source import Source
from parstools.model.alignment import Alignment
from parstools.model.coordinates import Coordinates
from parstools.model.distances import DistanceMatrix
from parstools.model.edges import Edges
from parstools.model.tree import Tree


def _module_for(source: Source, readers: Mapping[str, str], wanted: str) -> ModuleType:
    """Each format's module is loaded only when used, to keep start-up short."""
    found = detect.format_of(source)
    if found not in readers:
        raise DataError(
            f"expected {wanted}, but this looks like {found} format; if not, use --from",
            source.name,
        )
    return import_module(f"parstools.formats.{readers[found]}")


def holds(source: Source) -> Literal["alignment", "distances", "trees"]:
    """For commands that take any. A file with both a matrix and trees is an alignment."""
    found = detect.format_of(source)
    if found == "nexus":
        return "alignment" if signatures.nexus_has_matrix(source) else "trees"
    if found == "tnt":
        return "alignment" if signatures.tnt_has_matrix(source) else "trees"
    if found in registry.TREES and found not in registry.ALIGNMENTS:
        return "trees"
    return "distances" if found in registry.DISTANCES else "alignment"


def read_alignments(sources: Sequence[Source], policy: SymbolPolicy) -> tuple[Alignment, list[int]]:
    """The samples of all sources, under one coding, and how many each source gave."""
    modules = [_module_for(source, registry.ALIGNMENTS, "an alignment") for source in sources]
    tables = [source for source in sources if detect.format_of(source) == "table"]
    if tables and policy.reference is not None:
        raise DataError("a table has no reference genome; drop --reference", tables[0].name)
    if len(tables) == len(sources):
        return modules[0].read(sources, policy)
    if tables:
        message = "a table cannot be compared with sequences; give two of a kind"
        raise DataError(message, tables[0].name)

    from parstools.formats.genomes.builder import GenomeBuilder

    builder = GenomeBuilder(policy, sources[0].workers)
    readers: list[Any] = list(modules)
    if partial := [source for source in sources if detect.format_of(source) in ("vcf", "usher")]:
        from parstools.formats.genomes.variants import Variants

        variants = Variants(partial, policy.reference or _shared_reference(partial, sources))
        readers = [variants if own in partial else module for own, module in zip(sources, modules)]
    sizes: list[int] = []
    for source, reader in zip(sources, readers):
        builder.start_file(source.name, source.note)
        reader.read(source, builder)
        sizes.append(len(builder.names) - sum(sizes))
    alignment = builder.finish()
    for source in filter(attrgetter("is_usher"), partial):
        from parstools.formats.genomes import usher

        alignment = usher.with_its_mask(alignment, source)
    return alignment, sizes


def _shared_reference(partial: list[Source], sources: Sequence[Source]) -> Coordinates | None:
    """For inputs that omit most bases. They need one if they are to join whole sequences."""
    maples = [source for source in sources if detect.format_of(source) == "maple"]
    if maples and all(source.is_usher for source in partial):
        from parstools.formats.genomes import maple

        return maple.reference_of(maples[0])
    for source in filter(attrgetter("is_usher"), partial):
        from parstools.formats.genomes import usher

        if (stored := usher.reference_of(source)) is not None:
            return stored
    if len(partial) == len(sources):
        return None
    kind = "a .pb" if partial[0].is_usher else "a VCF"
    message = f"{kind} omits bases that whole sequences have; give them with --reference"
    raise DataError(message, partial[0].name)


def read_alignment(source: Source, policy: SymbolPolicy) -> Alignment:
    return read_alignments([source], policy)[0]


def read_trees(source: Source, symbolic: bool = False) -> Iterator[Tree]:
    """At least one tree. All share one list of names. With `symbolic`, lengths may be words."""
    return _module_for(source, registry.TREES, "trees").read(source, symbolic)


def read_tree(source: Source, symbolic: bool = False) -> Tree:
    trees = read_trees(source, symbolic)
    tree = next(trees)
    if (second := next(trees, None)) is not None:
        message = "more than one tree; pick one, or combine them with pars-consensus"
        raise DataError(message, second.place)
    return tree


def read_distances(source: Source) -> DistanceMatrix | Edges:
    wanted = "an alignment or distances"
    return _module_for(source, registry.DISTANCES, wanted).read(source)
