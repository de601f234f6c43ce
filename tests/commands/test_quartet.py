"""pars-quartet, as users run it."""

import math
import re

import pytest

from harness import failure, newick_of, output, real_data, shell, table, tree_of
from oracles import random_tree, seeds, splits

GENES = "((a,b),(c,d),e);\n" * 6 + "((a,c),(b,d),e);\n" * 2 + "((a,b),c,d);\n"


def test_it_is_right_where_mrp_fails():
    species = "((((a,b):0.05,c):0.02,d):2,e);"
    result = shell("pars-coal | pars-mrp", species)
    assert splits(tree_of(result.stdout)) != splits(tree_of(species))
    assert "pars-quartet" in result.stderr
    assert splits(tree_of(output("pars-coal | pars-quartet", species))) == splits(tree_of(species))


@pytest.mark.parametrize(("rng", "count"), list(zip(seeds(4), (5, 6, 7, 8))))
def test_expected_gene_trees_give_the_true_tree_however_short_its_branches(rng, count):
    plain = newick_of(random_tree(rng, count, (2,)))
    species = re.sub(r"\)(?!;)", lambda _: f"):{10 ** rng.uniform(-4, 0.5):.6f}", plain)
    assert splits(tree_of(output("pars-coal | pars-quartet", species))) == splits(tree_of(species))


def test_lengths_and_supports_follow_the_counts():
    tree = tree_of(
        output("pars-quartet", "[&W 80] ((a,b),c,d); [&W 10] ((a,c),b,d); [&W 9] ((a,d),b,c);")
    )
    (inner,) = [node for node in range(tree.root) if not tree.is_leaf[node]]
    assert tree.label(inner) == "1"
    assert tree.lengths[inner] == pytest.approx(-math.log(1.5 * (1 - 80 / 100)), abs=1e-4)


def test_outputs(tmp_path):
    result = shell("pars-quartet --outgroup e", GENES)
    assert "score 31 (proven best), which is 75.6%" in result.stderr
    assert re.search(r"^\(e,|,e\);", result.stdout)
    scores = table(output("pars-quartet --to scores", GENES))
    assert len(scores) == 15 and scores[0]["score"] == "31"
    rows = table(output("pars-quartet --to branches", GENES))
    assert {row["branch"] for row in rows} == {"a,b", "c,d"}
    assert all(0.5 < float(row["posterior"]) < 1 for row in rows)
    (tmp_path / "c.nwk").write_text("((a,c),(b,d),e); ((a,b),c,d,e);")
    ranked = table(output("pars-quartet --to scores --candidates c.nwk", GENES, cwd=tmp_path))
    assert [row["score"] for row in ranked] == ["19", "10"]


def test_individuals_count_for_their_species(tmp_path):
    (tmp_path / "map.tsv").write_text("a1\ta\na2\ta\nb1\tb\nb2\tb\n")
    genes = "(((a1,a2),(b1,b2)),c,d);\n((a1,c),(a2,b1),d);\n"
    result = shell("pars-quartet --species map.tsv", genes, cwd=tmp_path)
    assert splits(tree_of(result.stdout)) == {frozenset("cd")} and "score 5 " in result.stderr
    assert "of its own: 'c', 'd'" in result.stderr
    for text in "a:a1,a2\nb: b1, b2\n", "sample,species\na1,a\na2,a\nb1,b\nb2,b\nc,c\n":
        (tmp_path / "other.map").write_text(text)
        assert output("pars-quartet --species other.map", genes, cwd=tmp_path) == result.stdout
    script = "pars-quartet --species <(printf 'a1\\tx y\\na2\\t%s\\n' \"$A2\")"
    assert len(tree_of(output(script, genes, A2="x_y")).leaves) == 5
    assert "no species" in failure(script, genes, A2="NA")
    assert "any quartet" in failure(script + " -q", "((a1,a2),b,c,d);", A2="x y")
    assert "individuals first" in failure("pars-quartet --species map.tsv", GENES, cwd=tmp_path)
    assert "--species" in failure("pars-quartet", "((a,a),(b,c),d);")


def test_what_cannot_be_combined_is_an_error():
    assert "four species" in failure("pars-quartet", "(a,b,c,d); ((a,b),c);")
    assert "2 groups" in failure("pars-quartet", "((a,b),c,d); ((e,f),g,h);")
    assert "--candidates" in failure("pars-quartet --to scores", "((a,b),c,d,e,f,g,h,i,j);")


def test_time_and_target():
    genes = "".join(newick_of(random_tree(rng, 15, (2,))) for rng in seeds(10))
    hurried = shell("pars-quartet --time 0", genes)
    assert len(tree_of(hurried.stdout).leaves) == 15 and "within --time" in hurried.stderr
    assert "not reached" not in shell("pars-quartet --target 100", genes).stderr


@pytest.mark.parametrize(
    ("name", "best"), [("song_mammals424.tre", 25526915), ("1kp_genetrees.tre", 339023690)]
)
def test_real_gene_trees_reach_astrals_score(name, best):
    assert f"score {best} " in shell(f"pars-quartet '{real_data(name)}'").stderr
