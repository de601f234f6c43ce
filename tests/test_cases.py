"""Each awkward input in cases/ gives the result listed here, however it arrives."""

import csv
import gzip
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pytest

from harness import CASES, failure, output, real_data, table, trees_of

ABCD = ["a", "b", "c", "d"]
NUMBERED = ["NA", "007", "7", "1e3"]
PLAIN, POLYMORPHIC = [1, 3, 5, 2, 5, 3], [2, 4, 4, 1, 3, 1]
# What dnadist gives for 1 to 8 changes in 40 sites.
JUKES_CANTOR = [0.025426, 0.051745, 0.07902, 0.107326, 0.136741, 0.167358, 0.199277, 0.232616]


class Samples(NamedTuple):
    names: list
    distances: list  # 1-2, 1-3, ..., 2-3, ...
    spanning_weight: float
    length: int | None  # on ((1,2),(3,4)); a matrix has none
    options: str = ""


class Trees(NamedTuple):
    leaves: list  # of the first
    total_length: float
    count: int = 1
    labels: tuple = ()
    lengths_on_a01: tuple = ()


SAMPLES = {
    "a01_crlf.fa": Samples(ABCD, PLAIN, 6, 6),
    "a02_bom.fa": Samples(ABCD, PLAIN, 6, 6),
    "a04_descriptions.fa": Samples(ABCD, PLAIN, 6, 6),
    "a07_dots.fa": Samples(ABCD, PLAIN, 6, 6, "--dots match"),
    "a09_iupac.fa": Samples(ABCD, [1, 6, 6, 4, 0, 2], 3, 9),  # no metric: 6 > 1 + 4
    "a10_identical.fa": Samples(ABCD, [0, 0, 3, 0, 3, 3], 3, 3),
    "a11_all_n.fa": Samples(["a", "b", "d"], [1, 5, 5], 6, None, "--incomplete drop"),
    "a12_one.fa": Samples(["a"], [], 0, 0),
    "a13_two.fa": Samples(["a", "d"], [5], 5, 5),
    "p01_strict_interleaved.phy": Samples(["Pond frog", "Tenletters", "c", "d 2"], PLAIN, 6, 6),
    "p02_relaxed_interleaved.phy": Samples(
        ["long_sample_name_1", "long_sample_name_2", "c", "d"], PLAIN, 6, 6
    ),
    "n02_polymorphic.nex": Samples(ABCD, POLYMORPHIC, 4, 7),
    "n03_xread.tnt": Samples(ABCD, POLYMORPHIC, 4, 7),
    "c01_semicolon_titles.csv": Samples(["Helix, banded", "b;2", "c", "d"], POLYMORPHIC, 4, 7),
    "c02_alleles.tsv": Samples(NUMBERED, [1, 2, 2, 2, 3, 1], 4, 4),  # 12 is one state
    "m01_dnadist_square_wrapped.dist": Samples(
        ["Pond frog", "Tenletters", "12", "s 4", "s5", "s6", "s7", "s8", "s9"],
        [JUKES_CANTOR[b - a - 1] for a, b in combinations(range(9), 2)],
        8 * JUKES_CANTOR[0],
        None,
    ),
    "m04_snpdists.tsv": Samples(NUMBERED, [0, 3, 5, 3, 5, 3], 6, None),
    "m05_lower_scientific.dist": Samples(
        ["runs/sample_one.fa", "runs/sample_two.fa", "runs/sample_3.fa"],
        [5e-09, 0.0025, 0.01],
        0.002500005,
        None,
    ),
}
TREES = {
    "t01_quoted.nwk": Trees(["pond frog", "toad's kin", "x:1 (a,b);", "v [2]", "flu/7|2021"], 17),
    "t02_comments_nhx.nwk": Trees(ABCD, 12),
    "t04_support_scientific.nwk": Trees([*ABCD, "e"], 14.502500001, labels=("95/100", "0.987")),
    "t05_unary.nwk": Trees(ABCD, 15, lengths_on_a01=(6,)),
    "t06_multiline_bom_crlf.nwk": Trees(ABCD, 12, count=3, lengths_on_a01=(6, 8, 8)),
    "t08_unquoted_spaces.nwk": Trees(["pond frog", "tree frog", "5'end", "3'end"], 12),
    "t09_polytomy.nwk": Trees(ABCD, 0, lengths_on_a01=(8,)),
    "t12_one_leaf.nwk": Trees(["a"], 0),
}
# What the one line of error must hold.
ERRORS = {
    "a05_duplicate_ids.fa": ["'dup'", "repeated"],
    "a06_unequal.fa": ["'stub' has 10", "has 12"],
    "a07_dots.fa": ["--dots"],
    "a11_all_n.fa": ["'void'", "--incomplete"],
    "p04_short_of_header.phy": ["12 sites", "says 14"],
    "m03_dnadist_undefined.dist": ["far_strain", "-1"],
    "t10_truncated.nwk": ["unclosed bracket"],
    "t11_duplicate_leaf.nwk": ["'dup'", "repeated"],
}
ROUTES = {"file": '{} "$CASE"', "pipe": 'cat "$CASE" | {} -', "gzip": "{} packed"}
each_route = pytest.mark.parametrize("route", ROUTES)


class Case:
    def __init__(self, name, route, folder):
        self.route, self.folder, self.path = route, folder, CASES / name
        (folder / "packed").write_bytes(gzip.compress(self.path.read_bytes()))

    def output(self, command):
        return output(ROUTES[self.route].format(command), cwd=self.folder, CASE=self.path)

    def failure(self, command):
        return failure(ROUTES[self.route].format(command), cwd=self.folder, CASE=self.path)


def test_every_file_has_its_result():
    assert {path.name for path in CASES.iterdir()} == {*SAMPLES, *TREES, *ERRORS}


@each_route
@pytest.mark.parametrize("name", ERRORS)
def test_errors(name, route, tmp_path):
    message = Case(name, route, tmp_path).failure("pars-dist")
    assert [words for words in ERRORS[name] if words not in message] == []


@each_route
@pytest.mark.parametrize("name", SAMPLES)
def test_distances(name, route, tmp_path):
    expected = SAMPLES[name]
    text = Case(name, route, tmp_path).output(f"pars-dist --to tsv {expected.options}")
    header, *rows = csv.reader(text.splitlines(), delimiter="\t")
    assert header[1:] == [row[0] for row in rows] == expected.names
    assert [
        float(rows[a][b + 1]) for a, b in combinations(range(len(rows)), 2)
    ] == expected.distances


@each_route
@pytest.mark.parametrize("name", [name for name in SAMPLES if SAMPLES[name].length is not None])
def test_lengths(name, route, tmp_path):
    expected = SAMPLES[name]
    shape = {1: "'{}';", 2: "('{}','{}');", 4: "(('{}','{}'),('{}','{}'));"}[len(expected.names)]
    (tmp_path / "tree").write_text(shape.format(*expected.names))
    printed = Case(name, route, tmp_path).output(f"pars-fitch {expected.options} tree -a")
    assert printed == f"{expected.length}\n"


@pytest.mark.parametrize("name", SAMPLES)
def test_spanning_trees(name, tmp_path):
    expected = SAMPLES[name]
    rows = table(Case(name, "file", tmp_path).output(f"pars-mst --to edges {expected.options}"))
    edges = [float(row["distance"]) for row in rows if row["id1"] != row["id2"]]
    assert len(edges) == len(expected.names) - 1
    assert sum(edges) == pytest.approx(expected.spanning_weight)


@pytest.mark.parametrize("command", ["pars-mst", "pars-slink", "pars-nj"])
def test_a_sample_with_no_data_stops_every_method_on_distances(command):
    assert "'void'" in failure(f"{command} $CASES/a11_all_n.fa")


def test_a_sample_with_no_data_does_not_stop_parsimony():
    assert output("pars-fitch -a $CASES/a11_all_n.fa", "((a,b),(void,d));") == "6\n"


@each_route
@pytest.mark.parametrize("name", TREES)
def test_trees(name, route, tmp_path):
    case, expected = Case(name, route, tmp_path), TREES[name]
    rows = "".join(f"{leaf}\t{leaf}\n" for leaf in expected.leaves)
    (tmp_path / "map").write_text("id\talias\n" + rows)
    first, *others = trees_of(case.output("pars-alias --restore map"))
    assert (first.leaf_names, 1 + len(others)) == (expected.leaves, expected.count)
    assert np.nansum(first.lengths) == pytest.approx(expected.total_length, abs=1e-12)
    assert set(expected.labels) <= set(map(first.label, range(len(first))))


@pytest.mark.parametrize("name", [name for name in TREES if TREES[name].lengths_on_a01])
def test_lengths_of_trees(name):
    printed = output(f"pars-fitch -a $CASES/a01_crlf.fa $CASES/{name}")
    assert tuple(map(int, printed.split())) == TREES[name].lengths_on_a01


@pytest.mark.parametrize(("name", "best"), [("Zanol2014.nex", 1261), ("Zhu2013.nex", 624)])
def test_a_nexus_file_serves_in_both_roles(name, best):
    lengths = output('pars-fitch -a "$DATA" "$DATA"', DATA=real_data(name)).split()
    assert len(lengths) == real_data(name).read_text().count("\tTREE ")
    assert min(map(int, lengths)) >= best
