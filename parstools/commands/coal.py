"""pars-coal: gene trees under the coalescent, and whether MRP would fail."""

import click

from parstools.commands.frame.advice import advising
from parstools.commands.frame.command import command, file_argument
from parstools.commands.frame.options import seed_option
from parstools.commands.frame.run import Run
from parstools.formats import read, registry
from parstools.formats.tables import tsv
from parstools.formats.trees import newick
from parstools.methods.coalescent import topologies
from parstools.methods.coalescent.species import SpeciesTree
from parstools.methods.errors import NamedLength, TooManyTaxa

_FOR_MORE_TAXA = {
    "trees": "draw gene trees with --sample N, or try --to verdict",
    "formulas": "give numbers as lengths, and use --to verdict or --sample N",
    "verdict": "draw gene trees with --sample N, and give them to pars-mrp",
}


@command(
    "pars-coal",
    example="echo '((((a,b):0.05,c):0.02,d):2,e);' | pars-coal --to verdict",
    reads=registry.TREES,
    writes=["trees", "formulas", "verdict"],
    makes={"trees": "trees"},
    advice={NamedLength: "give a number, or use --to formulas"},
)
@file_argument("SPECIES_TREE")
@click.option("--rooted", is_flag=True, help="Keep the gene trees' roots.")
@click.option(
    "--sample",
    type=click.IntRange(1),
    metavar="N",
    help="Draw N gene trees, with branch lengths. Works for any number of taxa.",
)
@seed_option
def main(run: Run, file: str, rooted: bool, sample: int | None, seed: int, to: str) -> None:
    """Write every gene tree of a rooted species tree, with its exact probability.

    Branch lengths are in coalescent units; with --to formulas they may be names such as T1.
    --to verdict says whether MRP, given unlimited gene trees, returns the species tree.
    """
    if sample and to != "trees":
        raise click.UsageError(f"--to {to} is exact, and takes no --sample: drop one of them")
    species = SpeciesTree.of(read.read_tree(run.input(file), symbolic=True), to == "formulas")
    if sample:
        from parstools.methods.coalescent.sample import batches

        drawn = batches(species, sample, rooted, seed)
        run.write(run.workers.map(lambda trees: b"".join(newick.write(trees)), drawn))
        return
    with advising({TooManyTaxa: _FOR_MORE_TAXA[to]}):
        if to == "formulas":
            _write_formulas(run, species, rooted)
        elif to == "verdict":
            _write_verdict(run, species, rooted, seed)
        else:
            run.write(newick.write(topologies.distribution(species, rooted)))


def _write_formulas(run: Run, species: SpeciesTree, rooted: bool) -> None:
    from parstools.methods.coalescent.formulas import Formulas, formulas

    found = formulas(species, rooted, run.workers)
    rows = ([*newick.texts([row.tree]), row.probability, row.expected_score] for row in found)
    run.write(tsv.write(Formulas._fields, rows))


def _write_verdict(run: Run, species: SpeciesTree, rooted: bool, seed: int) -> None:
    from parstools.methods.coalescent.verdict import verdict

    found = verdict(species, rooted, seed, run.workers)
    row: list[tsv.Value] = ["yes" if found.consistent else "no", found.true_score, found.best_score]
    row += newick.texts([found.best_tree])
    run.write(tsv.write(["consistent", "true_score", "best_score", "best_tree"], [row]))
    if found.tied:
        run.note("a rival ties with the species tree, so no number of genes would single it out")
    if found.searched:
        run.note("rival trees were searched, not enumerated, so a better one may exist")
