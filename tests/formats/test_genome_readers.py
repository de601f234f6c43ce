"""MAPLE, VCF and BCF against their definitions, and what must be refused."""

import gzip
import random

import pysam
import pytest

from parstools.errors import DataError
from parstools.formats import detect, read, source
from parstools.formats.alignments.symbols import SymbolPolicy
from parstools.formats.genomes import reference

from genome_oracles import maple_of, rows_of, rows_of_vcf, vcf_of
from harness import source_of

GT = '##contig=<ID=c>\n##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">\n'


def read_all(*texts, genome=None, gaps="missing"):
    policy = SymbolPolicy(gaps=gaps, reference=genome and reference.read(source_of(genome)))
    return read.read_alignments(list(map(source_of, texts)), policy)[0]


def bases(rng, count, symbols="ACGT"):
    return "".join(rng.choices(symbols, k=count))


def random_vcf(rng, genome, names):
    """With overlaps, indels, symbolic alleles, failures, and calls of any ploidy."""
    records = []
    for chromosome, sequence in genome.items():
        for start in sorted(rng.choices(range(len(sequence)), k=rng.randint(1, 25))):
            ref = sequence[start : start + rng.choice([1, 1, 1, 2, 5])]
            choices = [
                bases(rng, len(ref)),
                bases(rng, len(ref), "acgtNRY"),
                ref + "A",
                "*",
                "<INS>",
            ]
            alts = rng.choices(choices, [6, 2, 1, 1, 1], k=rng.choice([1, 1, 2, 11]))
            alleles = ["0"] * rng.choice([1, 30]) + [".", *map(str, range(1, len(alts) + 1))]
            ploidy, mark, depth = rng.choice([1, 1, 2, 2, 3]), rng.choice("/|"), rng.random() < 0.2
            cells = [
                mark.join(rng.choices(alleles, k=rng.choice([ploidy] * 9 + [1]))) + ":0" * depth
                for _ in names
            ]
            verdict = rng.choice(["PASS", "PASS", ".", "low"]) if records else "PASS"
            fields = [chromosome, start + 1, ".", rng.choice([ref, ref.lower()]), ",".join(alts)]
            fields += [".", verdict, "AC=1", "GT" + ":DP" * depth, *cells]
            records.append(" ".join(map(str, fields)))
    return vcf_of(" ".join(names), *records)


@pytest.mark.parametrize("seed", range(40))
def test_vcfs_alone_concatenated_and_with_a_reference(seed, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setattr(source, "CHUNK", rng.choice([300, 1 << 20]))
    genome = {name: bases(rng, 30) for name in ["one", "two", "3"][: rng.randint(1, 3)]}
    texts = [
        random_vcf(rng, genome, [f"{batch}{n}" for n in range(rng.randint(1, 20))])
        for batch in "ab"
    ]
    alone = read_all(texts[0])
    rows, sites = rows_of_vcf(texts[0])
    assert rows_of(alone) == rows
    assert list(map(alone.site_number, range(alone.site_count))) == [at for _, at in sites]

    by_sample, covered = {}, set()
    for rows, sites in map(rows_of_vcf, texts):
        by_sample |= {name: dict(zip(sites, row)) for name, row in rows.items()}
        covered.update(sites)

    def expected(sites):
        return {
            name: "".join(own.get(site, genome[site[0]][site[1] - 1]) for site in sites)
            for name, own in by_sample.items()
        }

    every = [(name, at + 1) for name in genome for at in range(30)]
    assert rows_of(read_all("".join(texts))) == expected([s for s in every if s in covered])
    fasta = "".join(f">{name} x\n{genome[name].lower()}\n" for name in reversed(genome))
    backwards = sorted(every, key=lambda site: -list(genome).index(site[0]))
    assert rows_of(read_all(*texts, genome=fasta)) == expected(backwards)


def test_where_records_overlap():
    text = vcf_of(
        "changed deleted twice mixed",
        "c 5 . ACG A,ATG . . . GT 1 1 2 0/2",
        "c 6 . C G . . . GT 1 0 1 0",
    )
    assert rows_of(read_all(text)) == {
        "changed": "NGN",
        "deleted": "NNN",
        "twice": "AKG",
        "mixed": "AYG",
    }


def test_blocks_and_symbolic_deletions_reach_to_their_end():
    text = vcf_of(
        "a b c",
        "c 1 . A <NON_REF> . . END=3 GT:DP 0/0:9 ./.:4 0/0:0",
        "c 4 . T <DEL>,<DUP> . . SVEND=9;END=7 GT 1 2 0",
        "c 6 . C G,<NON_REF> . . . GT 0 0 1",
    )
    assert rows_of(read_all(text)) == {"a": "ANN", "b": "NNC", "c": "NTG"}
    whole = read_all(text, genome=">c\nACGTACGT\n")
    assert rows_of(whole) == {"a": "ACGNNNNT", "b": "NNNNACGT", "c": "NNNTAGGT"}


def test_a_missing_call_matches_even_a_gap():
    vcf = vcf_of("a", "c 1 . AC A . . . GT 1")
    both = read_all(vcf, ">b\nA-G\n", genome=">c\nACG\n", gaps="state")
    assert rows_of(both) == {"a": "??G", "b": "A-G"}


def test_a_missing_stretch_longer_than_a_run():
    genome = ">c\n" + "A" * 150_000 + "\n"
    vcf = vcf_of("a", "c 2 . A <*> . . END=140000 GT .")
    row = "A" + "N" * 139_999 + "A" * 10_000
    both = read_all(vcf, genome + ">a\nn\t2\t139999\n", f">a\n{row}\n", genome=genome)
    assert rows_of(both) == {"a": row}
    assert both.first_of_each_name().tolist() == [0, 0, 0]


@pytest.mark.parametrize("seed", range(20))
def test_maple_concatenated_and_beside_fasta(seed, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setattr(source, "CHUNK", rng.choice([40, 1 << 20]))
    rows = {f"s|{n}": bases(rng, 70, "A" * 20 + "CGTRNNN-") for n in range(12)}
    names = list(rows)
    batches = [
        maple_of(bases(rng, 70, "AAAAAACGTN"), {name: rows[name] for name in batch})
        for batch in ([], names[:5], [], names[5:])
    ]
    maple = "".join(batches)
    assert rows_of(read_all(maple)) == rows
    fasta = "".join(f">{name}\n{row}\n" for name, row in rows.items())
    for texts in ([maple, fasta], [fasta, maple]):
        assert read_all(*texts).first_of_each_name().tolist() == [*range(12)] * 2


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (">x\nACGT\nACGT\n>a\n>b\nt 2\n", "maple"),
        (">reference\nACGT\n>a\n>b\n", "maple"),
        (">reference\nACGT\n>a\nACGT", "fasta"),
        (">reference\nACGT\n", "fasta"),
        (">a\nACGT\n>b\n", "fasta"),
        (">a\n0 1 1\n>b\n1 1 0\n", "fasta"),
    ],
)
def test_maple_is_told_from_fasta(text, found):
    assert detect.format_of(source_of(text)) == found


def test_bcf_and_a_lost_last_block(tmp_path):
    records = [f"c {at} . A C,G . PASS . GT {at % 3} 0/1 ." for at in range(1, 9000)]
    (tmp_path / "a.vcf").write_text(text := vcf_of("a b c", *records, header=GT))
    for mode in ("wb", "wz"):
        with (
            pysam.VariantFile(tmp_path / "a.vcf") as old,
            pysam.VariantFile(tmp_path / "packed", mode, header=old.header) as new,
        ):
            for record in old:
                new.write(record)
        packed = (tmp_path / "packed").read_bytes()
        plain = gzip.decompress(packed)
        assert rows_of(read_all(packed)) == rows_of(read_all(plain)) == rows_of(read_all(text))
        for damaged in (packed[:-28], packed[:-100], plain[:-7], plain[:50]):
            with pytest.raises(DataError, match=r"cut short|file is whole"):
                read_all(damaged)
    later = gzip.compress(vcf_of("d", "c 1 . A C . . . GT 1").encode())
    assert read_all(packed + later).names == list("abcd")


GOOD = "c 5 . A C . . . GT 0 1"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (vcf_of("a b", GOOD, "c 4 . A C . . . GT 0 1"), ":4: .*not sorted"),
        (vcf_of("a b", GOOD, "d 4 . A C . . . GT 0 1", GOOD), ":5: 'c' comes again"),
        (vcf_of("a b", GOOD)[:-3], "file is whole"),
        (vcf_of("a b", "c 5 . A C . . . GT 0/0 0/1")[:-3], "cut short"),
        (vcf_of("a b", "c 5 . A C . . . GT:DP 0:7 1:8")[:-3], "cut short"),
        (vcf_of("a b", "c 5 . A C . . . GT 0"), ":3: .*header's columns"),
        (vcf_of("a b", GOOD + " 0" * 9), ":3: .*header's columns"),
        ("##fileformat=VCFv4.2\n##source=x\n", "no #CHROM line"),
        (vcf_of("", "c 5 . A C . . ."), "no samples.*--mask"),
        (vcf_of("a b"), "no record"),
        (vcf_of("a a", GOOD), "'a' is repeated"),
        (vcf_of("a b", GOOD) * 2, "'a' is repeated"),
        (vcf_of("a b", "c 5 . A C . . . GT 0 2"), "genotype of 'b'"),
        (vcf_of("a b", "c 5 . A C . . . PL 0 2"), "no genotypes"),
        (vcf_of("a b", "c 5 . E L . . . GT 0 1"), "REF must be bases"),
        (vcf_of("a b", "c 0 . A C . . . GT 0 1"), "POS must be"),
        (vcf_of("a b", GOOD, "c 5 . G C . . . GT 0 1"), "REF disagrees"),
        (vcf_of("a b", GOOD) + vcf_of("e f", "c 5 . G C . . . GT 0 1"), "REF has G at c:5"),
        (vcf_of("a b", GOOD) + vcf_of("e f", "d 5 . A C . . . GT 0 1"), "one name"),
        (vcf_of("a b", GOOD, header="##contig=<ID=c,length=4>\n"), "'c' ends at 4"),
        (">r\nACGT\n>a\nt\t3\nc\t2\n", ":5: .*not after"),
        (">r\nACGT\n>a\nn\t3\t3\n", ":4: .*past the end"),
        (">r\nACGT\n>a\nt\t3\nc\n", ":5: .*no symbol, position"),
        (">r\nACGT\n>a\nt\t3\n>sam", "cut short"),
        (">r\nACGT\n>a\nt\t3\n>b\nACGT\n", ":5: 'b' has text that is no list"),
        (">r\nACGT\n>a\nt\t3\n>r\nACG\n>b\n", "3 sites, but the first has 4"),
        (">a\nt\t3\n>b\nt\t3\n", "starts with its reference"),
    ],
    ids=lambda value: value if len(value) < 40 else "",
)
def test_refused(text, message):
    with pytest.raises(DataError, match=message):
        read_all(text)


@pytest.mark.parametrize(
    ("texts", "genome", "message"),
    [
        ([vcf_of("a b", GOOD), ">x\nAAAAA\n"], None, "--reference"),
        ([vcf_of("a b", GOOD)], ">x\nAAAAC\n", "REF has A at c:5, but the reference has C"),
        ([vcf_of("a b", GOOD)], ">x\nAAAA\n", "ends at 4"),
        ([vcf_of("a b", GOOD)], ">x\nAAAAA\n>y\nA\n", "no chromosome 'c'"),
        ([">a\nACG\n"], ">x\nAAAA\n", "3 sites, but --reference has 4"),
        ([">a\nACG\n"], "ACG\n", "must be FASTA"),
    ],
)
def test_a_reference_must_fit(texts, genome, message):
    with pytest.raises(DataError, match=message):
        read_all(*texts, genome=genome)
