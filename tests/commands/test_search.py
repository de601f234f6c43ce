"""pars-search and pars-fitch, as commands."""

import re
import shutil
from collections import Counter

import numpy as np
import pytest

from harness import failure, fasta_of, output, real_data, shell, table, tree_of, trees_of
from oracles import splits

NEXUS = """#NEXUS
begin data; dimensions ntax=4 nchar=3; format symbols="012"; matrix
a 000
b 010
c 201
d 211
; end;
begin assumptions; wtset * w = 3: 2; typeset * t = ord: 1; exset * x = 3; end;
"""


@pytest.mark.parametrize(
    ("name", "options", "best"),
    [
        ("usflu.fasta", "", 420),
        ("usflu.fasta", "--gaps state", 533),
        ("its354.fasta", "", 977),
        ("zilla500.fasta", "--target 16531", 16531),
        ("Zanol2014.nex", "", 1261),
        ("Zhu2013.nex", "", 624),
    ],
)
def test_the_best_known_lengths(name, options, best):
    path = real_data(name)
    result = shell(f"pars-search {options} {path}")
    tree = tree_of(result.stdout)
    assert f"length {best};" in result.stderr and np.nansum(tree.lengths) == best
    assert len(tree) == 2 * len(tree.leaves) - 1
    symbols = options if "gaps" in options else ""
    assert output(f"pars-fitch {symbols} -a {path}", result.stdout) == f"{best}\n"


def test_a_proof_for_twenty_flu_samples():
    twenty = "".join(
        ">" + record for record in real_data("usflu.fasta").read_text().split(">")[4::4]
    )
    assert "length 239, proven shortest" in shell("pars-search --exact", twenty).stderr


def test_assumptions_come_from_the_file_and_from_options(tmp_path):
    (tmp_path / "m.nex").write_text(NEXUS)
    for options, length in [
        ("", 2 + 3 * 2),
        ("--no-assumptions", 4),
        ("--weight 0.1:2-3", 2.2),
        ("--no-assumptions --ordered all --exclude 2", 3),
    ]:
        assert (
            output(f"pars-fitch -a m.nex {options}", "((a,b),(c,d));", cwd=tmp_path)
            == f"{length}\n"
        )
    assert splits(tree_of(output("pars-search m.nex", cwd=tmp_path))) == {frozenset("bd")}
    assert "--no-assumptions" in failure("pars-dist m.nex", cwd=tmp_path)
    assert "every site" in failure("pars-search m.nex --exclude all", cwd=tmp_path)
    assert "--ordered" in failure("pars-search m.nex --ordered 9", cwd=tmp_path)


def test_ancestors_and_changes_give_back_the_leaves(example):
    def fitch(to):
        return output(f"pars-fitch --deltran -a seqs.fasta --to {to} tree.nwk", cwd=example)

    tree, changes = tree_of(fitch("tree")), table(fitch("changes"))
    rows = dict(
        re.findall(r">(.*)\n(.*)", fitch("ancestors") + (example / "seqs.fasta").read_text())
    )
    for node, up in enumerate(tree.parent[:-1]):
        pairs = enumerate(zip(rows[tree.label(up)], rows[tree.label(node)]), 1)
        own = [
            (int(c["site"]), c["old"], c["new"]) for c in changes if c["branch"] == tree.label(node)
        ]
        assert own == [(site, old, new) for site, (old, new) in pairs if old != new]
        assert len(own) == tree.lengths[node]
    assert (
        len(changes)
        == int(fitch("length"))
        == sum(int(row["length"]) for row in table(fitch("sites")))
    )


def test_a_tables_words_name_its_ancestors(example):
    rows = table(
        output("pars-nj traits.csv | pars-fitch -a traits.csv --to ancestors", cwd=example)
    )
    assert {row["magma"] for row in rows} <= {"andesite", "basalt", "rhyolite"} and len(rows) == 7


def test_leaves_and_sequences_must_match(tmp_path):
    (tmp_path / "a.fa").write_text(">a_1\nA\n>b\nC\n>c\nG\n")
    assert "'x'" in failure("pars-fitch -a a.fa", "(a_1,b,c,x);", cwd=tmp_path)
    assert "'c'" in failure("pars-fitch -a a.fa", "(a_1,b);", cwd=tmp_path)
    assert output("pars-fitch -a a.fa --subset", "('a 1',b);(b,c,a_1);", cwd=tmp_path) == "1\n2\n"
    assert "no label" in failure("pars-fitch -a a.fa --labelled", "(a_1,b,c);", cwd=tmp_path)


def test_replicates_depend_only_on_the_seed_and_their_number(example):
    whole = output("pars-search --jackknife 7 matrix.nex", cwd=example)
    parts = "for k in 1 2 3; do pars-search -j$k --jackknife 7 --part $k/3 matrix.nex; done"
    assert output(parts, cwd=example) == whole and len(trees_of(whole)) == 7
    assert whole.startswith(output("pars-search --jackknife 2 matrix.nex", cwd=example))
    assert whole != output("pars-search --jackknife 7 --seed 2 matrix.nex", cwd=example)


@pytest.mark.parametrize(
    ("scheme", "share"), [("bootstrap", 1 - 0.95**20), ("jackknife", 1 - np.exp(-1))]
)
def test_support_for_one_change_and_none_among_identical_sequences(scheme, share):
    rows = [start.ljust(20, "A") for start in ["CA", "CA", "CA", "AA", "AA", "AA", "AG", "AT"]]
    trees = trees_of(output(f"pars-search --{scheme} 600", fasta_of(rows)))
    counts = Counter(split for tree in trees for split in splits(tree))
    assert counts.pop(frozenset(["s3", "s4", "s5", "s6", "s7"])) / 600 == pytest.approx(
        share, abs=0.06
    )
    assert set(counts) <= {frozenset(["s6", "s7"])}


def test_conflicting_sites_share_support_evenly():
    trees = trees_of(output("pars-search --bootstrap 900", fasta_of(["AAA", "ACC", "CAC", "CCA"])))
    assert all(240 < count < 360 for count in Counter(map(splits, trees)).values())


def test_time_outgroup_and_usage(example):
    result = shell("pars-search --time 0 --outgroup case07 seqs.fasta", cwd=example)
    assert re.search(r"^\(case07:|,case07:\d+\);", result.stdout) and "--time" in result.stderr
    assert "not reached" in shell("pars-search --target 1 matrix.nex", cwd=example).stderr
    assert "'nobody'" in failure("pars-search --outgroup nobody seqs.fasta", cwd=example)
    assert "--bootstrap" in failure("pars-search --part 1/2 seqs.fasta", cwd=example, status=2)


PHANGORN = """
suppressMessages(library(phangorn))
tree <- read.tree("tree.nwk"); data <- read.phyDat(Sys.getenv("F"), format = "fasta")
steps <- abs(outer(1:4, 1:4, "-"))
cat(fitch(tree, data), CI(tree, data), RI(tree, data), sankoff(tree, data, cost = steps))
"""


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R and phangorn")
def test_phangorn_agrees_on_length_fit_and_ordering(example):
    if shell("Rscript -e 'library(phangorn)'").returncode:
        pytest.skip("needs phangorn")
    theirs = list(map(float, output("Rscript -", PHANGORN, cwd=example, F="seqs.fasta").split()))
    (row,) = table(output("pars-fitch -a seqs.fasta --to stats tree.nwk", cwd=example))
    as_digits = "sed '/^>/!y/ACGT/0123/' seqs.fasta | pars-fitch -a - --ordered all tree.nwk"
    ours = [row["length"], row["ci"], row["ri"], output(as_digits, cwd=example)]
    assert list(map(float, ours)) == pytest.approx(theirs)
