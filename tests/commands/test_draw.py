"""pars-draw, as a user runs it."""

import os
import pty
import re
import subprocess
from xml.etree import ElementTree

import pytest

from harness import ENVIRONMENT, failure, output, shell

ODD = ["$x^2$", "<b>&amp;", r"$\nonsense{$", "日本"]
INPUTS = {
    "tree": "(('{}':1,'{}':2)95:1,'{}':2,'{}':1);".format(*ODD),
    "edges": "id1\tid2\tdistance\n{0}\t{1}\t0\n{1}\t{2}\t7\n{1}\t{3}\t2\n".format(*ODD),
    "matrix": "4\n{} 0 1 2 3\n{} 1 0 4 5\n{} 2 4 0 6\n{} 3 5 6 0\n".format(*ODD),
}


def texts_of(svg):
    return [element.text for element in ElementTree.fromstring(svg).findall(".//{*}text")]


def ladder(count):
    return "(" * (count - 1) + "t0:1" + "".join(f",t{n}:{n}):1" for n in range(1, count)) + ";"


def test_a_tree_as_text():
    text = output("pars-draw --depth 1", "((a,b)95,c);")
    assert re.sub(r"([ ─])\1+", r"\1", text).splitlines() == [
        " depth 1 cluster",
        " ┊ ┌─ a 1",
        " ┌─┊─┤ 95",
        " │ ┊ └─ b 1",
        "─┤ ┊",
        " └─┊─ c 2",
        " ┬─┬─┬",
        " 0 1 2",
        " branches from the root",
    ]


def test_a_network_as_text_merges_equal_samples_and_keeps_every_edge():
    edges = "id1\tid2\tdistance\na\tb\t0\nb\tc\t2\na\td\t9\nc\td\t9.5\ne\te\t0\n"
    lines = output("pars-draw --threshold 5", edges).splitlines()
    assert lines == ["a = b", "├─2─ c", "└╌9╌ d", "e", "also c ╌9.5╌ d"]


@pytest.mark.parametrize("kind", INPUTS)
def test_names_stay_text_and_colours_have_a_legend(kind, tmp_path):
    (tmp_path / "places.csv").write_text(f"id,age,ward\n{ODD[0]},1,$A&E$\n{ODD[1]},2,north\n")
    draw = "pars-draw --colour places.csv --column ward"
    result = shell(f"{draw} --to svg", INPUTS[kind], tmp_path)
    assert {*ODD, "ward", "$A&E$", "north", "no value"} <= set(texts_of(result.stdout))
    assert "lacks 2 samples" in result.stderr
    text = output(draw, INPUTS[kind], tmp_path)
    assert all(name in text for name in [*ODD, "$A&E$"]) and "\033" not in text


@pytest.mark.parametrize(
    ("ending", "start"), [("svg", b"<?xml"), ("PNG", b"\x89PNG"), ("pdf", b"%PDF")]
)
def test_the_ending_picks_the_format_and_bytes_repeat(ending, start, tmp_path):
    output(f"pars-draw -o one.{ending}", INPUTS["matrix"], tmp_path, PYTHONHASHSEED=1)
    (tmp_path / "matplotlibrc").write_text("text.usetex: True\nsavefig.facecolor: red\n")
    output(f"pars-draw -o two.{ending}", INPUTS["matrix"], tmp_path, PYTHONHASHSEED=2)
    one, two = ((tmp_path / f"{name}.{ending}").read_bytes() for name in ("one", "two"))
    assert one.startswith(start) and one == two


def test_a_heat_map_keeps_clusters_together():
    rows = output("pars-draw", "4\na 0 9 1 9\nb 9 0 8 2\nc 1 8 0 6\nd 9 2 6 0\n").splitlines()
    assert {row.split()[1] for row in rows[1:3]} in ({"a", "c"}, {"b", "d"})


def test_scores_are_drawn_with_their_numbers():
    clusters = "id\tx\ty\na\t1\t1\nb\t1\t1\nc\t1\t2\nd\t2\t2\n"
    svg = output("pars-fscore --measure recall --to matrix | pars-draw --to svg", clusters)
    assert {"x", "y", "0.333", "0.5", "score"} <= set(texts_of(svg))


def test_a_large_ladder_keeps_its_names_in_svg_and_is_an_overview_in_png(tmp_path):
    assert {"t0", "t2999"} <= set(texts_of(output("pars-draw --to svg", ladder(3000))))
    result = shell("pars-draw -o tree.png", ladder(3000), tmp_path)
    assert result.returncode == 0 and "3000 names are left out" in result.stderr


@pytest.mark.parametrize(
    "tree", ["a;", "(a:0,b:0);", "(a:-1,(b,c:1e-9):2);", "(a:inf,b:inf);", "((a)x,b);"]
)
def test_odd_trees_are_drawn(tree):
    assert " a\n" in output("pars-draw", tree)
    assert "a" in texts_of(output("pars-draw --to svg", tree))


def test_a_terminal_gets_colour_and_no_png(tmp_path):
    (tmp_path / "tree.nwk").write_text("(a,b);")
    (tmp_path / "places.tsv").write_text("id\tward\na\tnorth\nb\tsouth\n")
    screen, terminal = pty.openpty()
    settings = {"stdout": terminal, "cwd": tmp_path, "env": {**ENVIRONMENT, "NO_COLOR": ""}}
    subprocess.run(["pars-draw", "tree.nwk", "--colour", "places.tsv"], check=True, **settings)
    assert b"\033[38;2;" in os.read(screen, 1 << 16)
    assert subprocess.run(["pars-draw", "tree.nwk", "--to", "png"], **settings).returncode == 2
    os.close(screen)
    os.close(terminal)


@pytest.mark.parametrize(
    ("options", "stdin", "status", "message"),
    [
        ("-o tree.jpg", "(a,b);", 2, "cannot draw .jpg"),
        ("--column ward", "(a,b);", 2, "--colour"),
        ("--depth 1 --threshold 1", "(a,b);", 2, "one cut"),
        ("--threshold 1", "(a,b);", 1, "no branch lengths"),
        ("--depth 1", INPUTS["matrix"], 1, "pars-slink"),
        ("", ">a\nACGT\n", 1, "looks like fasta"),
        ("", "(a,b);(a,b);", 1, "pars-consensus"),
        ("", "id\tx\ty\nx\t1\t7\ny\t0\t1\n", 1, "standard input:2: '7'"),
        ("--colour <(printf 'id,ward\\nz,1\\n')", "(a,b);", 1, "none of the samples"),
        (
            "--colour <(printf 'id,ward\\na,1\\nb,1\\n') --column x",
            "(a,b);",
            1,
            "choose from 'ward'",
        ),
    ],
)
def test_errors(options, stdin, status, message, tmp_path):
    assert message in failure(f"pars-draw {options}", stdin, tmp_path, status)
