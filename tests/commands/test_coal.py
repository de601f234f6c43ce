"""pars-coal, as a user runs it, held to the values of the paper."""

import json
import math
import re

import pytest
import sympy

from harness import ROOT, failure, output, shell, table, tree_of, trees_of

PAPER = json.loads((ROOT / "tests" / "mrp5_expected.json").read_text())
FAILING = "((((a,b):0.05,c):0.02,d):2,e);"


def splits(newick):
    tree = tree_of(newick)
    below = [frozenset(filter(None, [tree.label(node)])) for node in range(len(tree))]
    for node, parent in enumerate(tree.parent[:-1]):
        below[parent] |= below[node]
    inner = [clade for clade in below if 1 < len(clade) < len(below[-1]) - 1]
    return frozenset(frozenset([clade, below[-1] - clade]) for clade in inner)


def ladder(count, length):
    taxa = "".join(f",t{index}):{length}" for index in range(1, count))
    return "(" * (count - 1) + "t0" + taxa + ";"


def with_lengths(newick, lengths):
    return re.sub(r"T(\d)", lambda found: repr(lengths[int(found[1]) - 1]), newick)


def value(formula, **lengths):
    return float(sympy.sympify(formula).subs(lengths))


@pytest.mark.parametrize("shape", PAPER["species_trees"])
def test_formulas_and_numbers_are_the_papers(shape):
    case = PAPER["species_trees"][shape]
    rows = {splits(r["tree"]): r for r in table(output("pars-coal --to formulas", case["newick"]))}
    assert len(rows) == 15
    variables = {name: sympy.sympify(text) for name, text in PAPER["variables"].items()}
    for expected in case["trees"]:
        for column in ("probability", "expected_score"):
            found = sympy.sympify(rows[splits(expected["newick"])][column])
            assert sympy.expand(found - sympy.sympify(expected[column], variables)) == 0
    lengths = {"T1": 0.05, "T2": 0.02, "T3": 2}
    numbers = output("pars-coal", with_lengths(case["newick"], [*lengths.values()]))
    for line in numbers.splitlines():
        expected = value(rows[splits(line)]["probability"], **lengths)
        assert tree_of(line).weight == pytest.approx(expected, abs=1e-14)


@pytest.mark.parametrize("shape", PAPER["species_trees"])
def test_verdicts_are_the_papers(shape):
    case = PAPER["species_trees"][shape]
    for point in case["points"]:
        species = with_lengths(case["newick"], point["T"])
        (row,) = table(output("pars-coal --to verdict", species))
        scores, true, best = point["expected_scores"], case["true_index"], point["best_index"]
        assert row["consistent"] == ("yes" if true == best else "no")
        assert float(row["true_score"]) == pytest.approx(scores[true - 1], abs=1e-9)
        assert float(row["best_score"]) == pytest.approx(scores[best - 1], abs=1e-9)
        assert splits(row["best_tree"]) == splits(PAPER["trees"][best - 1]["newick"])


@pytest.mark.parametrize("rooted", ["", "--rooted"])
def test_the_verdict_is_what_mrp_makes_of_the_distribution(rooted):
    species = "(((('x y',b):0.02,outgroup):0.01,(e,d):0.3):2,a);"
    (verdict,) = table(output(f"pars-coal {rooted} --to verdict", species))
    best = table(output(f"pars-coal {rooted} | pars-mrp {rooted} --to scores", species))[0]
    assert float(verdict["best_score"]) == pytest.approx(float(best["score"]), abs=1e-12)
    assert verdict["best_tree"] == best["tree"]
    rows = table(output(f"pars-coal {rooted} --to formulas", species))
    scores = [eval(row["expected_score"], {"exp": math.exp}) for row in rows]
    assert min(scores) == pytest.approx(float(best["score"]), abs=1e-12)


def test_four_taxa_fail_only_when_rooted():
    species = "(((a,b):0.05,c):0.02,d);"
    assert table(output("pars-coal --to verdict", species))[0]["consistent"] == "yes"
    assert table(output("pars-coal --to verdict --rooted", species))[0]["consistent"] == "no"


def test_a_tie_is_no_and_names_a_rival():
    species = "(((a,b):0,c):1,(d,e):1);"
    result = shell("pars-coal --to verdict", species)
    (row,) = table(result.stdout)
    assert row["consistent"] == "no" and row["true_score"] == row["best_score"]
    assert splits(row["best_tree"]) != splits(species) and "ties" in result.stderr
    assert "yes" in output("pars-coal --to verdict", species.replace(":0", ":1e-12"))


@pytest.mark.parametrize(("length", "consistent"), [(0.02, "no"), (1, "yes")])
def test_twelve_taxa_are_searched_and_say_so(length, consistent):
    result = shell("pars-coal --to verdict", ladder(12, length))
    assert table(result.stdout)[0]["consistent"] == consistent and "searched" in result.stderr


def test_names_may_repeat_and_stand_beside_numbers():
    rows = table(output("pars-coal --to formulas", "((((a,b):T,c):0.5,d):T,(e:x,f):0);"))
    numbers = output("pars-coal", "((((a,b):0.25,c):0.5,d):0.25,(e,f):0);").splitlines()
    weights = {splits(line): tree_of(line).weight for line in numbers}
    for row in rows[::7]:
        assert value(row["probability"], T=0.25) == pytest.approx(weights[splits(row["tree"])])


def test_the_smallest_trees():
    assert output("pars-coal", "((a,b):1,c);") == "[&W 1] (a,b,c);\n"
    assert output("pars-coal --to verdict", "((a,b):1,c);").endswith("yes\t0\t0\t(a,b,c);\n")
    assert len(trees_of(output("pars-coal --sample 2", "(a,b);"))) == 2


def test_samples_depend_on_the_seed_alone():
    species = ladder(200, 0.4)
    one = output("pars-coal --sample 400 -j 1", species)
    assert output("pars-coal --sample 500 -j 3", species).startswith(one)
    assert not one.startswith(output("pars-coal --sample 1 --seed 2", species))
    assert {(len(tree.leaves), tree.child_counts[-1]) for tree in trees_of(one)} == {(200, 3)}


@pytest.mark.parametrize(
    ("options", "species", "message"),
    [
        ("", "\n(((a,b):1,c),d);", "input:2: the branch above 'a', 'b', 'c' has no length"),
        ("--sample 1", "((a,(b,c):-1):1,d);", "above 'b', 'c' has a negative length"),
        ("--sample 1", "((a,b:-1):1,d);", "above 'b' has the length -1"),
        ("", "((a,b):inf,c);", "an infinite length"),
        ("", "((a,b,c):1,d);", "the ancestor of 'a', 'b', 'c' is a polytomy"),
        ("", "((a,b):1,c,d);", "root the tree"),
        ("", "a;", "at least two taxa"),
        ("--to verdict", "((a,b):T1,c);", "use --to formulas"),
        ("--to formulas", "((a,b):2*T,c);", "'2*T'; give a number, or a name"),
        ("", ladder(9, 1), "--sample"),
        ("--to formulas", ladder(8, 1), "--sample"),
        ("--to verdict", ladder(15, 1), "--sample"),
    ],
)
def test_errors_name_the_place_and_the_way_on(options, species, message):
    assert message in failure(f"pars-coal {options}", species)


def test_a_sample_has_no_verdict():
    assert "--sample" in failure("pars-coal --sample 5 --to verdict", FAILING, status=2)
