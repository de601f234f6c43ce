"""Genomes and masks through the commands, on real data, and beside bcftools."""

import gzip
import shutil

import pytest

from genome_oracles import maple_of, rows_of_vcf, vcf_of
from harness import failure, output, real_data, shell, table

GENOME = "ACGTACGTAC"
ROWS = {"a": "TCGTACGTAC", "b": "ACGTAAGTAC", "c": "ACGTAAGTAG", "d": "TGGTACGTAC"}


def cluster_counts(script, **variables):
    rows = table(output(script, **variables))
    return [len({row[cut] for row in rows}) for cut in rows[0] if cut != "id"]


@pytest.fixture
def folder(tmp_path):
    """Without sites 1 and 10, the rows are as in short.fa."""
    (tmp_path / "all.maple").write_text(maple_of(GENOME, ROWS))
    (tmp_path / "short.fa").write_text("".join(f">{n}\n{row[1:9]}\n" for n, row in ROWS.items()))
    (tmp_path / "ref.fa").write_text(f">chr\n{GENOME}\n")
    (tmp_path / "mask.bed").write_text("chr\t0\t1\n")
    (tmp_path / "tree").write_text("((a,b),c,d);\n")
    (tmp_path / "new.vcf").write_text(
        vcf_of("x", "chr 1 . A G . . . GT 1", "chr 6 . C A . . . GT 1")
    )
    return tmp_path


@pytest.mark.parametrize("name", ["dist", "mst", "slink", "nj", "search", "fitch tree -a"])
def test_every_command_masks(name, folder):
    masked = output(f"gzip < all.maple | pars-{name} - --mask mask.bed --exclude 10", cwd=folder)
    assert masked == output(f"pars-{name} short.fa", cwd=folder)


def test_a_vcf_against_whole_genomes(folder):
    script = "pars-dist --against all.maple --mask mask.bed new.vcf"
    pairs = table(output(f"{script} --reference ref.fa", cwd=folder))
    assert [pair["distance"] for pair in pairs] == ["1", "0", "1", "2"]
    assert "--reference" in failure(script, cwd=folder)


def test_a_mask_is_never_ignored_or_overwritten(folder):
    script = "pars-mst --mask mask.bed"
    assert "needs an alignment" in failure(script, "2\na 0 1\nb 1 0\n", cwd=folder, status=2)
    assert "would replace" in failure(f"{script} all.maple -o mask.bed", cwd=folder, status=2)
    joined = "pars-seq --mask mask.bed new.vcf short.fa"
    assert "each input" in failure(joined, cwd=folder, status=2)


def test_changes_are_at_their_positions(tmp_path):
    (tmp_path / "a.vcf").write_text(vcf_of("a b c", "chr 700 . C A . . . GT 1 0 0"))
    (change,) = table(output("pars-fitch -a a.vcf --to changes", "(a,b,c);", cwd=tmp_path))
    assert (change["branch"], change["site"]) == ("a", "700")


@pytest.mark.skipif(not shutil.which("bcftools"), reason="needs bcftools")
def test_bcftools_reads_our_vcf_and_we_read_its_bcf(tmp_path):
    fasta = ">a\nACGTN\n>b\nATRTA\n>c\nACGBA\n"
    assert (
        output("pars-seq -q -o a.vcf; bcftools view -Ob a.vcf 2>&1 >a.bcf", fasta, tmp_path) == ""
    )
    printed = output(r"bcftools query -f '%POS[ %TGT]\n' a.bcf", cwd=tmp_path)
    assert printed == "2 C T C\n3 G G/A G\n4 T T T/C/G\n5 . A A\n"
    back = output(
        "cat a.bcf | pars-seq --reference <(printf '>r\nACGTA\n') --to fasta", cwd=tmp_path
    )
    assert back == fasta


def test_tuberculosis():
    vcf, mask = real_data("outbreaks/tb.vcf.gz"), real_data("outbreaks/tb_mask.bed")
    rows, _ = rows_of_vcf(gzip.decompress(vcf.read_bytes()).decode())
    fasta = "".join(f">{name}\n{row}\n" for name, row in rows.items())
    script = "pars-dist --incomplete keep"
    assert output(f"{script} {vcf}") == output(script, fasta)
    script = f"pars-mst --incomplete keep $OPTIONS {vcf} | pars-cut --threshold 5"
    assert cluster_counts(script, OPTIONS="") == [24]
    assert cluster_counts(script, OPTIONS=f"--mask {mask}") == [21]


def test_sars_cov_2_under_its_mask():
    fasta, mask = real_data("outbreaks/ncov418.fasta.xz"), real_data("outbreaks/sars2_mask.vcf")
    cut = "--incomplete keep --ambiguous missing | pars-cut --threshold 0,1,2"
    for start in (
        f"pars-mst {fasta} --mask {mask}",
        f"pars-seq {fasta} --mask {mask} --to maple | pars-mst",
    ):
        assert cluster_counts(f"{start} {cut}") == [267, 136, 65]


def test_batches_against_references_of_their_own_are_not_pooled(folder):
    script = """
        pars-seq all.maple --to fasta -o all.fa
        for names in a,d b,c; do pars-seq -q all.fa --samples $names --to vcf $OPTION; done |
            pars-dist --to pairs | cut -f3 | sort
    """
    assert "another reference" in failure(script, cwd=folder, OPTION="")
    expected = output("pars-dist --to pairs all.maple | cut -f3 | sort", cwd=folder)
    assert output(script, cwd=folder, OPTION="--reference ref.fa") == expected


def test_what_hides_variants_gets_a_note(folder):
    merged = vcf_of("a b", "chr 1 . A G . . . GT 1 .", "chr 6 . C A . . . GT . 1")
    assert "bcftools merge" in shell("pars-seq --to stats", merged).stderr
    assert not shell("pars-seq --to stats", merged.replace("1\t.\n", "1\t0\n")).stderr
    assert "give --reference" in shell("pars-seq --to maple new.vcf", cwd=folder).stderr
    assert not shell("pars-seq --to maple --reference ref.fa new.vcf", cwd=folder).stderr


@pytest.mark.parametrize("option", ["--mask mask.bed", "--exclude 2", "--drop a"])
def test_no_list_is_lost_by_repeating_its_option(option, folder):
    assert "given twice" in failure(f"pars-seq all.maple {option} {option}", cwd=folder, status=2)
