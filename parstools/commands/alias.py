"""pars-alias: short names for PHYLIP's own programs, and the way back."""

from collections.abc import Iterator
from itertools import chain
from os.path import realpath

import click

from parstools.commands import output
from parstools.commands.frame import FILE, Run, command, file_argument
from parstools.commands.options import symbol_options
from parstools.formats import aliases, detect, matrix_writer, newick, phylip_writer, read
from parstools.formats.symbols import SymbolPolicy
from parstools.model.edges import Edges


@command(
    "pars-alias",
    example="pars-alias --map names.tsv seqs.fasta > infile\n"
    "pars-nj infile | pars-alias --restore names.tsv",
    reads=[*detect.ALIGNMENT_FORMATS, *detect.DISTANCE_FORMATS, "newick", "phyloxml"],
    threads=False,
)
@file_argument("ALIGNMENT|MATRIX|TREES")
@click.option("--map", "new_map", type=FILE, help="Write PHYLIP with aliases, and their map here.")
@click.option("--restore", "old_map", type=FILE, help="Give trees the names in this map again.")
@symbol_options
def main(
    run: Run, file: str, new_map: str | None, old_map: str | None, policy: SymbolPolicy
) -> None:
    """Write an alignment or matrix with names of at most 10 characters, or restore the names."""
    if bool(new_map) == bool(old_map):
        raise click.UsageError("give either --map, to make aliases, or --restore, to undo them")
    if new_map and realpath(new_map) in map(realpath, [file, run.out]):
        raise click.UsageError("the map needs a file of its own")
    # The input is opened first: in a pipe, the map exists once the trees arrive.
    source = run.input(file)
    if old_map:
        names = aliases.read_map(run.side_input(old_map))
        run.write(newick.write(aliases.restore(read.read_trees(source), names)))
    elif new_map:
        chunks: Iterator[bytes | memoryview]
        if read.holds(source) == "distances":
            loaded = read.read_distances(source)
            matrix = loaded.matrix() if isinstance(loaded, Edges) else loaded
            matrix.names, table = aliases.make(matrix.names)
            chunks = matrix_writer.write(matrix, "phylip", run.workers)
        else:
            alignment = read.read_alignment(source, policy)
            short, table = aliases.make(alignment.names)
            chunks = phylip_writer.write(alignment, short, source.name)
        header = next(chunks)  # errors come before this, and so leave an old map whole
        output.write(new_map, table)
        run.write(chain([header], chunks))
