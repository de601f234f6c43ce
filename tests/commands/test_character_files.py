"""Alignments and trees that were once misread or refused, through the commands themselves."""

import re

import pytest

from harness import ROOT, failure, output, shell, table

FAULTS = ROOT / "tests" / "faults"


@pytest.mark.parametrize(
    ("file", "distance", "note"),
    [
        ("peptide.fa", "2", "read as protein, but it could be DNA; if so, use --type dna"),
        ("protein_sequential.phy", "1", "look sequential"),
        ("digits.phy", "1", "positions"),
        ("tilde.sto", "1", ""),
        ("counted.tre", "2", ""),
        ("tnt_tread.tre", "2", ""),
    ],
)
def test_distances(file, distance, note):
    result = shell(f"pars-dist --to pairs {file}", cwd=FAULTS)
    assert [row["distance"] for row in table(result.stdout)] == [distance]
    assert note in result.stderr and bool(note) == bool(result.stderr)


@pytest.mark.parametrize(
    ("arguments", "length", "note"),
    [
        ("--gaps state -a n_vs_gap.phy", 1, ""),
        ("-a mixed_ordered.nex", 3, "ordering never applies to DNA"),
        ("--no-assumptions --ordered all -a mixed_ordered.nex", 3, "--ordered: ordering never"),
        ("-a exclude_uninf.nex", 1, ""),
        ("--no-assumptions --exclude uninformative -a exclude_uninf.nex", 1, ""),
        ("-a two_blocks.nex", 4, "joined 2 blocks"),
        ("--exclude COI -a two_blocks.nex", 2, "'morph 1-2', 'coi 3-5'"),
        ("--weight 10:constant --weight 2:morph -a two_blocks.nex", 6, "joined"),
        ("-a labels_only_block.nex", 2, ""),
        ("--exclude legs -a labels_only_block.nex", 1, ""),
        ("--exclude skull -a charset_option.nex", 2, ""),
        ("--no-assumptions --weight 3:Skull -a charset_option.nex", 8, ""),
        ("-a ancstates_off.tnt", 2, ""),
        ("-a at.tnt", 1, ""),
    ],
)
def test_lengths(arguments, length, note):
    result = shell(f"pars-fitch {arguments} abcd.nwk", cwd=FAULTS)
    assert result.stdout == f"{length}\n"
    assert note in result.stderr and bool(note) == bool(result.stderr)


@pytest.mark.parametrize(
    "tree", ["((a@X_Y,c@Z),(b,d@Z));", "tread ((a@X_Y c) (b d));", "tread ((0 2) (1 3));"]
)
def test_a_tree_may_name_tnt_taxa_in_any_of_their_ways(tree):
    assert output("pars-fitch -a at.tnt", tree, cwd=FAULTS) == "2\n"


@pytest.mark.parametrize(
    ("file", "word"), [("typo_typeset.nex", "typset"), ("paup_execute.nex", "execute")]
)
def test_commands_that_might_change_a_length(file, word):
    message = failure(f"pars-fitch -a {file} abcd.nwk", cwd=FAULTS)
    assert f"{file}:13: " in message and word in message and "--no-assumptions" not in message


def test_a_set_that_cannot_be_read_is_an_error_once_it_is_used():
    text = (FAULTS / "charset_option.nex").read_text().replace("1-2", "1-9")
    assert output("pars-fitch -a - abcd.nwk", text, cwd=FAULTS) == "4\n"
    message = failure("pars-fitch --exclude skull -a - abcd.nwk", text, cwd=FAULTS)
    assert "CHARSET skull: there is no site 9" in message


def test_a_column_called_constant_is_still_that_column():
    traits = "id,constant,x\na,p,u\nb,q,u\nc,p,u\nd,q,v\n"
    result = shell("pars-fitch --exclude constant -a - abcd.nwk", traits, cwd=FAULTS)
    assert result.stdout == "1\n" and "names both a site and a set" in result.stderr


def test_an_order_can_make_a_site_informative():
    rows = ">a\n00\n>b\n00\n>c\n11\n>d\n22\n"
    script = "pars-fitch --ordered 1 --exclude uninformative -a - abcd.nwk"
    assert output(script, rows, cwd=FAULTS) == "2\n"


def test_the_case_of_a_name_makes_no_new_taxon():
    first_line = output("pars-mrp tree_names.nex", cwd=FAULTS).splitlines()[0]
    assert re.findall("(?i)mus.musculus", first_line) == ["Mus_musculus"]


@pytest.mark.parametrize(
    ("file", "leaves"),
    [
        ("comment_in_taxlabel.nex", ["ax", "b", "c", "d"]),
        ("phyloxml_seq.xml", ["Danio rerio", "Mus musculus", "c"]),
    ],
)
def test_leaves(file, leaves):
    consensus = output(f"pars-consensus {file}", cwd=FAULTS)
    assert sorted(re.findall("[A-Za-z ]+", consensus)) == leaves


def test_ns_still_make_a_false_bridge_where_gaps_are_states():
    rows = {
        "a": "A" * 60,
        "b": "C" * 30 + "A" * 30,
        "c": "A" * 59 + "-",
        "thin": "N" * 30 + "A" * 30,
    }
    fasta = "".join(f">{name}\n{row}\n" for name, row in rows.items())
    assert (
        "false bridge from the nearest sample: 'thin'"
        in shell("pars-mst --gaps state", fasta).stderr
    )
