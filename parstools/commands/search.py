"""pars-search: the shortest trees, their consensus and support, and resampled trees."""

from collections.abc import Callable
from typing import Any

import click

from parstools.commands.frame import findings, usher_output
from parstools.commands.frame.assumptions import Assumptions, assumption_options
from parstools.commands.frame.command import FILE, command, file_argument
from parstools.commands.frame.options import Amount, given, part_option, seed_option, symbol_options
from parstools.commands.frame.outgroup import Rooter, outgroup_option
from parstools.commands.frame.run import Run
from parstools.commands.frame.terms import implied_option, with_terms
from parstools.errors import counted
from parstools.formats import read, registry
from parstools.formats.alignments.symbols import SymbolPolicy
from parstools.formats.tables import tsv
from parstools.formats.trees import newick
from parstools.methods.criteria import Objective, constraints
from parstools.methods.errors import ProofOutOfReach
from parstools.methods.genomes import resampling
from parstools.methods.genomes import search as genome_search
from parstools.methods.parsimony import Characters
from parstools.methods.parsimony.ancestors import Reconstruction
from parstools.methods.search import Found, Search, Settings, tuning
from parstools.methods.support.resampling import Scheme, replicates
from parstools.model.alignment import Alignment
from parstools.model.tree import Tree
from parstools.workers import share_of

_COUNT = click.IntRange(1)


@command(
    "pars-search",
    example="pars-search --to consensus matrix.nex > strict.nwk\n"
    "pars-search --bootstrap 100 matrix.nex | pars-consensus --onto strict.nwk",
    reads=registry.ALIGNMENTS,
    writes=["trees", "consensus", "bremer"],
    makes="trees",
    advice={ProofOutOfReach: "drop --exact, give it --time, or keep fewer samples or trees"},
)
@file_argument("ALIGNMENT")
@click.option("--keep", type=_COUNT, metavar="N", help="Write up to N shortest trees, collapsed.")
@implied_option
@click.option("--constraint", type=FILE, metavar="TREE", help="Allow only trees with its splits.")
@click.option(
    "--start",
    type=FILE,
    metavar="TREES",
    help="Start from these trees; samples that they lack are added.",
)
@click.option("--moves", type=click.Choice(["nni", "spr", "tbr"]), help="Do a plain climb.")
@click.option("--time", "seconds", type=Amount(), metavar="SECONDS", help="Stop by then.")
@click.option("--target", type=Amount(), metavar="LENGTH", help="Search until this is reached.")
@click.option(
    "--hits",
    type=_COUNT,
    default=1,
    metavar="N",
    help="Search until the best length has been found N times independently.",
)
@click.option("--exact", is_flag=True, help="Prove the result by branch and bound.")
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
    to: str,
    keep: int | None,
    concavity: float | None,
    constraint: str | None,
    start: str | None,
    bootstrap: int | None,
    jackknife: int | None,
    part: tuple[int, int] | None,
    outgroup: list[str] | None,
    assumed: Assumptions,
    policy: SymbolPolicy,
    **effort: Any,
) -> None:
    """Find the most parsimonious tree, and write it with its changes as branch lengths.

    The search stops by itself. An interrupt writes the best tree so far.
    """
    _check_usage(to, resamples=bool(bootstrap or jackknife))
    if usher_output.is_named_for(run.out):
        raise click.UsageError("trees are written as Newick: for a .pb, pipe to pars-fitch -o")
    alignment = assumed.apply(read.read_alignment(run.input(file), policy), run.note)
    alignment = _under_terms(run, alignment, concavity, constraint)
    outgroup = outgroup or list(alignment.analysis.outgroup)
    root = Rooter(run, alignment.names, outgroup)
    characters = Characters(alignment, run.workers)
    counts_clades = to != "trees" or keep or bootstrap or jackknife
    if counts_clades and characters.is_sparse and (warning := findings.poor_samples(alignment)):
        run.note(warning)
    if count := bootstrap or jackknife:
        numbers = range(*share_of(0, count, part))
        scheme: Scheme = "bootstrap" if bootstrap else "jackknife"
        if genome_search.suits(characters):
            trees = resampling.replicates(characters, scheme, numbers, effort["seed"], run.workers)
        else:
            trees = replicates(Objective(characters), scheme, numbers, effort["seed"], run.workers)
        run.write(newick.write(map(root, trees) if outgroup else trees))
        return

    def finished(tree: Tree) -> Tree:
        return root(Reconstruction(characters, tree, run.workers).with_lengths())

    tests = to if to != "trees" else "consensus" if keep and not effort["moves"] else None
    settings = Settings(
        keep=keep or 1,
        collapse=bool(keep),
        starts=tuple(read.read_trees(run.side_input(start))) if start else (),
        tests=tests,  # type: ignore[arg-type]
        tuning=tuning.for_data(alignment),
        **effort,
    )
    search = genome_search.best_suited(characters, settings, run.workers)
    with run.on_interrupt(lambda: _rescue(run, search, finished)):
        found = search.run()
    if to == "trees":
        run.write(newick.write(map(finished, found.trees)))
    elif found.consensus:
        run.write(newick.write([root(found.consensus.tree) if outgroup else found.consensus.tree]))
    run.note(_summary(found, settings, search.objective.measure, to))
    if keep and found.consensus and found.consensus.false_clades:
        run.note(findings.too_few_trees(found.consensus))


def _check_usage(to: str, resamples: bool) -> None:
    if given("bootstrap") and given("jackknife"):
        raise click.UsageError("give --bootstrap or --jackknife, not both")
    if resamples and given("start", "moves", "seconds", "target", "hits", "exact", "keep"):
        raise click.UsageError(
            "each replicate runs its own search: drop --start, --moves, --time, --target, "
            "--hits, --exact and --keep"
        )
    if resamples and to != "trees":
        raise click.UsageError(f"replicates are trees: drop --to {to}, and pipe to pars-consensus")
    if given("part") and not resamples:
        raise click.UsageError(
            "--part shares out replicates, so it needs --bootstrap or --jackknife"
        )
    if given("target", "hits") and given("exact", "moves"):
        raise click.UsageError("--exact and --moves run to their own end: drop --target and --hits")
    if to != "trees" and given("keep", "moves"):
        raise click.UsageError(f"--to {to} tests each clade itself: drop --keep and --moves")


def _under_terms(
    run: Run, alignment: Alignment, concavity: float | None, constraint: str | None
) -> Alignment:
    """Says which of the file's own terms are left in force, since they change the result."""
    own = alignment.analysis
    if own.concavity and not concavity:
        run.note(f"the file sets implied weights, with K = {tsv.cell(own.concavity)}")
    if own.constraints and not constraint:
        run.note(f"the file enforces constraints on {counted(len(own.constraints), 'group')}")
    required = None
    if constraint:
        required = constraints.of_tree(read.read_tree(run.side_input(constraint)), alignment)
    return with_terms(alignment, concavity=concavity, constraints=required)


def _rescue(
    run: Run, search: Search | genome_search.GenomeSearch, finished: Callable[[Tree], Tree]
) -> None:
    search.stop()
    if (tree := search.best_so_far()) is None:
        run.say("interrupted before the first tree was built")
        return
    where = run.write_interrupted(newick.write([finished(tree)]))
    score = f"{search.objective.measure} {tsv.cell(search.objective.score(tree))}"
    run.say(f"interrupted; the best tree so far, of {score}, went to {where}")


def _summary(found: Found, settings: Settings, measure: str, to: str) -> str:
    proof = ", proven shortest" if measure == "length" else ", proven best"
    parts = [f"{measure} {tsv.cell(found.length)}" + proof * found.proven]
    if not (found.proven or settings.moves):
        parts.append("found once" if found.hits == 1 else f"found {found.hits} times independently")
    if found.timed_out:
        parts.append("stopped by --time")
    if settings.target is not None and found.length > settings.target:
        parts.append("--target was not reached")
    if settings.collapse:
        trees = f"{counted(len(found.trees), 'tree')} of that {measure}"
        if found.more_ties:
            parts.append(f"{trees}, and there are more (raise --keep)")
        else:
            parts.append(trees if found.proven else f"found {trees}")
    elif to == "trees" and found.more_ties:
        parts.append(
            f"other trees are as {'short' if measure == 'length' else 'good'} (see --keep)"
        )
    elif to == "trees" and not found.timed_out:
        parts.append("no tie found")
    if found.consensus and settings.tests:
        parts.append(findings.standing_of(found.consensus))
    elif settings.collapse:
        parts.append("their consensus is untested")
    if to == "bremer" and not found.proven:
        parts.append("each support is the least found, and may be too high")
    return "; ".join(parts)
