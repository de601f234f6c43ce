"""pars-mrp: supertrees from gene trees."""

from typing import Any

import click

from parstools.commands.frame import findings, gene_trees
from parstools.commands.frame.command import command, file_argument
from parstools.commands.frame.options import Amount, given, seed_option
from parstools.commands.frame.run import Run
from parstools.errors import counted, listing
from parstools.formats import read, registry
from parstools.formats.alignments import fasta
from parstools.formats.tables import tsv
from parstools.formats.trees import newick
from parstools.kernels.text.numbers import to_text
from parstools.methods import errors
from parstools.methods.search import Settings
from parstools.methods.search.tuning import FOR_SUPERTREES
from parstools.methods.species.branches import Branch, assess, is_binary
from parstools.methods.species.coding import Coding
from parstools.methods.species.supertrees import Best, Supertrees
from parstools.methods.trees.supports import LeastSupport


def _summary(best: Best) -> str:
    ties = counted(len(best.trees), "best tree")
    ties += " found" * (best.standing == "best found" and not best.more_ties)
    ties += "; there are more: raise --keep" if best.more_ties else ""
    standing = best.standing + " within --time" * best.timed_out
    if best.consensus and best.consensus.untested:
        ties += f"; {findings.standing_of(best.consensus)}"
    return f"score {to_text(best.score)} ({standing}), {ties}"


def _warn(run: Run, branches: list[Branch], tree: str) -> None:
    if against := [branch for branch in branches if branch.flag == "contradicted"]:
        run.note(
            f"warning: the gene trees' quartets contradict {len(against)} of the {len(branches)} "
            f"branches of {tree}, such as the one to {listing(against[0].taxa)}; "
            "see --to branches, and use pars-quartet for a species tree"
        )


@command(
    "pars-mrp",
    example="pars-mrp genes.nwk | pars-consensus",
    reads=registry.TREES,
    writes=["trees", "matrix", "scores", "branches"],
    makes={"trees": "trees"},
    advice={
        **gene_trees.ADVICE,
        errors.NoInnerBranches: "a tree needs four taxa (three with --rooted) "
        "and a branch that --min-support leaves",
        errors.FractionalWeights: "scale the trees' weights up, or use another --to",
        errors.ProofOutOfReach: "lower --keep",
    },
)
@file_argument("GENE_TREES")
@click.option("--rooted", is_flag=True, help="Use the trees' roots, by an all-zero outgroup.")
@gene_trees.min_support_option
@gene_trees.candidates_option
@click.option(
    "--keep",
    type=click.IntRange(1),
    default=100,
    metavar="N",
    help="Write up to N equally good trees (default: 100).",
)
@click.option("--time", "seconds", type=Amount(), metavar="SECONDS", help="Stop by then.")
@click.option("--target", type=Amount(), metavar="SCORE", help="Search until this is reached.")
@seed_option
def main(
    run: Run,
    file: str,
    to: str,
    rooted: bool,
    min_support: LeastSupport | None,
    candidates: str | None,
    **settings: Any,
) -> None:
    """Write the best supertrees of gene trees, by matrix representation with parsimony.

    Gene trees may lack taxa, have polytomies and carry weights, as in [&W 0.25].
    """
    if to == "matrix" and candidates is not None:
        raise click.UsageError("--to matrix scores no tree: drop --candidates")
    if (to in ("matrix", "scores") or candidates is not None) and given("seconds", "target"):
        raise click.UsageError("there is no search here to stop: drop --time and --target")
    genes = gene_trees.read(run, file, min_support, rooted)
    coding = Coding(genes)
    if coding.uninformative:
        run.note(
            f"no inner branch, and so no character, in {counted(coding.uninformative, 'tree')}"
        )
    if to == "matrix":
        run.write(fasta.write(genes.names, coding.rows()))
        return
    supertrees = Supertrees(coding, run.workers)
    offered = None if candidates is None else read.read_trees(run.side_input(candidates))
    if to == "scores":
        scores, ranked = zip(*(supertrees.ranked(offered) if offered else supertrees.all_ranked()))
        texts = newick.texts(map(genes.shown, ranked))
        run.write(tsv.write(["score", "tree"], zip(scores, texts)))
        return
    if offered:
        best = supertrees.best_of(offered, settings["keep"])
    else:
        best = supertrees.best(Settings(tests="consensus", tuning=FOR_SUPERTREES, **settings))
    run.note(_summary(best))
    if best.consensus and best.consensus.false_clades and to == "trees":
        run.note(findings.too_few_trees(best.consensus))
    first = best.trees[0]
    described = "the supertree" if len(best.trees) == 1 else "the first supertree"
    if to == "branches":
        if len(best.trees) > 1:
            run.note(f"the table describes {described}")
        rows = map(gene_trees.branch_row, assess(genes, first, run.workers))
        run.write(tsv.write(gene_trees.BRANCH_COLUMNS, rows))
        return
    if not run.quiet and is_binary(first):
        _warn(run, assess(genes, first, run.workers), described)
    run.write(newick.write(map(genes.shown, best.trees)))
