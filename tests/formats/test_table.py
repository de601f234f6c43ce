import random
from itertools import combinations

import pytest

from parstools.errors import DataError
from parstools.formats.alignments.symbols import SymbolPolicy
from parstools.formats.tables import characters as table

from harness import CASES, source_of


def read(*texts, **policy):
    return table.read([source_of(text) for text in texts], SymbolPolicy(**policy))[0]


def cells_of(alignment):
    """For each sample and site, the words of its states, joined by '|'."""
    alphabet = alignment.alphabet
    return [
        [
            "|".join(alphabet.states_at(site)[state] for state in alphabet.sets[code])
            for site, code in enumerate(alignment.row(sample))
        ]
        for sample in range(len(alignment))
    ]


def column(cells, **policy):
    rows = "".join(f"s{row}\t{cell}\tword\n" for row, cell in enumerate(cells))
    other = "1" if policy.get("kind") == "alleles" else "word"
    return read("id\tx\ty\n" + rows.replace("word", other), **policy)


@pytest.mark.parametrize(
    ("name", "names", "distances"),
    [
        ("c01_semicolon_titles.csv", ["Helix, banded", "b;2", "c", "d"], [2, 4, 4, 1, 3, 1]),
        ("c02_alleles.tsv", ["NA", "007", "7", "1e3"], [1, 2, 2, 2, 3, 1]),
    ],
)
def test_cases(name, names, distances):
    alignment = read((CASES / name).read_bytes())
    assert alignment.names == names
    assert distances == [
        sum(bool(a and b) and not {*a.split("|")} & {*b.split("|")} for a, b in zip(one, other))
        for one, other in combinations(cells_of(alignment), 2)
    ]


@pytest.mark.parametrize(
    ("cells", "policy", "expected"),
    [
        ("a,,?,NA,N/A,-,Na,none", {}, "a,,,,,,Na,none"),
        ("+,-,+/-,\u2212,?", {}, "+,-,+|-,-,"),
        ("a,-,?", {"gaps": "state"}, "a,-,"),
        ("Dark red,dark  RED,blue", {}, "Dark red,Dark red,blue"),
        ("cat's eye,cat\u2019s\xa0eye.,#DIV/0!", {}, "cat's eye,cat's eye,"),
        ("100000,1e+05,7.0", {"kind": "alleles"}, "100000,100000,7"),
        ("AA,Aa,aa", {}, "AA,Aa,aa"),
        ("1,1.0,01,2.50,2.5", {}, "1,1,1,2.50,2.50"),
        ("9007199254740993,9007199254740992", {}, "9007199254740993,9007199254740992"),
        ("1,2,2/1,1/4", {}, "1,2,1|2,1/4"),
        ("0,2,1/2", {}, "0,2,1/2"),
        ("red,blue,Red / blue,n/a,km/h", {}, "red,blue,blue|red,,km/h"),
        ("0,{01},{1 2},{0?}", {}, "0,0|1,1|2,"),
        ("12,1,2,{12},(21),[1 5]", {}, "12,1,2,12,1|2,[1 5]"),
        ("1,2,1/2,{12}", {"ambiguous": "missing"}, "1,2,,"),
        ("a,A,?,-,1,1.0,1/a", {"literal": True}, "a,A,?,-,1,1.0,1/a"),
        ("12,INF-12,0,LNF,PLOT3,NIPHEM,-,-1,*12", {"kind": "alleles"}, "12,12,,,,,,,*12"),
        ("12e45678,12E45678,INF-3000000000", {"kind": "alleles"}, "12e45678,12e45678,3000000000"),
        ("?,NA", {}, ","),
    ],
)
def test_what_a_cell_means(cells, policy, expected):
    found = cells_of(column(cells.split(","), **policy))
    assert [row[0] for row in found] == expected.split(",")


def test_numbers_come_first_and_in_numeric_order():
    alignment = column(["10", "b", "9", "-2", "1,5", "A"])
    assert alignment.alphabet.site_states == [["-2", "1,5", "9", "10", "A", "b"], ["word"]]
    assert alignment.site_names == ["x", "y"]


def test_a_table_with_nothing_called():
    assert cells_of(read("id,x\na,?\nb,NA\n")) == [[""], [""]]


@pytest.mark.parametrize(
    "text", ["FILE\tl1\tl2\na\t0\t3\nb\t1\t3\n", "id,ST,l1,l2\na,4,LNF,INF-3\nb,5,1,3\n"]
)
def test_allele_profiles_are_recognised(text):
    assert cells_of(read(text)) == [["", "3"], ["1", "3"]]


def test_a_table_of_bases_is_dna():
    alignment = read("id,p7,p9\na,A,c\nb,N,G\nc,R,\nd,C/T,T\n")
    assert cells_of(alignment) == [["A", "C"], ["", "G"], ["A|G", ""], ["C|T", "T"]]
    assert alignment.site_names == ["p7", "p9"]


def test_sources_share_one_coding_and_match_columns_by_name():
    texts = ["id,x,y\na,red,1\nb,blue,2\n", "id;y;x\na;2;RED\n"]
    alignment, sizes = table.read([source_of(text) for text in texts], SymbolPolicy())
    assert (alignment.names, sizes) == (["a", "b", "a"], [2, 1])
    assert cells_of(alignment) == [["red", "1"], ["blue", "2"], ["red", "2"]]


@pytest.mark.parametrize(
    ("texts", "policy", "message"),
    [
        (["id,x\na,1\n", "id,z\nb,1\n"], {}, "columns differ .* 'z', 'x'"),
        (["FILE,x\na,1\nb,Leeds\n"], {}, ":3: 'b' has 'Leeds' under 'x'.*--type traits"),
        (["FILE;x\na;1,200\n"], {}, "'1,200' under 'x'; that is no allele"),
        (["id,x\na," + "ACGT" * 9], {}, "write sequences as FASTA"),
        (["id,x\na,A\nb,red\n"], {"kind": "dna"}, ":3: 'b' has 'red' under 'x'"),
        (["id,x\n" + "".join(f"s{n},{n}\n" for n in range(65536))], {}, "65,535 values"),
    ],
    ids=["columns", "allele", "thousands", "sequence", "symbol", "limit"],
)
def test_errors(texts, policy, message):
    with pytest.raises(DataError, match=message):
        read(*texts, **policy)


def test_profiles_longer_than_a_chunk_come_back_cell_for_cell():
    rng = random.Random(1)
    alleles = [*map(str, range(1, 900)), "123456", "99999", "LNF", "INF-7", "0"]
    rows = [rng.choices(alleles, k=500) for _ in range(700)]
    lines = [["FILE", *(f"l{locus}" for locus in range(500))]]
    lines += [[f"s{sample}", *row] for sample, row in enumerate(rows)]
    meant = {"LNF": "", "0": "", "INF-7": "7"}
    found = cells_of(read("".join("\t".join(line) + "\n" for line in lines)))
    assert found == [[meant.get(cell, cell) for cell in row] for row in rows]


def test_any_cells_give_an_alignment_or_a_clean_error():
    rng = random.Random(2)
    parts = [*"012AC/{}()[]-+?., e²\u0663", "", "NA", "INF-", "1e999", "Total", "9" * 30]
    policies = [{}, {"literal": True}, {"gaps": "state"}, {"kind": "alleles"}, {"kind": "dna"}]
    loaded = 0
    for _ in range(1500):
        rows = [
            [name, *("".join(rng.choices(parts, k=rng.choice([1, 1, 2, 4]))) for _ in "xy")]
            for name in rng.sample(["a", "b", "1", "2", "Total"], rng.randint(1, 4))
        ]
        text = "".join("\t".join(row) + "\n" for row in [["id", "x", "y"], *rows])
        policy = rng.choice(policies)
        try:
            alignment = read(text, **policy)
        except DataError:
            continue
        loaded += 1
        # Among alleles, a column of words is about the sample.
        assert alignment.site_names == ["x", "y"] or alignment.alphabet.kind == "alleles"
        assert {len(row) for row in cells_of(alignment)} == {len(alignment.site_names)}
    assert loaded > 500
