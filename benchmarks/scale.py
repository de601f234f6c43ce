"""Our commands alone on large inputs, and beside a baseline: start-up, pipes and chores."""

from collections.abc import Callable
from functools import partial

from benchmarks import files
from benchmarks.interfaces import FIRST_ROW
from benchmarks.timing import data, side_by_side

Row = list[str]
SCALE_HEADER = ["Job", "Wall s", "CPU s", "Peak MB"]
RATIO_HEADER = ["Job", "Seconds", "Against", "Seconds", "Ratio"]
_GIGABYTE_OF_GENOMES = 33_333
_RUNGS = 100_000
_KEEP = "--incomplete keep"


def _whole(make: Callable[[], str]) -> Row:
    (run,) = side_by_side(make(), seconds=15, rounds=3)
    return [f"{run.wall:.2f}", f"{run.cpu:.2f}", f"{run.megabytes:.0f}"]


def _to_clusters(kind: str, count: int, sites: int) -> str:
    return (
        f"cat {files.copied(kind, count, sites)} | pars-slink | pars-cut --threshold 5 > ours.out"
    )


def _update(options: str) -> str:
    whole = files.copied("outbreak", 100000, 30000)
    new = files.derived("new.fa", f"tail -n 200 {whole}")
    edges = files.derived("old.tsv", f"head -n 199800 {whole} | pars-mst {_KEEP} --to edges")
    pairs = f"pars-dist {_KEEP} {options} {new} --against {whole}"
    return f"{pairs} | cat {edges} - | pars-mst > ours.out"


def _clade(command: str) -> str:
    return f"{command} {data('genomes/clade20C.maple.xz')} | pars-cut --threshold 2 > ours.out"


def _cut_genomes(builder: str, options: str) -> str:
    whole = files.copied("outbreak", 100000, 30000)
    made = files.derived(f"{whole}.{builder.split()[0]}", f"{builder} {whole}")
    earlier = files.derived("earlier.tsv", f"pars-cut --threshold 0,2 {made} | head -n 99001")
    return f"pars-cut -q --threshold 0,2 {options.format(earlier)} {made} > ours.out"


def _cut_often() -> str:
    thresholds = ",".join(str(step / 1000) for step in range(1000))
    return f"pars-cut --threshold {thresholds} {files.trees_as('newick', 25000, 1)} > ours.out"


SCALE: dict[str, Callable[[], Row]] = {
    label: partial(_whole, make)
    for label, make in {
        **{
            f"Piped FASTA to clusters, {kind} {count:,} x {sites:,}": partial(
                _to_clusters, kind, count, sites
            )
            for kind, sites in [("outbreak", 30000), ("diverse", 2000)]
            for count in (1000, 5000, 10000, 100000)
        },
        "Read and index the 100,000 outbreak genomes, `--incomplete keep`": lambda: (
            f"{FIRST_ROW} {files.copied('outbreak', 100000, 30000)}"
        ),
        "The same by default, which seeks false bridges": lambda: (
            f"{FIRST_ROW.replace(_KEEP, '')} {files.copied('outbreak', 100000, 30000)}"
        ),
        "Their pairs, by `pars-dist --max 2`": lambda: (
            f"pars-dist --max 2 {files.copied('outbreak', 100000, 30000)} > ours.out"
        ),
        "Their changes since an earlier table": partial(
            _cut_genomes, "pars-mst --to edges", "--previous {} --to changes"
        ),
        "Their summary with connectors, from `pars-dist --max 2`": partial(
            _cut_genomes, "pars-dist --max 2", "--to summary"
        ),
        "Add 100 to their spanning tree, `--incomplete keep --max 10`": partial(
            _update, "--max 10"
        ),
        "Add 100 to their spanning tree, `--incomplete keep`": partial(_update, ""),
        **{
            f"MAPLE to clusters, clade20C, `{command}{option}`": partial(_clade, command + option)
            for command in ("pars-mst", "pars-slink")
            for option in (" --incomplete keep", "", " --incomplete fill")
        },
        "`pars-dist --nearest 5`, clade20C": lambda: (
            f"pars-dist --nearest 5 {data('genomes/clade20C.maple.xz')} > ours.out"
        ),
        **{
            f"`{command}`, two random trees of 100,000 leaves": lambda command=command: (
                f"{command} {files.trees_as('newick', 100000, 2)} > ours.out"
            )
            for command in ("pars-consensus", "pars-dist")
        },
        "`pars-cut`, 1,000 thresholds on 25,000 leaves": _cut_often,
        "`pars-search`, sars2_20D": lambda: f"pars-search {data('sars2_20D.fasta.xz')} > ours.out",
        "`pars-search`, outbreak 5,000 x 30,000": lambda: (
            f"pars-search {files.copied('outbreak', 5000, 30000)} > ours.out"
        ),
        "`pars-mrp`, 10,000 trees of 200 taxa, branches to 3 units": lambda: (
            f"pars-mrp {files.gene_trees(200, 10000, 3)} > ours.out"
        ),
        "`pars-mrp`, 10,000 trees of 200 taxa, branches to 1 unit": lambda: (
            f"pars-mrp {files.gene_trees(200, 10000, 1)} > ours.out"
        ),
    }.items()
}


def _ratio(ours: Callable[[], str], name: str, other: Callable[[], str]) -> Row:
    own, base = side_by_side(ours(), other(), seconds=1.5)
    return [f"{own.wall:.3f}", name, f"{base.wall:.3f}", f"{own.wall / base.wall:.2f}"]


def _on_flu(command: str) -> str:
    flu = data("usflu.fasta")
    tree = files.derived("flu.nwk", f"pars-slink {flu}")
    table = files.derived("flu.tsv", f"pars-cut --threshold 5,10 {tree}")
    return command.format(flu=flu, tree=tree, table=table) + " > ours.out"


def _piped(kind: str, sites: int, rest: str) -> str:
    return f"pars-dist {files.copied(kind, 5000, sites)} {rest} > ours.out"


def _gigabyte() -> str:
    return files.copied("outbreak", _GIGABYTE_OF_GENOMES, 30000)


def _fitch_reading_genomes() -> str:
    """One leaf is scored, with nearly every site excluded, so that reading is all the work."""
    leaf = files.made("leaf.nwk", lambda: ["s0;\n"])
    return f"pars-fitch -a {_gigabyte()} --exclude 2-. --subset {leaf} > ours.out"


def _fitch_reading_ladder() -> str:
    return f"pars-fitch -a {files.copied('diverse', _RUNGS, 4)} {files.ladder(_RUNGS)} > ours.out"


def _seq_on_genomes(options: str) -> str:
    return f"pars-seq {options} {_gigabyte()} > /dev/null"


def _tree_on_ladder(options: str) -> str:
    return f"pars-tree {options.format(files.name_map(_RUNGS))} {files.ladder(_RUNGS)} > /dev/null"


RATIOS: dict[str, Callable[[], Row]] = {
    **{
        f"`{command.split()[0]}`, usflu": partial(
            _ratio,
            partial(_on_flu, command),
            "importing click and NumPy",
            lambda: "python -c 'import click, numpy'",
        )
        for command in [
            "pars-dist {flu}",
            "pars-mst {flu}",
            "pars-slink {flu}",
            "pars-fitch -a {flu} {tree}",
            "pars-cut --threshold 5 {tree}",
            "pars-fscore {table}",
            "pars-nj {flu}",
        ]
    },
    **{
        f"`pars-dist` piped to `pars-slink`, {kind} 5,000": partial(
            _ratio,
            partial(_piped, kind, sites, "| pars-slink"),
            "`pars-dist`",
            partial(_piped, kind, sites, ""),
        )
        for kind, sites in [("outbreak", 30000), ("diverse", 2000)]
    },
    **{
        f"`pars-seq {options}`, 1 GB of FASTA": partial(
            _ratio, partial(_seq_on_genomes, options), "`pars-fitch`", _fitch_reading_genomes
        )
        for options in ("--to stats", "--to nexus", "--drop s0 --min-called 0.98 --variable")
    },
    **{
        f"`pars-tree {options.format('MAP')}`, a ladder of {_RUNGS:,}": partial(
            _ratio, partial(_tree_on_ladder, options), "`pars-fitch`", _fitch_reading_ladder
        )
        for options in (
            "--to nexus",
            "--rename {}",
            "--drop s0 --midpoint --min-support 50 --ladderize",
        )
    },
}
