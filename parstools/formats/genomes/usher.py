"""UShER's .pb: a tree whose branches list their mutations. It is a tree, and an alignment too.

As in a VCF, the sites are the positions that it mentions. Its samples have no missing cells.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from google.protobuf.message import DecodeError

from parstools.errors import DataError
from parstools.formats.genomes import usher_schema as schema
from parstools.formats.genomes.bases import ANY_BASE, BASES, SET_OF, SYMBOL_OF, UNKNOWN
from parstools.formats.genomes.reference import bases_of, digest_of
from parstools.formats.genomes.vcf import Batch, Records
from parstools.formats.quoting import quote
from parstools.formats.source import Source, decode
from parstools.formats.trees import newick
from parstools.kernels.genomes.lineages import leaf_rows
from parstools.kernels.sites import renumber
from parstools.model.arrays import offsets_of
from parstools.model.coordinates import Coordinates
from parstools.model.names import check_names
from parstools.model.tree import NONE, Tree

# UShER quotes nothing: a name is whatever stands between Newick's marks.
_NEEDS_QUOTES = re.compile(rb"""[\s'"\[\]]""")
_WORD = re.compile(r"(?<=[(),])[^(),:;]+")
_CONDENSED_LEAF = re.compile(r"node_\d+_condensed_\d+_leaves")
_SET_OF_BASES = {
    tuple(base for base in range(len(BASES)) if bits >> base & 1): bits
    for bits in range(ANY_BASE + 1)
}
_MAKE_AGAIN = "it may be cut short or damaged, so fetch or make it again"


class _Mutations(NamedTuple):
    """Those of node n are starts[n]:starts[n + 1]. Bases are sets, with a bit for each."""

    starts: np.ndarray
    positions: np.ndarray
    references: np.ndarray
    new: np.ndarray


@dataclass
class Annotated:
    tree: Tree  # with the numbers of mutations as lengths
    mutations: _Mutations
    chromosome: str
    clades: list[bytes]  # by node, as the file has them; or none
    genome: np.ndarray | None  # the whole reference, if the file has it

    def rows(
        self, sites: np.ndarray, positions: np.ndarray, offset: int, symbols: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """As CallLists.rows, for the leaves."""
        own = self.mutations
        places = positions.searchsorted(own.positions)
        reference = np.zeros(len(positions), np.uint8)
        reference[places] = own.references
        tree = self.tree
        starts, runs = leaf_rows(tree.parent, tree.leaves, own.starts, places, own.new, reference)
        moved = np.arange(offset, offset + len(positions) + 1, dtype=np.int32)
        return renumber(starts, runs, moved, symbols.astype(np.uint16))


_parsed: WeakKeyDictionary[Source, Annotated] = WeakKeyDictionary()


def read(source: Source, symbolic: bool = False) -> Iterator[Tree]:
    yield annotated(source).tree


def batch_of(source: Source, chromosome: str | None, reference: Coordinates | None) -> Batch:
    """UShER knows just one chromosome and ignores its name, so it takes any that it is given."""
    found = annotated(source)
    own, genome = found.mutations, found.genome
    masked = np.empty(0, np.int32) if genome is None else np.flatnonzero(genome == UNKNOWN) + 1
    positions = np.union1d(own.positions, masked).astype(np.int32)
    places = positions.searchsorted(own.positions)
    references = np.zeros(len(positions), np.uint8)
    references[places] = own.references
    for position in own.positions[references[places] != own.references][:1]:
        problem = f"has two reference bases at position {position}"
        raise DataError(f"{problem}; make it again from one reference", source.name)
    if genome is not None and reference is not None:
        _check_reference(genome, reference.bases, source.name)
    records = {chromosome or found.chromosome: Records(positions, SYMBOL_OF[references], found)}
    digest = None if genome is None else digest_of(genome)
    return Batch(source.name, 1, found.tree.leaf_names, {}, digest, records)


def _check_reference(own: np.ndarray, given: np.ndarray, name: str) -> None:
    if len(own) != len(given):
        problem = f"has {len(own):,} bases, and the one given here {len(given):,}"
    elif len(sites := np.flatnonzero((SET_OF[own] & SET_OF[given] == 0) & (SET_OF[given] > 0))):
        problem = f"differs from the one given here, as at position {sites[0] + 1}"
    else:
        return
    raise DataError(f"its reference {problem}; all samples must be aligned to one", name)


def annotated(source: Source) -> Annotated:
    if source not in _parsed:
        try:
            _parsed[source] = _parse(schema.File.FromString(source.content()), source.name)
        except DecodeError:
            raise DataError(f"is no whole UShER .pb; {_MAKE_AGAIN}", source.name) from None
    return _parsed[source]


def _parse(file: Any, name: str) -> Annotated:
    tree = _tree_of(file.newick, name)
    if len(file.branches) != len(tree) or len(file.clades) not in (0, len(tree)):
        problem = f"its tree has {len(tree):,} nodes, but not all have their records"
        raise DataError(f"{problem}; {_MAKE_AGAIN}", name)
    by_branch = [branch.mutations[:] for branch in file.branches]
    numbers: dict[bytes, int] = {}
    kinds = [numbers.setdefault(each, len(numbers)) for each in chain.from_iterable(by_branch)]
    distinct = list(map(schema.Mutation.FromString, numbers))
    positions, references, new = _columns_of(distinct, name)[:, np.array(kinds, int)]
    preorder = tree.preorder()
    nodes = np.repeat(preorder, list(map(len, by_branch)))
    counts = np.bincount(nodes[positions > 0], minlength=len(tree))
    tree, origins = _uncondensed(replace(tree, lengths=counts.astype(float)), file.condensed, name)
    tree.lengths[-1] = np.nan
    kept = np.flatnonzero(positions > 0)[np.argsort(nodes[positions > 0], kind="stable")]
    starts = offsets_of(np.append(counts, 0)[origins])
    mutations = _Mutations(
        starts, positions[kept], references[kept].astype(np.uint8), new[kept].astype(np.uint8)
    )
    clades = file.clades[:]
    if any(clades):
        clades.append(b"")  # for the nodes that are new
        clades = [clades[at] for at in np.append(np.argsort(preorder), NONE)[origins].tolist()]
    chromosome = next((each.chromosome for each in distinct if each.chromosome), "reference")
    genome = bases_of(file.genome, name) if file.genome else None
    return Annotated(tree, mutations, chromosome, clades if any(clades) else [], genome)


def _tree_of(text: bytes, name: str) -> Tree:
    if _NEEDS_QUOTES.search(text := text.strip()):
        text = _WORD.sub(lambda word: quote(word[0], "'"), decode(text, name)).encode()
    return replace(next(newick.parse([text.rstrip(b";") + b";"], name)), place=name)


def _columns_of(mutations: list[Any], name: str) -> np.ndarray:
    """Three rows: positions, below 0 if masked, and the reference and new bases as sets."""
    positions = np.array([each.position for each in mutations], np.int32)
    references = [_SET_OF_BASES.get((each.reference,), 0) for each in mutations]
    new = [_SET_OF_BASES.get(tuple(sorted(each.new[:])), 0) for each in mutations]
    columns = np.array([positions, references, new], np.int32)
    if not columns[:, positions >= 0].all():
        raise DataError(f"has a mutation with no position or no base; {_MAKE_AGAIN}", name)
    return columns


def _uncondensed(tree: Tree, condensed: Any, name: str) -> tuple[Tree, np.ndarray]:
    """The tree with a leaf for each sample, and for each of its nodes the one that it was, or -1.

    As in UShER, equal samples hang from their leaf if that has a mutation, and else beside it.
    """
    groups = {each.leaf: each.samples[:] for each in condensed if each.samples}
    leaf_names = tree.leaf_names
    for lost in filter(_CONDENSED_LEAF.fullmatch, set(leaf_names).difference(groups)):
        raise DataError(f"does not list the samples of '{lost}'; {_MAKE_AGAIN}", name)
    if not groups:
        return tree, np.arange(len(tree))
    names, samples = list(tree.names), tree.samples.copy()
    added = np.zeros(len(tree), np.int64)  # the leaves that come just before each node
    added_names = []
    for leaf, leaf_name in zip(tree.leaves.tolist(), leaf_names):
        if group := groups.get(leaf_name):
            if len(group) > 1 and (tree.lengths[leaf] or leaf == tree.root):
                samples[leaf] = NONE
            else:
                names[samples[leaf]] = group.pop()
            added[leaf] = len(group)
            added_names += group
    places = np.cumsum(added + 1) - 1
    origins = np.full(places[-1] + 1, NONE)
    origins[places] = np.arange(len(tree))
    parent = np.repeat(np.where(samples < 0, places, places[tree.parent]), added + 1)
    parent[places] = places[tree.parent]
    parent[-1] = NONE
    all_samples = np.append(samples, NONE)[origins]
    all_samples[origins < 0] = len(names) + np.arange(len(added_names))
    labels = None if tree.labels is None else np.append(tree.labels, NONE)[origins]
    lengths = np.append(tree.lengths, 0)[origins]
    whole = Tree(parent.astype(np.int32), lengths, all_samples, names + added_names, labels)
    check_names(whole.leaf_names, lambda index: name)
    return replace(whole, place=name), origins
