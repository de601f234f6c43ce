"""pars-search: the shortest trees, and resampled ones."""

import os
from collections.abc import Callable

import click

from parstools.commands.frame import output
from parstools.commands.frame.assumptions import Assumptions, assumption_options
from parstools.commands.frame.command import FILE, command, file_argument
from parstools.commands.frame.options import Amount, given, part_option, seed_option, symbol_options
from parstools.commands.frame.outgroup import Rooter, outgroup_option
from parstools.commands.frame.run import Run
from parstools.errors import counted
from parstools.formats import read, registry
from parstools.formats.alignments.symbols import SymbolPolicy
from parstools.formats.tables import tsv
from parstools.formats.trees import newick
from parstools.methods.errors import ProofOutOfReach, SamplesNotInTree
from parstools.methods.parsimony import Characters
from parstools.methods.parsimony.ancestors import Reconstruction
from parstools.methods.search import Found, Search, Settings
from parstools.methods.search.protocol import Moves
from parstools.methods.search.resampling import Scheme, replicates
from parstools.model.tree import Tree
from parstools.workers import share_of

_COUNT = click.IntRange(1)


@command(
    "pars-search",
    example="pars-search seqs.fasta > best.nwk\n"
    "pars-search --bootstrap 100 seqs.fasta | pars-consensus --onto best.nwk",
    reads=registry.ALIGNMENTS,
    advice={
        ProofOutOfReach: "drop --exact, give it --time, or keep fewer samples or trees",
        SamplesNotInTree: "remove them, or give --start a tree of every sample",
    },
)
@file_argument("ALIGNMENT")
@click.option("--start", type=FILE, metavar="TREES", help="Start from these trees.")
@click.option("--moves", type=click.Choice(["nni", "spr", "tbr"]), help="Do a plain climb.")
@click.option("--time", "seconds", type=Amount(), metavar="SECONDS", help="Stop by then.")
@click.option("--target", type=Amount(), metavar="LENGTH", help="Search until this is reached.")
@click.option("--exact", is_flag=True, help="Prove the result by branch and bound.")
@click.option("--keep", type=_COUNT, metavar="N", help="Write up to N shortest trees, collapsed.")
@click.option("--bootstrap", type=_COUNT, metavar="N", help="Write N bootstrap trees.")
@click.option("--jackknife", type=_COUNT, metavar="N", help="Write N jackknife trees.")
@part_option
@outgroup_option
@seed_option
@assumption_options
@symbol_options
def main(
    run: Run,
    file: str,
    start: str | None,
    moves: Moves | None,
    seconds: float | None,
    target: float | None,
    exact: bool,
    keep: int | None,
    bootstrap: int | None,
    jackknife: int | None,
    part: tuple[int, int] | None,
    outgroup: list[str] | None,
    seed: int,
    assumed: Assumptions,
    policy: SymbolPolicy,
) -> None:
    """Find the most parsimonious tree, and write it with its changes as branch lengths.

    The search stops by itself. An interrupt writes the best tree so far.
    """
    _check_usage(resamples=bool(bootstrap or jackknife))
    alignment = assumed.apply(read.read_alignment(run.input(file), policy), run.note)
    root = Rooter(run, alignment.names, outgroup)
    characters = Characters(alignment, run.workers)
    if count := bootstrap or jackknife:
        numbers = range(*share_of(0, count, part))
        scheme: Scheme = "bootstrap" if bootstrap else "jackknife"
        trees = replicates(characters, scheme, numbers, seed, run.workers)
        run.write(newick.write(map(root, trees) if outgroup else trees))
        return

    def finished(tree: Tree) -> Tree:
        return root(Reconstruction(characters, tree).with_lengths())

    starts = tuple(read.read_trees(run.side_input(start))) if start else ()
    settings = Settings(seed, seconds, target, keep or 1, bool(keep), exact, moves, starts)
    search = Search(characters, settings, run.workers)
    with run.on_interrupt(lambda: _rescue(run, search, finished)):
        found = search.run()
    run.write(newick.write(map(finished, found.trees)))
    run.note(_summary(found, settings))


def _check_usage(resamples: bool) -> None:
    if given("bootstrap") and given("jackknife"):
        raise click.UsageError("give --bootstrap or --jackknife, not both")
    if resamples and given("start", "moves", "seconds", "target", "exact", "keep"):
        raise click.UsageError(
            "each replicate runs its own search: drop --start, --moves, --time, --target, "
            "--exact and --keep"
        )
    if given("part") and not resamples:
        raise click.UsageError(
            "--part shares out replicates, so it needs --bootstrap or --jackknife"
        )
    if given("target") and given("exact", "moves"):
        raise click.UsageError("--exact and --moves run to their own end: drop --target")


def _rescue(run: Run, search: Search, finished: Callable[[Tree], Tree]) -> None:
    search.halt.set()
    if (tree := search.best_so_far()) is None:
        run.say("interrupted before the first tree was built")
        return
    path, where = run.out, "standard output" if run.out == "-" else run.out
    if output.is_replaceable(path):
        stem, ending = os.path.splitext(path)
        path = where = f"{stem}.interrupted{ending}"
    run.write(newick.write([finished(tree)]), path)
    length = tsv.cell(search.characters.length(tree))
    run.say(f"interrupted; the best tree so far, of length {length}, went to {where}")


def _summary(found: Found, settings: Settings) -> str:
    parts = [f"length {tsv.cell(found.length)}" + ", proven shortest" * found.proven]
    if found.timed_out:
        parts.append("stopped by --time")
    if settings.target is not None and found.length > settings.target:
        parts.append("--target was not reached")
    if settings.collapse:
        more = ", and there are more (raise --keep)" * found.more_ties
        parts.append(f"{counted(len(found.trees), 'tree')} of that length{more}")
    elif found.more_ties:
        parts.append("other trees are as short (see --keep)")
    elif not found.timed_out:
        parts.append("no tie found")
    return "; ".join(parts)
