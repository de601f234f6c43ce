"""Bootstrap and jackknife replicates of genomes."""

from collections.abc import Iterator

from parstools.methods.genomes import growth, plateau
from parstools.methods.genomes.swapping import EVERY_SLIDE
from parstools.methods.parsimony import Characters
from parstools.methods.search.settings import derived_seed
from parstools.methods.support.resampling import Scheme, site_copies
from parstools.model.tree import Tree
from parstools.workers import Workers

_PLATEAU_STEPS = 3


def replicates(
    characters: Characters, scheme: Scheme, numbers: range, seed: int, workers: Workers
) -> Iterator[Tree]:
    """As in support/resampling.py. Each tree is grown from nothing, and its subtrees are moved."""
    units, sites = characters.genomes.units, characters.genomes.sites

    def replicate(number: int) -> Tree:
        copies = site_copies(characters.alignment, scheme, seed, number)
        genomes = characters.genomes.reweighted(units * copies[sites], Workers())
        swapper = growth.grow(genomes, None, derived_seed(seed, number))
        restless = swapper.swap(swapper.every_node())
        for _ in range(_PLATEAU_STEPS):
            restless = swapper.swap(restless)
        # So far, a subtree that is missing at a clade's sites has been kept out of it.
        swapper.swap(swapper.every_node(), slide_steps=EVERY_SLIDE)
        return plateau.with_branches(swapper, plateau.must_change(swapper), characters.names)

    return workers.track("replicates", workers.map(replicate, numbers), len(numbers))
