"""Every tree of a small matrix, scored by the definitions; and seeded matrices to score."""

from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np

from parstools.model.alignment import Alignment
from parstools.model.alphabet import Alphabet
from parstools.model.analysis import Analysis, Constraint, StepMatrix

import oracles

STATES = ["0", "1", "2", "3"]
SETS = [(0,), (1,), (2,), (3,), (), (0, 1), (0, 2), (1, 3)]
MISSING = SETS.index(())
UNORDERED = 1.0 - np.eye(4)
ORDERED = np.abs(np.subtract.outer(np.arange(4.0), np.arange(4.0)))


def random_matrix(rng, taxa, sites, states=3, missing=0.2, sets=0.0, **fields):
    """Rows copy earlier ones, some exactly. Much homoplasy gives islands."""
    rows = [rng.choices(range(states), k=sites)]
    while len(rows) < taxa:
        rate = rng.choice([0.15, 0.4, 0.8])
        rows.append([rng.randrange(states) if rng.random() < rate else s for s in rng.choice(rows)])
    for row in rows:
        for site in range(sites):
            if (draw := rng.random()) < missing + sets:
                row[site] = MISSING if draw < missing else rng.randrange(MISSING + 1, len(SETS))
    for _ in range(rng.choice([0, 0, 1, 2, 3])):
        rows[rng.randrange(taxa)] = rng.choice(rows)
    names = [f"s{number}" for number in range(taxa)]
    alphabet = Alphabet("discrete", SETS, STATES)
    return replace(Alignment.from_codes(names, alphabet, np.array(rows, np.uint8)), **fields)


def random_metric(rng):
    scale = rng.choice([1, 1, 0.5, 100.1])
    costs = np.triu(np.array([[rng.randint(1, 6) for _ in STATES] for _ in STATES]), 1)
    costs += costs.T
    for between in range(len(STATES)):
        costs = np.minimum(costs, costs[:, [between]] + costs[between])
    return StepMatrix("m", tuple(STATES), np.round(costs * scale, 6).astype(float))


def mixed_matrix(rng, taxa, sites, **terms):
    """With weights, step matrices, and ordered sites whose cells may skip a state."""
    metrics = [random_metric(rng), random_metric(rng)]
    kinds = rng.choices(["plain", "ordered", *metrics], k=sites)
    return random_matrix(
        rng,
        taxa,
        sites,
        states=4,
        missing=0.1,
        sets=0.1,
        weights=np.array(rng.choices([1, 1, 2, 0.5, 300], k=sites), float),
        ordered=np.array([kind == "ordered" for kind in kinds]),
        step_matrices=[kind if kind in metrics else None for kind in kinds],
        analysis=Analysis(**terms),
    )


def costs_at(alignment, site):
    if alignment.step_matrices and alignment.step_matrices[site]:
        return alignment.step_matrices[site].costs
    return ORDERED if alignment.ordered is not None and alignment.ordered[site] else UNORDERED


def cells_at(alignment, site):
    return [SETS[code] or range(4) for code in alignment.columns(np.array([site]))[0]]


def steps(alignment, tree):
    """By site, by Sankoff's recursion."""
    costs = np.array([costs_at(alignment, site) for site in range(alignment.site_count)])
    barred = np.array([[0 if s in own or not own else np.inf for s in range(4)] for own in SETS])
    below = np.zeros((len(tree), alignment.site_count, 4))
    for node in tree.leaves:
        below[node] = barred[alignment.row(int(tree.label(node)[1:]))]
    for node, up in enumerate(tree.parent[:-1]):
        below[up] += (below[node][:, None, :] + costs).min(axis=2)
    return below[-1].min(axis=1)


def reconstructions(alignment, tree, site):
    """Every most parsimonious one."""
    costs = costs_at(alignment, site)
    cells = cells_at(alignment, site)
    options = list(oracles.labellings(tree, cells, range(4), lambda a, b: costs[a, b]))
    least = min(options)[0]
    return [chosen for cost, chosen in options if cost <= least + 1e-9]


@cache
def trees_and_splits(taxa):
    trees = oracles.all_trees(taxa)
    return trees, [oracles.splits(tree) for tree in trees]


def has(splits, constraint):
    def parts(side):
        pairs = product([constraint.inside, constraint.outside], repeat=2)
        return any(one <= side and not other & side for one, other in pairs if one is not other)

    return any(map(parts, splits))


def random_constraints(rng, taxa):
    """Some splits of a tree, with some samples free; and perhaps one split that is forbidden."""
    names = frozenset(f"s{number}" for number in range(taxa))
    _, all_splits = trees_and_splits(taxa)
    splits = rng.choice(all_splits)
    free = frozenset(rng.sample(sorted(names), rng.choice([0, 0, 1])))
    sides = rng.sample(sorted(splits, key=sorted), rng.randint(1, 2))
    found = [Constraint(side - free, names - side - free) for side in sides]
    found = [each for each in found if min(len(each.inside), len(each.outside)) > 1]
    other = frozenset(rng.sample(sorted(names), 2))
    if rng.random() < 0.5 and not has(splits, Constraint(other, names - other)):
        found.append(Constraint(other, names - other, is_forbidden=True))
    return tuple(found)


def scores(alignment):
    """Of each tree that is allowed, by its splits."""
    trees, all_splits = trees_and_splits(len(alignment))
    by_site = np.array([steps(alignment, tree) for tree in trees])
    if concavity := alignment.analysis.concavity:
        extra = by_site - by_site.min(axis=0)
        by_site = extra / (extra + concavity)
    totals = by_site.sum(axis=1) if alignment.weights is None else by_site @ alignment.weights
    return {
        splits: total
        for splits, total in zip(all_splits, totals.tolist())
        if all(has(splits, each) != each.is_forbidden for each in alignment.analysis.constraints)
    }


def bremer(scored):
    """By each split of the strict consensus."""
    best = min(scored.values())
    ties = [splits for splits, score in scored.items() if score <= best + 1e-9]
    return {
        split: min((s for own, s in scored.items() if split not in own), default=np.inf) - best
        for split in frozenset.intersection(*ties)
    }
