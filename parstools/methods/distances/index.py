"""An inverted index of an alignment's sites, for kernels/distances/index.py."""

from typing import NamedTuple

import numpy as np

from parstools.kernels.distances import index as kernel
from parstools.kernels.distances import sums, survey
from parstools.kernels.distances.missing import MissingCells
from parstools.model.alignment import Alignment
from parstools.model.arrays import offsets_of, records

# Costs are in look-ups: each is the time to add to the count of one listed sample.
_SAMPLES_PER_LOOKUP = 128  # in a packed column
_USES_PER_BUILD = 6  # what packing a column costs, in uses of it
_MOST_COLUMN_BYTES = 1 << 25
_WINDOW = 64  # sites, as MissingCells lists them


class Sites(NamedTuple):
    """What each site holds, apart from the reference's cells."""

    contents: np.ndarray  # see kernels/distances/layouts.pxd
    called: np.ndarray  # how many cells in runs
    missing: np.ndarray
    missing_cells: MissingCells

    @classmethod
    def of(cls, alignment: Alignment) -> "Sites":
        rows = alignment.for_kernels()
        contents, called, missing = survey.survey(rows)
        return cls(contents, called, missing, MissingCells(rows, missing.any()))

    def listed(self, sites: np.ndarray) -> np.ndarray:
        """How many samples must be looked up for a called cell, where there is no column."""
        nearby = np.diff(self.missing_cells.window_starts)[sites // _WINDOW]
        return self.called[sites] + nearby.astype(float)

    def lookups(self, sites: np.ndarray, samples: int, column_times: float) -> np.ndarray:
        """About what each of these sites costs in the index, over all rows."""
        column, called = column_times * _column_cost(samples), self.called[sites]
        for_called = called * np.minimum(self.listed(sites), column + np.minimum(called, column))
        return for_called + self.missing[sites] * np.minimum(called, column)


def _column_cost(samples: int) -> float:
    return (samples + kernel.SAMPLES_IN_BLOCK) / _SAMPLES_PER_LOOKUP


class Groups(NamedTuple):
    """The samples that have one code at one site, for each called code that a run holds."""

    sites: np.ndarray
    codes: np.ndarray
    sizes: np.ndarray
    samples: np.ndarray  # of all groups, end to end

    @classmethod
    def of(cls, alignment: Alignment, sites: Sites, is_wanted: np.ndarray) -> "Groups":
        site_starts = offsets_of(sites.called * is_wanted)
        samples, codes = survey.list_cells(alignment.for_kernels(), site_starts)
        is_first = np.ones(len(codes) + 1, bool)
        is_first[1:-1] = codes[1:] != codes[:-1]
        is_first[site_starts] = True
        starts = np.flatnonzero(is_first)
        group_sites = np.searchsorted(site_starts, starts[:-1], "right") - 1
        return cls(group_sites, codes[starts[:-1]], np.diff(starts), samples)


def build(alignment: Alignment, sites: Sites, is_wanted: np.ndarray) -> kernel.SiteIndex:
    groups = Groups.of(alignment, sites, is_wanted)
    rows, site_count = alignment.for_kernels(), alignment.site_count
    differs = survey.differing(rows, groups.codes, alignment.reference[groups.sites])
    differing = np.bincount(groups.sites, groups.sizes * differs, site_count).astype(np.int64)
    site_groups = offsets_of(np.bincount(groups.sites, minlength=site_count))
    indexed = np.flatnonzero(np.diff(site_groups))
    blank, away, packed = _choose_columns(len(alignment), sites, groups, indexed, differing)
    has_blank = np.zeros(site_count, bool)
    has_blank[blank] = True
    singles = [states for states in alignment.alphabet.sets if len(states) == 1]
    is_plain = (sites.contents["has_set"] == 0) & (len(set(singles)) == len(singles))
    index = kernel.SiteIndex(
        rows,
        sites.missing_cells,
        site_groups,
        is_plain.view(np.uint8),
        records(kernel.HOLDERS, code=groups.codes, differs=differs, column=-1),
        offsets_of(groups.sizes),
        groups.samples,
        offsets_of(has_blank).astype(np.int32),
        *_by_band(groups, differs & ~has_blank[groups.sites], len(alignment)),
    )
    sums.make_columns(index, blank, away, packed)
    return index


def _by_band(groups: Groups, is_listed: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Some groups' samples, by band and then group, with one to spare; and where each starts."""
    samples = groups.samples[np.repeat(is_listed, groups.sizes)]
    bands = (samples // kernel.SAMPLES_IN_BAND).astype(np.uint16)
    places = np.repeat(np.flatnonzero(is_listed), groups.sizes[is_listed])
    places += bands * np.int64(len(is_listed))
    sizes = np.bincount(places, minlength=(count // kernel.SAMPLES_IN_BAND + 1) * len(is_listed))
    return np.append(samples[np.argsort(bands, kind="stable")], np.int32(0)), offsets_of(sizes)


def _choose_columns(
    samples: int, sites: Sites, groups: Groups, indexed: np.ndarray, differing: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The columns that save most, as far as memory allows: the sites that get one for missing
    cells, the sites that get one for all who leave the reference, and the groups."""
    column = _column_cost(samples)

    def saving(uses: np.ndarray, listed: np.ndarray) -> np.ndarray:
        return uses * (listed - column) - _USES_PER_BUILD * column - listed

    savings = [
        saving(sites.missing[indexed], differing[indexed]),
        saving(
            sites.called[indexed], sites.listed(indexed) - np.minimum(differing[indexed], column)
        ),
        saving(groups.sizes, groups.sizes),
    ]
    gains = np.sort(np.concatenate([each[each > 0] for each in savings]))
    room = 4 * _MOST_COLUMN_BYTES // (samples + kernel.SAMPLES_IN_BLOCK)
    least = gains[-room - 1] if len(gains) > room else 0
    blank, away, packed = (np.flatnonzero(each > least) for each in savings)
    return indexed[blank], indexed[away], packed
