"""MAPLE, VCF and BCF: reading beside htslib, and chores on 78,000 genomes."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from benchmarks import files
from benchmarks.timing import data, require, side_by_side

Row = list[str]

VCF_HEADER = ["Input", "CPU s", "Peak MB", "Against", "CPU s", "Ratio"]
CHORE_HEADER = ["Job", "Wall s", "CPU s", "Peak MB"]
_SAMPLES, _SITES = 5000, 50000
_MISSING = 0.005
_READ = "pars-seq --to stats {} > ours.out"
_PEERS = {
    "bcftools": "bcftools query -f '[%GT\\t]\\n' {} > /dev/null",
    "cyvcf2": "python -c 'import cyvcf2\nfor r in cyvcf2.VCF(\"{}\"): r.genotype.array()'",
}


def _vcf(ploidy: int) -> str:
    """An allele is in k samples with a chance near 1/k, as in a coalescent: 12% of all cells."""

    def lines() -> Iterator[str]:
        rng = np.random.default_rng(1)
        yield "##fileformat=VCFv4.2\n##contig=<ID=chr,length=4400000>\n"
        yield '##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">\n'
        yield "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT"
        yield "".join(f"\ts{number}" for number in range(_SAMPLES)) + "\n"
        cells = np.array([b"\t" + b"/".join([allele] * ploidy) for allele in (b"0", b"1", b".")])
        for position in np.sort(rng.choice(4_400_000, _SITES, replace=False)).tolist():
            calls = (rng.random(_SAMPLES) < _SAMPLES ** (rng.random() - 1)).astype(np.intp)
            calls[rng.random(_SAMPLES) < _MISSING] = 2
            ref, alt = rng.permutation(list("ACGT"))[:2]
            genotypes = cells[calls].tobytes().decode()
            yield f"chr\t{position + 1}\t.\t{ref}\t{alt}\t.\tPASS\t.\tGT{genotypes}\n"

    return files.made(f"calls{_SAMPLES}x{_SITES}-{ploidy}.vcf", lines)


def _by_bcftools(kind: str, ending: str) -> str:
    require("bcftools")
    return files.derived(f"{_vcf(1)}.{ending}", f"bcftools view -O{kind}1 {_vcf(1)}")


def _race(make: Callable[[], str], peer: str) -> Row:
    require(peer)
    path = make()
    ours, theirs = side_by_side(_READ.format(path), _PEERS[peer].format(path))
    cells = [f"{ours.cpu:.2f}", f"{ours.megabytes:.0f}", peer, f"{theirs.cpu:.2f}"]
    return [*cells, f"{ours.cpu / theirs.cpu:.2f}"]


VCFS: dict[str, Callable[[], Row]] = {
    "Haploid VCF": partial(_race, partial(_vcf, 1), "bcftools"),
    "Haploid VCF, beside a library": partial(_race, partial(_vcf, 1), "cyvcf2"),
    "Diploid VCF": partial(_race, partial(_vcf, 2), "bcftools"),
    "Haploid VCF, bgzip": partial(_race, partial(_by_bcftools, "z", "gz"), "bcftools"),
    "Haploid BCF": partial(_race, partial(_by_bcftools, "b", "bcf"), "bcftools"),
}


def _chore(options: str) -> Row:
    maple = files.derived("clade20C.maple", f"xz -dc {data('genomes/clade20C.maple.xz')}")
    options = options.replace("MASK", str(data("outbreaks/sars2_mask.vcf")))
    (run,) = side_by_side(f"pars-seq -q {options} {maple} > /dev/null")
    return [f"{run.wall:.2f}", f"{run.cpu:.2f}", f"{run.megabytes:.0f}"]


CHORES: dict[str, Callable[[], Row]] = {
    label: partial(_chore, options)
    for label, options in {
        "Read, and count the called sites": "--to stats",
        "Mask, drop poor samples, write MAPLE": "--mask MASK --min-called 0.97 --max-ambiguous 5",
        "Write VCF": "--to vcf",
    }.items()
}
