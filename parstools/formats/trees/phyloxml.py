"""PhyloXML trees. Biopython reads each clade; its own walk recurses, so the walk is ours."""

import io
import math
import warnings
from collections.abc import Iterable, Iterator
from typing import Any
from xml.etree import ElementTree

import numpy as np

from parstools.errors import DataError
from parstools.formats.source import Source
from parstools.kernels.text.numbers import to_text
from parstools.model.names import NameList, check_names
from parstools.model.tree import Tree

_SPACE = "http://www.phyloxml.org"
_USED = ("name", "branch_length", "confidence", "taxonomy", "sequence")
# What a clade without a name goes by: the first of these that tells the leaves apart.
_NAMINGS = (("sequence",), ("taxon",), ("taxon", "sequence"))


def read(source: Source, symbolic: bool = False) -> Iterator[Tree]:
    """Lengths are numbers in this format, whatever `symbolic` says."""
    names = NameList()
    count = first_naming = 0
    for count, (parent, clades) in enumerate(_phylogenies(source), 1):
        place = f"{source.name}, tree {count}"
        inner = set(parent)
        for naming in _NAMINGS[first_naming:]:
            labels = [_label(clade, node in inner, naming) for node, clade in enumerate(clades)]
            leaves = [label for node, label in enumerate(labels) if node not in inner]
            if len(set(leaves)) == len(leaves):
                break
        check_names(leaves, lambda _: place)  # noqa: B023
        if naming != _NAMINGS[first_naming]:
            first_naming = _NAMINGS.index(naming)
            source.note(
                f"names repeat in tree {count}, so leaves go by their {' and '.join(naming)}"
            )
        lengths = [clade.branch_length for clade in clades]
        tree = Tree.from_name_ids(
            np.array(parent, np.int32),
            np.array([math.nan if length is None else length for length in lengths], float),
            np.array([names.id_of(label) if label else -1 for label in labels], np.int32),
            names.names,
        )
        tree.place = place
        yield tree
    if not count:
        raise DataError("holds no PhyloXML tree", source.name)


def _phylogenies(source: Source) -> Iterator[tuple[list[int], list[Any]]]:
    """Each tree's parent array and its clades, which have no children of their own."""
    parent: list[int] = []
    shells: list[ElementTree.Element] = []
    open_clades: list[list[int]] = []
    for event, element in _events(source):
        tag = element.tag.rpartition("}")[2]
        element.tag = f"{{{_SPACE}}}{tag}"  # some writers leave the namespace out
        if tag == "clade" and event == "start":
            open_clades.append([])
        elif tag == "clade":
            for child in open_clades.pop():
                parent[child] = len(parent)
            shell = ElementTree.Element(element.tag, element.attrib)
            shell.extend(part for part in element if part.tag.rpartition("}")[2] in _USED)
            element.clear()
            shells.append(shell)
            parent.append(-1)
            if open_clades:
                open_clades[-1].append(len(parent) - 1)
            else:
                yield parent, _clades(shells, source.name)
                parent, shells = [], []


def _events(source: Source) -> Iterator[Any]:
    parser: Any = ElementTree.XMLPullParser(["start", "end"])
    try:
        for number, chunk in enumerate(source.chunks()):
            parser.feed(chunk if number else chunk.lstrip())
            yield from parser.read_events()
        parser.close()
        yield from parser.read_events()
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        message = f"is not valid XML ({error}); mend it, or check that it is whole"
        raise DataError(message, source.name) from None


def _clades(shells: list[ElementTree.Element], file: str) -> list[Any]:
    """Biopython's reading of the clades, set side by side under one root."""
    from Bio.Phylo import PhyloXMLIO

    document = ElementTree.Element(f"{{{_SPACE}}}phyloxml")
    phylogeny = ElementTree.SubElement(document, f"{{{_SPACE}}}phylogeny", rooted="true")
    ElementTree.SubElement(phylogeny, f"{{{_SPACE}}}clade").extend(shells)
    try:
        with warnings.catch_warnings(action="ignore"):
            for shell in shells:  # Biopython would take a bad length for none
                float(shell.findtext(f"{{{_SPACE}}}branch_length") or 0)
            return PhyloXMLIO.read(io.BytesIO(ElementTree.tostring(document)))[0].root.clades
    except Exception as error:  # bad values also trip its assertions and conversions
        raise DataError(f"is not valid PhyloXML ({error}); mend it", file) from None


def _label(clade: Any, is_inner: bool, naming: tuple[str, ...]) -> str:
    """A clade's name; else an inner clade's support; else the name of its sequence or taxon."""
    supports = [each.value for each in clade.confidences if is_inner and each.value is not None]
    taxa = [name for each in clade.taxonomies for name in (each.scientific_name, each.code)]
    parts = {"sequence": _first(each.name for each in clade.sequences), "taxon": _first(taxa)}
    wanted = " ".join(filter(None, map(parts.get, naming)))
    return _first([clade.name, "/".join(map(to_text, supports)), wanted, *parts.values()])


def _first(choices: Iterable[str | None]) -> str:
    return next(filter(None, choices), "")
