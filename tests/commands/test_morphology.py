"""pars-search and pars-fitch on the work of a morphology paper."""

import re
import shutil

import numpy as np
import pytest

from harness import ROOT, failure, output, real_data, shell, table, tree_of
from oracles import splits

FAULTS = ROOT / "tests" / "faults"
ISLANDS = "(t10,t2,t3,t5,t9,t11,t4,t8,t0,t12,(t6,t1,t7));"
IDENTICAL = "(out,x,(fossil,a,b));"
NINE = (
    "Lepidochitona,Terebratulina,Lingula,Chaetoderma,Helicoradomenia,Eunicida,Canalipalpata,"
    "Chrysopetalidae,Scolecida"
)


def supports_in(newick):
    return sorted(map(float, re.findall(r"\)([\d.]+|inf)", newick)))


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("pars-search --keep 1000 islands.phy | pars-consensus", ISLANDS),
        ("pars-search --to consensus islands.phy", ISLANDS),
        ("pars-search --keep 1000 identical_taxa.nex | pars-consensus", IDENTICAL),
        ("pars-search --bootstrap 200 identical_taxa.nex | pars-consensus --majority", IDENTICAL),
    ],
)
def test_no_false_clade(script, expected):
    assert splits(tree_of(output(script, cwd=FAULTS))) == splits(tree_of(expected))


@pytest.mark.parametrize("name", ["constraint.nex", "constraint.tnt"])
def test_a_files_constraint_is_enforced_and_said(name):
    result = shell(f"pars-search {name} | pars-fitch -a {name}", cwd=FAULTS)
    assert result.stdout == "11\n" and "enforces constraints on 1 group" in result.stderr


def test_a_files_outgroup_roots_the_tree_unless_an_option_does():
    for options, root in [("", "lizard"), ("--outgroup whale", "whale")]:
        tree = tree_of(output(f"pars-search {options} outgroup.nex", cwd=FAULTS))
        assert root in [tree.label(node) for node in np.flatnonzero(tree.parent == tree.root)]


def test_an_ordered_cell_may_skip_a_state():
    assert output("pars-fitch -a ordered_02.nex", "((a,c),(b,d));", cwd=FAULTS) == "5\n"


def test_samples_outside_the_tree_say_nothing_of_its_ancestors(tmp_path):
    script = "pars-fitch -a subset.fa --subset --ordered all --to ancestors"
    assert {row[0] for row in output(script, "((a,b),c);", cwd=FAULTS).split()[1::2]} == {"2"}
    (tmp_path / "subset.fa").write_text(">o\n00\n>p\n00\n>q\n00\n>a\n?1\n>b\n?1\n>c\n??\n")
    assert output(script, "((a,b),c);", cwd=tmp_path).split()[1::2] == ["?1", "?1"]


def test_a_constraint_tree_overrides_the_file_and_leaves_other_samples_free():
    def search(tree, options=""):
        return shell(f"pars-search --constraint - {options} constraint.nex", tree, cwd=FAULTS)

    assert "length 7;" in search("((a,b),c,d);").stderr
    assert np.inf in supports_in(search("((a,c),b,d,e,out);", "--to bremer").stdout)
    replicates = search("((a,c),b,d,e,out);", "--bootstrap 5").stdout.split()
    assert all(frozenset(["b", "d", "e", "out"]) in splits(tree_of(each)) for each in replicates)


@pytest.mark.parametrize(
    ("options", "tree", "status", "words"),
    [
        ("--constraint -", "((a,nobody),c,d);", 1, "'nobody'"),
        ("--constraint -", "((a,b),c);", 1, "no split"),
        ("--implied 0", "", 2, "above 0"),
        ("--implied -3", "", 2, "above 0"),
        ("--to bremer --keep 5", "", 2, "drop --keep"),
        ("--to consensus --bootstrap 5", "", 2, "pars-consensus"),
    ],
)
def test_bad_terms(options, tree, status, words):
    assert words in failure(f"pars-search {options} constraint.nex", tree, FAULTS, status)


def test_the_note_claims_no_more_than_was_shown():
    def note(options):
        return shell(f"pars-search {options} islands.phy", cwd=FAULTS).stderr

    assert int(re.search(r"found (\d+) times", note("--hits 70"))[1]) >= 70
    assert re.search(r"; found \d+ trees of that length; 1 clade .* stood", note("--keep 1000"))
    assert re.search(r"shortest; \d+ trees of that .*1 clade, proven", note("--keep 999 --exact"))
    assert re.search(r"agree on \d+ clades .* --keep \d+ is enough", note("--keep 1"))
    assert "untested" in note("--keep 5 --moves tbr")
    assert "which are untested" in note("--to consensus --time 0")


def test_the_ties_of_a_supertree_have_the_true_consensus():
    """Each character of the matrix as a tree of one split gives the same islands."""
    rows = dict(line.split() for line in (FAULTS / "islands.phy").read_text().splitlines()[1:])
    genes = ""
    for column in zip(*rows.values()):
        sides = [[name for name, cell in zip(rows, column) if cell == state] for state in "01"]
        genes += "(({}),{});".format(*map(",".join, sides)) * all(sides)
    assert splits(tree_of(output("pars-mrp --keep 8 | pars-consensus", genes))) == splits(
        tree_of(ISLANDS)
    )


def test_nine_taxa_give_the_values_of_all_their_trees(tmp_path):
    output(
        f"pars-seq --samples {NINE} {real_data('morphology/Vinther2008.nex')} -o m.nex",
        cwd=tmp_path,
    )
    assert supports_in(output("pars-search --to bremer m.nex", cwd=tmp_path)) == [1, 1, 5, 6, 8, 9]
    for concavity, best in [(3, 0.5), (10, 2 / 11)]:
        script = (
            f"pars-search --implied {concavity} m.nex | pars-fitch --implied {concavity} -a m.nex"
        )
        assert float(output(script, cwd=tmp_path)) == pytest.approx(best)
    rows = table(output(f"{script} --to sites", cwd=tmp_path))
    assert sum(float(row["score"]) for row in rows) == pytest.approx(2 / 11)


@pytest.mark.parametrize(("name", "length", "clades"), [("Ward", 120, 6), ("Horovitz", 280, 30)])
def test_published_matrices(name, length, clades):
    result = shell(f"pars-search --to consensus {real_data(f'morphology/{name}.tnt')}")
    assert f"length {length};" in result.stderr and len(splits(tree_of(result.stdout))) == clades


TRANSVERSIONS = """
begin assumptions; usertype tv (stepmatrix) = 4
a c g t  . 2.5 1 2.5  2.5 . 2.5 1  1 2.5 . 2.5  2.5 1 2.5 . ;
typeset * t = tv: all; end;
"""
PHANGORN = """
suppressMessages(library(phangorn))
costs <- matrix(c(0, 2.5, 1, 2.5, 2.5, 0, 2.5, 1, 1, 2.5, 0, 2.5, 2.5, 1, 2.5, 0), 4)
cat(sankoff(read.tree("best.nwk"), read.phyDat(Sys.getenv("F"), format = "fasta"), cost = costs))
"""


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R and phangorn")
def test_phangorn_agrees_on_a_search_under_a_step_matrix(tmp_path):
    flu = real_data("usflu.fasta")
    (tmp_path / "m.nex").write_text(output(f"pars-seq --to nexus {flu}") + TRANSVERSIONS)
    note = shell("pars-search --moves tbr m.nex -o best.nwk", cwd=tmp_path).stderr
    assert f"length {output('Rscript -', PHANGORN, cwd=tmp_path, F=flu)};" in note


FIVE = ">a\nAAAAC\n>b\nAAAAC\n>c\nCCCAA\n>d\nCCCCA\n>e\nCCCCA\n"


def test_only_a_forced_clade_has_infinite_support_even_when_time_is_up():
    script = "pars-search --constraint <(echo '((a,b),c,d);') --to bremer"
    assert output(f"{script} --time 0", FIVE) == output(f"{script} --exact", FIVE)
    assert "inf" not in output(script, FIVE)


def test_implied_weights_on_identical_samples():
    same = "".join(f">{name}\nACGT\n" for name in "abcde")
    assert not splits(tree_of(output("pars-search --implied 3 --to bremer", same)))


def test_synapomorphies_point_away_from_the_files_outgroup(tmp_path):
    (tmp_path / "m.nex").write_text(
        output("pars-seq --to nexus", FIVE) + "begin paup; outgroup a; end;\n"
    )
    script = "pars-fitch -a m.nex --to synapomorphies"
    expected = output(script, "(a,(b,(c,(d,e))));", cwd=tmp_path)
    assert output(script, "(e,(d,(c,(a,b))));", cwd=tmp_path) == expected
    assert {row["new"] for row in table(expected) if row["site"] == "1"} == {"C"}
