"""Any name survives each writer and its reader, or the writer refuses it."""

import random

import numpy as np
import pytest

from parstools.errors import DataError
from parstools.formats import read
from parstools.formats.alignments import fasta
from parstools.formats.alignments.symbols import SymbolPolicy
from parstools.formats.distances import matrix_writer, pairs_writer
from parstools.formats.tables import aliases, tsv
from parstools.formats.trees import newick
from parstools.model.distances import DistanceMatrix
from parstools.model.tree import Tree
from parstools.workers import Workers

from harness import source_of

PARTS = [
    *"abAB_ 0179()[]{}':;,=\"\\/|#>&*?.-+é漢\t",
    *["007", "NA", "1e3", "''", "END", "id", "sample_one", "\u00a0", "👩"],
]
SEEDS = range(150)


def names_of(seed):
    rng = random.Random(seed)
    names = {}
    while len(names) < 4:
        names["".join(rng.choices(PARTS, k=rng.randint(1, 4)))] = None
    return list(names)


def star(names):
    return Tree.from_labels([len(names)] * len(names) + [-1], [*names, None])


def written(chunks):
    return source_of(b"".join(chunks))


def read_names(source):
    return read.read_alignment(source, SymbolPolicy()).names


def test_fasta():
    for names in map(names_of, SEEDS):
        if any(" " in name or "\t" in name for name in names):
            with pytest.raises(DataError, match="cannot hold"):
                list(fasta.write(names, [b"ACGT"] * 4))
        else:
            assert read_names(written(fasta.write(names, [b"ACGT"] * 4))) == names


def test_newick():
    for names in map(names_of, SEEDS):
        for some in (names, names[:1]):
            assert read.read_tree(written(newick.write([star(some)]))).leaf_names == some
        leaf = Tree.from_labels([-1], names[:1])
        assert read.read_tree(written(newick.write([leaf]))).leaf_names == names[:1]


def test_tables():
    for names in map(names_of, SEEDS):
        rows = [(name, row % 2, row // 2) for row, name in enumerate(names)]
        assert read_names(written(tsv.write(["id", "wings", "legs"], rows))) == names


@pytest.mark.parametrize("layout", ["phylip", "lower", "tsv"])
def test_matrices(layout):
    values = np.abs(np.subtract.outer([0, 1, 3, 7], [0, 1, 3, 7]))
    for names in map(names_of, SEEDS):
        chunks = matrix_writer.write(DistanceMatrix(names, values), layout, Workers())
        if layout != "tsv" and any("\t" in name or name != name.strip() for name in names):
            with pytest.raises(DataError, match="cannot hold"):
                list(chunks)
            continue
        found = read.read_distances(written(chunks))
        assert found.names == names and (found.values == values).all()


def test_pairs():
    for names in map(names_of, SEEDS):
        rows = [(names[0], name, 2) for name in names[1:]]
        assert read.read_distances(written(tsv.write(pairs_writer.HEADER, rows))).names == names


def test_nexus():
    for names in map(names_of, SEEDS):
        quoted = ["'" + name.replace("'", "''") + "'" for name in names]
        text = (
            f"#NEXUS\nbegin taxa; dimensions ntax=4; taxlabels {' '.join(quoted)}; end;\n"
            "begin characters; dimensions nchar=2; format interleave; matrix\n"
            + "".join(f"{name} 0\n" for name in quoted * 2)
            + f"; end; begin trees; translate x {quoted[0]}, y {quoted[1]};"
            + f"tree t = (x,y,{quoted[2]},{quoted[3]}); end;"
        )
        assert read_names(source_of(text)) == names
        assert read.read_tree(source_of(text)).leaf_names == names


def test_aliases():
    for names in map(names_of, SEEDS):
        short, table = aliases.make(names)
        assert len(set(short)) == 4 and all(len(alias.encode()) <= 10 for alias in short)
        (tree,) = aliases.restore([star(short)], aliases.read_map(written(table)))
        assert tree.leaf_names == names


def test_an_alias_never_takes_a_name():
    names = [f"sample_x_{row}" for row in range(1, 10)] + [f"sample_x {row}" for row in range(999)]
    short, _ = aliases.make(names)
    assert short[:9] == names[:9] and len(set(short)) == len(names)
    assert max(map(len, short)) == 10
