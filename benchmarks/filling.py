"""How true the clusters are, when real patterns of missing data hide parts of known genomes.

The genomes are the fullest of a good sequencing run, and their own clusters are taken as true. In
each draw, every genome loses the sites that one random sample of a run has unknown.
"""

from collections.abc import Callable
from functools import cache, partial

import numpy as np

from benchmarks.timing import data
from parstools.formats import read
from parstools.formats.alignments.symbols import SymbolPolicy
from parstools.formats.source import Source
from parstools.methods.clusters import spanning
from parstools.methods.clusters.agreement import Agreement
from parstools.methods.distances import AlignmentDistances, bridges
from parstools.methods.distances.filling import called_sites
from parstools.methods.parsimony import Characters
from parstools.methods.parsimony.ancestors import Reconstruction
from parstools.methods.search.run import Search
from parstools.methods.search.settings import Settings
from parstools.model.alignment import Alignment
from parstools.model.partition import Partition
from parstools.workers import Workers

_GENOMES, _DRAWS = 663, 20
_RUNS, _THRESHOLDS = ("good_run", "poor_run"), (2, 5)
_WORKERS = Workers()
Rule = Callable[[Alignment], Alignment]


@cache
def _run(name: str) -> Alignment:
    source = Source(str(data(f"outbreaks/{name}.fasta.xz")), _WORKERS)
    return read.read_alignment(source, SymbolPolicy())


def _codes(alignment: Alignment) -> np.ndarray:
    return np.array([alignment.row(sample) for sample in range(len(alignment))], np.uint8)


def _with_codes(alignment: Alignment, codes: np.ndarray) -> Alignment:
    return Alignment.from_codes(alignment.names, alignment.alphabet, codes)


def _clusters(alignment: Alignment) -> list[Partition]:
    tree = spanning.minimum_spanning_tree(AlignmentDistances(alignment), _WORKERS)
    groups = (tree.select(tree.lengths <= threshold).components() for threshold in _THRESHOLDS)
    return [Partition.from_groups(alignment.names, each) for each in groups]


def _scores(rule: Rule) -> list[str]:
    """The mean precision and recall over pairs, for each run and threshold."""
    good = _run("good_run")
    genomes = good.take(np.argsort(-called_sites(good), kind="stable")[:_GENOMES])
    truths, codes, missing = _clusters(genomes), _codes(genomes), good.alphabet.sets.index(())
    cells = []
    for run in map(_run, _RUNS):
        patterns = (run.alphabet.sizes != 1)[_codes(run)]
        patterns = patterns[patterns.mean(axis=1) <= 0.5]
        scores = []
        for seed in range(_DRAWS):
            hidden = np.random.default_rng(seed).choice(patterns, _GENOMES)
            found = _clusters(
                rule(_with_codes(genomes, np.where(hidden, np.uint8(missing), codes)))
            )
            agreements = map(Agreement, truths, found)
            scores.append([(each.precision(), each.recall()) for each in agreements])
        cells += [f"{precision:.2f}, {recall:.2f}" for precision, recall in np.mean(scores, axis=0)]
    return cells


def _treated(treatment: bridges.Treatment, alignment: Alignment) -> Alignment:
    return bridges.treat(AlignmentDistances(alignment), treatment).distances.alignment


# The rules below are rivals of `fill`. They replace only missing cells, and `fill` does the rest.


def _from_tree(alignment: Alignment, acctran: bool) -> Alignment:
    """From the reconstructed parent of each sample, on the tree of a TBR climb."""
    characters, sets = Characters(alignment), alignment.alphabet.sets
    tree = Search(characters, Settings(moves="tbr"), _WORKERS).run().trees[0]
    code_of = np.array([*(sets.index((state,)) for state in range(4)), sets.index(())], np.uint8)
    rows, ancestors = characters.rows(tree), np.empty_like(_codes(alignment))
    for node, states in Reconstruction(characters, tree, acctran=acctran).inner_states():
        ancestors[rows[(tree.parent == node) & tree.is_leaf]] = code_of[states]
    return _where_missing(alignment, ancestors)


def _by_vote(alignment: Alignment) -> Alignment:
    """From the majority of all the nearest others, earlier or not, as `fill` completed them."""
    completed = _codes(_treated("fill", alignment))
    count, both = len(alignment), np.vstack([completed, _codes(alignment)])
    stacked = Alignment.from_codes(alignment.names * 2, alignment.alphabet, both)
    rows = AlignmentDistances(stacked).rows(np.arange(count, 2 * count, dtype=np.int32), count)
    np.fill_diagonal(rows, alignment.site_count)
    is_nearest = (rows == rows.min(axis=1, keepdims=True)).astype(np.float32)
    varying = np.flatnonzero((completed != completed[0]).any(axis=0))
    codes = np.unique(completed[:, varying])
    votes = [is_nearest @ (completed[:, varying] == code) for code in codes]
    completed[:, varying] = codes[np.argmax(votes, axis=0)]
    return _where_missing(alignment, completed)


def _where_missing(alignment: Alignment, guesses: np.ndarray) -> Alignment:
    codes = _codes(alignment)
    guessed = np.where((alignment.alphabet.sizes == 0)[codes], guesses, codes)
    return _treated("fill", _with_codes(alignment, guessed))


HEADER = ["Rule", *(f"{run}, threshold {threshold}" for run in _RUNS for threshold in _THRESHOLDS)]
_RULES: dict[str, Rule] = {
    "`--incomplete keep`": partial(_treated, "keep"),
    "The default": partial(_treated, "mend"),
    "`--incomplete fill`": partial(_treated, "fill"),
    "From a parsimony tree, ACCTRAN": partial(_from_tree, acctran=True),
    "From a parsimony tree, DELTRAN": partial(_from_tree, acctran=False),
    "By a vote of the nearest": _by_vote,
}
RULES: dict[str, Callable[[], list[str]]] = {
    label: partial(_scores, rule) for label, rule in _RULES.items()
}
