"""Seeded generators of inputs."""

import re
from collections.abc import Iterator
from itertools import islice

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


def epidemic(count: int, missing: float, seed: int = 1) -> tuple[Iterator[str], np.ndarray]:
    """MAPLE text for an epidemic of 30,000 sites, and for each genome the one that it came from.

    A genome copies an earlier one, more likely a recent one, with 1.5 changes on average. Rates
    vary across sites, and two changes in three are transitions. Runs of N hide the share `missing`
    of all cells, unevenly: they fall mostly on poor samples, and half of them on weak amplicons.
    """
    sites, amplicon = 30_000, 300
    rng = np.random.default_rng(seed)
    reference = rng.integers(4, size=sites).tolist()
    sources = (np.arange(count) * rng.random(count) ** 0.5).astype(int)
    change_counts = rng.poisson(1.5, count)
    rates, weaknesses = rng.gamma(0.5, size=sites), rng.gamma(0.3, size=sites // amplicon)
    changed = iter(rng.choice(sites, change_counts.sum(), p=rates / rates.sum()).tolist())
    steps = iter(rng.choice([1, 2, 2, 2, 2, 3], change_counts.sum()).tolist())
    run_counts = rng.poisson(rng.gamma(0.7, missing * sites / amplicon / 0.7, count))
    total = run_counts.sum()
    dropouts = amplicon * rng.choice(len(weaknesses), total, p=weaknesses / weaknesses.sum())
    run_starts = np.where(rng.random(total) < 0.5, dropouts, rng.integers(sites, size=total))
    starts = iter(run_starts.tolist())

    def records() -> Iterator[str]:
        yield f">reference\n{BASES[reference].tobytes().decode()}\n"
        genomes: list[tuple[int, ...]] = []  # each difference is 4 times its site, plus its base
        for number, source in enumerate(sources.tolist()):
            bases = {each >> 2: each & 3 for each in genomes[source]} if number else {}
            for site in islice(changed, change_counts[number]):
                bases[site] = (bases.get(site, reference[site]) + next(steps)) % 4
            genomes.append(tuple(4 * at + own for at, own in bases.items() if own != reference[at]))
            runs = [(at, min(at + amplicon, sites)) for at in islice(starts, run_counts[number])]
            yield f">s{number}\n" + "".join(_maple_lines(genomes[-1], runs))

    return records(), sources


def _maple_lines(differences: tuple[int, ...], runs: list[tuple[int, int]]) -> Iterator[str]:
    entries = [(start, False, stop) for start, stop in runs]
    entries += [(each >> 2, True, each & 3) for each in differences]
    hidden_to = 0
    for site, is_base, value in sorted(entries):
        if is_base and site >= hidden_to:
            yield f"{'acgt'[value]}\t{site + 1}\n"
        elif not is_base and value > hidden_to:
            yield f"n\t{max(site, hidden_to) + 1}\t{value - max(site, hidden_to)}\n"
            hidden_to = value


def tree_of_copies(sources: np.ndarray) -> str:
    """The true tree, where genome i copied sources[i]."""
    texts = [[f"s{number}"] for number in range(len(sources))]
    for number in range(len(sources) - 1, -1, -1):
        own = texts.pop()
        text = own[0] if len(own) == 1 else f"({','.join(own)})"
        if number:
            texts[sources[number]].append(text)
    return text + ";\n"


def yule_tree(count: int, wait: float, seed: int = 1) -> str:
    """A species tree in which a lineage waits so long, on average, until it splits."""
    rng = np.random.default_rng(seed)
    lineages = [(f"t{number}", 0.0) for number in rng.permutation(count)]
    age = 0.0
    while len(lineages) > 1:
        age += rng.exponential(wait / len(lineages))
        pair = [lineages.pop(rng.integers(len(lineages))) for _ in range(2)]
        lineages.append((f"({','.join(f'{text}:{age - own:.6f}' for text, own in pair)})", age))
    return lineages[0][0] + ";\n"


def _pruned(tree: str, names: dict[str, str]) -> Iterator[str]:
    """A tree on just these leaves, renamed, without lengths; or none if under four are left."""
    stack: list[list[str]] = [[]]  # the subtrees of each open node
    for word in re.findall(r"t\d+|[()]", tree):
        if word == "(":
            stack.append([])
        elif word == ")":
            kept = stack.pop()
            stack[-1] += [f"({','.join(kept)})"] if len(kept) > 1 else kept
        elif word in names:
            stack[-1].append(names[word])
    return (f"{text};\n" for text in stack[0] if text.count(",") > 2)


def thinned(trees: list[str], missing: float, seed: int = 1) -> Iterator[str]:
    """Each leaf is lost with this chance."""
    rng = np.random.default_rng(seed)
    for tree in trees:
        leaves = re.findall(r"t\d+", tree)
        yield from _pruned(tree, {leaf: leaf for leaf in leaves if rng.random() >= missing})


def small_sources(tree: str, count: int, size: int, seed: int = 1) -> Iterator[str]:
    """Source trees for a supertree. One in five samples all taxa, and the others a stretch of
    twice their size. In each, two pairs of neighbours change places."""
    rng = np.random.default_rng(seed)
    leaves = re.findall(r"t\d+", tree)
    for number in range(count):
        width = 2 * size if number % 5 else len(leaves)
        start = min(max(number * len(leaves) // count - size, 0), len(leaves) - width)
        kept = [leaves[start + at] for at in np.sort(rng.choice(width, size, replace=False))]
        names = list(kept)
        for one in rng.integers(size - 3, size=2):
            other = one + rng.integers(1, 4)
            names[one], names[other] = names[other], names[one]
        yield from _pruned(tree, dict(zip(kept, names)))
