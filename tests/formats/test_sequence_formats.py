import io
import random
import string

import dendropy
import pytest
from Bio import AlignIO

from parstools.errors import DataError
from parstools.formats import read
from parstools.formats.alignments.symbols import SymbolPolicy

from harness import fasta_of, real_data, source_of
from readings import reading


def alignment(text, **policy):
    return read.read_alignment(source_of(text), SymbolPolicy(**policy))


def cells(text, **policy):
    return reading(text, **policy).cells


def nexus(form, matrix, size="ntax=2 nchar=4", before=""):
    head = f"#NEXUS\nbegin data;\ndimensions {size};\nformat {form};"
    return f"{head}{before}\nmatrix\n{matrix}\n;\nend;\n"


def random_rows(seed, height=7, width=137):
    rng = random.Random(seed)
    return {f"s{row}_{'x' * row}": "".join(rng.choices("ACGT", k=width)) for row in range(height)}


@pytest.mark.parametrize(
    "name", ["phylip", "phylip-sequential", "phylip-relaxed", "nexus", "clustal", "stockholm"]
)
@pytest.mark.parametrize(("height", "width"), [(1, 5), (2, 50), (3, 150), (7, 13370)])
def test_what_biopython_writes(name, height, width):
    rows = random_rows(width, height, width)
    fasta = "".join(f">{key}\n{row}\n" for key, row in rows.items())
    out = io.StringIO()
    AlignIO.convert(io.StringIO(fasta), "fasta", out, name, "DNA")
    assert cells(out.getvalue()) == rows


@pytest.mark.parametrize("seed", range(40))
def test_every_phylip_dialect(seed):
    rng = random.Random(seed)
    strict, interleaved, wrap = seed & 1, seed & 2, rng.choice([7, 30, 60, 200])
    letters = string.ascii_lowercase + ("  _" if strict else "_/|")
    rows = {
        f"q{''.join(rng.choices(letters, k=rng.randint(0, 8 if strict else 30)))}{row}": text
        for row, text in enumerate(random_rows(seed, rng.randint(2, 6), 60).values())
    }
    lines = [
        [
            ("" if start else f"{name:10}" if strict else name + " ") + row[start : start + wrap]
            for start in range(0, 60, wrap)
        ]
        for name, row in rows.items()
    ]
    body = "\n".join(line for group in (zip(*lines) if interleaved else lines) for line in group)
    assert cells(f" {len(rows)} 60\n{body}\n") == rows


AB = {"a": "ACGT", "b": "ACGA"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2 4\na\u00a0\u00a0ACGT\nb ACGA\n", AB),
        (nexus("datatype\u00a0=\u00a0dna", "a\u00a0ACGT\nb ACGA"), AB),
        ("2 4\nTenlettersAC GT\nTenlittersAC GA\n", {"Tenletters": "ACGT", "Tenlitters": "ACGA"}),
        (nexus("datatype=dna,gap=-", "a ACGT\nb ACGA").replace("NEXUS", "NEXUS by hand"), AB),
        ("2 4\na\nACGT\nb\nAC\nGA\n", AB),
        ("2 4 I\na AC\nb AC\n\na GT\nb GA", AB),
        ("2 4\nlong pond frog  ACGT\nb\tACGA\n", {"long pond frog": "ACGT", "b": "ACGA"}),
        ("2 4\nGöttingen1ACGT\nb         ACGA\n", {"Göttingen1": "ACGT", "b": "ACGA"}),
        ("2 3\n1 0{01}1\n2 01?\n", {"1": "0{01}1", "2": "01?"}),
        (nexus("datatype=dna", "a ACGT b acga"), AB),
        (nexus("datatype=rna", "a\nAC\nGU\nb\nA C [x;[y]'] G A"), AB),
        (nexus("datatype=dna interleave", "a AC [2]\nb AC\n\nB GA\na GT"), AB),
        (nexus("datatype=dna", "a AC\nb AC\n\na GT\nb GA"), AB),
        (nexus("datatype=dna matchchar=. interleave=no", "a ACGT\nb ...A"), AB),
        (nexus("datatype=dna nolabels", "ACGT ACGA", before="taxlabels a b;"), AB),
        (nexus("nolabels interleave", "AC\nAC\nGT\nGA", before="taxlabels a b;"), AB),
        (nexus("transpose", "w AA\nx CC\ny GG\nz TA", before="taxlabels a b;"), AB),
        (nexus("transpose nolabels", "AA CC GG TA", before="taxlabels a b;"), AB),
        (
            nexus("datatype=dna", "'it''s; [a]' ACGT\n5'end ACGA"),
            {"it's; [a]": "ACGT", "5'end": "ACGA"},
        ),
        (nexus('missing=n gap=* symbols="0\u00a01"', "a 01N*\nb 0n11"), {"a": "01??", "b": "0?11"}),
        (
            nexus('symbols="0~3" equate="a=(01) B={2 3} c=1"', "a aBc0\nb A{0~2}(0,3)(1&2)"),
            {"a": "{01}{23}10", "b": "{01}{012}{03}{12}"},
        ),
        (nexus('respectcase symbols="aAbX"', "a aAbX\nb AAaa"), {"a": "aAbX", "b": "AAaa"}),
        (nexus('symbols="ab"', "a aAbB\nb AAaa"), {"a": "AABB", "b": "AAAA"}),
        (nexus("datatype=protein", "a ACGT\nb ACGN"), {"a": "ACGT", "b": "ACGN"}),
        (
            nexus("datatype=mixed(DNA:1-3,Standard:4)", "a ARN0\nb AUC1"),
            {"a": "A{AG}?0", "b": "ATC1"},
        ),
        ("mxram 10; nstates dna;\nxread 'a; b' 4 2\na ACGT\nb acga\n;\nproc /;\njunk", AB),
        (
            "xread 4 2\n&[dna]\na AR\nb AN\n& [num]\nb 0[01]\n;",
            {"a": "A{AG}??", "b": "A?0{01}"},
        ),
        ("nstates prot; xread\n2 2\na AN\nb CN;", {"a": "AN", "b": "CN"}),
        ("CLUSTAL W\n\na AC 2\nb AC 2\n  **\n\na GT 4\nb GA 4\n  *\n", AB),
        ("# STOCKHOLM 1.0\n#=GF x\na\tAC.T\nb ACGa\n//\n", {"a": "AC?T", "b": "ACGA"}),
        (">a\nAC GT\n;note\n\n\ufeff>b x\nac\u00a0ga", AB),
        (">a\n+-+\n>b\n+?-\n", {"a": "+-+", "b": "+?-"}),
        (">a\nYYN\n>b\nNY?\n", {"a": "YYN", "b": "NY?"}),
        (">a\nABD\n>b\nBBA\n", {"a": "ABD", "b": "BBA"}),
    ],
)
def test_dialects(text, expected):
    assert cells(text) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1000000000 5000\na ACGT\n", "would need 5,100.0 GB"),
        ("3 4\na ACGT\nb ACGA\n", "2 rows, but the header says 3"),
        ("2 4\na ACGT\nb ACGA\nc ACGA\n", "3 rows, but the header says 2"),
        ("2 4\na ACGT\nb ACG\n", ":3: 'b' has 3 sites, but the header says 4"),
        ("2 4\na ACGTACGTACGT\nb ACGTACGTACGA\n", "'a' has 12 sites"),
        ("2 4\na ACGT\nb ACGA\n2 4\na ACGT\nb ACGA\n", ":4: a second data set"),
        ("2 5\nA CG\nT AA\nC GG\nT CC\n", "both as interleaved and as sequential"),
        ("2 5\nisolate_01A ACGT\nisolate_02C ACGT\n", "'isolate_01A' has 4 sites"),
        (nexus("missing=(", "a 0101\nb 0(01)01"), "MISSING"),
        ("2 4 W\nWEIGHTS 1101\na ACGT\nb ACGA\n", "options 'W'"),
        (nexus("", "a ACGT", "ntax=1000000000 nchar=9"), "would need"),
        (nexus("", "a ACGT\nb ACG"), ":7: 'b' has 3 sites"),
        (nexus("", "a AC\nG\nbeta AC\nGT"), "'a' has 3 sites"),
        (nexus("", "a ACGT\na ACGT"), "'a' is repeated"),
        (nexus("", "a ACGT"), "1 row, but"),
        (nexus("interleave", "a AC\nb AC\na GT\nc GA"), ":9: 'c' is not among"),
        (nexus("matchchar=.", "a A.GT\nb ACGA"), "no row above"),
        (nexus("", "a ACGT\nb ...A"), "--dots"),
        (nexus('symbols="01"', "a 0101\nb 0121"), "'b' has '2' at site 3; the SYMBOLS"),
        (nexus("datatype=continuous", "a 1234\nb 1234"), "DATATYPE=continuous"),
        (nexus("datatype=continuous", "a 1.5 2 3 4\nb 1 2 3 4"), "DATATYPE=continuous"),
        (nexus("tokens", "a 1 2 3 4\nb 1 2 3 4"), "TOKENS"),
        (nexus("statesformat=count", "a 1234\nb 1234"), "STATESFORMAT"),
        (nexus("", "a ACGT\nb ACGA; matrix a ACGT\nb ACGA"), "second MATRIX"),
        ("#NEXUS\nbegin trees; tree t = (a,b); end;", "no MATRIX"),
        ("nstates cont; xread 1 1 a 1.5;", "'cont' is not read"),
        ("xread 4 2\n&[dna]\na AC\nb ACG\n;", "'b' has 3 sites"),
        ("xread 4 2\n&[dna]\na AC\nb AC\n;", "header says 4"),
        ("# STOCKHOLM 1.0\na AC\n//\n# STOCKHOLM 1.0\na AC\n//\n", "several alignments"),
        ("CLUSTAL W\n\n", "no rows"),
        (nexus("", "a 0101\nb 0101", before="title x\neliminate 1;"), "no ';' before ELIMINATE"),
        ("CLUSTAL W\n\na ACGT\nb ACG\n", "not valid Clustal"),
        (fasta_of(["0101", "01N1"]), "'s1' has 'N' at site 3"),
        (fasta_of(["RYRYKMSWAC", "RYRYKMSWAE"]), "'s1' has 'E' at site 10"),
        (fasta_of(["0101", "0{01"]), "unclosed '{' at site 2"),
        ("my samples, 2021\n>a\nACGT\n", "text before"),
    ],
)
def test_errors_name_the_cause(text, message):
    with pytest.raises(DataError, match=message):
        alignment(text)


def test_the_header_can_name_the_layout():
    body = "\nA CG\nT AA\nC GG\nT CC\n"
    assert cells("2 5 I" + body) == {"A": "CGCGG", "T": "AATCC"}
    assert cells("2 5 S" + body) == {"A": "CGTAA", "C": "GGTCC"}


@pytest.mark.parametrize(
    "text",
    [
        "3 8\nalpha ACGT\nbeta  ACGA\ngamma ACGA\n\nACGT\nACGT\nACGT",
        "2 8\nalpha     ACGT\nACGT\nbeta      ACGA\nACGT",
        nexus("", "a ACGT\nb ACGA").removesuffix(";\n"),
        "xread 'x' 4 2\na 0101\nb 0111\n;",
        "# STOCKHOLM 1.0\na AC\nb AC\n\na GT\nb GA\n//",
    ],
)
def test_input_cut_anywhere_is_an_error(text):
    assert cells(text)
    for size in range(len(text)):
        with pytest.raises(DataError):
            alignment(text[:size])


def test_site_names():
    labels = "charstatelabels 1 lip / thin thick, 3 'spire, shape' / a, 4 / b;"
    found = alignment(nexus("", "a 0101\nb 0111", before=labels))
    assert found.site_names == ["lip", "2", "spire, shape", "4"]
    found = alignment(nexus("", "a 0101\nb 0111", before="charlabels w _ 'y y';"))
    assert found.site_names == ["w", "2", "y y", "4"]
    found = alignment("xread 2 1 a 01; cnames {0 lip thin thick; {1 spire;; proc/;")
    assert found.site_names == ["lip", "spire"]


def test_each_file_has_its_own_first_row():
    def last_row(texts, **policy):
        found, _ = read.read_alignments(list(map(source_of, texts)), SymbolPolicy(**policy))
        return bytes(found.row(3).tolist())

    first = nexus("matchchar=.", "a ACGT\nb ...A")
    assert last_row([first, nexus("matchchar=!", "c TTTT\nd .!!A".replace(".", "C"))]) == b"CTTA"
    assert last_row([first, fasta_of(["TTTT", "...A"])], dots="match") == b"TTTA"
    with pytest.raises(DataError, match="--dots"):
        last_row([fasta_of(["A.GT", "ACGT"]), fasta_of(["TTTT", "...A"])])
    with pytest.raises(DataError, match="different kinds"):
        last_row([nexus(f"datatype={kind}", "a ACGT\nb ACGT") for kind in ("dna", "protein")])


def test_a_matrix_larger_than_a_chunk():
    rows = random_rows(1, 40, 30000)
    body = "\n".join(f"{name} {row}" for name, row in rows.items())
    assert cells(f"40 30000\n{body}") == rows
    assert cells(nexus("", "[a;b]" + body, "ntax=40 nchar=30000")) == rows


@pytest.mark.parametrize("name", ["Zanol2014.nex", "Zhu2013.nex"])
def test_real_nexus_equals_dendropy(name):
    text = real_data(name).read_text()
    block = text[: text.upper().index("END;") + 4]
    matrix = dendropy.StandardCharacterMatrix.get(
        data=block, schema="nexus", preserve_underscores=True
    )

    def spelled(state):
        if state.symbol:
            return state.symbol.replace("-", "?")
        return "{" + "".join(sorted(state.fundamental_symbols)) + "}"

    expected = {taxon.label: "".join(map(spelled, matrix[taxon])) for taxon in matrix}
    assert cells(text) == expected
    assert all(set(tree.leaf_names) == set(expected) for tree in read.read_trees(source_of(text)))


@pytest.mark.parametrize(
    ("text", "held"),
    [
        (",a,b\na,0,1\nb,1,0\n", "distances"),
        ('"","X7","a.b"\n"7",0,1\n"a-b",1,0\n', "distances"),
        ("a\tb\na\t0\t1\nb\t1\t0\n", "distances"),
        ("1\t2\n1\t0\t1\n2\t1\t0\n", "distances"),
        ("a\ta\t0\na\tb\t1\n", "distances"),
        ("a\tb\t3\na\tc\t1\n", "distances"),
        ("id,1,2\n1,1,0\n2,1,1\n", "alignment"),
        ("id,x,y\n1,0,1\n2,3,1\n3,0,2\n", "alignment"),
        ("Ward 4,,\n,,\nid,a,b\na,0,1\nb,1,0\n", "distances"),
        ("id,1,2\na,1,0\nb,1,1\n", "alignment"),
        ("id,legs,2020\na,1,0\nb,1,1\n", "alignment"),
        (";" * 60 + "\nid;x\na;1\n", "alignment"),
        ("#NEXUS begin trees; tree t = (a,b); end;", "trees"),
        ("#NEXUS begin trees; tree t = (a,b); end; begin data;", "alignment"),
        ("[&R] (a,b);", "trees"),
    ],
)
def test_what_a_file_holds(text, held):
    assert read.holds(source_of(text)) == held


def test_a_header_longer_than_a_chunk():
    names = [f"sample_number_{index}" for index in range(100000)]
    header, zeros = "id\t" + "\t".join(names) + "\n", "\t0" * len(names) + "\n"
    assert read.holds(source_of(header + names[0] + zeros + names[1] + zeros)) == "distances"
    assert read.holds(source_of(header + "a" + zeros + "b" + zeros)) == "alignment"
