"""Matrices and lists of pairs."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import squareform

from parstools.errors import DataError
from parstools.formats import read, source
from parstools.formats.distances import matrix_writer, pairs_writer
from parstools.model.distances import DistanceMatrix
from parstools.model.edges import Edges
from parstools.workers import Workers

from harness import source_of

LAYOUTS = ["phylip", "lower", "tsv", "pairs"]


def written(matrix, layout):
    if layout != "pairs":
        return b"".join(matrix_writer.write(matrix, layout, Workers(2)))
    first, second = np.array(np.triu_indices(len(matrix), 1), np.int32)
    lengths = matrix.values[first, second].astype(float)
    return b"".join(pairs_writer.write(Edges(matrix.names, first, second, lengths)))


def matrix_of(text, declared_format=None):
    found = read.read_distances(source_of(text, declared_format))
    return found.matrix() if isinstance(found, Edges) else found


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("top", [9, 10000, 100000, 1.0])
def test_numbers_read_back_exactly_across_chunks(layout, top, monkeypatch):
    monkeypatch.setattr(source, "CHUNK", 5000)
    rng = np.random.default_rng(1)
    for count in (1, 2, 3, 400):
        size = count * (count - 1) // 2
        values = squareform((top * rng.random(size) ** 4).astype(type(top)))
        names = [f"s{n}" for n in range(count)]
        found = matrix_of(written(DistanceMatrix(names, values), layout))
        assert found.names == names and (found.values == values).all()


@pytest.mark.parametrize("layout", LAYOUTS)
@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    names=st.lists(
        st.text("ab 01.-,;\"'#é\t", min_size=1, max_size=14), min_size=2, max_size=4, unique=True
    )
)
def test_a_name_reads_back_or_is_refused(layout, names):
    values = squareform(np.arange(1, len(names) * (len(names) - 1) // 2 + 1))
    try:
        text = written(DistanceMatrix(names, values), layout)
    except DataError:
        assert layout in ("phylip", "lower")
        return
    found = matrix_of(text, "pairs" if layout == "pairs" else "matrix")
    assert found.names == names and (found.values == values).all()


@pytest.mark.parametrize(
    "text",
    [
        "3\na\nb 1\nc 2 3\n",
        "3\na 0\nb 1 0\nc 2 3 0\n",
        "3\na 1 2\nb 3\nc\n",
        "3\na 0 1 2\nb 0 3\nc 0\n",
        "  3\r\n   a  0 1.0 2\r\n   b  1 0 3e0\r\n\r\n   c  2 3 0",
        "3\na\n0 1 2\nb\n1 0\n3\nc\n2 3 0\n",
        "3\na 0,0 1,0 2,0\nb 1,0 0,0 3,0\nc 2,0 3,0 0,0\n",
        '"","a","b","c"\n"a",0,1,2\n"b",1,0,3\n"c",2,3,0\n',
        "a\tb\tc\na\t0\t1\t2\nb\t1\t0\t3\nc\t2\t3\t0\n",
        ";c;a;b\na;2,0;0;1\nb;3;1;0\nc;0;2;3\n",
        "ID,A,B,C\na,0,1,2\nb,1,0,3\nc,2,3,0\n",
        "c,b,id,a,notes\n2,1,a,0,\n3,0,b,1,redo\n0,3,c,2,\n",
        "distance,id1,id2\n1,a,b\n2,a,c\n3,b,c\n",
        "id,a,b,c\na,,,\nb,1,,\nc,2,3,\n",
        "a\ta\t0\na\tb\t1\na\tc\t2\nb\ta\t1\nb\tc\t3\n",
        'id1,id2,distance\n"a","b",1\n\nid1,id2,distance\na,c,"2"\nc,b,3',
    ],
)
def test_layouts_that_people_have(text):
    found = matrix_of(text)
    assert found.names == ["a", "b", "c"] and squareform(found.values).tolist() == [1, 2, 3]


def test_a_lettered_table_is_no_matrix():
    assert read.holds(source_of("taxon,a,b,c\nA,1,0,1\nB,0,1,1\nC,1,1,0\n")) == "alignment"


def test_a_name_that_runs_into_its_first_number():
    assert matrix_of("2\nTenletters0.0 1.5\nb         1.5 0.0\n").names == ["Tenletters", "b"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2\na 0 1\nb 2 0\n", "'b' to 'a' is 2, but the reverse is 1"),
        ("2\na 0 -3\nb -3 0\n", "'a' to 'b' is -3"),
        ("2\na 0 NaN\nb NaN 0\n", "'a' to 'b' is no number"),
        (",a,b\na,0,NA\nb,NA,0\n", "'a' to 'b' is no number"),
        ("2\na 1 0.5\nb 0.5 1\n", "'a' to 'a' is 1"),
        ("3\na 0 1 2\nb 1 0 3\n", "cut short"),
        ("3\na 0 1 2\nb 1 0 3\nc 2 3", "'c' has 2 distances"),
        ("2\na 0 1\nb 1 0\n2\na 0 1\nb 1 0\n", "one matrix at a time"),
        ("2\na 0 1\na 1 0\n", "'a' is repeated"),
        ("1000000000\na 0\n", "GB of memory"),
        ("id1\tid2\tdistance\na\tb\t1\nb\ta\t2\n", "listed at 1 and at 2"),
        ('id1\tid2\tdistance\n"a\tb\t1\n', ":2: a quote opens"),
        ("id1\tid2\tdistance\na\tb\t-1\n", ":2: 'a b -1'"),
        ("id1\tid2\tdistance\na\tb\t1\nb\tc", ":3: 'b c'"),
        ("id1\tid2\tdistance\tmax\na\tb\t1\t20\nb\tc\t1", "cut short"),
    ],
)
def test_errors_name_the_cause(text, message):
    with pytest.raises(DataError, match=message):
        matrix_of(text)
