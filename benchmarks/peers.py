"""Comparisons with other programs. A time counts only after the outputs are found to agree."""

import re
import statistics
from collections.abc import Callable
from functools import partial

from benchmarks import files, inputs
from benchmarks.timing import FOLDER, Timing, data, once, require, side_by_side, until

Row = list[str]
HEADER = ["Job", "Peer", "Peer, s", "Ours, s", "Ratio"]
SEARCH_HEADER = ["Data", "MPBoot's length", "CPU s", "Our length", "CPU s", "Ratio", "2 threads"]
TARGET_HEADER = ["Data", "Length", "MPBoot, s", "Ours, s", "Ratio"]
_PYTHON, _R = "python $PEERS/run.py", "Rscript $PEERS/phangorn.R"


def _agree(ours: object, theirs: object) -> None:
    if ours != theirs:
        raise RuntimeError(f"the outputs differ: {ours!r:.200} against {theirs!r:.200}")


def _race(
    peer: str, ours: str, theirs: str, check: Callable[[Timing, Timing], None], scale: float = 1
) -> Row:
    """`scale` multiplies the time of a peer that was given a smaller job."""
    own, other = side_by_side(ours, theirs)
    check(own, other)
    times = [f"{seconds:.2f}" for seconds in (other.wall * scale, own.wall)]
    ratio = f"{other.wall * scale / own.wall:.1f}"
    return [peer + ("" if scale == 1 else ", scaled"), *times, ratio]


def _triangle(kind: str, count: int, sites: int) -> Row:
    require("hammingdist")
    fasta = files.copied(kind, count, sites)
    numbers = "tail -n +3 ours.out | tr -s ' ' , | cut -d, -f2-"
    return _race(
        "hammingdist",
        f"pars-dist --to lower {fasta} > ours.out",
        f"{_PYTHON} triangle {files.gapped(fasta)} {'small' if kind == 'outbreak' else 'large'}",
        lambda *_: _agree(once(f"{numbers} | cksum").output, once("cksum < theirs.out").output),
    )


def _snp_dists() -> Row:
    require("snp-dists")
    fasta = files.copied("outbreak", 500, 30000)
    return _race(
        "snp-dists, 1 thread",
        f"pars-dist --to tsv {fasta} | tail -n +2 | cksum",
        f"snp-dists -q -j 1 {fasta} | tail -n +2 | cksum",
        lambda ours, theirs: _agree(ours.output, theirs.output),
    )


def _clusters(count: int) -> Row:
    require("hammingdist", "fastcluster")
    fasta = files.copied("outbreak", count, 30000)
    highest = "cut -f2 ours.out | sort -n | tail -n 1"
    return _race(
        "hammingdist, fastcluster",
        f"pars-slink {fasta} | pars-cut --threshold 3 > ours.out",
        f"{_PYTHON} clusters {files.gapped(fasta)} 3",
        lambda _, theirs: _agree(once(highest).output.strip(), theirs.output.split()[-1]),
    )


def _alleles() -> Row:
    """SciPy has no missing calls, and is timed on a fifth of the samples."""
    few = files.alleles(2000, 3000, 0)
    total = f"pars-dist -q --to pairs {few} | awk '{{sum += $3}} END {{printf \"%.0f\\n\", sum}}'"
    return _race(
        "SciPy's pdist",
        f"pars-dist --to lower {files.alleles(10000, 3000)} > ours.out",
        f"{_PYTHON} profiles {few}",
        lambda _, theirs: _agree(once(total).output, theirs.output),
        scale=25,
    )


def _scoring() -> Row:
    require("phangorn")
    fasta = files.real("zilla500.fasta")
    names = re.findall(r">(\S+)", (FOLDER / fasta).read_text())
    trees = files.made("zilla.nwk", lambda: inputs.random_trees(names, 1000))
    return _race(
        "phangorn",
        f"pars-fitch -a {fasta} {trees}",
        f"{_R} score {fasta} {trees}",
        lambda ours, theirs: _agree(ours.output.split(), theirs.output.split()),
    )


def _nj(fasta: str, from_matrix: bool) -> Row:
    """rapidNJ works in single precision, so the trees are held to nearly equal lengths."""
    require("rapidnj")
    matrix = from_matrix and files.derived("nj.phy", f"pars-dist --model jc69 {fasta}")

    def check(*_: Timing) -> None:
        ours, theirs = map(
            int, once(f"cat ours.out theirs.out | pars-fitch -a {fasta}").output.split()
        )
        _agree(ours < 1.01 * theirs, True)

    return _race(
        "rapidNJ",
        f"pars-nj {matrix or '--model jc69 ' + fasta} > ours.out",
        f"rapidnj {matrix or fasta} -i {'pd' if matrix else 'fa -t d -a jc'} -c 2 > theirs.out",
        check,
    )


def _consensus() -> Row:
    require("dendropy")
    trees = files.gene_trees(500, 10000, 3)
    few = files.derived("few.nwk", f"head -n 500 {trees}")
    apart = f"pars-consensus --majority {few} | cat - theirs.out | pars-dist --to pairs | cut -f3"
    return _race(
        "DendroPy",
        f"pars-consensus --majority {trees} > ours.out",
        f"{_PYTHON} consensus {few} > theirs.out",
        lambda *_: _agree(once(apart).output.split(), ["distance", "0"]),
        scale=20,
    )


def _supports(replicates: str, tree: str) -> list[float]:
    labelled = once(f"pars-consensus --onto {tree} {replicates}").output
    return [float(share) for share, _ in re.findall(r"\)([\d.]+):(?!0[,)])([\d.]+)", labelled)]


def _bootstrap(name: str, replicates: int) -> Row:
    """The supports must agree on average, within the sampling error of the peer's replicates."""
    require("phangorn")
    fasta = files.real(name)
    tree = files.derived(f"{name}.nwk", f"pars-search -q {fasta}")

    def check(*_: Timing) -> None:
        pairs = list(zip(_supports("ours.out", tree), _supports("theirs.out", tree)))
        gap = statistics.mean(abs(ours - theirs) for ours, theirs in pairs)
        print(f"  supports on {len(pairs)} branches differ by {gap:.1f} points on average")
        _agree(gap < 50 / replicates**0.5 + 2, True)

    return _race(
        "phangorn",
        f"pars-search --bootstrap 1000 {fasta} > ours.out",
        f"{_R} bootstrap {fasta} {replicates} theirs.out",
        check,
        scale=1000 / replicates,
    )


def _approximate_bootstrap(name: str) -> Row:
    """A different statistic, so only the count of our replicates is checked."""
    require("mpboot")
    fasta = files.real(name)
    return _race(
        "MPBoot -bb",
        f"pars-search --bootstrap 1000 {fasta} | wc -l",
        f"mpboot -s {fasta} -bb 1000 -seed 1 -pre mpboot",
        lambda ours, _: _agree(int(ours.output), 1000),
    )


def _number_after(words: str, timing: Timing) -> int:
    return int(re.findall(words + r" *(\d+)", timing.output)[0])


def _song() -> Row:
    require("phangorn")
    genes = data("song_mammals424.tre")
    return _race(
        "phangorn",
        f"pars-mrp {genes}",
        f"{_R} supertree {genes} | tail -n 1",
        lambda ours, theirs: _agree(_number_after("score", ours), int(theirs.output.split()[-1])),
    )


def _plants() -> Row:
    require("mpboot")
    genes = data("1kp_genetrees.tre")
    matrix = files.derived("1kp.fa", f"pars-mrp --to matrix {genes} | sed '/^>/!y/01/AC/'")
    return _race(
        "MPBoot",
        f"pars-mrp {genes}",
        f"mpboot -s {matrix} -st DNA -seed 1 -pre mpboot",
        lambda ours, theirs: _agree(
            _number_after("score", ours) <= _number_after("BEST SCORE FOUND :", theirs), True
        ),
    )


RACES: dict[str, Callable[[], Row]] = {
    "Distances, outbreak 5,000 x 30,000": partial(_triangle, "outbreak", 5000, 30000),
    "Distances, diverse 5,000 x 2,000": partial(_triangle, "diverse", 5000, 2000),
    "Distances, diverse 20,000 x 2,000": partial(_triangle, "diverse", 20000, 2000),
    "Distances, outbreak 500 x 30,000": _snp_dists,
    "Distances, 10,000 profiles of 3,000 loci": _alleles,
    "FASTA to clusters, outbreak 5,000": partial(_clusters, 5000),
    "FASTA to clusters, outbreak 20,000": partial(_clusters, 20000),
    "Score 1,000 trees on zilla500": _scoring,
    "NJ from a matrix of 5,000": lambda: _nj(files.copied("diverse", 5000, 2000), True),
    "NJ from FASTA, outbreak 5,000": lambda: _nj(files.copied("outbreak", 5000, 30000), False),
    "Consensus of 10,000 trees of 500 taxa": _consensus,
    "1,000 bootstraps, usflu": partial(_bootstrap, "usflu.fasta", 200),
    "1,000 bootstraps, its354": partial(_bootstrap, "its354.fasta", 30),
    "1,000 bootstraps, usflu, approximate": partial(_approximate_bootstrap, "usflu.fasta"),
    "1,000 bootstraps, its354, approximate": partial(_approximate_bootstrap, "its354.fasta"),
    "Supertree, song_mammals424": _song,
    "Supertree, 1kp": _plants,
}


def _default_search(make: Callable[[], str]) -> Row:
    """Both trees are scored by pars-fitch, under one symbol policy."""
    require("mpboot")
    fasta = make()
    theirs = once(f"mpboot -s {fasta} -seed 1 -pre mpboot")
    one, two = side_by_side(*(f"pars-search -j {n} {fasta} > ours{n}.out" for n in (1, 2)))
    once("cmp ours1.out ours2.out")
    lengths = once(f"cat mpboot.treefile ours1.out | pars-fitch -a {fasta}").output.split()
    _agree(int(lengths[1]), _number_after("length", one))
    figures = [f"{theirs.cpu:.1f}", lengths[1], f"{two.cpu:.2f}", f"{theirs.cpu / two.cpu:.1f}"]
    return [lengths[0], *figures, f"{one.wall / two.wall:.2f}"]


SEARCHES: dict[str, Callable[[], Row]] = {
    label: partial(_default_search, make)
    for label, make in {
        **{
            name: partial(files.real, f"{name}.fasta")
            for name in ("sc101", "papilloma140_aa", "its354", "zilla500", "rax714")
        },
        "Every third of rax714": partial(files.subset, "rax714.fasta", 3),
        "Every fourth of zilla500": partial(files.subset, "zilla500.fasta", 4),
        "Yule tree, 150 x 1,000": partial(files.evolved, 150, 1000, 0.03),
        "Yule tree, 400 x 300": partial(files.evolved, 400, 300, 0.15),
    }.items()
}


def _to_target(name: str, length: int, against_mpboot: bool = True) -> Row:
    """Medians of five seeds on one thread. A run of MPBoot that never gets there counts whole."""
    path = files.real(name) if against_mpboot else data(name)
    ours = [once(f"pars-search -j 1 --seed {s} --target {length} {path}") for s in range(1, 6)]
    _agree(max(_number_after("length", run) for run in ours) <= length, True)
    own = statistics.median(run.wall for run in ours)
    if not against_mpboot:
        return [str(length), "", f"{own:.2f}", ""]
    require("mpboot")
    progress = r"(?:best (?:tree )?score|iteration \d+|SCORE FOUND ): (\d+)"
    runs = [until(f"mpboot -s {path} -seed {s} -pre mpboot", progress, length) for s in range(1, 6)]
    other = statistics.median(seconds for seconds, _ in runs)
    missed = sum(not reached for _, reached in runs)
    note = f" ({missed} of 5 fell short)" if missed else ""
    return [str(length), f"{other:.1f}{note}", f"{own:.2f}", f"{other / own:.0f}"]


TARGETS: dict[str, Callable[[], Row]] = {
    "its354": partial(_to_target, "its354.fasta", 977),
    "zilla500": partial(_to_target, "zilla500.fasta", 16531),
    "rax714": partial(_to_target, "rax714.fasta", 30391),
    "Zanol2014": partial(_to_target, "Zanol2014.nex", 1261, False),
    "Zhu2013": partial(_to_target, "Zhu2013.nex", 624, False),
}
