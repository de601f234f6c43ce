"""Our commands alone: every reader and output, start-up, pipes and scale."""

from collections.abc import Callable
from functools import partial

from benchmarks import files
from benchmarks.timing import FOLDER, data, side_by_side

Row = list[str]
Maker = Callable[[bool], str]  # makes the small input, or the large one

READER_HEADER = ["Format", "MB", "File, s", "Pipe, s", "A tenth of it, s"]
COMMAND_HEADER = ["Command", "Small, s", "Piped", "Large, s", "Piped", "MB in", "MB out", "Peak MB"]
SCALE_HEADER = ["Job", "Wall s", "CPU s", "Peak MB"]
RATIO_HEADER = ["Job", "Seconds", "Against", "Seconds", "Ratio"]
_GIGABYTE_OF_GENOMES = 33_333
_RUNGS = 100_000


def _megabytes(name: str) -> str:
    return f"{(FOLDER / name).stat().st_size / 1e6:.1f}"


def _both_ways(command: str, path: str) -> list[str]:
    return [f"{command} {path} > ours.out", f"cat {path} | {command} > ours.out"]


def _reader(command: str, make: Maker) -> Row:
    large, small = make(True), make(False)
    runs = side_by_side(*_both_ways(command, large), _both_ways(command, small)[0], seconds=0.5)
    return [_megabytes(large), *(f"{run.wall:.2f}" for run in runs)]


def _wide(large: bool) -> str:
    return files.copied("diverse", 500, 60000 if large else 6000)


def _packed(tool: str, large: bool) -> str:
    return files.derived(f"{_wide(large)}.{tool}", f"{tool} -1 -c {_wide(large)}")


def _matrix(options: str, large: bool) -> str:
    fasta = files.copied("diverse", 3162 if large else 1000, 2000)
    return files.derived(fasta + options.replace(" ", ""), f"pars-dist {options} {fasta}")


# Reads and indexes, but writes next to nothing.
_FIRST_ROW = "pars-dist --incomplete keep --to tsv --part 1/1000000"
READERS: dict[str, Callable[[], Row]] = {
    label: partial(_reader, command, make)
    for label, (command, make) in {
        "FASTA": (_FIRST_ROW, _wide),
        **{
            f"FASTA, {tool}": (_FIRST_ROW, partial(_packed, tool))
            for tool in ("gzip", "bzip2", "xz", "zstd")
        },
        **{
            label: (
                _FIRST_ROW,
                lambda large, layout=layout: files.alignment_as(
                    layout, 500, 60000 if large else 6000
                ),
            )
            for label, layout in {
                "PHYLIP": "phylip",
                "PHYLIP, interleaved": "interleaved",
                "NEXUS, interleaved": "nexus",
                "TNT": "tnt",
                "Clustal": "clustal",
                "Stockholm": "stockholm",
            }.items()
        },
        "Traits, CSV": (
            _FIRST_ROW,
            lambda large: files.alignment_as("csv", 20000 if large else 2000, 300),
        ),
        "Alleles": (_FIRST_ROW, lambda large: files.alleles(10000 if large else 1000, 3000)),
        "Matrix, square": ("pars-mst", partial(_matrix, "--to phylip")),
        "Matrix, lower": ("pars-mst", partial(_matrix, "--to lower")),
        "Matrix, TSV": ("pars-mst", partial(_matrix, "--to tsv")),
        "Matrix, decimals": ("pars-mst", partial(_matrix, "--model jc69")),
        "Pairs": ("pars-mst", partial(_matrix, "--to pairs")),
        **{
            label: (
                "pars-consensus",
                lambda large, layout=layout, n=count: files.trees_as(
                    layout, 200, n if large else n // 10
                ),
            )
            for label, layout, count in [
                ("Newick", "newick", 5000),
                ("NEXUS trees", "nexus", 5000),
                ("PhyloXML", "phyloxml", 200),
            ]
        },
    }.items()
}


def _genomes(large: bool) -> str:
    return files.copied("outbreak", 3000 if large else 60, 30000)


def _genes(large: bool) -> str:
    return files.evolved(*((300, 2000) if large else (30, 500)), 0.02)


def _from_genomes(command: str, large: bool) -> str:
    name = _genomes(large) + "." + "".join(filter(str.isalnum, command))
    return files.derived(name, f"cat {_genomes(large)} | {command}")


def _forest(large: bool) -> str:
    return files.gene_trees(*((100, 2000) if large else (8, 100)), 2)


def _command(command: str, make: Maker) -> Row:
    """In `command`, {} stands for the genomes of that size."""
    figures = []
    for large in (False, True):
        path = make(large)
        runs = side_by_side(*_both_ways(command.format(_genomes(large)), path), seconds=0.4)
        figures += [f"{run.wall:.2f}" for run in runs]
    return [*figures, _megabytes(path), _megabytes("ours.out"), f"{runs[0].megabytes:.0f}"]


_tree = partial(_from_genomes, "pars-slink")
_JOBS: list[tuple[str, list[str], Maker]] = [
    (
        "pars-dist",
        [
            "--to phylip",
            "--to lower",
            "--to tsv",
            "--to pairs",
            "--max 5",
            "--nearest 5",
            "--incomplete fill",
            "--model p",
            "--model jc69",
            "--model k80",
        ],
        _genomes,
    ),
    ("pars-dist", ["--from newick"], _forest),
    (
        "pars-mst",
        ["--to newick", "--to edges", "--to graphml", "--to bounds", "--all-ties"],
        _genomes,
    ),
    ("pars-slink", ["--to newick", "--to linkage", "--linkage average"], _genomes),
    ("pars-nj", [""], _genomes),
    (
        "pars-fitch -a {}",
        [
            "--labelled",
            *(f"--to {to}" for to in ("length", "stats", "sites", "tree", "ancestors", "changes")),
            "--to synapomorphies",
        ],
        _tree,
    ),
    ("pars-cut", ["--threshold 2,5", "--depth 3", "-k 10", "--threshold 2 --to summary"], _tree),
    (
        "pars-fscore",
        ["--measure f,match-f,ari,nmi", "--to matrix"],
        partial(_from_genomes, "pars-slink | pars-cut --threshold 1,2,3,4"),
    ),
    (
        "pars-search",
        ["", "--keep 100", "--moves tbr", "--bootstrap 100", "--jackknife 100"],
        _genes,
    ),
    ("pars-consensus", ["", "--majority 0.5", "--rooted", "--majority 0.5 --to rogues"], _forest),
    (
        "pars-seq",
        [
            *(f"--to {to}" for to in ("fasta", "phylip", "nexus", "tnt", "table", "stats")),
            "--min-called 0.98 --variable",
        ],
        _genomes,
    ),
    ("pars-tree", ["", "--to nexus", "--drop s0", "--outgroup s0", "--ladderize"], _forest),
    ("pars-tree", ["--midpoint"], _tree),
    ("pars-mrp", ["--to trees", "--to matrix", "--to branches"], _forest),
    ("pars-coal", ["--to trees"], lambda large: files.species_tree(8 if large else 5, 1)),
    ("pars-coal", ["--to formulas"], lambda large: files.species_tree(6 if large else 4, 1)),
    ("pars-coal", ["--to verdict"], lambda large: files.species_tree(12 if large else 5, 1)),
    ("pars-coal", ["--sample 10000"], lambda large: files.species_tree(200 if large else 5, 1)),
    ("pars-draw", [f"--to {to}" for to in ("text", "svg", "png", "pdf")], _tree),
    ("pars-draw", ["--from pairs --to svg"], partial(_from_genomes, "pars-mst --to edges")),
    ("pars-draw", ["--from matrix --to png"], partial(_from_genomes, "pars-dist")),
    ("pars-alias", ["--map aliases.tsv"], _genomes),
]
COMMANDS: dict[str, Callable[[], Row]] = {
    f"`{command} {option}".replace("{}", "FASTA").strip() + "`": partial(
        _command, f"{command} {option}", make
    )
    for command, options, make in _JOBS
    for option in options
}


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
    edges = files.derived(
        "old.tsv", f"head -n 199800 {whole} | pars-mst --incomplete keep --to edges"
    )
    pairs = f"pars-dist --incomplete keep {options} {new} --against {whole}"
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
        "Read and index the 100,000 outbreak genomes": lambda: (
            f"{_FIRST_ROW} {files.copied('outbreak', 100000, 30000)}"
        ),
        "Their changes since an earlier table": partial(
            _cut_genomes, "pars-mst --to edges", "--previous {} --to changes"
        ),
        "Their summary with connectors, from `pars-dist --max 2`": partial(
            _cut_genomes, "pars-dist --max 2", "--to summary"
        ),
        "Add 100 to their spanning tree, `--max 10`": partial(_update, "--max 10"),
        "Add 100 to their spanning tree, all pairs": partial(_update, ""),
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


def _per_candidate(name: str) -> Row:
    """One full sweep of TBR on a tree that it cannot improve, with no pruning of the walks."""
    import time

    import numpy as np

    from parstools.formats import read
    from parstools.formats.alignments.symbols import SymbolPolicy
    from parstools.formats.source import Source
    from parstools.methods.criteria import Objective
    from parstools.methods.parsimony import Characters
    from parstools.methods.search.halt import Halt
    from parstools.methods.search.problem import ViewProblem
    from parstools.methods.search.protocol import UNBOUNDED
    from parstools.workers import Workers

    alignment = read.read_alignment(Source(str(data(name)), Workers()), SymbolPolicy())
    climber = ViewProblem(
        Objective(Characters(alignment)).terms(np.arange(len(alignment)))
    ).climber(1, Halt())
    climber.grow()
    climber.climb(UNBOUNDED, everywhere=True)
    before, begun = climber.candidates, time.perf_counter()
    climber.climb(UNBOUNDED, everywhere=True)
    seconds, count = time.perf_counter() - begun, climber.candidates - before
    return [f"{count:,}", f"{1e9 * seconds / count:.1f}"]


TBR_HEADER = ["Data", "Candidates in a sweep", "Nanoseconds each"]
TBR: dict[str, Callable[[], Row]] = {
    name.partition(".")[0]: partial(_per_candidate, name)
    for name in ("Zanol2014.nex", "its354.fasta", "zilla500.fasta", "rax714.fasta")
}
