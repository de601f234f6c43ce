"""A tree and its changes as UShER's .pb."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from parstools.errors import DataError
from parstools.formats.genomes import usher_schema as schema
from parstools.formats.genomes.bases import BASES, SET_OF, UNKNOWN
from parstools.formats.genomes.differences import REFERENCE_NAME
from parstools.formats.trees import newick
from parstools.model.alignment import Alignment
from parstools.model.arrays import offsets_of
from parstools.model.changes import Changes
from parstools.model.coordinates import Coordinates
from parstools.model.names import packed
from parstools.model.tree import Tree

# Among names, one to a line: Newick's marks, and what UShER calls its own nodes.
_MISREAD = re.compile(r"[(),:;]|\nnode_\d+(_condensed_\d+_leaves)?\n")
_SYMBOLS = np.frombuffer(BASES.encode() + b"N", np.uint8)  # by base, where -1 is none
_SHAPE = (len(BASES),) * 2


def reference_states(alignment: Alignment) -> np.ndarray:
    """By site, the state that the alignment's reference genome has, or -1. This also checks that
    a .pb can hold the data."""
    states, coordinates = alignment.alphabet.states, alignment.coordinates
    if alignment.alphabet.kind != "dna" or alignment.alphabet.site_states is not None:
        raise DataError("a .pb holds only DNA; choose another --to")
    if strays := sorted(set(states).difference(BASES)):
        problem = f"a .pb holds only A, C, G and T, but '{strays[0]}' is a state here"
        raise DataError(f"{problem}; drop --gaps state and --literal")
    if _MISREAD.search("\n".join(["", *alignment.names, ""])):
        name = next((name for name in alignment.names if _MISREAD.search(f"\n{name}\n")), "")
        problem = f"UShER would misread the name '{name}'"
        raise DataError(f"{problem}; rename it with pars-seq --rename and pars-tree --rename")
    if coordinates is None:
        return np.full(alignment.site_count, -1)
    if len(coordinates.chromosomes) > 1:
        raise DataError("a .pb holds one chromosome; join them first, with pars-seq --to fasta")
    state_of = np.full(len(SET_OF), -1)
    for state, base in enumerate(states):
        state_of[1 << BASES.index(base) == SET_OF] = state
    return state_of[coordinates.bases]


def write(
    alignment: Alignment,
    tree: Tree,
    changes: Changes,
    root_states: np.ndarray,
    stand_in: np.ndarray,
    clades: Sequence[bytes] = (),
) -> Iterator[bytes]:
    """The root's branch leads from the reference genome, or if there is none from `stand_in`.

    `changes` are by node and then site. `clades` are those of a .pb that was read.
    """
    base_of = np.array([*map(BASES.index, alignment.alphabet.states), -1])
    root = base_of[root_states]
    coordinates = alignment.coordinates
    if coordinates is None:
        coordinates = Coordinates.whole([REFERENCE_NAME], [_SYMBOLS[base_of[stand_in]]])
    positions, chromosome = coordinates.positions, coordinates.chromosomes[0].name
    # Where the reference is unsure it takes the root's base, if that fits.
    sets = SET_OF[coordinates.bases].astype(int)
    is_plain = np.bitwise_count(sets) == 1
    is_like_root = ~is_plain & ((root < 0) | (sets == 0) | (sets >> np.maximum(root, 0) & 1 > 0))
    reference = np.where(is_like_root, root, np.bitwise_count((sets & -sets) - 1))
    genome = _SYMBOLS[reference]
    if alignment.weights is not None:
        genome[alignment.weights == 0] = UNKNOWN
    at_root = np.flatnonzero((root >= 0) & (root != reference))
    nodes = np.append(changes.nodes, np.full(len(at_root), tree.root))
    columns = (
        np.append(changes.sites, at_root),
        np.append(base_of[changes.old], reference[at_root]),
        np.append(base_of[changes.new], root[at_root]),
    )
    shape = (alignment.site_count, *_SHAPE)
    distinct, kinds = np.unique(np.ravel_multi_index(columns, shape), return_inverse=True)
    sites, olds, news = np.unravel_index(distinct, shape)
    texts = [
        schema.Mutation(
            position=position, reference=base, old=old, new=[new], chromosome=chromosome
        ).SerializeToString()
        for position, base, old, new in zip(
            positions[sites].tolist(), reference[sites].tolist(), olds.tolist(), news.tolist()
        )
    ]
    mutations = [texts[kind] for kind in kinds.tolist()]
    counts = np.bincount(nodes, minlength=len(tree))
    starts, preorder = offsets_of(counts).tolist(), tree.preorder().tolist()
    file = schema.File(
        newick=_newick_of(tree, counts), genome=genome.tobytes() if coordinates.is_whole else b""
    )
    for node in preorder:
        file.branches.add(mutations=mutations[starts[node] : starts[node + 1]])
    file.clades.extend(
        _padded([clades[node] for node in preorder]) if clades else [b""] * len(tree)
    )
    yield file.SerializeToString()


def _padded(clades: list[bytes]) -> list[bytes]:
    """UShER needs every node to have a name, if an empty one, in each nomenclature."""
    count = len(schema.Clades.FromString(next(filter(None, clades), b"")).names)
    unnamed = schema.Clades(names=[b""] * count).SerializeToString()
    return [own or unnamed for own in clades]


def _newick_of(tree: Tree, counts: np.ndarray) -> bytes:
    """UShER numbers the inner nodes itself, and reads no quotes or comments."""
    plain = Tree(tree.parent, counts.astype(float), tree.samples, tree.names)
    return newick.line(plain, *packed(tree.names), marks_root=False).rstrip(b"\n")
