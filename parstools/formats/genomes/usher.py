"""UShER's .pb: a tree whose branches list their mutations. It is a tree, and an alignment too.

As in a VCF, the sites are the positions that it mentions, unless it is one of ours that has the
whole reference. Its samples have no missing cells.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from google.protobuf.message import DecodeError

from parstools.errors import DataError, counted
from parstools.formats.genomes import usher_schema as schema
from parstools.formats.genomes.bases import ANY_BASE, BASES, SET_OF, SYMBOL_OF, UNKNOWN
from parstools.formats.genomes.differences import REFERENCE_NAME
from parstools.formats.genomes.reference import bases_of
from parstools.formats.genomes.vcf import Batch, Records
from parstools.formats.quoting import quote
from parstools.formats.source import Source, decode
from parstools.formats.trees import newick
from parstools.kernels.genomes.lineages import leaf_rows
from parstools.kernels.sites import renumber
from parstools.model.alignment import Alignment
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
    genome: np.ndarray | None  # the whole reference, with N where it is masked; if the file has it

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
    own = found.mutations
    positions, firsts, places = np.unique(own.positions, return_index=True, return_inverse=True)
    references = own.references[firsts]
    for position in own.positions[references[places] != own.references][:1]:
        problem = f"has two reference bases at position {position}"
        raise DataError(f"{problem}; make it again from one reference", source.name)
    if reference is None and not len(positions):
        raise DataError("has no mutation, and so no site; give --reference", source.name)
    if reference is not None:
        _check_reference(found, positions, references, reference, source.name)
    records = {chromosome or found.chromosome: Records(positions, SYMBOL_OF[references], found)}
    return Batch(source.name, 1, found.tree.leaf_names, {}, None, records)


def reference_of(source: Source) -> Coordinates | None:
    found = annotated(source)
    return None if found.genome is None else Coordinates.whole([found.chromosome], [found.genome])


def with_its_mask(alignment: Alignment, source: Source) -> Alignment:
    """The tree knows nothing of those sites, so no sample's cells may count there."""
    genome = annotated(source).genome
    if genome is None or not (is_masked := genome == UNKNOWN).any():
        return alignment
    source.note(f"its mask excludes {counted(int(is_masked.sum()), 'site')}")
    weights = np.ones(alignment.site_count) if alignment.weights is None else alignment.weights
    return replace(alignment, weights=weights * ~is_masked)


def _check_reference(
    found: Annotated, positions: np.ndarray, sets: np.ndarray, given: Coordinates, name: str
) -> None:
    """`sets` has the reference bases of the `positions` of its mutations."""
    if found.genome is not None:
        positions, sets = np.arange(1, len(found.genome) + 1), SET_OF[found.genome]
    last = int(positions.max(initial=0))
    theirs = SET_OF[given.bases.take(positions - 1, mode="clip")]
    if last > len(given) or (found.genome is not None and last < len(given)):
        problem = f"reaches position {last:,}, and the samples' has {len(given):,} bases"
    elif len(differing := positions[(sets & theirs == 0) & (theirs > 0)]):
        problem = f"differs from the samples', as at position {differing[0]}"
    else:
        return
    raise DataError(f"its reference {problem}; align the samples to the tree's reference", name)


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
    unmasked = np.flatnonzero(positions > 0)
    counts = np.bincount(nodes[unmasked], minlength=len(tree))
    tree, origins = _uncondensed(replace(tree, lengths=counts.astype(float)), file.condensed, name)
    tree.lengths[-1] = np.nan
    kept = unmasked[np.argsort(nodes[unmasked], kind="stable")]
    starts = offsets_of(np.append(counts, 0)[origins])
    mutations = _Mutations(
        starts, positions[kept], references[kept].astype(np.uint8), new[kept].astype(np.uint8)
    )
    clades = file.clades[:]
    if any(clades):
        clades.append(b"")  # for the nodes that are new
        clades = [clades[at] for at in np.append(np.argsort(preorder), NONE)[origins].tolist()]
    chromosome = next((each.chromosome for each in distinct if each.chromosome), REFERENCE_NAME)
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
