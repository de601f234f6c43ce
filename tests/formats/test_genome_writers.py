"""MAPLE and VCF as pars-seq writes them, read back by their definitions; and masks."""

import random
from collections import Counter

import pytest
from click.testing import CliRunner

from parstools.commands import seq
from parstools.formats.genomes import maple_writer, vcf_writer

from genome_oracles import maple_of, rows_of_maple, rows_of_vcf, vcf_of

TWO_CHROMOSOMES = vcf_of(
    "a b",
    "one 3 . A C . . . GT 0 1",
    "one 7 . GT G . . . GT 1 0",
    "two 3 . T C . . . GT 0/1 1",
    header="##contig=<ID=one,length=9>\n##contig=<ID=two,length=4>\n",
)
ONE_CHROMOSOME = vcf_of("a", *(f"c {at} . A C . . . GT 1" for at in (10, 11, 20, 22, 30)))


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs pars-seq on a text. Keywords are options, with the text of their files."""
    monkeypatch.chdir(tmp_path)

    def invoke(text, options="", status=0, **files):
        for name, content in {"input": text, **files}.items():
            (tmp_path / name).write_text(content)
        words = [word for name in files for word in (f"--{name}", name)]
        result = CliRunner().invoke(seq.main, ["input", *options.split(), *words])
        assert result.exit_code == status, result.output
        return result

    return invoke


def sites_left(result):
    return result.stdout.partition("\n")[0].split("\t")[1:]


@pytest.mark.parametrize("seed", range(25))
def test_cells_and_positions_survive(seed, run, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setattr(vcf_writer, "_CELLS_PER_CHUNK", 50)
    monkeypatch.setattr(maple_writer, "_RUNS_PER_CHUNK", 50)
    symbols = "A" * rng.choice([1, 99]) + "CCGT" + "N" * rng.choice([1, 50]) + "RB"
    rows = {f"s{n}": "".join(rng.choices(symbols, k=60)) for n in range(rng.randint(1, 9))}
    fasta = "".join(f">{name}\n{row}\n" for name, row in rows.items())
    own, given = ("".join(rng.choices("AAAACGTN", k=60)) for _ in range(2))
    counts = [Counter(column) for column in zip(*rows.values())]
    commonest = "".join(
        max("NACGT", key=lambda base: each[base] * (base != "N")) for each in counts
    )
    masked = set(rng.sample(range(60), rng.choice([0, 15])))
    mask = "track name=x\n" + "".join(f"any\t{at}\t{at + 1}\n" for at in masked)

    def hidden(row):
        return "".join("N" if at in masked else symbol for at, symbol in enumerate(row))

    for text, reference, files in [
        (fasta, commonest, {}),
        (maple_of(own, rows), own, {}),
        (maple_of(own, rows), given, {"reference": f">chr\n{given}\n"}),
    ]:
        maple = run(text, "--type dna --to maple", mask=mask, **files).stdout
        assert maple.split()[1] == hidden(reference).lower()
        assert rows_of_maple(maple) == {name: hidden(row) for name, row in rows.items()}
        written, sites = rows_of_vcf(run(text, "--type dna --to vcf", mask=mask, **files).stdout)
        differing = [
            at for at in range(60) if at not in masked and set(counts[at]) != {reference[at]}
        ]
        assert [position - 1 for _, position in sites] == differing
        assert written == {name: "".join(row[at] for at in differing) for name, row in rows.items()}


def test_a_vcf_stays_one_or_keeps_its_positions_as_labels(run):
    result = run(TWO_CHROMOSOMES, "--samples a")
    rows, sites = rows_of_vcf(TWO_CHROMOSOMES)
    assert (rows_of_vcf(result.stdout), result.stderr) == (({"a": rows["a"]}, sites), "")
    assert "##contig=<ID=two,length=4>" in result.stdout
    weighted = run(TWO_CHROMOSOMES, "--weight 2:two").stdout
    assert weighted.startswith("#NEXUS") and "one:7" in weighted
    assert "cannot hold positions or chromosomes" in run(TWO_CHROMOSOMES, "--to fasta").stderr
    maple = run(TWO_CHROMOSOMES, "--to maple")
    assert rows_of_maple(maple.stdout) == {"a": "NNANNNNNNNNYN", "b": "NNCNNNGTNNNCN"}
    assert "cannot hold chromosomes" in maple.stderr


def test_maple_stays_maple(run):
    text = ">reference\nacgtacgt\n>a b\n-\t1\t2\nr\t4\nt\t5\nt\t6\nn\t8\t1\n>c\n"
    assert run(text).stdout == text
    assert "VCF cannot hold gaps" in run(text, "--to vcf").stderr
    assert rows_of_maple(run(text, "--variable").stdout) == {"a b": "NNNRTTNN", "c": "NNNTACNN"}


def test_other_kinds_of_data(run):
    protein = ">a\nMKLE?\n>b\nMNLEF\n>c\nMNLEF\n"
    assert run(protein, "--to maple").stdout == ">reference\nmnlef\n>a\nk\t2\nx\t5\n>b\n>c\n"
    assert "VCF cannot hold protein" in run(protein, "--to vcf", status=1).stderr
    assert "MAPLE cannot hold discrete" in run(">a\n01\n>b\n11\n", "--to maple", status=1).stderr


@pytest.mark.parametrize(
    ("text", "listed", "left"),
    [
        (ONE_CHROMOSOME, "1-10,21-29", "11 20 30"),
        (ONE_CHROMOSOME, "10-.\\10", "11 22"),
        (ONE_CHROMOSOME, "c:11-22", "10 30"),
        (TWO_CHROMOSOMES, "two,one:8", "one:3 one:7"),
        (TWO_CHROMOSOMES, "constant,one:1-2", "one:3"),
    ],
)
def test_lists_of_sites_are_positions(text, listed, left, run):
    assert sites_left(run(text, f"--to table --exclude {listed}")) == left.split()


def test_a_number_alone_is_not_enough_among_chromosomes(run):
    assert "write it as one:100-200" in run(TWO_CHROMOSOMES, "--exclude 3", status=1).stderr


@pytest.mark.parametrize(
    ("text", "mask", "left"),
    [
        (ONE_CHROMOSOME, "Chrom\tStart\tEnd\t\nother\t10\t20\tgene 1\n", "10 22 30"),
        (ONE_CHROMOSOME, "# none\n", "10 11 20 22 30"),
        (ONE_CHROMOSOME, vcf_of("x", "other 20 . AAA A . low . GT 0"), "10 11 30"),
        (TWO_CHROMOSOMES, "two 0 3\none 7 9\n", "one:3 one:7"),
    ],
)
def test_masks(text, mask, left, run):
    assert sites_left(run(text, "--to table", mask=mask)) == left.split()


@pytest.mark.parametrize(
    ("text", "mask", "message"),
    [
        (
            TWO_CHROMOSOMES,
            "one 0 3\nthree 0 3\n",
            "mask:2: the alignment has no chromosome 'three'",
        ),
        (TWO_CHROMOSOMES, "three 0 3\n", "no chromosome 'three'"),
        (">a\nACGT\n", "one 0 1\ntwo 0 1\n", "several chromosomes"),
        (">a\nACGT\n", "one 3 5\n", "masks position 5, but the alignment ends at 4"),
        (">a\nACGT\n", "one 3 3\n", "masks nothing"),
        (">a\nACGT\n", "3\n4\n", "mask:1: a mask is VCF, or BED"),
        (">a\nACGT\n", "one 0 4\n", "every site is excluded; check --mask"),
    ],
)
def test_masks_that_do_not_fit(text, mask, message, run):
    assert message in run(text, status=1, mask=mask).stderr


def test_quality_control_counts_what_the_mask_leaves(run):
    text = maple_of(
        "ACGTACGTAC", {"ends": "NNGTACGTAC", "gappy": "ACGTNNGTAC", "mixed": "ACRYACGTAC"}
    )
    stats = run(text, "--to stats", mask="c 0 2\n").stdout.split("\n")[1:4]
    assert stats == ["ends\t8\t0\t0\t1", "gappy\t6\t2\t0\t0.75", "mixed\t6\t0\t2\t0.75"]
    assert list(rows_of_maple(run(text, "--min-called 0.9", mask="c 0 2\n").stdout)) == ["ends"]
    assert list(rows_of_maple(run(text, "--max-ambiguous 1").stdout)) == ["ends", "gappy"]
