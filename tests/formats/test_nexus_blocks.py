"""NEXUS as systematists have it: several blocks, labels, sets, scripts and deleted taxa."""

import pytest

from parstools.errors import DataError

from readings import reading, trees_and_notes

TAXA = "#NEXUS\nbegin taxa; dimensions ntax=5; taxlabels a b c 'd d' e; end;\n"
MORPH = """begin characters; title 'the skull'; dimensions nchar=4; format symbols="012N";
matrix e 0001 a 0000 b 0110 c 01N- d_d 0021; end;
"""
GENE = """begin characters; title coi; dimensions ntax=4 nchar=3; format datatype=dna;
matrix D_D ANR a AC- b ACG c ATG; end;
"""
ONE, TWO = TAXA + MORPH, TAXA + MORPH + GENE


def block(name, text):
    return f"begin {name};\n{text}\nend;\n"


def test_blocks_are_joined_by_taxon_and_keep_their_own_symbols():
    found = reading(TWO)
    assert found.cells == {
        "e": "0001???",
        "a": "0000AC?",
        "b": "0110ACG",
        "c": "01N?ATG",
        "d d": "0021A?{AG}",
    }
    assert found.charsets == {"the skull": [1, 2, 3, 4], "coi": [5, 6, 7]}
    assert "joined 2 blocks" in found.notes and "of the 5 taxa, one block has only 4" in found.notes
    assert reading(TWO, gaps="state").cells["d d"] == "0021A{ACGT}{AG}"


def test_blocks_of_one_kind_stay_that_kind():
    found = reading(TAXA + GENE + GENE)
    assert found.alignment.alphabet.kind == "dna" and list(found.charsets) == ["coi", "coi2"]


def test_a_stray_symbol_is_found_in_its_own_block():
    with pytest.raises(DataError, match="'b' has '1' at site 7; that is no symbol of DNA"):
        reading(TWO.replace("b ACG", "b AC1"))


def test_a_minus_that_is_a_state_does_not_make_other_gaps_states():
    signs = 'dimensions ntax=2 nchar=1; format symbols="+-" gap=*; matrix a + b -;'
    assert reading(TAXA + GENE + block("characters", signs)).cells["a"] == "AC?+"


@pytest.mark.parametrize(
    ("text", "weights", "ordered", "is_guess"),
    [
        ("link characters = the_skull; wtset * w = 2: 1 .;", [2, 1, 1, 2, 1, 1, 1], [], False),
        ("link characters = coi; exset * x = all;", [1, 1, 1, 1, 0, 0, 0], [], False),
        (
            "wtset * w (characters = 'the skull') = 2: 1; wtset * w (characters=coi vector) = 345;",
            [2, 1, 1, 1, 3, 4, 5],
            [],
            False,
        ),
        ("link characters='the skull'; options deftype=ord;", [1] * 7, [1, 2, 3, 4], False),
        ("options deftype=unord; typeset * t (characters=coi) = ord: all;", [1] * 7, [], False),
        ("exset * x = 1;", [1, 1, 1, 1, 0, 1, 1], [], True),
        (
            "charset jaw (characters = 'the skull') = 2-3; exset * x (characters=coi) = jaw 3;",
            [1, 0, 0, 1, 1, 1, 0],
            [],
            False,
        ),
    ],
)
def test_assumptions_go_with_their_own_block(text, weights, ordered, is_guess):
    found = reading(TWO + block("assumptions", text))
    assert (found.weights, found.ordered) == (weights, ordered)
    assert ("does not say which block" in found.notes) == is_guess


def test_assumptions_between_blocks_are_about_the_first():
    found = reading(ONE + block("assumptions", "exset * x = .; options gapmode=newstate;") + GENE)
    assert found.weights == [1, 1, 1, 0, 1, 1, 1] and "does not say" not in found.notes
    assert (found.cells["c"], found.cells["a"]) == ("01N-ATG", "0000AC?")


def test_an_ordered_block_keeps_its_order_of_states():
    def matrix(symbols, types):
        data = f'dimensions ntax=2 nchar=1; format symbols="{symbols}"; matrix a 0 b 2;'
        return block("data", data) + block("paup", f"ctype {types}: 1;")

    assert reading(matrix("012", "unord") + matrix("021", "ord")).alignment.alphabet.states[:2] == [
        "0",
        "2",
    ]
    with pytest.raises(DataError, match="different orders"):
        reading(matrix("012", "ord") + matrix("021", "ord"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TWO + block("sets", "link characters=cytb; charset x = 1;"), "no block .* TITLE 'cytb'"),
        (ONE + block("data", "dimensions ntax=1 nchar=1; matrix z 0;"), "shares no taxon"),
        (ONE + block("paup", "delete z;"), "no taxon or set is named 'z'"),
        (ONE + block("paup", "delete all;"), "deletes every taxon"),
        (ONE + block("paup", "taxset t = t; delete t;"), "defined by itself"),
        (ONE.replace("0110", "0190") + block("paup", "exclude uninf;"), "'9' at site 3; the SYMB"),
        (ONE.replace("b 0110", "\nb 0[01]10\n"), r"\[01\] is a comment in NEXUS"),
        (ONE.replace("b 0110", "b sapiens 0110"), "'sapiens' counts as sites of 'b'"),
        (ONE + "begin paup; end\nbegin sets; end;", "END has no ';'"),
        (ONE + "ctype ord: 1;", "outside any block; put it between"),
    ],
)
def test_errors_name_the_cause(text, message):
    with pytest.raises(DataError, match=message):
        reading(text)


@pytest.mark.parametrize(
    ("script", "kept"),
    [
        ("delete a 'd d';", "e b c"),
        ("del 1 3-4 / prune;", "e b"),  # by the order of TAXLABELS, not that of the rows
        ("taxset out = A D_D; taxset more = out 5; delete more; undelete a;", "a b c"),
        ("delete a; delete b / only;", "e a c d d"),
        ("delete all; restore a b;", "a b"),
        ("restore b c/only;", "b c"),
        ("taxset t (vector) = 01100; delete t; hsearch; undelete all;", "e a d d"),
    ],
)
def test_deleted_taxa(script, kept):
    found = reading(ONE + block("paup", script))
    assert " ".join(found.cells) == kept and "which the file deletes" in found.notes
    assert found.cells.items() <= reading(ONE).cells.items()
    assert len(reading(ONE + block("paup", script), assumptions=False).cells) == 5


@pytest.mark.parametrize(
    ("script", "weights"),
    [
        ("exclude uninf;", [0, 1, 0, 1]),
        ("exclude constant;", [0, 1, 1, 1]),
        ("ctype ord: 3; exclude uninf;", [0, 1, 1, 1]),
        ("delete b; exclude uninf;", [0, 0, 0, 0]),
        ("exclude uninf; delete b;", [0, 1, 0, 1]),
        ("charset dull = uninf; delete b; weights 2: dull;", [2, 1, 2, 1]),
        ("exclude gapped;", [1, 1, 1, 0]),
        ("charset constant = 2; exclude constant;", [1, 0, 1, 1]),
    ],
)
def test_sets_that_depend_on_the_data(script, weights):
    assert reading(ONE + block("paup", script)).weights == weights


def test_charsets_are_listed_unless_they_cannot_be_read():
    sets = r"charset Odd = 1-.\2; charset both = odd 2; charset far = 9; charset f = a.phy: 1-2;"
    for honoured in (True, False):
        found = reading(ONE + block("sets", sets), assumptions=honoured)
        assert found.charsets == {"Odd": [1, 3], "both": [1, 2, 3]}
        assert "far" not in found.alignment.charsets


def test_sets_of_one_name_are_united():
    sets = "charset first (characters=coi) = 1; charset first (characters='the skull') = 1;"
    assert reading(TWO + block("sets", sets)).charsets["first"] == [1, 5]


@pytest.mark.parametrize(
    "labels",
    [
        "charstatelabels 1 eye / _ 'very big' and/or, 2 / no;",
        "charlabels eye; statelabels 1 _ 'very big' and/or, 2 no,;",
    ],
)
def test_state_labels(labels):
    data = f'dimensions ntax=2 nchar=3; format symbols="2 0 5 7"; {labels} matrix a 220 b 022;'
    apart = data.replace(labels, "")
    for text in (block("data", data), block("data", apart) + block("characters", labels)):
        found = reading(text).alignment
        assert found.site_names == ["eye", "2", "3"] and found.alphabet.states == ["2", "0", "5"]
        assert found.state_labels == [["", "very big", "and/or"], ["no", "", ""], ["", "", ""]]


def test_labels_alone_go_to_the_matrix_of_their_size():
    found = reading(TWO + block("characters", "dimensions nchar=4; charstatelabels 2 eye / a b;"))
    assert found.alignment.site_names[:3] == ["1", "eye", "3"]
    assert found.alignment.state_labels[1][:3] == ["a", "b", ""]
    assert "skipped" in reading(ONE + block("characters", "dimensions nchar=9;")).notes


@pytest.mark.parametrize(
    ("text", "note"),
    [
        (block("paup", "outgroup a; outgroup b;"), ""),
        (block("mrbayes", "constraint c = a b;"), "the constraint on line 6 is not enforced"),
        (block("asumptions", "exset * x = 1;"), "the EXSET on line 6 is not applied"),
        (block("paup", "log start; set maxtrees=9; hs; contree; savet; q;"), ""),
        (block("mrbayes", "lset nst=6; unlink shape=(all); mcmcp ngen=9; sump; sumt;"), ""),
        (block("assumptions", "options polytcount=maxsteps mstaxa=polymorph;"), ""),
        ("begin macclade; v 3.0;\n0110&/0\n0\nEND;\n" + block("notes", "text 'é';"), ""),
    ],
)
def test_what_changes_no_cell_or_weight(text, note):
    found = reading((ONE + text).encode("latin-1"))
    assert found.cells == reading(ONE).cells and found.weights == [1] * 4
    assert found.notes.startswith(note) and found.notes.count("line") == bool(note)


def test_comments_within_words():
    data = "dimen[x]sions ntax=3 nchar=1[0 [nested]]2; matrix\n"
    rows = "Ho[\n]m[o]o 000000[6]000000\nb 111111111111\nc[3] 000000111111;"
    found = reading(block("data", data + rows))
    assert found.cells == {"Homo": "0" * 12, "b": "1" * 12, "c": "0" * 6 + "1" * 6}
    spaced = block("data", "dimensions ntax=2 nchar=2; matrix\na[1]01\nb[2]11\n;")
    assert reading(spaced).cells == {"a": "01", "b": "11"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (TAXA + block("trees", "tree t = (A,(D_d,[x]B[y]));"), ["(a,('d d',b));"]),
        (TAXA + block("trees", "translate X A, y 'D D'; tree t = (x,Y,3);"), ["(a,'d d',c);"]),
        (block("trees", "tree t = (Ab,c); tree u = (C,aB);"), ["(Ab,c);", "(c,Ab);"]),
        (block("trees", "tree t = (a,b); tree u = (A,a,B);"), ["(a,b);", "(A,a,b);"]),
        (
            block("data", "dimensions ntax=2 nchar=1; matrix Aa 0 Bb 1;")
            + block("trees", "tree t = (aa,B[x]B);"),
            ["(Aa,Bb);"],
        ),
        (
            block("taxa", "title one; taxlabels a b;")
            + block("taxa", "title two; taxlabels c d;")
            + block("trees", "link taxa = One; tree t = (2,1);"),
            ["(b,a);"],
        ),
    ],
)
def test_trees_spell_taxa_in_one_way(text, expected):
    assert trees_and_notes(text) == (expected, "")
