"""Choosing an alignment's samples: by name, and by how much of each was called."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from parstools.methods.errors import EqualNames
from parstools.methods.selection import Selection
from parstools.model.alignment import Alignment
from parstools.model.arrays import first_equals
from parstools.model.supermatrix import Supermatrix


def select(alignment: Alignment, selection: Selection, place: str) -> Alignment:
    """The chosen samples, of which there may be none, in their order and under their new names."""
    table = alignment.names
    everyone = np.arange(len(table))
    kept = np.flatnonzero(selection.keeps(table, everyone))
    if len(kept) < len(table):
        alignment = alignment.take(kept)
    if not selection.old_names:
        return alignment
    old = alignment.names
    found = selection.old_names.find(table, everyone)[kept].tolist()
    names = [selection.new_names[at] if at >= 0 else name for name, at in zip(old, found)]
    if len(set(names)) < len(names):
        firsts = first_equals(names)
        second = int(np.argmax(firsts != np.arange(len(names))))
        raise EqualNames(old[firsts[second]], old[second], names[second], place)
    return replace(
        alignment, names=names, analysis=alignment.analysis.renamed(dict(zip(old, names)))
    )


class Completeness(NamedTuple):
    """For each sample, its cells at the sites that are not excluded."""

    called: np.ndarray  # with one state
    missing: np.ndarray
    ambiguous: np.ndarray  # with several
    called_fraction: np.ndarray

    @classmethod
    def of(cls, matrix: Supermatrix) -> "Completeness":
        matrix = matrix.without_excluded_sites()
        alignment, is_unknown = matrix.alignment, matrix.is_unknown()
        missing = alignment.count_cells(is_unknown)
        ambiguous = alignment.count_cells((alignment.alphabet.sizes > 1) & ~is_unknown)
        total = alignment.site_count
        called = total - missing - ambiguous
        return cls(called, missing, ambiguous, called / total)
