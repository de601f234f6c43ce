"""The one recursion: from the leaves up, the probability of each state of the gene lineages.

In a branch, how many lineages are left (g_ij) is independent of which pairs have joined, and each
pair is as likely as any other (the model of arXiv 1703.05810). So a
branch is a few steps of "join a random pair", weighted by g_ij. Nothing is subtracted, so no
probability turns negative. The cost is the number of states, times the square of the taxa.
"""

from collections import defaultdict
from collections.abc import Callable
from itertools import product
from math import comb
from typing import Any, NamedTuple, Protocol

import numpy as np

from parstools.methods.coalescent.species import SpeciesTree

# g_ij for (i, j, a branch's length), as a Decimal or a polynomial.
Transition = Callable[[int, int, Any], Any]


class States(NamedTuple):
    """States that have the same number of lineages."""

    keys: np.ndarray  # uint64
    probabilities: np.ndarray


class Description(Protocol):
    """What is remembered of the lineages, packed into a key."""

    def leaf(self, taxon: int) -> np.ndarray:
        """The keys of one taxon's lineage."""

    def unite(self, left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Two populations merge: the new keys, and their places in the table of left by right."""

    def coalesce(
        self, keys: np.ndarray, lineages: int, taxa: range
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
        """A pair joins: the new keys, the index of each one's source, and how many pairs give it.

        None stands for one pair each.
        """


Population = dict[int, States]  # by the number of lineages


def last_two_lineages(
    species: SpeciesTree, description: Description, transition: Transition
) -> States:
    """The states just before the last coalescence, in ascending order of key."""
    certain = transition(1, 1, 0.0)
    waiting: list[tuple[range, Population]] = []
    for node in species.nodes.tolist():
        if species.tree.child_counts[node] == 0:
            taxon = waiting[-1][0].stop if waiting else 0
            keys = description.leaf(taxon)
            taxa = range(taxon, taxon + 1)
            population = {1: States(keys, np.full(len(keys), certain))}
        else:
            taxa, population = waiting.pop()
        if species.tree.child_counts[node] == 2:
            left_taxa, left = waiting.pop()
            taxa = range(left_taxa.start, taxa.stop)
            population = _united(description, left, population)
        if node in species.lengths:
            population = _after_branch(
                description, population, taxa, transition, species.lengths[node]
            )
        waiting.append((taxa, population))
    # Above the root there is time for every coalescence.
    states = population[len(taxa)]
    for lineages in range(len(taxa), 2, -1):
        states = summed([_step(description, states, lineages, taxa), population[lineages - 1]])
    return summed([states])


def summed(parts: list[States]) -> States:
    """Each key once, in ascending order."""
    keys = np.concatenate([part.keys for part in parts])
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    starts = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1]]))
    probabilities = np.concatenate([part.probabilities for part in parts])[order]
    return States(keys[starts], np.add.reduceat(probabilities, starts))


def _united(description: Description, left: Population, right: Population) -> Population:
    parts = defaultdict(list)
    for (left_count, one), (right_count, other) in product(left.items(), right.items()):
        keys, places = description.unite(one.keys, other.keys)
        rows, columns = np.divmod(places, len(other.keys))
        both = one.probabilities[rows] * other.probabilities[columns]
        parts[left_count + right_count].append(States(keys, both))
    return {lineages: summed(found) for lineages, found in parts.items()}


def _step(description: Description, states: States, lineages: int, taxa: range) -> States:
    keys, sources, pairs = description.coalesce(states.keys, lineages, taxa)
    shares = (states.probabilities / comb(lineages, 2))[sources]
    return States(keys, shares if pairs is None else shares * pairs)


def _after_branch(
    description: Description, bottom: Population, taxa: range, transition: Transition, length: Any
) -> Population:
    parts = defaultdict(list)
    for entering, states in bottom.items():
        for leaving in range(entering, 0, -1):
            if leaving < entering:
                states = summed([_step(description, states, leaving + 1, taxa)])
            chance = transition(entering, leaving, length)
            parts[leaving].append(States(states.keys, states.probabilities * chance))
    return {lineages: summed(found) for lineages, found in parts.items()}
