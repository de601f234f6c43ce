import random

import dendropy
import numpy as np
import pytest
from dendropy.calculate.treecompare import symmetric_difference
from split_oracles import random_newick, similar_newicks, splits

from parstools.errors import DataError
from parstools.methods.trees.robinson_foulds import robinson_foulds
from parstools.workers import Workers

from harness import real_data, trees_of


def matrix_of(texts):
    distances = robinson_foulds(trees_of("".join(texts)), Workers())
    assert distances.names == [f"tree_{index + 1}" for index in range(len(texts))]
    assert distances.dtype is np.int32
    return distances.rows(np.arange(len(texts), dtype=np.int32), len(texts)).tolist()


@pytest.mark.parametrize("size", [1, 3, 4, 9, 65])
@pytest.mark.parametrize("count", [1, 40])
def test_follows_the_definition(size, count):
    rng = random.Random(size)
    names = [f"t{index}" for index in range(size)]
    texts = similar_newicks(rng, names, count, 0.2, 0.1)
    texts += [random_newick(rng, names, 0.2, 0.1) for _ in range(count // 4)]
    sets = [splits(text) for text in texts]
    assert matrix_of(texts) == [[len(one ^ other) for other in sets] for one in sets]


def test_equals_dendropy_on_mammals():
    texts = real_data("song_mammals424.tre").read_text().splitlines()[:25]
    trees = dendropy.TreeList.get(data="".join(texts), schema="newick", rooting="force-unrooted")
    assert matrix_of(texts) == [[symmetric_difference(a, b) for b in trees] for a in trees]


def test_different_leaves_are_named():
    with pytest.raises(DataError, match=r"test:2: .* lacks 'd' and adds 'x'"):
        matrix_of(["((a,b),c,d);\n", "((a,b),c,x);\n"])
