import itertools
import math

import numpy as np
import pytest

from parstools.methods.distances import AlignmentDistances, hamming, nearest
from parstools.model.alignment import Alignment
from parstools.model.alphabet import Alphabet
from parstools.model.distances import NO_COUNT, undefined_in
from parstools.workers import Workers

import oracles
from harness import alignment_of
from oracles import evolved_rows, seeds


def all_rows(distances, limit=np.inf):
    return distances.rows(np.arange(len(distances), dtype=np.int32), len(distances), limit)


def naive_counts(rows):
    masks = {
        s: sum(1 << "ACGT".index(base) for base in bases) for s, bases in oracles.BASES.items()
    }
    cells = np.array([[masks[symbol] for symbol in row] for row in rows], np.uint8)
    counts = (cells[:, None] & cells[None] == 0).sum(axis=2)
    shared = (cells != 15).astype(float) @ (cells != 15).T
    return np.where((shared > 0) | np.eye(len(rows), dtype=bool), counts, NO_COUNT)


@pytest.fixture(params=[0, 8, 10**9], ids=["index", "both", "planes"])
def any_engine(request, monkeypatch):
    monkeypatch.setattr(hamming, "_PAIRS_PER_LOOKUP", request.param)
    monkeypatch.setattr(hamming, "_SITES_PER_PAIR", 0)


@pytest.mark.usefixtures("any_engine")
def test_counts_match_the_definition():
    for rng in seeds(60):
        count, sites = rng.choice([1, 2, 3, 33, 70, 260]), rng.choice([1, 3, 64, 65, 700])
        noise, odd = rng.choice([0, 0.01, 0.3, 0.9]), rng.choice(["N-?", "N-?RYKB"])
        rows = evolved_rows(rng, count, sites, rng.choice([0.01, 0.3]), noise, odd=odd)
        distances = AlignmentDistances(alignment_of(rows, kind="dna"), workers=Workers(2))
        expected = naive_counts(rows)
        assert (all_rows(distances) == expected).all()
        narrow = distances.narrow_rows(np.arange(count, dtype=np.int32), count)
        assert (narrow == np.minimum(expected, undefined_in(narrow))).all()
        width, limit = rng.randint(0, count), rng.randint(0, 40)
        some = distances.rows(np.array([count - 1, 0], np.int32), width, limit)
        assert (
            np.minimum(some, limit + 1) == np.minimum(expected[[-1, 0], :width], limit + 1)
        ).all()


@pytest.mark.usefixtures("any_engine")
def test_counts_with_hundreds_of_states():
    rng = np.random.default_rng(1)
    sets = [(), *((state,) for state in range(300)), (1, 70), (3, 4, 289)]
    codes = rng.integers(0, rng.choice([3, 9, 200, 301, 303], 150), (60, 150)).astype(np.uint16)
    alphabet = Alphabet("traits", sets, list(map(str, range(300))))
    alignment = Alignment.from_codes(list(map(str, range(60))), alphabet, codes)
    differ = np.array([[bool(a and b and set(a).isdisjoint(b)) for b in sets] for a in sets])
    assert (all_rows(AlignmentDistances(alignment)) == differ[codes[:, None], codes].sum(2)).all()


def test_counts_across_the_bands_of_the_index(monkeypatch):
    monkeypatch.setattr(hamming, "_PAIRS_PER_LOOKUP", 0)
    rng, count = np.random.default_rng(1), 34_000
    alphabet = Alphabet("dna", [(0,), (1,), (2,), ()], list("ACG"))
    codes = rng.integers(1, 4, (count, 60), np.uint8)
    codes *= rng.random((count, 60)) < np.geomspace(0.0001, 0.3, 60)
    codes[::50, :40] = 3
    distances = AlignmentDistances(Alignment.from_codes([""] * count, alphabet, codes))
    samples = np.arange(0, count, 1025, dtype=np.int32)
    own = codes[samples, None]
    expected = ((own != codes) & (own != 3) & (codes != 3)).sum(axis=2)
    for width in (16_384, 16_385, 33_000, count):
        assert (distances.narrow_rows(samples, width) == expected[:, :width]).all()
        assert (distances.rows(samples, width) == expected[:, :width]).all()


def test_the_nearest_match_a_sort(monkeypatch):
    monkeypatch.setattr(nearest, "_LANES", 1)
    for rng in seeds(60):
        count, most = rng.choice([1, 2, 9, 50]), rng.choice([1, 3, 100])
        rows = evolved_rows(rng, count, rng.choice([4, 300]), 0.02, rng.choice([0, 0.5]))
        references, limit = rng.choice([0, count // 2]), rng.choice([None, 2, 300.5])
        counts = naive_counts(rows)
        expected = []
        for one in range(references, count):
            others = sorted(set(range(references or count)) - {one})
            others = [other for other in others if counts[one, other] <= (limit or NO_COUNT - 1)]
            expected += [
                (one, other, counts[one, other], oracles.overlap(rows[one], rows[other]))
                for other in sorted(others, key=counts[one].__getitem__)[:most]
            ]
        distances = AlignmentDistances(alignment_of(rows, kind="dna"))
        found = nearest.nearest(distances, most, references, limit, None, Workers(2))
        assert [pair for batch in found for pair in zip(*batch)] == expected


def test_long_runs_of_missing_data():
    rows = ["A" * 70000 + "C", "N" * 69999 + "TG", "A" * 70001, "C" * 70001]
    assert (all_rows(AlignmentDistances(alignment_of(rows))) == naive_counts(rows)).all()


def test_models_match_their_formulas():
    def minus_log(value):
        return -math.log(value) if value > 1e-12 else math.inf

    for rng in seeds(20):
        rows = evolved_rows(rng, 8, 50, 0.4, odd="N-")
        found = {
            m: all_rows(AlignmentDistances(alignment_of(rows), m)) for m in ("p", "jc69", "k80")
        }
        for i, j in itertools.combinations(range(8), 2):
            pairs = [a + b for a, b in zip(rows[i], rows[j]) if a not in "N-" and b not in "N-"]
            p = oracles.hamming(rows[i], rows[j]) / len(pairs)
            transitions = sum(pair in ("AG", "GA", "CT", "TC") for pair in pairs) / len(pairs)
            q = p - transitions
            assert found["p"][i, j] == p
            assert found["jc69"][i, j] == pytest.approx(0.75 * minus_log(1 - p / 0.75))
            k80 = minus_log(1 - 2 * transitions - q) / 2 + minus_log(1 - 2 * q) / 4
            assert found["k80"][i, j] == pytest.approx(k80)
