"""Columns of cluster tables, named apart and matched by sample."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from parstools.errors import DataError, counted, listing
from parstools.formats.tables.clusters import SINGLETONS, Column
from parstools.model.partition import Partition

UNLABELLED = -1


def titled(columns: Sequence[Column], wanted: Sequence[str]) -> dict[str, Column]:
    """The columns wanted, or all, by title: a name that is repeated becomes TABLE:NAME."""
    names = Counter(column.name for column in columns)
    found: dict[str, Column] = {}
    for column in columns:
        title = stem = column.name if names[column.name] == 1 else f"{column.table}:{column.name}"
        copy = 1
        while title in found:
            copy += 1
            title = f"{stem}#{copy}"
        found[title] = column
    picked = {} if wanted else found
    for name in wanted:
        matches = {
            title: column
            for title, column in found.items()
            if name in (title, column.name, f"{column.table}:{column.name}")
        }
        if not matches:
            raise DataError(f"no column is named '{name}'; there are {listing(found, 10)}")
        picked |= matches
    if len(picked) < 2:
        only = f"only {listing(picked)}" if picked else "no column"
        raise DataError(f"there is {only} to compare; give a second column or table")
    return picked


class Labels:
    """The columns' clusters for the samples that all their tables hold.

    Unless `common`, a sample that lacks a row or a label is an error.
    """

    def __init__(self, columns: dict[str, Column], common: bool) -> None:
        tables = list({id(column.samples): column for column in columns.values()}.values())
        shared = set(tables[0].samples).intersection(*(table.samples for table in tables[1:]))
        everyone = set().union(*(table.samples for table in tables))
        if not shared:
            names = " and ".join(f"{table.table} has '{table.samples[0]}'" for table in tables)
            raise DataError(f"the tables share no id ({names}); give the samples the same names")
        for table in tables:
            if len(table.samples) < len(everyone) and not common:
                absent = sorted(everyone.difference(table.samples))
                message = f"has no row for {listing(absent)}; --common compares the ids shared"
                raise DataError(message, table.table)
        self.samples = [name for name in tables[0].samples if name in shared]
        self.left_out = len(everyone) - len(shared)
        self._clusters = {title: self._number(column, common) for title, column in columns.items()}

    def _number(self, column: Column, common: bool) -> np.ndarray:
        label_of = dict(zip(column.samples, column.labels))
        labels = [label_of[name] for name in self.samples]
        lacking = np.array([label is None for label in labels])
        if lacking.any() and not common:
            names = listing(self.samples[row] for row in np.flatnonzero(lacking))
            raise DataError(
                f"the column '{column.name}' is empty or NA for {names}; give a label, or use "
                "--common to leave such samples out, or --columns to pick other columns",
                column.table,
            )
        keys = [row if label in SINGLETONS else label for row, label in enumerate(labels)]
        return np.where(lacking, UNLABELLED, Partition.from_labels(self.samples, keys).clusters)

    def omissions(self) -> list[str]:
        """What `common` left out, in words."""
        notes = [f"left out {counted(self.left_out, 'sample')} that some table lacks"]
        return notes[: self.left_out] + [
            f"left out {counted(count, 'sample')} with no label when comparing '{title}'"
            for title, clusters in self._clusters.items()
            if (count := int((clusters == UNLABELLED).sum()))
        ]

    def pair(self, first: str, second: str) -> tuple[Partition, Partition]:
        """Two columns, on the samples that both label."""
        one, other = self._clusters[first], self._clusters[second]
        kept = (one != UNLABELLED) & (other != UNLABELLED)
        if not kept.any():
            message = f"no sample has a label in both '{first}' and '{second}'; use --columns"
            raise DataError(message)
        names = self.samples if kept.all() else [self.samples[n] for n in np.flatnonzero(kept)]
        return Partition.from_groups(names, one[kept]), Partition.from_groups(names, other[kept])
