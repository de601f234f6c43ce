"""Our commands alone: every reader, and every output from a file and from a pipe."""

from collections.abc import Callable
from functools import partial

from benchmarks import files
from benchmarks.timing import FOLDER, side_by_side

Row = list[str]
Maker = Callable[[bool], str]  # makes the small input, or the large one

READER_HEADER = ["Format", "MB", "File, s", "Pipe, s", "A tenth of it, s"]
COMMAND_HEADER = ["Command", "Small, s", "Piped", "Large, s", "Piped", "MB in", "MB out", "Peak MB"]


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
FIRST_ROW = "pars-dist --incomplete keep --to tsv --part 1/1000000"
READERS: dict[str, Callable[[], Row]] = {
    label: partial(_reader, command, make)
    for label, (command, make) in {
        "FASTA": (FIRST_ROW, _wide),
        **{
            f"FASTA, {tool}": (FIRST_ROW, partial(_packed, tool))
            for tool in ("gzip", "bzip2", "xz", "zstd")
        },
        **{
            label: (
                FIRST_ROW,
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
            FIRST_ROW,
            lambda large: files.alignment_as("csv", 20000 if large else 2000, 300),
        ),
        "Alleles": (FIRST_ROW, lambda large: files.alleles(10000 if large else 1000, 3000)),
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
            "--to usher",
        ],
        _tree,
    ),
    (
        "pars-place -a {}",
        [f"--to {to}" for to in ("tree", "placements", "usher")],
        partial(_from_genomes, "awk '/^>/ {n++} n % 4' | pars-slink"),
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
    ("pars-quartet", ["--to trees", "--to branches"], _forest),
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
