"""Each awkward input in cases/ gives the result in cases/expected.tsv, however it arrives."""

import csv
import gzip
import json
import re
from itertools import combinations

import numpy as np
import pytest

from harness import CASES, failure, output, real_data, table, trees_of

with open(CASES / "expected.tsv") as file:
    ROWS = list(csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE))[1:]
ROUTES = {
    "file": '{} "$CASE"',
    "pipe": 'cat "$CASE" | {}',
    "gzip": "{} packed",
}


class Case:
    def __init__(self, name, route, folder):
        self.route, self.folder, self.path = route, folder, CASES / name
        (folder / "packed").write_bytes(gzip.compress(self.path.read_bytes()))

    def output(self, command):
        return output(ROUTES[self.route].format(command), cwd=self.folder, CASE=self.path)

    def failure(self, command):
        return failure(ROUTES[self.route].format(command), cwd=self.folder, CASE=self.path)


def listed(expected, key):
    return json.loads(re.search(key + r'=(\[(?:"[^"]*"|[^\]])*\])', expected)[1])


def check_error(message, expected):
    assert re.search(r"error naming ([^;]+)", expected)[1] in message


def cases(*kinds):
    return pytest.mark.parametrize(
        ("name", "expected"),
        [pytest.param(name, expected, id=name) for name, kind, expected in ROWS if kind in kinds],
    )


@pytest.mark.parametrize("route", ROUTES)
@cases("alignment", "table", "matrix")
def test_samples(name, expected, route, tmp_path):
    case = Case(name, route, tmp_path)
    if "error naming" in expected:
        check_error(case.failure("pars-dist"), expected)
    if "names=" not in expected:
        return
    options = "".join(re.findall(r"; with (--[^:]+):", expected))
    names = listed(expected, "names")
    header, *rows = csv.reader(
        case.output(f"pars-dist --to tsv {options}").splitlines(), delimiter="\t"
    )
    assert header[1:] == [row[0] for row in rows] == names
    found = [float(rows[a][b + 1]) for a, b in combinations(range(len(names)), 2)]
    assert found == json.loads(re.search(r"distances [^\[]*(\[.*?\])", expected)[1])
    if length := re.search(r"; Fitch[^=]*=(\d+)", expected):
        shape = {1: "'{}';", 2: "('{}','{}');", 4: "(('{}','{}'),('{}','{}'));"}[len(names)]
        (tmp_path / "tree").write_text(shape.format(*names))
        command = f"pars-fitch {options} tree -a" + (" -" if route == "pipe" else "")
        assert case.output(command) == length[1] + "\n"


@cases("alignment", "matrix")
def test_spanning_trees(name, expected, tmp_path):
    if weight := re.search(r"MST.* weight ([\d.]+)", expected):
        edges = table(Case(name, "file", tmp_path).output("pars-mst --to edges"))
        assert len(edges) == len(listed(expected, "names")) - 1
        assert sum(float(edge["distance"]) for edge in edges) == pytest.approx(float(weight[1]))


@pytest.mark.parametrize("command", ["pars-mst", "pars-slink", "pars-nj"])
def test_a_sample_with_no_data_stops_every_method_on_distances(command):
    assert "'void'" in failure(f"{command} $CASES/a11_all_n.fa")


def test_a_sample_with_no_data_does_not_stop_parsimony():
    assert output("pars-fitch -a $CASES/a11_all_n.fa", "((a,b),(void,d));") == "6\n"


@pytest.mark.parametrize("route", ROUTES)
@cases("tree")
def test_trees(name, expected, route, tmp_path):
    case = Case(name, route, tmp_path)
    if "error naming" in expected:
        return check_error(case.failure("pars-fitch -a $CASES/a01_crlf.fa"), expected)
    leaves = listed(expected, "leaves")
    (tmp_path / "map").write_text("id\talias\n" + "".join(f"{leaf}\t{leaf}\n" for leaf in leaves))
    trees = trees_of(case.output("pars-alias --restore map"))
    assert trees[0].leaf_names == leaves
    assert len(trees) == int(re.search(r"trees=(\d+)", expected)[1])
    total = float(re.search(r"first=([\d.]+)", expected)[1])
    assert np.nansum(trees[0].lengths) == pytest.approx(total, abs=1e-12)
    for labels in re.findall(r"internal labels (\S+) and (\S+)", expected):
        assert set(labels) <= set(trees[0].names)
    for lengths in re.findall(r"Fitch ([\d, ]+) with a01", expected):
        assert case.output("pars-fitch -a $CASES/a01_crlf.fa").split() == lengths.split(", ")


@pytest.mark.parametrize(("name", "best"), [("Zanol2014.nex", 1261), ("Zhu2013.nex", 624)])
def test_a_nexus_file_serves_in_both_roles(name, best):
    lengths = output('pars-fitch -a "$DATA" "$DATA"', DATA=real_data(name)).split()
    assert len(lengths) == real_data(name).read_text().count("\tTREE ")
    assert min(map(int, lengths)) >= best
