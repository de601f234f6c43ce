"""Step matrices: read from NEXUS and TNT, carried along, and written."""

import random
from itertools import permutations, product

import numpy as np
import pytest

from parstools.errors import DataError
from parstools.formats import read
from parstools.formats.alignments.symbols import SymbolPolicy
from parstools.methods.alignments.joining import join
from parstools.model import variation

from harness import source_of
from readings import reading, rewritten

STEPS = "usertype m (stepmatrix) = 3 0 1 2  . 2 3  2 . 1  3 1 .;"
M = {"01": 2, "02": 3, "12": 1}
TV = {"AC": 2, "AG": 1, "AT": 2, "CG": 2, "CT": 1, "GT": 2}
XREAD = "xread 2 3 a 00 b 11 c 2?;\n"
DRAWING = "cstree 0 = 0-1--2\n             |\n             3;"


def nexus(text, rows="a 00 b 11 c 2?", form=""):
    data = f"dimensions ntax={len(rows.split()) // 2} nchar=2; format {form}; matrix {rows};"
    return f"#NEXUS\nbegin data; {data} end;\nbegin paup;\n{text}\nend;\n"


def dna(symbols, rows="a AC b A- c RN", more=""):
    table = f"usertype tv = 4 {symbols} - 2 1 2  2 - 2 1  1 2 - 2  2 1 2 -; ctype tv: all;"
    return nexus(table + more, rows, "datatype=dna")


def costs(alignment):
    """By site: what each pair of states costs, or None."""
    found = []
    for site, matrix in enumerate(alignment.step_matrices or [None] * alignment.site_count):
        pairs = product(enumerate(matrix.states), repeat=2) if matrix else ()
        found.append({a + b: matrix.costs[i, j] for (i, a), (j, b) in pairs if a < b} or None)
        if matrix:
            assert set(matrix.states) <= set(alignment.alphabet.states_at(site))
            assert alignment.ordered is None or not alignment.ordered[site]
    return found


FORK = {"01": 1, "02": 2, "03": 2, "12": 1, "13": 1, "23": 2}
MIXED = "datatype=mixed(dna:1,standard:2)"
GAPPED = "usertype g = 3 a c ~ . 1 2.5 1 . 2.5 2.5 2.5 .; ctype g: 2;"
READ = [
    (nexus(STEPS + "typeset * t = m: 1, ord: 2;"), [M, None]),
    (nexus(STEPS + "options deftype=M; exclude 1;"), [None, M]),
    (nexus("usertype 'a b' realmatrix = 2 01 0 .5 .5 0; ctype a_b: 2;"), [None, {"01": 0.5}]),
    (nexus("usertype m = 2 0 1 . 1 1 .; usertype bad = 7; ctype m: all;"), [None, None]),
    (nexus("usertype t (cstree) = ((2,3)1)0; ctype t: 1;", form='symbols="012"'), [FORK, None]),
    (
        nexus("usertype t cstree = (0,1,2); ctype t: 1;"),
        [{"01": 2, "02": 2, "12": 2, "03": 1, "13": 1, "23": 1}, None],
    ),
    (dna("a c g t"), [TV, TV]),
    (dna("ACGU", "a au b gc"), [TV, TV]),
    (dna("ACGT", "a A0 b C1", "ctype unord: 2;").replace("datatype=dna", MIXED), [TV, None]),
    (nexus(GAPPED, "a AA b C~", "datatype=dna gap=~"), [None, None]),
    (
        nexus(GAPPED + "pset gapmode=newstate;", "a AA b C~", "datatype=dna gap=~"),
        [None, {"AC": 1, "-A": 2.5, "-C": 2.5}],
    ),
    (XREAD + "costs 0 = 0/1 2 0>2 3 2>0 3; ccode + . * ( 0;", [M, None]),
    (XREAD + "smatrix =4 (m) 0/? 3 0/1 2 1/2 1; smatrix +m 0; sm +4 1; cc ( .;", [M, M]),
    (XREAD + "ccode ( .; costs 0;", [None, None]),
    (XREAD + DRAWING, [FORK, None]),
    ("nstates dna; xread 2 2 a AC b AG; costs . = [ag]/[13] 2; ccode ( .;", [TV, TV]),
]


@pytest.mark.parametrize(("text", "expected"), READ)
def test_reading_and_writing(text, expected):
    found = reading(text)
    assert costs(found.alignment) == expected and not found.notes
    assert reading(text, assumptions=False).alignment.step_matrices is None
    for form in ("nexus", "tnt"):
        back = rewritten(found.alignment, form)
        assert costs(back.alignment) == expected and back.cells == found.cells


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            nexus(STEPS.replace("3 1 .", "3 2 .") + "\nctype m: 1;"),
            "4: .*'m' is asymmetric: 1 to 2",
        ),
        (nexus(STEPS.replace(" 3  2", " i  2") + "ctype m: 1;"), "asymmetric: 0 to 2 costs inf"),
        (nexus("usertype m = 3 012 . 1 5 1 . 1 5 1 .; ctype m: 1;"), "4: .*triangle inequality"),
        (nexus("usertype m = 3 012 . 1 5; ctype m: 1;"), "a square of costs"),
        (nexus("usertype m = 2 01 . x x .; ctype m: 1;"), "'x' for a cost"),
        (nexus("usertype m = 2 00 . 2 2 .; ctype m: 1;"), "'0' twice"),
        (nexus("usertype m cstree = ((1)0; ctype m: 1;"), "one tree of states"),
        (nexus("usertype m = 2 01 . 2 2 .; ctype m: 1;"), "2: 'c' has the state '2' at site 1"),
        (dna("ACGT", more="pset gapmode=newstate;"), "'b' has the state '-' at site 2"),
        (dna("ACGR"), "'R', which is no single state"),
        (XREAD + "ccode ( 0;\ncosts 0 = 0>1 2;", "3: .*asymmetric"),
        (XREAD + "ccode ( 0; costs 0 = 0/2 3;", "triangle inequality"),
        (XREAD + "ccode ( 0; costs 0 = 0-2 3;", "no cost such as"),
        (XREAD + "smatrix +1 0;", "no smatrix is named"),
        (XREAD + "cstree 0 = 0-1 2;", "does not link"),
    ],
)
def test_bad_matrices(text, message):
    with pytest.raises(DataError, match=f"{message}.*; "):
        reading(text)


def test_costs_without_their_switch_are_noted():
    found = reading(XREAD + "costs 1 = 0>1 9;")
    assert found.alignment.step_matrices is None and "'ccode ( 1;' would" in found.notes


def test_matrices_follow_their_sites():
    plain, costed = reading(XREAD).alignment, reading(READ[0][0]).alignment
    matrix = join([plain, costed, reading(dna("ACGT")).alignment], "xyz")
    assert costs(matrix.alignment) == [None, None, M, None, TV, TV]
    assert costs(matrix.with_sites(np.arange(6) % 2 == 0).alignment) == [None, M, TV]
    assert matrix.with_sites(np.arange(6) < 2).alignment.step_matrices is None
    assert costs(matrix.alignment.with_ordering(np.arange(6) == 2)) == [None] * 4 + [TV, TV]
    for form in ("nexus", "tnt"):
        assert costs(rewritten(matrix, form).alignment) == costs(matrix.alignment)


def test_states_that_get_new_symbols_keep_their_costs():
    text = nexus("usertype m = 3 aAb . 2 3 2 . 1 3 1 .; ctype m: 1;", "a aa b Ab")
    found = reading(text.replace("format", 'format respectcase symbols="aAb"'))
    for form in ("nexus", "tnt"):
        assert costs(rewritten(found.alignment, form).alignment) == [M, None]


def test_two_files_must_have_the_same_costs():
    sources = [source_of(XREAD + "ccode ( 0;" + own) for own in ("costs 0 = 0/1 2;", "")]
    with pytest.raises(DataError, match="different step matrices"):
        read.read_alignments(sources, SymbolPolicy())


def test_uninformative_sites_against_every_tree():
    """Five taxa have 15 trees: ((a,b),c,(d,e)), for each order of them."""
    rng, kinds = random.Random(1), set()
    for _ in range(40):
        points = np.array([rng.sample(range(4), 2) for _ in range(4)])
        table = np.abs(points[:, None] - points).sum(axis=2) + 1 - np.eye(4, dtype=int)
        cells = [rng.choice(["0", "0", "0", "1", "2", "12", "03", "0123"]) for _ in range(5)]
        rows = " ".join(f"t{at} {{{cell}}}0" for at, cell in enumerate(cells))
        listed = " ".join(map(str, table.ravel()))
        alignment = reading(nexus(f"usertype m = 4 0123 {listed}; ctype m: 1;", rows)).alignment
        leaves = [table[list(map(int, cell))].min(axis=0) for cell in cells]
        best = min(
            ((a + b + table).min(axis=1) + c + (d + e + table).min(axis=1)).min()
            for a, b, c, d, e in permutations(leaves)
        )
        kinds.add(is_uninformative := best == sum(leaves).min())
        assert (0 in variation.uninformative_sites(alignment)) == is_uninformative
    assert len(kinds) == 2
