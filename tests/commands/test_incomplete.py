"""Missing and mixed sites never join A to B, which are far apart."""

import pytest

from harness import ROOT, failure, output, shell, table

FAULTS = ROOT / "tests" / "faults"
FAR_APART = {"a": "A" * 60, "b": "C" * 30 + "A" * 30}


def fasta(rows):
    return "".join(f">{name}\n{row}\n" for name, row in rows.items())


@pytest.mark.parametrize(
    ("script", "threshold", "clusters", "named"),
    [
        ("pars-slink mixed_sample.fa", 2, 2, "1 false bridge from the nearest sample: 'mixed'"),
        ("pars-dist dropout.fa | pars-slink", 2, 2, "'dropout'; --incomplete fill"),
        ("pars-mst half_genome.fa", 12, 2, "'frag'"),
        ("pars-slink poor_majority.fa", 2, 2, "'f1', 'f2', 'f3'"),
        ("pars-slink --incomplete keep mixed_sample.fa", 2, 1, ""),
        ("pars-slink --incomplete fill mixed_sample.fa", 2, 2, ""),
        ("pars-mst --incomplete drop mixed_sample.fa", 2, 2, "dropped as incomplete: 'mixed'"),
    ],
)
def test_clusters(script, threshold, clusters, named):
    result = shell(f"{script} | pars-cut -q --threshold {threshold}", cwd=FAULTS)
    rows = [list(row.values()) for row in table(result.stdout)]
    assert len({row[1] for row in rows if row[0][0] in "AB"}) == clusters
    assert named in result.stderr and bool(named) == bool(result.stderr)


def test_shares_agree_on_what_is_filled():
    shares = "for k in 1 2; do pars-dist --to tsv --part $k/2 poor_majority.fa; done"
    whole = output("pars-dist --to tsv poor_majority.fa", cwd=FAULTS)
    assert output(shares, cwd=FAULTS) == whole and table(whole)[2]["B1"] == "20"


def test_a_fragment_is_filled_only_on_request():
    text = fasta({**FAR_APART, "scrap": "N" * 31 + "A" * 29})
    message = failure("pars-mst", text)
    assert "'scrap'" in message and "only 29" in message and "pars-seq --min-called" in message
    result = shell("pars-mst --incomplete fill", text)
    assert result.returncode == 0 and "'scrap' from under half" in result.stderr


def test_masked_sites_are_not_called():
    text = fasta({**FAR_APART, "void": "N" * 30 + "A" * 30})
    assert "'void' has no called site" in failure(
        "pars-mst --incomplete fill --exclude 31-60", text
    )


def test_traits_are_filled_only_on_request():
    rows = {"a": "0" * 20, "b": "1" * 8 + "0" * 12, "x": "?" * 8 + "0" * 12}
    noted = shell("pars-dist --to tsv", fasta(rows))
    assert "through 'x'" in noted.stderr and table(noted.stdout)[2]["b"] == "0"
    assert table(output("pars-dist --to tsv --incomplete fill", fasta(rows)))[2]["b"] == "8"


def test_against_says_when_it_fills(tmp_path):
    (tmp_path / "old.fa").write_text(fasta(FAR_APART))
    result = shell("pars-dist --against old.fa", ">x\n" + "N" * 10 + "C" * 10 + "A" * 40, tmp_path)
    assert not result.stderr
    result = shell("pars-dist --against old.fa", ">x\n" + "N" * 30 + "A" * 30, tmp_path)
    assert "samples were filled" in result.stderr and "--incomplete keep" in result.stderr
    assert [row["distance"] for row in table(result.stdout)] == ["0", "30"]


def test_bounds_are_for_the_alignment_as_given():
    bounds = "pars-mst --to bounds mixed_sample.fa"
    assert table(output(bounds, cwd=FAULTS))[0]["weight"] == "2"
    assert "as given" in failure(f"{bounds} --incomplete fill", cwd=FAULTS, status=2)
