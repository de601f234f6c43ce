import shutil

import pytest

from harness import failure, output, table, tree_of

NAMES = ["A/Boston/1/2021", "A/Boston/2/2021", "x:1", "short"]
ROWS = ["ACGTACGTAC-T", "ACGTACGTACRA", "ACGAACCTANGA", "TCGAACCTTCGG"]
FASTA = "".join(f">{name}\n{row}\n" for name, row in zip(NAMES, ROWS))


def test_an_alignment_and_its_map(tmp_path):
    assert output("pars-alias --map map", FASTA, tmp_path) == (
        "4 12\n"
        "A_Boston_1 ACGTACGTAC-T\n"
        "A_Boston_2 ACGTACGTACRA\n"
        "x_1_3      ACGAACCTA?GA\n"
        "short      TCGAACCTTCGG\n"
    )
    assert [row["id"] for row in table((tmp_path / "map").read_text())] == NAMES
    restored = output("pars-alias --restore map", "((A_Boston_2:1,x_1_3)95,short)x_1_3;", tmp_path)
    assert restored == "((A/Boston/2/2021:1,'x:1')95,short)'x:1';\n"
    assert "no alias 'other'" in failure("pars-alias --restore map", "(short,other);", tmp_path)


@pytest.mark.skipif(not shutil.which("phylip"), reason="PHYLIP is not installed")
@pytest.mark.parametrize(("source", "program"), [("cat", "dnapars"), ("pars-dist", "neighbor")])
def test_through_phylip(source, program, tmp_path):
    script = f"{source} | pars-alias --map map > infile; phylip {program} <<< y > log"
    text = output(f"{script}; pars-alias --restore map outtree", FASTA, tmp_path)
    assert sorted(tree_of(text.splitlines()[0]).leaf_names) == sorted(NAMES)


def test_what_phylip_cannot_hold_is_refused(tmp_path):
    command = "pars-alias --map map $CASES/n02_polymorphic.nex"
    assert "'b' at site lip; use --ambiguous missing" in failure(command, cwd=tmp_path)
    assert "--no-assumptions" in failure("pars-alias --map map", "xread 1 1 a 0; cc+0;", tmp_path)
    assert not (tmp_path / "map").exists()
    assert "b          ?01?2\n" in output(command + " --ambiguous missing", cwd=tmp_path)


def test_a_table_is_numbered(tmp_path):
    text = output("pars-alias --map map", "id,skin,legs\na,fur,4\nb,scales,\n", tmp_path)
    assert text == "2 2\na          00\nb          1?\n"


@pytest.mark.parametrize("options", ["", "--map m --restore m", "--map -", "--map m -o ./m"])
def test_bad_usage(options, tmp_path):
    assert "map" in failure(f"pars-alias {options}", FASTA, tmp_path, status=2)
