import math
import random
import struct

import dendropy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parstools.errors import DataError
from parstools.formats.trees import newick
from parstools.kernels.text.numbers import from_text, to_text
from parstools.model.tree import Tree

from harness import newick_of, tree_of, trees_of


def test_numbers_are_shortest_and_read_back_exactly():
    rng = random.Random(1)
    values = [rng.random() * 10 ** rng.randint(-12, 17) for _ in range(30000)]
    values += [struct.unpack("d", rng.randbytes(8))[0] for _ in range(3000)]
    values += [round(rng.random() * 100, rng.randint(0, 9)) for _ in range(10000)]
    values += [2.0**power for power in range(-60, 60)] + [10.0**power for power in range(-20, 20)]
    for value in filter(math.isfinite, values):
        text = to_text(value)
        assert float(text) == from_text(text.encode()) == value
        if 1e-4 <= abs(value) < 1e12:
            assert len(text) <= len(repr(value))


def test_reading_numbers_rounds_as_python_does():
    rng = random.Random(2)
    for _ in range(30000):
        digits = "".join(rng.choices("0123456789", k=rng.randint(1, 24)))
        point = rng.randint(0, len(digits))
        text = f"{digits[:point]}.{digits[point:]}" + rng.choice(["", "", "e-7", "E+3", "e-15"])
        assert from_text(text.encode()) == float(text)
    assert [from_text(text) for text in (b"", b".", b"-", b"1e", b"1.2.3", b"x")] == [None] * 6


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text(min_size=1), min_size=1, max_size=5, unique=True))
def test_any_name_survives(names):
    star = Tree.from_labels([len(names)] * len(names) + [-1], [*names, None])
    assert tree_of(newick_of(star)).leaf_names == names


def test_dendropy_reads_every_name():
    names = ["007", "NA", "a_b", "a b", "5'end", "flu/7|2021", "x:1 (a,b);", "v [2]", "k=v", "é"]
    text = newick_of(Tree.from_labels([len(names)] * len(names) + [-1], [*names, None]))
    read = dendropy.Tree.get(data=text, schema="newick")
    assert [leaf.taxon.label for leaf in read.leaf_nodes()] == names


def test_plain_underscores_stay_bare():
    assert newick_of(tree_of("(a_b:1,c:2.5)x;")) == "(a_b:1,c:2.5)x;"


def test_weights_and_limits():
    trees = trees_of("[&W 1/4] (a,b);[&R][&w 2](a,b);(a,b)[0.5000];(a,b):1[90];[&max=5](a,b:inf);")
    assert [tree.weight for tree in trees] == [0.25, 2, 0.5, None, None]
    assert newick_of(trees[-1]) == "[&max=5] (a,b:inf);"


def test_pieces_may_end_anywhere():
    text = b"[c;] ('a;b':1e-3,[x] c d:22)'':3;\n(e,(f,g)h:0.5);\n"
    whole = list(newick.texts(newick.parse([text], "t")))
    for cut in range(1, len(text)):
        assert list(newick.texts(newick.parse([text[:cut], text[cut:]], "t"))) == whole


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(a,b", "unclosed bracket"),
        ("((a,b);", "unclosed bracket"),
        ("(a,b)", "no ';'"),
        ("(a,b));", "no bracket is open"),
        ("(a,,b);", "no name"),
        ("(a:x,b);", "no number"),
        ("(a,b)\n(a,b);", "test:2: unexpected"),
        ("(a,b);\n(a,'a');", "test:2: the leaf 'a' is repeated"),
        ("[&W -1](a,b);", "weight"),
        ("[only a comment]", "no tree"),
    ],
)
def test_errors_name_the_cause(text, message):
    with pytest.raises(DataError, match=message):
        trees_of(text)
