"""The metadata of each cluster's members, gathered. Each function costs O(n log n)."""

import numpy as np

from parstools.model.metadata import UNKNOWN, Attribute, Period
from parstools.model.partition import Partition, overlaps


def date_spans(
    partition: Partition, dates: Attribute[Period]
) -> list[tuple[Period, Period] | None]:
    """The date that may be a cluster's earliest, and the one that may be its latest.

    Of periods that start or end together, the shorter wins. None if no member has a date.
    """
    known = dates.codes != UNKNOWN
    clusters, codes, _ = overlaps(partition.clusters[known], dates.codes[known])
    spans: list[tuple[Period, Period] | None] = [None] * len(partition)
    for cluster, code in zip(clusters.tolist(), codes.tolist()):  # periods ascend, by first day
        period = dates.values[code]
        earliest, latest = spans[cluster] or (period, period)
        spans[cluster] = earliest, period if period.last >= latest.last else latest
    return spans


def tallies(partition: Partition, categories: Attribute[str]) -> list[list[tuple[str | None, int]]]:
    """Each cluster's values with their counts, commonest first. Members without one come last."""
    values = [*categories.values, None]
    codes = np.where(categories.codes == UNKNOWN, len(categories.values), categories.codes)
    clusters, codes, counts = overlaps(partition.clusters, codes)
    order = np.lexsort([-counts, codes == len(categories.values)])
    found: list[list[tuple[str | None, int]]] = [[] for _ in range(len(partition))]
    for cluster, code, count in zip(*(part[order].tolist() for part in (clusters, codes, counts))):
        found[cluster].append((values[code], count))
    return found
