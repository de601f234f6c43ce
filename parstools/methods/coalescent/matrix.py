"""The MRP matrix of unlimited gene trees: every split, weighted by its probability."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from parstools.methods.coalescent.species import SpeciesTree
from parstools.methods.parsimony import Characters
from parstools.methods.parsimony.ancestors import Reconstruction
from parstools.methods.species.genes import GeneTrees
from parstools.methods.species.matrix import split_alignment
from parstools.model.tree import Tree


class SplitMatrix:
    """Coded as pars-mrp codes it, outgroup and all. `groups` are those of split_probabilities."""

    def __init__(
        self, species: SpeciesTree, rooted: bool, groups: np.ndarray, weights: np.ndarray
    ) -> None:
        self.genes = GeneTrees([replace(species.tree, weight=None)], rooted)
        self._sides = np.zeros((len(groups), 1), np.uint64)
        for taxon, name in enumerate(species.names):
            self._sides[:, 0] |= (groups >> taxon & 1) << self.genes.names.index(name)
        self._weights = weights

    @cached_property
    def characters(self) -> Characters:
        """There must be at least one split."""
        return Characters(split_alignment(self.genes.names, self._sides, self._weights))

    def steps(self, tree: Tree) -> np.ndarray:
        """The changes that each split needs on this supertree, times its weight."""
        if not len(self._sides):
            return np.zeros(0)
        return Reconstruction(self.characters, self.genes.candidate(tree)).site_lengths()
