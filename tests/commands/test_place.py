"""pars-place, UShER's .pb, and the search on genomes, as users run them."""

import random
import re
import shutil
import signal
import subprocess

import pytest

from parstools.formats.genomes import usher_schema as schema

from harness import (
    ENVIRONMENT,
    failure,
    fasta_of,
    output,
    real_data,
    shell,
    table,
    tree_of,
    trees_of,
)
from oracles import splits
from sparse_cases import genome_rows

REFERENCE = ">ref\nACGTACGTAC\n"
OLD = ">a\nACGTACGTAC\n>b\nATGTACGTAC\n>c\nATGTTCGTAC\n>d\nATGTTCGNNG\n>e\nGCGTACGTAC\n"
NEW = ">x\nATGTTCGTGG\n>y\nANGTACGTAC\n"
TREE = "(a,(b,(c,d)80)inner,e);\n"


@pytest.fixture
def folder(tmp_path):
    files = {"ref.fa": REFERENCE, "old.fa": OLD, "new.fa": NEW, "all.fa": OLD + NEW, "t.nwk": TREE}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    return tmp_path


@pytest.fixture
def stored(folder):
    output("pars-fitch -a old.fa --reference ref.fa --to usher t.nwk -o t.pb", cwd=folder)
    return folder


def mutation(position, reference, old, new):
    bases = ["ACGT".index(base) for base in (reference, old, new)]
    made = schema.Mutation(position=position, reference=bases[0], old=bases[1], new=bases[2:])
    return made.SerializeToString()


def public_tree():
    """With raw names, condensed leaves, a masked mutation, and names of clades."""
    newick = b"(Cote d'Ivoire/1:1,(node_1_condensed_2_leaves:1,node_2_condensed_2_leaves:0):1);"
    file = schema.File(newick=newick)
    masked = schema.Mutation(position=-1, reference=-1, old=-1).SerializeToString()
    for own in [1, "A", "A", "G"], [2, "C", "C", "T"], [5, "A", "A", "T"], [1, "A", "G", "A"], None:
        file.branches.add(mutations=[mutation(*own)] if own else [masked])
    file.condensed.add(leaf="node_1_condensed_2_leaves", samples=["p", "q"])
    file.condensed.add(leaf="node_2_condensed_2_leaves", samples=["r", "s"])
    for name in b"", b"", b"20A", b"", b"":
        file.clades.append(schema.Clades(names=[name]).SerializeToString())
    return file


def test_samples_are_added_and_the_rest_stays(folder):
    result = shell("pars-place -a all.fa t.nwk", cwd=folder)
    assert result.stdout == "(a:0,(b:0,(c:0,(d:0,x:1):1)80:1)inner:1,e:1,y:0);\n"
    assert "added 2 samples, at a cost of 1; length 5" in result.stderr
    assert output("pars-place -a all.fa --to placements t.nwk", cwd=folder).split("\n") == [
        "id\tcost\tties\tnearest",
        "x\t1\t1\td",
        "y\t0\t2\ta",
        "",
    ]


def test_a_pb_is_a_tree_and_an_alignment_and_is_extended_in_place(stored):
    assert output("pars-fitch -a t.pb t.pb", cwd=stored) == "4\n"
    sequences = output("pars-seq --reference ref.fa --to fasta t.pb", cwd=stored)
    assert sequences == OLD.replace("NN", "TA")
    expected = output("pars-place -a all.fa --to placements t.nwk", cwd=stored)
    for new in "--to maple new.fa", "--to vcf new.fa", "--to maple all.fa":
        script = f"pars-seq --reference ref.fa {new} | pars-place -a - --to placements t.pb"
        assert output(script, cwd=stored) == expected
    output("pars-place -a new.fa --reference ref.fa t.pb -o t.pb", cwd=stored)
    assert output("gzip < t.pb | pars-fitch -a all.fa", cwd=stored) == "5\n"
    assert "another kind" in failure("pars-tree t.pb --to newick -o t.pb", cwd=stored, status=2)


def test_a_public_tree_is_read_as_usher_reads_it_and_keeps_its_clades(folder):
    (folder / "p.pb").write_bytes(public_tree().SerializeToString())
    assert output("pars-tree --to newick p.pb", cwd=folder) == (
        "('Cote d''Ivoire/1':1,((p:0,q:0):1,r:0,s:0):1);\n"
    )
    rows = output(
        "pars-seq --to table p.pb | tail -n 5 | cut -f 2- | tr -d '\\t'", cwd=folder
    ).split()
    assert rows == ["GTA", "ACT", "ACT", "GCT", "GCT"]
    output("pars-place -a new.fa --reference ref.fa p.pb -o q.pb", cwd=folder)
    written = schema.File.FromString((folder / "q.pb").read_bytes())
    assert b"(Cote d'Ivoire/1:" in written.newick
    names = [schema.Clades.FromString(each).names[:] for each in written.clades]
    assert len(names) == len(written.branches) and names.count([b""]) == len(names) - 1
    assert b"(p:0,q:0)" in written.newick and names.index([b"20A"]) == 4


def test_a_mask_stays_with_a_pb(folder):
    output(
        "pars-fitch -a old.fa --reference ref.fa --exclude 9 --to usher t.nwk -o t.pb", cwd=folder
    )
    for new in "cat new.fa", "pars-seq --reference ref.fa --exclude 3 --to vcf new.fa":
        result = shell(f"{new} | pars-place -a - t.pb -o u.pb", cwd=folder)
        assert "excludes 1 site" in result.stderr and "at a cost of 0" in result.stderr
        assert "\t9\t" not in output("pars-fitch -a u.pb --to changes u.pb", cwd=folder)
    again = shell(
        "pars-place -a - --exclude 10 u.pb -o u.pb", ">z\nNNNNNNNNAC\n>b\nANGTACGTAC\n", cwd=folder
    )
    assert "left out 1 mutation" in again.stderr and "called in 'z';" in again.stderr
    assert ">b\nATGTACGT" in output("pars-seq --to fasta u.pb", cwd=folder)


def test_what_does_not_fit_is_an_error(stored):
    def error(new, options="--reference ref.fa"):
        return failure(f"pars-place -a - {options} t.pb", new, cwd=stored)

    assert "'d' is already in the tree with another sequence, as at site 1" in error(
        ">d\nCTGTTCGNNG\n"
    )
    (stored / "p.pb").write_bytes(public_tree().SerializeToString())
    assert "--reference" in failure("pars-place -a new.fa p.pb", cwd=stored)
    assert "reference differs" in failure("pars-place -a - p.pb", ">ref\nCCGTA\n>x\n", cwd=stored)
    assert "pars-fitch" in failure("pars-search t.pb -o s.pb", cwd=stored, status=2)
    # The second differs only where the tree has no mutation.
    for other in "AGGTACGTAC", "ACGAACGTAC", "ACGTACGTACG":
        assert "reference" in error(f">ref\n{other}\n>x\ng\t9\n", "")
    assert "'e'" in failure("head -n 8 old.fa | pars-place -a - t.nwk", cwd=stored)
    assert "only A, C, G and T" in failure(
        "tr N - < old.fa | pars-fitch -a - --gaps state --to usher t.nwk", cwd=stored
    )
    assert "'a:1'" in failure(
        "sed 's/>a/>a:1/' old.fa | pars-fitch -a - --to usher <(sed \"s/a/'a:1'/\" t.nwk)",
        cwd=stored,
    )


def test_a_start_may_lack_samples(folder):
    for options in "", "--ordered all --type discrete", "--moves nni":
        tree = tree_of(output(f"pars-search --start t.nwk {options} all.fa", cwd=folder))
        assert sorted(tree.leaf_names) == list("abcdexy")


@pytest.fixture(scope="module")
def genomes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("genomes")
    rows = genome_rows(random.Random(1), 1100, 2500, changes=3, mixed=0.0002, runs=0.1)
    (folder / "g.fa").write_text(fasta_of(rows))
    output("pars-search g.fa -o g.nwk", cwd=folder)
    return folder


def test_the_search_on_genomes_keeps_its_promises(genomes):
    length = int(output("pars-fitch -a g.fa g.nwk", cwd=genomes))
    assert tree_of((genomes / "g.nwk").read_text()).lengths[:-1].sum() == length
    hurried = shell("pars-search --time 0 g.fa | pars-fitch -a g.fa", cwd=genomes)
    assert "stopped by --time" in hurried.stderr and int(hurried.stdout) < 1.02 * length
    kept = shell("pars-search --keep 5 --start g.nwk g.fa | tee k.nwk", cwd=genomes)
    assert "which are untested" in kept.stderr and len(set(map(splits, trees_of(kept.stdout)))) == 5
    assert all(
        int(own) <= length for own in output("pars-fitch -a g.fa k.nwk", cwd=genomes).split()
    )
    parts = "pars-search --jackknife 2 --part 1/2 g.fa; pars-search --jackknife 2 --part 2/2 g.fa"
    assert output(parts, cwd=genomes) == output("pars-search --jackknife 2 g.fa", cwd=genomes)


def test_an_interrupt_gives_the_best_tree_of_genomes(genomes):
    command = ["pars-search", "--hits", "1000000", "g.fa"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    for wait in (2, 10):
        with subprocess.Popen(command, cwd=genomes, env=ENVIRONMENT, text=True, **pipes) as process:
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(wait)
            process.send_signal(signal.SIGINT)
            tree, note = process.communicate()
        if tree:
            break
    assert len(tree_of(tree).leaves) == 1100 and "interrupted; the best tree so far" in note


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R and phangorn")
def test_phangorn_agrees_with_sparse_lengths(genomes):
    if shell("Rscript -e 'library(phangorn)'").returncode:
        pytest.skip("needs phangorn")
    output("pars-search --time 0 --to consensus g.fa -o c.nwk", cwd=genomes)
    script = """suppressMessages(library(phangorn)); data <- read.phyDat("g.fa", format = "fasta")
        cat(fitch(read.tree("g.nwk"), data), sankoff(read.tree("c.nwk"), data))"""
    theirs = output("Rscript -", script, cwd=genomes).split()
    assert output("cat g.nwk c.nwk | pars-fitch -a g.fa", cwd=genomes).split() == theirs


@pytest.mark.skipif(not shutil.which("usher"), reason="needs UShER")
def test_usher_reads_our_pb(stored):
    output("pars-seq --reference ref.fa --to vcf new.fa -o new.vcf", cwd=stored)
    result = shell("usher -i t.pb -v new.vcf -o u.pb", cwd=stored)
    assert re.findall(r"score for this tree is: (\d+)", result.stderr) == ["5"]
    assert output("pars-fitch -a all.fa u.pb", cwd=stored) == "5\n"


def test_real_genomes():
    folder = real_data("genomes")
    assert output("pars-fitch -a usher33k.pb.gz usher33k.pb.gz", cwd=folder) == "59944\n"
    placed = shell("pars-place -a clade20C.maple.xz clade20C.less1000.nwk.xz", cwd=folder)
    assert int(placed.stderr.split()[-1]) <= 158018
    found = shell("pars-search --target 6496 AY.4.2.2.maple.gz", cwd=folder)
    assert int(re.search(r"length (\d+)", found.stderr)[1]) <= 6496
    rows = table(output("pars-fitch -a clade20C.maple.xz --to stats clade20C.nwk.xz", cwd=folder))
    assert rows[0]["length"] == "158019"
