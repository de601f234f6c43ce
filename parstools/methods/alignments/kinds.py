"""Taking apart a matrix of sequences beside morphology, which readers code as all discrete."""

from dataclasses import replace

import numpy as np

from parstools.model.alignment import Alignment
from parstools.model.alphabet import Alphabet, Kind
from parstools.model.analysis import sites_by_matrix
from parstools.model.supermatrix import Supermatrix

_GAP = "-"


def split_by_kind(alignment: Alignment) -> list[Alignment]:
    """Each stretch of molecular sites, and of other sites, with its own kind and states."""
    if (molecular := alignment.molecular) is None:
        return [alignment]
    whole = Supermatrix.of(replace(alignment, charsets={}))
    stretch_of = np.cumsum(np.diff(molecular, prepend=molecular[0]))
    return [_alone(whole.with_sites(stretch_of == each)) for each in range(stretch_of[-1] + 1)]


def _alone(matrix: Supermatrix) -> Alignment:
    alignment = matrix.alignment
    sets, states = alignment.alphabet.sets, alignment.alphabet.states
    used = matrix.used_states()
    for labels in alignment.state_labels or ():
        used.update(state for state, label in enumerate(labels) if label)
    for step_matrix in sites_by_matrix(alignment.step_matrices):
        used.update(map(states.index, step_matrix.states))
    kind: Kind = "discrete"
    if not alignment.can_be_ordered()[0]:
        kind = "dna" if {states[state] for state in used} <= {*"ACGT", _GAP} else "protein"
    elif scale := [state for state in used if states[state] != _GAP]:
        used.update(range(min(scale), max(scale)))  # an ordered site passes through these
    rank_of = {state: rank for rank, state in enumerate(sorted(used))}
    own_sets = [tuple(map(rank_of.__getitem__, each)) if {*each} <= used else () for each in sets]
    state_labels = alignment.state_labels and [
        [labels[state] for state in rank_of if state < len(labels)]
        for labels in alignment.state_labels
    ]
    return replace(
        alignment,
        alphabet=Alphabet(kind, own_sets, [states[state] for state in rank_of]),
        site_names=matrix.site_labels(),
        state_labels=state_labels,
        molecular=None,
    )
