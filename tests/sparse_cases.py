"""Small cases with what genomes have: duplicates, recurrent changes, mixed sites and runs of N."""

from dataclasses import replace

import numpy as np

from parstools.methods.parsimony import Characters

from harness import alignment_of


def genome_rows(rng, count, sites, changes=2, mixed=0.02, runs=0.5):
    """Each copies an earlier one, with up to `changes` changes. `runs` is the chance of another."""
    rows = [rng.choices("ACGT", k=sites)]
    while len(rows) < count:
        row = list(rng.choice(rows))
        for _ in range(rng.randint(0, changes)):
            row[rng.randrange(sites)] = rng.choice("ACGT")
        rows.append(row)
    rng.shuffle(rows)
    observed = []
    for row in rows:
        row = [rng.choice("RYKB") if rng.random() < mixed else base for base in row]
        while rng.random() < runs:
            start = rng.randrange(sites)
            stop = min(start + rng.randint(1, max(sites // 4, 1)), sites)
            row[start:stop] = "N" * (stop - start)
        observed.append("".join(row))
    return observed


def on_engine(alignment, is_sparse, workers=None):
    """Characters that keep to one engine, whatever their size."""
    characters = Characters(alignment, workers)
    characters.is_sparse = is_sparse
    characters._repays_dense_setup = lambda: False
    return characters


def weighted(rng, rows):
    weights = np.array(rng.choices([0, 1, 1, 2, 0.25], k=len(rows[0])), float)
    return replace(alignment_of(rows, kind="dna"), weights=weights)


def varied_alignment(rng, count):
    """From clean to mostly missing, and sometimes weighted."""
    rows = genome_rows(
        rng,
        count,
        rng.choice([4, 12, 40]),
        mixed=rng.choice([0, 0.02, 0.2]),
        runs=rng.choice([0, 0.5, 0.85]),
    )
    return weighted(rng, rows) if rng.random() < 0.3 else alignment_of(rows, kind="dna")
