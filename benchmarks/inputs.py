"""Seeded generators of inputs."""

from collections.abc import Iterator

import numpy as np

BASES = np.frombuffer(b"ACGT", np.uint8)
# Mean changes a copy, and the share of cells hidden under runs of N.
KINDS = {"outbreak": (2, 0.01), "diverse": (40, 0.0)}
MEAN_GAP = 100


def copied_rows(kind: str, count: int, sites: int, seed: int = 1) -> Iterator[np.ndarray]:
    """Each sequence copies a random earlier one, and changes a Poisson number of sites."""
    changes, hidden = KINDS[kind]
    rng = np.random.default_rng(seed)
    root = rng.integers(4, size=sites, dtype=np.uint8)
    letters = BASES[root]
    differences = [(np.empty(0, np.int32), np.empty(0, np.uint8))]
    for number in range(count):
        if number:
            where, states = differences[rng.integers(number)]
            row = root.copy()
            row[where] = states
            changed = rng.integers(sites, size=rng.poisson(changes))
            row[changed] = (row[changed] + rng.integers(1, 4, len(changed), np.uint8)) % 4
            where = np.flatnonzero(row != root).astype(np.int32)
            differences.append((where, row[where]))
        where, states = differences[-1]
        row = letters.copy()
        row[where] = BASES[states]
        for start in rng.integers(sites, size=rng.poisson(hidden * sites / MEAN_GAP)):
            row[start : start + rng.geometric(1 / MEAN_GAP)] = ord("N")
        yield row


def evolved_rows(count: int, sites: int, rate: float, seed: int = 1) -> np.ndarray:
    """The leaves of a Yule tree, with gamma rates across sites: data with homoplasy."""
    rng = np.random.default_rng(seed)
    rates = rng.gamma(0.5, 2, sites)
    rows = [rng.integers(4, size=sites, dtype=np.uint8)]
    while len(rows) < count:
        parent = rows.pop(rng.integers(len(rows)))
        for length in rng.exponential(rate, 2):
            hit = rng.random(sites) > np.exp(-length * rates)
            rows.append(np.where(hit, rng.integers(4, size=sites, dtype=np.uint8), parent))
    return BASES[rng.permutation(np.array(rows))]


def allele_profiles(count: int, loci: int, missing: float, seed: int = 1) -> np.ndarray:
    """Each profile copies an earlier one and gains new alleles; 0 marks a missing call."""
    rng = np.random.default_rng(seed)
    profiles = np.ones((count, loci), np.int32)
    newest = np.ones(loci, np.int32)
    for number in range(1, count):
        profiles[number] = profiles[rng.integers(number)]
        changed = rng.random(loci) < 0.02
        newest += changed
        profiles[number, changed] = newest[changed]
    return profiles * (rng.random(profiles.shape) >= missing)


def random_trees(names: list[str], count: int, scale: float = 1, seed: int = 1) -> Iterator[str]:
    """Binary trees with branch lengths, by joining random pairs."""
    rng = np.random.default_rng(seed)
    for _ in range(count):
        loose = list(names)
        for one, other, left, right in rng.random((len(names) - 1, 4)).tolist():
            first, second = loose.pop(int(one * len(loose))), loose.pop(int(other * len(loose)))
            loose.append(f"({first}:{left * scale:.4f},{second}:{right * scale:.4f})")
        yield loose[0] + ";\n"
