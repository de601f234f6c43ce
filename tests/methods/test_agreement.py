import random

import pytest
from sklearn import metrics

from parstools.methods.clusters.agreement import MEASURES, Agreement
from parstools.model.partition import Partition


def measures(truth, found):
    names = [str(sample) for sample in range(len(truth))]
    agreement = Agreement(Partition.from_labels(names, truth), Partition.from_labels(names, found))
    return {name: measure(agreement) for name, measure in MEASURES.items()}


def test_measures_agree_with_scikit_learn():
    rng = random.Random(1)
    for _ in range(120):
        count = rng.choice([1, 2, 3, 8, 60])
        truth, found = (rng.choices(range(rng.choice([1, 2, 5, 99])), k=count) for _ in "ab")
        (_, wrong), (missed, right) = metrics.pair_confusion_matrix(truth, found)
        table = metrics.cluster.contingency_matrix(truth, found)
        rows, columns = table.sum(axis=1), table.sum(axis=0)
        assert measures(truth, found) == pytest.approx(
            {
                "f": 2 * right / (2 * right + wrong + missed) if right + wrong + missed else 1,
                "precision": right / (right + wrong) if right + wrong else 1,
                "recall": right / (right + missed) if right + missed else 1,
                "match-f": (2 * table / (rows[:, None] + columns)).max(axis=1) @ rows / count,
                "ari": metrics.adjusted_rand_score(truth, found),
                "nmi": metrics.normalized_mutual_info_score(truth, found),
            }
        )


def test_equal_partitions_score_exactly_one_even_when_pair_counts_are_huge():
    labels = [sample % 7 % 3 for sample in range(200_000)]
    assert set(measures(labels, [-label for label in labels]).values()) == {1}
