import pytest

from parstools.errors import DataError
from parstools.formats import read
from parstools.formats.alignments.sites import parse_sites
from parstools.formats.alignments.symbols import SymbolPolicy

from harness import source_of

DATA = """#NEXUS
begin data; dimensions ntax=2 nchar=6; charlabels u v 'w w' x y z;
matrix a 012012 b 1(01)1111; end;
"""
XREAD = "xread 6 2 a 012012 b 111111;\n"


def block(name, text):
    return f"{DATA}begin {name};\n{text}\nend;\n"


def assumed(text, **policy):
    found = read.read_alignment(source_of(text), SymbolPolicy(**policy))
    weights = [1] * 6 if found.weights is None else found.weights.tolist()
    ordered = [] if found.ordered is None else (found.ordered.nonzero()[0] + 1).tolist()
    return weights, ordered


@pytest.mark.parametrize(
    ("text", "sites"),
    [
        (r"1-3,5 7-.\2", [1, 2, 3, 5, 7, 9]),
        ("2 - 4 , 3", [2, 3, 4]),
        (r"ALL\4", [1, 5, 9]),
        (".", [9]),
        ("", []),
        ("leg count,a-b", [1, 2]),
        ("LEG_COUNT x-z", [1, 3, 4, 5]),
        ("x - z", [3, 4, 5]),
        ("1", [1]),
        ("'1'", [6]),
    ],
)
def test_site_lists(text, sites):
    names = ["leg count", "a-b", "x", "y", "z", "1", "d", "d", "e"]
    assert (parse_sites(text, 9, names) + 1).tolist() == sites


@pytest.mark.parametrize("text", ["0", "10", "5-2", r"1-5\0", "1-", "-3", "nose", "d", "1.5"])
def test_bad_site_lists(text):
    with pytest.raises(DataError):
        parse_sites(text, 9, [*"abcddefgh"])


ONES = [1] * 6


@pytest.mark.parametrize(
    ("text", "weights", "ordered"),
    [
        (block("assumptions", "wtset * w = 2: 1-2, 0.5: 5 z;"), [2, 2, 1, 1, 0.5, 0.5], []),
        (block("assumptions", "wtset w = 2: all; typeset t = dollo: 1;"), ONES, []),
        (block("assumptions", "wtset *w (vector) = 1 2 3 4 5 10;"), [1, 2, 3, 4, 5, 10], []),
        (block("assumptions", "wtset * w (vector notokens) = 123 450;"), [1, 2, 3, 4, 5, 0], []),
        (block("assumptions", "exset * e (vector) = 100001;"), [0, 1, 1, 1, 1, 0], []),
        (block("assumptions", "exset * e = 1; EXSET * UNTITLED = ;"), ONES, []),
        (
            block("sets", r"charset third = 3-.\3; charset both = 1 Third;")
            + "begin assumptions; exset * e = both; end;",
            [0, 1, 0, 1, 1, 0],
            [],
        ),
        (
            block(
                "assumptions", "TYPESET * U (CHARACTERS = 'vector (2)') = unord: 1 -  4, ord: 5 .;"
            ),
            ONES,
            [5, 6],
        ),
        (block("assumptions", "typeset * t = unord: 1-4, ord: remainder;"), ONES, [5, 6]),
        (
            block("assumptions", "options deftype=ord polytcount=minsteps; typeset *t=unord:1-3;"),
            ONES,
            [4, 5, 6],
        ),
        (
            block("assumptions", "usertype m = 2 0 1 . 1 2 .; typeset * t = m: 1; exset * e = 1;"),
            [0, 1, 1, 1, 1, 1],
            [],
        ),
        (block("assumptions", "ancstates * a = ?: all;"), ONES, []),
        (DATA.replace("matrix", "eliminate 2-3; matrix"), [1, 0, 0, 1, 1, 1], []),
        (
            block("paup", "ctype ord: 'w w'; wts 3: 1; excl 4-6; include 5; hs; include all;"),
            [3, 1, 1, 0, 1, 0],
            [3],
        ),
        (block("paup", "wtset w = 2: all; assume wtset=w; set maxtrees=9;"), [2] * 6, []),
        (block("mrbayes", "ctype ordered: 1 2; lset rates=gamma; mcmcp ngen=9;"), ONES, [1, 2]),
        (XREAD + "ccode + 0.1 * /3 4. * ] 2; proc /;", [1, 1, 0, 1, 3, 3], [1, 2]),
        (XREAD + "cc +.; cc -[/1 0 -]/2 1 +[/2 5; piwe-;", [1, 0, 1, 1, 1, 2], [3, 4, 5, 6]),
    ],
)
def test_assumptions_are_read(text, weights, ordered):
    assert assumed(text) == (weights, ordered)
    assert assumed(text, assumptions=False) == (ONES, [])


@pytest.mark.parametrize(
    "text",
    [
        block("assumptions", "usertype m = 2 0 1 . 1 2 .; typeset * t = m: 1;"),
        block("assumptions", "typeset * t = dollo.up: 1;"),
        block("assumptions", "options deftype=irrev;"),
        block("assumptions", "options mstaxa=polymorph;"),
        block("assumptions", "ancstates * a = 0: all;"),
        block("assumptions", "wtset * w = -1: 1;"),
        block("assumptions", "wtset * w = 2: 7;"),
        block("assumptions", "wtset * w (vector) = 1 2;"),
        block("assumptions", "charset c = c; exset * e = c;"),
        block("assumptions", "typset * t = ord: 1;"),
        block("sets", "exst * e = 1;"),
        block("paup", "exe more.nex;"),
        block("paup", "reweight;"),
        block("mrbayes", "ctpye ordered: 1;"),
        block("paup", "pset goloboff=yes gk=-1;"),
        block("paup", "pset mstaxa=variable;"),
        block("paup", "hsearch; exclude 1; hsearch;"),
        XREAD + "ccode + 6;",
        XREAD + "ccode =2 0;",
        XREAD + "costs 0 = 0>1 2; ccode ( 0;",
        XREAD + "taxcode - 2;",
        XREAD + "ancstates +0;",
        XREAD + "cocde + 0;",
        XREAD + "xgroup =0 (g) len 0 <10; ccode ] {g};",
        XREAD + "proc more.tnt;",
        "xpiwe=;" + XREAD,
    ],
)
def test_what_cannot_be_honoured_is_an_error(text):
    with pytest.raises(DataError, match=r":\d+: .*; ") as error:
        assumed(text)
    assert "--no-assumptions" not in str(error.value)  # which would drop the others too
    assert assumed(text, assumptions=False) == (ONES, [])


@pytest.mark.parametrize(
    "text",
    [
        block("assumptions", "options gapmode=newstate;").replace("012012", "01201-"),
        "nstates gaps; xread 2 2 a A- b AC;",
    ],
)
def test_a_file_can_make_the_gap_a_state(text):
    for honoured in (True, False):
        found = read.read_alignment(source_of(text), SymbolPolicy(assumptions=honoured))
        assert ("-" in found.alphabet.states) == honoured


@pytest.mark.parametrize(
    ("wrong", "advice", "mended"),
    [
        ("ctype dollo: 2;", "change it to ord or unord", "ctype unord: 2;"),
        ("pset mstaxa=polymorph;", "change it to MSTAXA=uncertain", "pset mstaxa=uncertain;"),
        ("pset goloboff gk=-2;", "write a number above -1", "pset goloboff gk=3;"),
    ],
)
def test_advice_keeps_the_other_assumptions(wrong, advice, mended):
    with pytest.raises(DataError, match=f":6: .*; {advice}"):
        assumed(block("paup", f"ctype ord: 1; weights 2: 3;\n{wrong}"))
    expected = ([1, 1, 2, 1, 1, 1], [1])
    assert assumed(block("paup", f"ctype ord: 1; weights 2: 3;\n{mended}")) == expected


def test_symbols_give_the_order_of_states():
    text = DATA.replace("matrix", 'format symbols="2 5 0 1"; matrix')
    assert read.read_alignment(source_of(text), SymbolPolicy()).alphabet.states == [*"2501"]


def test_two_files_must_assume_the_same():
    weighted = block("assumptions", "wtset * w = 2: 1;")
    both, sizes = read.read_alignments([source_of(weighted), source_of(weighted)], SymbolPolicy())
    assert both.weights[0] == 2 and sizes == [2, 2]
    for texts in ([weighted, DATA], [DATA, weighted]):
        with pytest.raises(DataError, match=r"different weights.*make them agree"):
            read.read_alignments(list(map(source_of, texts)), SymbolPolicy())
