"""pars-quartet: the species tree that shares most quartets with the gene trees."""

from collections.abc import Iterable

import click

from parstools.commands.frame import gene_trees
from parstools.commands.frame.advice import advising
from parstools.commands.frame.command import FILE, command, file_argument
from parstools.commands.frame.options import NAMES, Amount, given, seed_option
from parstools.commands.frame.outgroup import Rooter
from parstools.commands.frame.run import Run
from parstools.errors import RepeatedName
from parstools.formats import read, registry
from parstools.formats.tables import species_map, tsv
from parstools.formats.trees import newick
from parstools.methods import errors
from parstools.methods.quartets import support
from parstools.methods.quartets.species_trees import SpeciesTrees
from parstools.methods.species.branches import assess, is_binary
from parstools.methods.species.genes import GeneTrees
from parstools.methods.trees.supports import LeastSupport
from parstools.model.tree import Tree

_FOR_REPEATS = (
    "then, if they are individuals of one species, list them for --species; "
    "gene families with paralogues cannot be used"
)


@command(
    "pars-quartet",
    example="pars-quartet --outgroup earwig genes.nwk > species_tree.nwk",
    reads=registry.TREES,
    writes=["trees", "scores", "branches"],
    makes={"trees": "trees"},
    advice={
        **gene_trees.ADVICE,
        errors.NoInnerBranches: "a tree needs four species, and a branch that --min-support leaves",
    },
)
@file_argument("GENE_TREES")
@click.option("--species", type=FILE, metavar="MAP", help="A table of individuals and species.")
@gene_trees.min_support_option
@gene_trees.candidates_option
@click.option("--time", "seconds", type=Amount(), metavar="SECONDS", help="Stop by then.")
@click.option("--target", type=Amount(), metavar="SCORE", help="Search until this is reached.")
@click.option(
    "--outgroup", type=NAMES, metavar="NAMES", help="Root between these species and the rest."
)
@seed_option
def main(
    run: Run,
    file: str,
    to: str,
    species: str | None,
    min_support: LeastSupport | None,
    candidates: str | None,
    seconds: float | None,
    target: float | None,
    outgroup: list[str] | None,
    seed: int,
) -> None:
    """Write the species tree that shares most quartets with the gene trees.

    Its inner branches have lengths in coalescent units, and local posterior probabilities.
    Gene trees may lack taxa, have polytomies and carry weights, as in [&W 0.25].
    """
    if (to == "scores" or candidates is not None) and given("seconds", "target"):
        raise click.UsageError("there is no search here to stop: drop --time and --target")
    with advising({RepeatedName: _FOR_REPEATS}):
        genes = gene_trees.read(run, file, min_support, rooted=False)
    if species:
        genes = genes.by_species(
            species_map.read(run.side_input(species, holds="names"), genes.names)
        )
    root = Rooter(run, genes.names, outgroup) if outgroup else lambda tree: tree
    species_trees = SpeciesTrees(genes, run.workers)
    offered = None if candidates is None else read.read_trees(run.side_input(candidates))
    if to == "scores":
        ranked = species_trees.ranked(offered) if offered else species_trees.all_ranked()
        scores, trees = zip(*ranked)
        run.write(tsv.write(["score", "tree"], zip(scores, newick.texts(map(root, trees)))))
        return
    if offered:
        (score, tree), standing = species_trees.ranked(offered)[0], "best of the candidates"
    else:
        with run.on_interrupt(lambda: _rescue(run, map(root, species_trees.stop()))):
            score, tree, standing, timed_out = species_trees.best(seed, seconds, target)
        standing += " within --time" * timed_out
    share = species_trees.share_of_quartets(score)
    note = f"score {tsv.cell(score)} ({standing}), which is {share:.1%} of the gene trees' quartets"
    run.note(note + "; --target was not reached" * (target is not None and score < target))
    _write(run, genes, tree, to, root)


def _write(run: Run, genes: GeneTrees, tree: Tree, to: str, root: gene_trees.Root) -> None:
    if to == "trees" and not is_binary(tree):
        run.note("a candidate with a polytomy gets no lengths or support")
        run.write(newick.write([root(tree)]))
        return
    branches = assess(genes, tree, run.workers)
    if to == "trees":
        run.write(newick.write([root(support.annotated(tree, branches))]))
        return
    posteriors = support.posteriors(branches).tolist()
    rows = ([*gene_trees.branch_row(own), chance] for own, chance in zip(branches, posteriors))
    run.write(tsv.write([*gene_trees.BRANCH_COLUMNS, "posterior"], rows))


def _rescue(run: Run, trees: Iterable[Tree]) -> None:
    for tree in trees:
        where = run.write_interrupted(newick.write([tree]))
        run.say(f"interrupted; the best tree so far, without lengths or support, went to {where}")
        return
    run.say("interrupted before the first tree was built")
