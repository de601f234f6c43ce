"""Whether MRP, given unlimited gene trees, returns the species tree."""

from decimal import localcontext
from typing import NamedTuple

import numpy as np

from parstools.methods.coalescent import lineages
from parstools.methods.coalescent.clades import split_probabilities
from parstools.methods.coalescent.matrix import SplitMatrix
from parstools.methods.coalescent.species import SpeciesTree
from parstools.methods.search import Settings
from parstools.methods.species.solve import solve
from parstools.model.tree import Tree
from parstools.workers import Workers

MOST_TAXA = 14  # each further taxon doubles the splits


class Verdict(NamedTuple):
    consistent: bool
    true_score: float
    best_score: float
    best_tree: Tree
    tied: bool = False  # a rival is as good as the species tree, and none is better
    searched: bool = False  # a better rival may have been missed


def verdict(species: SpeciesTree, rooted: bool, seed: int, workers: Workers) -> Verdict:
    """Compare expected scores per gene tree (arXiv 1703.05810), from the 2**n splits alone.

    A tie, within the Fitch engine's tolerance, is not consistent: more genes never settle it.
    The best tree is then a rival.
    """
    species.require_at_most(MOST_TAXA, "a verdict")
    with localcontext(lineages.PRECISE):
        groups, chances = split_probabilities(species, rooted, lineages.transition)
    matrix = SplitMatrix(species, rooted, groups, chances.astype(float))
    genes = matrix.genes
    truth = genes.candidate(species.tree)
    if not len(groups):  # there is only one tree
        return Verdict(True, 0, 0, genes.shown(truth))
    characters = matrix.characters
    true_score = characters.length(truth)
    found = solve(characters.alignment, Settings(seed=seed, keep=2), workers)
    rivals = [tree for tree in map(genes.standard, found.trees) if not _same(tree, truth)]
    if rivals:
        best = min(rivals, key=characters.length)
        best_score = characters.length(best)
        lead = (true_score - best_score) * characters.scale
        if lead >= -characters.tolerance:
            tied = lead <= characters.tolerance
            best_score = true_score if tied else best_score
            return Verdict(False, true_score, best_score, genes.shown(best), tied, not found.proven)
    return Verdict(True, true_score, true_score, genes.shown(truth), searched=not found.proven)


def _same(one: Tree, other: Tree) -> bool:
    """Of two trees in standard form."""
    return np.array_equal([one.parent, one.samples], [other.parent, other.samples])
