"""Filling and false bridges against the rule as it is written, on cells held as bit sets."""

import numpy as np
import pytest

from parstools.errors import DataError
from parstools.formats import read
from parstools.formats.alignments.symbols import SymbolPolicy
from parstools.formats.source import Source
from parstools.methods.clusters import spanning
from parstools.methods.distances import AlignmentDistances, bridges, filling, hamming
from parstools.model import distances as distance_model
from parstools.model.alignment import Alignment
from parstools.model.alphabet import Alphabet
from parstools.workers import Workers

from harness import alignment_of, real_data
from oracles import seeds

WORKERS = Workers(2)
# Two codes for missing, two for state 3, and sets whose intersections have no code.
SETS = [(0,), (1,), (2,), (3,), (), (), (3,), (0, 1), (0, 1, 2), (1, 2, 3), (0, 1, 2, 3), (2, 3)]


def cells_of(alignment):
    bits = np.array([sum(1 << state for state in states) for states in alignment.alphabet.sets])
    return bits[[alignment.row(sample) for sample in range(len(alignment))]].astype(np.uint8)


def counts(row, rows):
    return ((row != 0) & (rows != 0) & (row & rows == 0)).sum(axis=1)


def naive_completion(cells, names):
    called = (np.bitwise_count(cells) == 1).sum(axis=1)
    order = sorted(range(len(cells)), key=lambda sample: (-called[sample], names[sample]))
    votes = np.array([(cells == 1 << state).sum(axis=0) for state in range(4)])
    donor = np.where(votes.any(axis=0), 1 << votes.argmax(axis=0), 0)
    completed = cells.copy()
    for rank, sample in enumerate(order):
        own = cells[sample]
        if rank:
            donor = completed[order[counts(own, completed[order[:rank]]).argmin()]]
        completed[sample] = np.where(own == 0, donor, np.where(own & donor, own & donor, own))
    return completed


def naive_bridges(cells, completed):
    called = (np.bitwise_count(cells) == 1).sum(axis=1)
    found = []
    for sample, fewer in enumerate(called.max() - called):
        others = cells[((cells != 0) & (cells[sample] != 0)).any(axis=1)]
        d, c = counts(cells[sample], others), counts(completed[sample], others)
        is_thin = fewer > called.max() / 10 and fewer >= 20
        if ((d <= 25) & (c > 2 * d + 5)).any() or (is_thin and ((d <= 5) & (c > d)).any()):
            found.append(sample)
    return found


def random_alignment(rng):
    """Lineages with runs of unknown cells, against a reference that may itself be unknown."""
    count, sites = rng.choice([1, 2, 5, 30, 90, 270]), rng.choice([3, 40, 130, 600])
    changes, odd_codes = rng.choice([1, 4, 15, 90]), rng.choice([[4], [4, 5, 6], range(4, 12)])
    rows = [np.array(rng.choices(range(4), k=sites), np.uint8)]
    while len(rows) < count:
        rows.append(rng.choice(rows).copy())
        for _ in range(rng.choice([0, 1, changes])):
            rows[-1][rng.randrange(sites)] = rng.randrange(4)
    codes = np.array(rows)
    for row in codes:
        for _ in range(rng.choice([0, 1, 4])):
            start = rng.randrange(-sites // 4, sites)
            stop = start + rng.choice([1, 5, sites // 6, sites // 2])
            row[max(start, 0) : max(stop, 0)] = rng.choice(odd_codes)
    codes[:, : rng.choice([0, 0, 2])] = rng.choice(odd_codes)
    names = [f"s{number}" for number in rng.sample(range(count), count)]
    return Alignment.from_codes(names, Alphabet("dna", SETS, list("ACGT")), codes)


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(distance_model, "_BATCH_CELLS", 1)


@pytest.mark.usefixtures("small_batches")
def test_completion_and_bridges_match_the_rule(monkeypatch):
    seen = 0
    for rng in seeds(200):
        monkeypatch.setattr(hamming, "_PAIRS_PER_LOOKUP", rng.choice([0, 10**9]))
        alignment = random_alignment(rng)
        cells = cells_of(alignment)
        completed = naive_completion(cells, alignment.names)
        expected = naive_bridges(cells, completed)
        completion = filling.Completion(alignment, filling.called_sites(alignment), WORKERS)
        assert (cells_of(completion.filled()) == completed).all()
        found = completion.false_bridges()
        assert found.tolist() == expected
        cells[expected] = completed[expected]
        mended = completion.filled(found)
        assert (cells_of(mended) == cells).all() and mended.names == alignment.names
        seen += len(expected)
    assert seen > 500


def outcome(alignment, treatment):
    """The counts and the filled samples, by name; or the refusal."""
    try:
        treated = bridges.treat(AlignmentDistances(alignment, workers=WORKERS), treatment)
    except DataError:
        return None
    distances = treated.distances
    by_name = np.argsort(distances.names)
    rows = distances.rows(by_name.astype(np.int32), len(distances))[:, by_name]
    filled = sorted(alignment.names[sample] for sample in treated.filled)
    return sorted(distances.names), filled, rows.tolist()


@pytest.mark.parametrize("treatment", ["mend", "fill", "drop"])
def test_neither_the_order_nor_the_engine_changes_a_count(treatment, monkeypatch):
    answered = 0
    for rng in seeds(80):
        alignment = random_alignment(rng)
        order = rng.sample(range(len(alignment)), len(alignment))
        codes = np.array([alignment.row(sample) for sample in order])
        names = [alignment.names[sample] for sample in order]
        monkeypatch.setattr(hamming, "_PAIRS_PER_LOOKUP", 0)
        expected = outcome(alignment, treatment)
        monkeypatch.setattr(hamming, "_PAIRS_PER_LOOKUP", 10**9)
        shuffled = Alignment.from_codes(names, alignment.alphabet, codes)
        assert outcome(shuffled, treatment) == expected
        answered += expected is not None
    assert answered > 30


def test_runs_longer_than_a_word_can_hold():
    rows = ["A" * 70010, "A" * 70010, "A" * 70010, "C" * 70010, "N" * 70000 + "C" * 10]
    filled = bridges.treat(AlignmentDistances(alignment_of(rows)), "fill").distances
    assert filled.square(WORKERS)[4].tolist() == [70010, 70010, 70010, 0, 0]


@pytest.mark.parametrize(
    ("name", "bridge_count", "expected"),
    [
        ("ncov418", 5, [(272, 69, 8), (276, 77, 9), (293, 95, 17)]),
        ("good_run", 1, [(719, 583, 358), (719, 583, 358), (719, 583, 363)]),
        ("poor_run", 42, [(336, 178, 95), (353, 212, 133), (360, 219, 142)]),
    ],
)
def test_real_runs_give_the_prototypes_clusters(name, bridge_count, expected):
    source = Source(str(real_data(f"outbreaks/{name}.fasta.xz")), WORKERS)
    alignment = read.read_alignment(source, SymbolPolicy())
    is_half_called = 2 * filling.called_sites(alignment) >= alignment.site_count
    distances = AlignmentDistances(alignment.take(np.flatnonzero(is_half_called)))
    for treatment, clusters in zip(["keep", "mend", "fill"], expected):
        treated = bridges.treat(distances, treatment)
        lengths = spanning.minimum_spanning_tree(treated.distances, WORKERS).lengths
        assert tuple(len(distances) - (lengths <= cut).sum() for cut in (0, 2, 5)) == clusters
        assert treatment != "mend" or len(treated.filled) == bridge_count
