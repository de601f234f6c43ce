"""Adding samples to a tree that is otherwise left as it is."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from parstools.errors import DataError
from parstools.kernels.sparse.genome import first_conflicts
from parstools.kernels.sparse.placer import Placer
from parstools.kernels.sparse.rows import MOST_STATES
from parstools.kernels.sparse.trials import Trials
from parstools.methods.errors import BeyondPlacement
from parstools.methods.parsimony import Characters, columns
from parstools.methods.parsimony.sparse import (
    Genomes,
    Rule,
    Tally,
    has_few_states,
    unweighted,
    without_bare_branches,
)
from parstools.methods.trees import rooting
from parstools.model.alignment import Alignment
from parstools.model.arrays import first_equals
from parstools.model.tree import NONE, Tree
from parstools.workers import Workers, spans

_RULE = Rule(lists_alternatives=True)
# The index is made anew whenever the tree has grown by this share, or by so many samples.
_BATCH_SHARE, _LEAST_BATCH = 1 / 16, 256
_JUDGED_PER_TASK = 2000


class Extended(NamedTuple):
    tree: Tree  # without lengths
    origins: np.ndarray  # by node: the one that it was, or -1
    added_length: int | float


class Placement(NamedTuple):
    id: str
    cost: int | float
    ties: int
    nearest: str


def absent_samples(characters: Characters, tree: Tree) -> np.ndarray:
    is_absent = np.ones(len(characters.names), bool)
    is_absent[characters.find_rows(tree)[tree.leaves]] = False
    return np.flatnonzero(is_absent).astype(np.int32)


def extend(characters: Characters, tree: Tree) -> Extended:
    """Each sample in turn goes where it adds least to the Fitch length: the first such place in
    preorder. Costs a fit of the tree, and for each sample a search and a fit of a few sites."""
    genomes, absent = _genomes_of(characters), absent_samples(characters, tree)
    growing = genomes.tree(tree.parent, characters.find_rows(tree), spare=2 * len(absent))
    growing.annotate(genomes.fit(growing, _RULE).mutations)
    placer = Placer(genomes.hartigan(growing, _RULE))
    done = units = 0
    while done < len(absent):
        batch = absent[done : done + max(int(_BATCH_SHARE * growing.node_count), _LEAST_BATCH)]
        units += placer.add(batch)
        done += len(batch)
        characters.workers.progress("placing", done / len(absent))
    parent, rows, nodes = growing.columns(np.ones(growing.node_count, np.uint8))
    origins = np.where(nodes < len(tree), nodes, NONE)
    samples = np.append(tree.samples, NONE)[origins]
    is_new = (origins < 0) & (rows >= 0)
    samples[is_new] = len(tree.names) + absent.searchsorted(rows[is_new])
    names = tree.names + [characters.names[row] for row in absent.tolist()]
    extended = replace(
        Tree.without_lengths(parent, samples, names),
        labels=None if tree.labels is None else np.append(tree.labels, NONE)[origins],
        supports=None
        if tree.supports is None
        else np.where(origins[:, None] < 0, np.nan, tree.supports[origins]),
        weight=tree.weight,
        is_rooted=tree.is_rooted,
    )
    return Extended(extended, origins, characters.to_length(units))


def judge(characters: Characters, tree: Tree) -> Iterator[Placement]:
    """Each sample that the tree lacks, against the tree as it is; see kernels/sparse/trials.py."""
    genomes, absent = _genomes_of(characters), absent_samples(characters, tree)
    tree = rooting.unrooted(tree)
    given = genomes.tree(tree.parent, characters.find_rows(tree))
    mutations = genomes.fit(given, _RULE).mutations
    # How a polytomy happens to be resolved must make no tie.
    parent, rows, mutations, _ = without_bare_branches(given, mutations)

    def judge_span(span: tuple[int, int]) -> Iterator[Placement]:
        own = genomes.tree(parent, rows, spare=2)
        own.annotate(mutations)
        samples = absent[span[0] : span[1]]
        costs, ties, nearest = Trials(Placer(genomes.hartigan(own, _RULE))).judge(samples)
        if len(tree.leaves) < 3:  # there is only one tree of three
            ties[:] = 1
        names = characters.names
        return (
            Placement(names[sample], characters.to_length(cost), count, names[near])
            for sample, cost, count, near in zip(
                *map(np.ndarray.tolist, (samples, costs, ties, nearest))
            )
        )

    workers = characters.workers
    tasks = spans(0, len(absent), min(_JUDGED_PER_TASK, -(-len(absent) // workers.threads)))
    for placements in workers.track("placing", workers.map(judge_span, tasks), len(tasks)):
        yield from placements


def _genomes_of(characters: Characters) -> Genomes:
    alignment, sites = characters.alignment, characters.variable_sites
    if characters.costed:
        raise BeyondPlacement("samples cannot be placed under step matrices")
    if not has_few_states(alignment):
        raise BeyondPlacement(f"samples cannot be placed with over {MOST_STATES} states at a site")
    if not characters.has_ordered:
        return characters.genomes
    steps = columns.as_unordered(alignment, sites)
    units = np.rint(steps.weights * characters.scale).astype(np.int64)  # type: ignore[operator]
    return Genomes(Tally(steps, np.arange(steps.site_count)), units, characters.workers)


def without_repeats(alignment: Alignment, place: str) -> Alignment:
    """The first samples are a tree's own, whose missing cells were guessed. Where one comes
    again, it must agree with the guess, and is dropped."""
    firsts = first_equals(alignment.names)
    repeats = np.flatnonzero(firsts != np.arange(len(alignment)))
    if not len(repeats):
        return alignment
    genomes = unweighted(alignment, Workers())
    conflicts = first_conflicts(genomes.rows, firsts[repeats], repeats)
    for at in np.flatnonzero(conflicts >= 0)[:1]:
        name, site = alignment.names[repeats[at]], alignment.site_name(genomes.sites[conflicts[at]])
        raise DataError(
            f"'{name}' is already in the tree with another sequence, as at site {site}; rename "
            "it or leave it out, or give the mask that the tree was made with",
            place,
        )
    return alignment.take(np.delete(np.arange(len(alignment)), repeats))
