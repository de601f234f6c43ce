"""Input files, each made on first use and kept in the scratch folder."""

import re
from collections.abc import Callable, Iterable

import numpy as np

from benchmarks import inputs
from benchmarks.timing import FOLDER, data, once


def made(name: str, chunks: Callable[[], Iterable[str]]) -> str:
    if not (FOLDER / name).exists():
        with open(FOLDER / "partial", "w") as file:
            file.writelines(chunks())
        (FOLDER / "partial").rename(FOLDER / name)
    return name


def derived(name: str, command: str) -> str:
    if not (FOLDER / name).exists():
        once(f"({command}) > partial && mv partial {name}")
    return name


def _fasta(rows: Iterable[np.ndarray]) -> Iterable[str]:
    return (f">s{number}\n{row.tobytes().decode()}\n" for number, row in enumerate(rows))


def copied(kind: str, count: int, sites: int) -> str:
    return made(f"{kind}{count}x{sites}.fa", lambda: _fasta(inputs.copied_rows(kind, count, sites)))


def evolved(count: int, sites: int, rate: float) -> str:
    return made(f"yule{count}x{sites}.fa", lambda: _fasta(inputs.evolved_rows(count, sites, rate)))


def gapped(fasta: str) -> str:
    """hammingdist would count N as a difference."""
    return derived(f"gapped-{fasta}", f"sed '/^>/!s/N/-/g' {fasta}")


def real(name: str) -> str:
    """Without the blank after '>' or the symbol '*', which some peers refuse."""
    return derived(name, f"sed 's/^> */>/; s/[*]/?/g' {data(name)}")


def subset(name: str, step: int) -> str:
    pick = f"awk '/^>/ {{n++}} n % {step} == 0' {real(name)}"
    return derived(f"every{step}-{name}", pick)


def alleles(count: int, loci: int, missing: float = 0.01) -> str:
    def lines() -> Iterable[str]:
        yield "\t".join(["FILE", *(f"locus{n}" for n in range(loci))]) + "\n"
        for number, row in enumerate(inputs.allele_profiles(count, loci, missing).tolist()):
            yield "\t".join([f"s{number}", *map(str, row)]) + "\n"

    return made(f"alleles{count}x{loci}-{missing}.tsv", lines)


def species_tree(taxa: int, scale: float) -> str:
    """A random tree whose branches are up to `scale` coalescent units long."""
    names = [f"s{number}" for number in range(taxa)]
    return made(f"species{taxa}-{scale}.nwk", lambda: inputs.random_trees(names, 1, scale))


def ladder(leaves: int) -> str:
    """With a length and a support on each branch."""

    def text() -> Iterable[str]:
        yield "(" * (leaves - 1) + "s0:1"
        yield from (f",s{leaf}:{leaf % 7}){leaf % 101}:1" for leaf in range(1, leaves))
        yield ";\n"

    return made(f"ladder{leaves}.nwk", text)


def name_map(count: int) -> str:
    rows = (f"s{number}\tsample_{number}\n" for number in range(count))
    return made(f"names{count}.tsv", lambda: ["old\tnew\n", *rows])


def gene_trees(taxa: int, count: int, scale: float) -> str:
    command = f"pars-coal --sample {count} {species_tree(taxa, scale)}"
    return derived(f"genes{taxa}x{count}-{scale}.nwk", command)


def alignment_as(layout: str, count: int, sites: int) -> str:
    def text() -> Iterable[str]:
        rows = [row.tobytes().decode() for row in inputs.copied_rows("diverse", count, sites)]

        def blocks(width: int, named: bool) -> Iterable[str]:
            for start in range(0, sites, width):
                for number, row in enumerate(rows):
                    name = f"s{number}" if named or not start else ""
                    yield f"{name:10}{row[start : start + width]}\n"
                yield "\n"

        if layout == "csv":
            yield ",".join(["id", *(f"trait{n}" for n in range(sites))]) + "\n"
            words = str.maketrans({"A": ",red", "C": ",green", "G": ",blue", "T": ",none"})
            yield from (f"s{number}{row.translate(words)}\n" for number, row in enumerate(rows))
            return
        opening, width, ending = {
            "phylip": (f"{count} {sites}\n", sites, ""),
            "interleaved": (f"{count} {sites}\n", 60, ""),
            "nexus": (
                f"#NEXUS\nbegin data; dimensions ntax={count} nchar={sites};\n"
                "format datatype=dna interleave;\nmatrix\n",
                100,
                ";\nend;\n",
            ),
            "tnt": (f"nstates dna;\nxread {sites} {count}\n", sites, ";\n"),
            "clustal": ("CLUSTAL W multiple sequence alignment\n\n\n", 60, ""),
            "stockholm": ("# STOCKHOLM 1.0\n", sites, "//\n"),
        }[layout]
        yield opening
        yield from blocks(width, layout != "interleaved")
        yield ending

    return made(f"diverse{count}x{sites}.{layout}", text)


def trees_as(layout: str, taxa: int, count: int) -> str:
    def text() -> Iterable[str]:
        trees = inputs.random_trees([f"s{number}" for number in range(taxa)], count)
        if layout == "newick":
            return trees
        if layout == "nexus":
            return ["#NEXUS\nbegin trees;\n", *(f"tree t = {tree}" for tree in trees), "end;\n"]
        return ['<phyloxml xmlns="http://www.phyloxml.org">', *map(_as_xml, trees), "</phyloxml>"]

    return made(f"trees{taxa}x{count}.{layout}", text)


def _as_xml(tree: str) -> str:
    tree = re.sub(r"(s\d+)", r"<clade><name>\1</name>", tree.rstrip(";\n"))
    tree = re.sub(r":([\d.]+)", r"<branch_length>\1</branch_length></clade>", tree)
    tree = tree.replace("(", "<clade>").replace(")", "").replace(",", "")
    return f'<phylogeny rooted="true">{tree}</clade></phylogeny>\n'
