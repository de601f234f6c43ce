"""Species trees: how near the truth, and how soon, beside ASTRAL-IV and TREE-QMC."""

from collections.abc import Callable
from functools import partial

from benchmarks import files, inputs
from benchmarks.timing import FOLDER, Timing, data, once, require, side_by_side

Row = list[str]

_PROGRAMS = {
    "MRP": "pars-mrp -j1 {} | sed -n 1p > MRP.out",
    "ours": "pars-quartet -j1 {} > ours.out",
    "ASTRAL": "astral4 -t 1 -i {} -o ASTRAL.out",
    "QMC": "rm -f QMC.out; tree-qmc -i {} -o QMC.out",
}
HEADER = [
    "Gene trees",
    "RF: " + ", ".join(_PROGRAMS),
    "Lead",
    "CPU s: " + ", ".join(_PROGRAMS),
    "Times ASTRAL",
    "Times QMC",
]
SCALE_HEADER = ["Job", "Score", "The true tree's", "RF", "Wall s", "Peak MB"]


def _distance(one: str, other: str) -> str:
    return once(
        f"cat {one} {other} | pars-dist -q --to pairs | tail -n 1 | cut -f 3"
    ).output.strip()


def _score(command: str, genes: str, tree: str) -> int:
    table = once(f"{command} -q --to scores --candidates {tree} {genes}").output
    return int(table.splitlines()[1].split()[0])


def _race(genes: str, truth: str | None) -> Row:
    require("astral4", "tree-qmc")
    runs = side_by_side(*(command.format(genes) for command in _PROGRAMS.values()), rounds=3)
    seconds = dict(zip(_PROGRAMS, (run.cpu for run in runs)))
    ours, theirs = (_score("pars-quartet", genes, f"{name}.out") for name in ("ours", "ASTRAL"))
    return [
        ", ".join(_distance(truth, f"{name}.out") for name in _PROGRAMS) if truth else "",
        str(ours - theirs),
        ", ".join(f"{own:.1f}" for own in seconds.values()),
        *(f"{seconds[peer] / seconds['ours']:.1f}" for peer in ("ASTRAL", "QMC")),
    ]


def _species_tree(taxa: int, wait: float) -> str:
    return files.made(f"yule{taxa}-{wait}.nwk", lambda: [inputs.yule_tree(taxa, wait, seed=taxa)])


def _gene_trees(taxa: int, count: int, wait: float, missing: float) -> str:
    name = f"yule{taxa}x{count}-{wait}"
    whole = files.derived(f"{name}.nwk", f"pars-coal --sample {count} {_species_tree(taxa, wait)}")
    lines = (FOLDER / whole).read_text().splitlines
    return files.made(f"{name}-{missing}.nwk", lambda: inputs.thinned(lines(), missing))


def _simulated(taxa: int, count: int, wait: float, missing: float) -> Row:
    return _race(_gene_trees(taxa, count, wait, missing), _species_tree(taxa, wait))


RACES: dict[str, Callable[[], Row]] = {
    "song_mammals424": lambda: _race(str(data("song_mammals424.tre")), None),
    "1kp": lambda: _race(str(data("1kp_genetrees.tre")), None),
} | {
    f"{count:,} of {taxa} taxa, wait {wait}, {missing:.0%} missing": partial(
        _simulated, taxa, count, wait, missing
    )
    for taxa, count, wait, missing in [
        (50, 1000, 0.3, 0),
        (50, 200, 5, 0),
        (50, 200, 1, 0.3),
        (100, 1000, 0.5, 0),
        (100, 200, 0.3, 0.3),
        (100, 200, 2, 0.6),
        (200, 200, 1, 0),
    ]
}


def _at_scale(command: str, options: str, genes: str, truth: str) -> Row:
    run: Timing = once(f"{command} {options} {genes} | sed -n 1p > ours.out")
    scores = [str(_score(command, genes, tree)) for tree in ("ours.out", truth)]
    return [*scores, _distance(truth, "ours.out"), f"{run.wall:.0f}", f"{run.megabytes:.0f}"]


def _large() -> Row:
    return _at_scale("pars-quartet", "", _gene_trees(1000, 1000, 1, 0), _species_tree(1000, 1))


def _sparse(command: str, options: str) -> Row:
    truth = _species_tree(4000, 1)
    sources = files.made(
        "sparse4000.nwk", lambda: inputs.small_sources((FOLDER / truth).read_text(), 800, 50)
    )
    return _at_scale(command, options, sources, truth)


SCALE: dict[str, Callable[[], Row]] = {
    "`pars-quartet`, 1,000 gene trees of 1,000 taxa": _large,
    "`pars-mrp --time 25`, 800 sparse trees over 4,000 taxa": partial(
        _sparse, "pars-mrp", "--time 25"
    ),
}
