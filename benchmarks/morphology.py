"""Published matrices: how often the search is right, and what its further work costs."""

import re
import statistics
from collections.abc import Callable
from functools import partial

from benchmarks import files
from benchmarks.timing import FOLDER, Timing, data, once, require, side_by_side
from parstools.formats.trees import newick

Row = list[str]
SEEDS = range(1, 11)
SEED_HEADER = [
    "Matrix",
    "Length",
    "Seeds with it",
    "TNT's clades",
    "Ours, by seed",
    "Search, s",
    "Consensus, s",
]
BREMER_HEADER = ["Matrix", "Clades", "A search each, s", "Ours, s", "Ratio", "Lower", "Higher"]
CRITERION_HEADER = [
    "Job",
    "Against",
    "That, s",
    "Ours, s",
    "Ratio",
    "Its score",
    "Ours",
    "To its score, s",
]

# Each matrix's best known length, and the clades in the strict consensus of TNT's published trees.
PUBLISHED = {
    "morphology/Ward.tnt": (120, 6),
    "morphology/Asher2005.nex": (343, 12),
    "morphology/Wortley2006.nex": (479, 6),
    "morphology/Horovitz.tnt": (280, 30),
    "morphology/Nengo.tnt": (1377, 19),
    "morphology/Agnarsson2004.nex": (765, 59),
    "Zanol2014.nex": (1261, 31),
    "Zhu2013.nex": (624, 47),
    "morphology/Aguado2009.nex": (575, 26),
    "morphology/Marivaux.tnt": (3593, 75),
    "morphology/Ni.tnt": (12482, 84),
    "morphology/Mirande.tnt": (2165, None),
}
TRANSVERSIONS = """begin assumptions; usertype tv (stepmatrix) = 4
a c g t . 2 1 2 2 . 2 1 1 2 . 2 2 1 2 . ; typeset * t = tv: all; end;"""


def _label(name: str) -> str:
    return name.rpartition("/")[2].partition(".")[0]


def _as_tnt_reads(name: str) -> str:
    """TNT takes an ordered [02] for [012], and so must we to get its lengths."""
    from parstools.formats import read
    from parstools.formats.alignments.symbols import SymbolPolicy
    from parstools.formats.source import Source
    from parstools.workers import Workers

    path = data(name)
    ordered = read.read_alignment(Source(str(path), Workers()), SymbolPolicy()).ordered
    if ordered is None or path.suffix != ".tnt":
        return str(path)

    def widened(row: re.Match[str]) -> str:
        cells = re.findall(r"\[\d+\]|.", row[0])
        for site, cell in enumerate(cells if len(cells) == len(ordered) else []):
            if ordered[site] and cell[0] == "[":
                cells[site] = f"[{'0123456789'[int(min(cell[1:-1])) : int(max(cell[1:-1])) + 1]}]"
        return "".join(cells)

    (FOLDER / path.name).write_text(re.sub(r"[\d?\[\]-]{20,}", widened, path.read_text()))
    return path.name


def _figure(words: str, run: Timing) -> str:
    found = re.search(words, run.output)
    if not found:
        raise RuntimeError(f"no '{words}' in: {run.output[-300:]}")
    return found[1]


def _by_seed(name: str) -> Row:
    (length, clades), path = PUBLISHED[name], _as_tnt_reads(name)
    alone = [once(f"pars-search --seed {seed} {path} > ours.out") for seed in SEEDS]
    tested = [once(f"pars-search --seed {seed} --to consensus {path} > ours.out") for seed in SEEDS]
    reached = sum(int(_figure(r"length (\d+)", run)) <= length for run in alone)
    counts = [int(_figure(r"(\d+) clades", run)) for run in tested]
    tally = ", ".join(f"{count} x {counts.count(count)}" for count in sorted(set(counts)))
    times = (f"{statistics.median(run.wall for run in runs):.1f}" for runs in (alone, tested))
    return [str(length), str(reached), str(clades or ""), tally, *times]


def _bremer(name: str) -> Row:
    """Each clade in turn is forbidden, by PAUP's converse constraint."""
    path = data(name)
    ours = once(f"pars-search --to bremer {path} -o bremer.nwk")
    best = int(_figure(r"length (\d+)", ours))
    (tree,) = newick.parse([(FOLDER / "bremer.nwk").read_bytes()], "bremer.nwk")
    matrix, order = once(f"pars-seq -q --to nexus {path}").output, tree.leaf_order()
    seconds, differences = 0.0, []
    for node in range(tree.root):
        if not tree.is_leaf[node]:
            members = order.leaves[order.starts[node] : order.stops[node]]
            clade = ",".join(f"'{tree.label(leaf)}'" for leaf in members)
            script = f"constraints c = (({clade})); hsearch enforce converse constraints=c;"
            (FOLDER / "without.nex").write_text(f"{matrix}\nbegin paup; {script} end;\n")
            run = once("pars-search without.nex > ours.out")
            seconds += run.wall
            support = int(_figure(r"length (\d+)", run)) - best
            differences.append(int(tree.label(node) or 0) - support)
    lower, higher = sum(each < 0 for each in differences), sum(each > 0 for each in differences)
    times = [f"{seconds:.0f}", f"{ours.wall:.1f}", f"{seconds / ours.wall:.1f}"]
    return [str(len(differences)), *times, str(lower), str(higher)]


def _implied(name: str) -> Row:
    commands = (f"pars-search {options} {data(name)} > ours.out" for options in ("", "--implied 3"))
    equal, implied = side_by_side(*commands)
    times = [f"{equal.wall:.1f}", f"{implied.wall:.1f}", f"{equal.wall / implied.wall:.2f}"]
    return ["Equal weights", *times, "", "", ""]


def _step_matrix(make: Callable[[], str]) -> Row:
    """Transversions cost 2. Both run on one core. phangorn fails on identical sequences."""
    require("phangorn")
    fasta = make()
    (FOLDER / "costs.nex").write_text(
        once(f"pars-seq -q --to nexus {fasta}").output + TRANSVERSIONS
    )
    theirs = once(f"Rscript $PEERS/phangorn.R sankoff {fasta} theirs.nwk")
    ours = once("pars-search -q -j 1 costs.nex > ours.out")
    lengths = once("cat theirs.nwk ours.out | pars-fitch -a costs.nex").output.split()
    if lengths[0] != theirs.output.split()[-1]:
        raise RuntimeError(f"phangorn's length is {theirs.output}, and ours {lengths[0]}")
    times = [f"{theirs.wall:.0f}", f"{ours.wall:.1f}", f"{theirs.wall / ours.wall:.0f}"]
    hasty = once(f"pars-search -q -j 1 --target {lengths[0]} costs.nex > ours.out")
    return ["phangorn", *times, *lengths, f"{hasty.wall:.2f}"]


BY_SEED: dict[str, Callable[[], Row]] = {
    _label(name): partial(_by_seed, name) for name in PUBLISHED
}
_TIMED = ["Zanol2014.nex", "Zhu2013.nex", "morphology/Nesbitt.nex"]
BREMER: dict[str, Callable[[], Row]] = {_label(name): partial(_bremer, name) for name in _TIMED}
CRITERIA: dict[str, Callable[[], Row]] = {
    **{
        f"Implied weights, {_label(name)}": partial(_implied, name)
        for name in [*_TIMED, "morphology/Marivaux.tnt", "zilla500.fasta"]
    },
    "Step matrix, every 10th of zilla500": partial(
        _step_matrix, partial(files.subset, "zilla500.fasta", 10)
    ),
    "Step matrix, every 5th of zilla500": partial(
        _step_matrix, partial(files.subset, "zilla500.fasta", 5)
    ),
}
