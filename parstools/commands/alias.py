"""pars-alias: short names for PHYLIP's own programs, and the way back."""

from collections.abc import Iterator
from os.path import realpath

import click

from parstools.commands.frame import output
from parstools.commands.frame.command import FILE, command, file_argument
from parstools.commands.frame.options import symbol_options
from parstools.commands.frame.run import Run
from parstools.errors import MatrixTooLarge
from parstools.formats import read, registry
from parstools.formats.alignments.symbols import SymbolPolicy
from parstools.formats.distances import matrix_writer
from parstools.formats.tables import aliases
from parstools.formats.trees import newick
from parstools.formats.writers import phylip
from parstools.model.edges import Edges


@command(
    "pars-alias",
    example="pars-alias --map names.tsv seqs.fasta > infile\n"
    "pars-nj infile | pars-alias --restore names.tsv",
    reads=[*registry.ALIGNMENTS, *registry.DISTANCES, "newick", "phyloxml"],
    makes="trees",  # with --restore
    threads=False,
    advice={MatrixTooLarge: "give the alignment instead"},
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
    if new_map and (realpath(new_map) == realpath(run.out) or output.would_replace(new_map, file)):
        raise click.UsageError("the map needs a file of its own")
    if new_map:
        output.check_writable(new_map)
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
            alignment = read.read_alignment(source, policy._replace(analysis=False))
            short, table = aliases.make(alignment.names)
            chunks = phylip.write_strict(alignment, short, source.name, run.workers)
        run.write(chunks)
        # Last, so that a failure leaves an old map whole. A pipe's reader still waits for our end.
        run.write(table, new_map)
