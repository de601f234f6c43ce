"""Alignments side by side, matched by name. An absent sample is missing at all its sites."""

from collections.abc import Sequence

import numpy as np

from parstools.errors import DataError, listing
from parstools.kernels import sites as kernel
from parstools.methods.alignments.kinds import split_by_kind
from parstools.model.alignment import MOST_SAMPLES, MOST_SITES, Alignment
from parstools.model.alphabet import MOST_CODES, Alphabet
from parstools.model.analysis import Analysis, Constraint, StepMatrix, contradiction
from parstools.model.arrays import offsets_of
from parstools.model.names import NameIndex, fold, free_name
from parstools.model.supermatrix import Supermatrix

_Cell = tuple[tuple[int, ...], str]  # its states, and its symbol
_ABSENT: _Cell = ((), "?")


def join(alignments: Sequence[Alignment], titles: Sequence[str]) -> Supermatrix:
    """Samples stand in the order in which they first come. Time and memory follow the runs.

    Each of several alignments becomes a character set, under its title.
    """
    parts = [part for alignment in alignments for part in split_by_kind(alignment)]
    matrix = Supermatrix.of(parts[0]) if len(parts) == 1 else _side_by_side(parts)
    charsets = alignments[0].charsets if len(alignments) == 1 else _charsets(alignments, titles)
    matrix.alignment.charsets = charsets
    return matrix


def _side_by_side(alignments: Sequence[Alignment]) -> Supermatrix:
    names, rows_of = _match_names(alignments)
    widths = np.array([part.site_count for part in alignments])
    bounds = offsets_of(widths).tolist()
    if bounds[-1] > MOST_SITES or len(names) > MOST_SAMPLES:
        raise DataError(f"the limits are {MOST_SAMPLES:,} samples and {MOST_SITES:,} sites")
    codes = {_ABSENT: 0}
    references, runs, owners = [], [], []
    for part, rows, start, stop in zip(alignments, rows_of, bounds, bounds[1:]):
        new_codes = _shared_codes(Supermatrix.of(part), codes)
        ranks = np.arange(start, stop + 1, dtype=np.int32)
        starts, own_runs = kernel.renumber(part.starts, part.runs, ranks, new_codes)
        absent = np.delete(np.arange(len(names), dtype=np.int32), rows)
        blank = kernel.filled(start, stop, codes[_ABSENT])
        references.append(new_codes[part.reference])
        runs += [own_runs, np.tile(blank, len(absent))]
        owners += [np.repeat(rows, np.diff(starts)), np.repeat(absent, len(blank))]
    owner = np.concatenate(owners)
    alignment = Alignment(
        names,
        _alphabet(alignments, [states for states, _ in codes]),
        np.concatenate(references),
        offsets_of(np.bincount(owner, minlength=len(names))),
        np.concatenate(runs)[np.argsort(owner, kind="stable")],
        site_names=_site_names(alignments),
        weights=_by_site([part.weights for part in alignments], widths, 1.0),
        ordered=_by_site([part.ordered for part in alignments], widths, False),
        state_labels=_state_labels(alignments),
        molecular=np.concatenate([~part.can_be_ordered() for part in alignments]),
        step_matrices=_step_matrices(alignments),
        analysis=_analysis(alignments, names, rows_of),
    )
    return Supermatrix(
        alignment,
        [part.alphabet for part in alignments],
        np.repeat(np.arange(len(alignments), dtype=np.int32), widths),
        [symbol for _, symbol in codes],
        np.arange(1, bounds[-1] + 1, dtype=np.int32),
    )


def _match_names(alignments: Sequence[Alignment]) -> tuple[list[str], list[np.ndarray]]:
    """All the names, and for each alignment its samples' places among them."""
    names: list[str] = []
    index, rows_of = NameIndex([]), []
    for part in alignments:
        rows = np.array([index.find(name) for name in part.names], np.int32)
        # Of a_b and 'a b' in one alignment, only the one spelled alike is the earlier sample.
        for at in np.flatnonzero((np.bincount(rows + 1)[rows + 1] > 1) & (rows >= 0)).tolist():
            rows[at] = index.exact.get(part.names[at], -1)
        if len(new := np.flatnonzero(rows < 0)):
            rows[new] = len(names) + np.arange(len(new))
            names += [part.names[at] for at in new.tolist()]
            index = NameIndex(names)
        rows_of.append(rows)
    return names, rows_of


def _shared_codes(part: Supermatrix, codes: dict[_Cell, int]) -> np.ndarray:
    """Each of the part's codes in the joint numbering, `codes`, which grows."""
    sets, is_used = part.alignment.alphabet.sets, part.code_counts() > 0
    is_used[part.alignment.reference] = True
    new_codes = np.zeros(len(sets), np.int64)
    for code in np.flatnonzero(is_used).tolist():
        new_codes[code] = codes.setdefault((sets[code], part.symbols[code]), len(codes))
    if len(codes) > MOST_CODES:
        raise DataError(f"together these have more than {MOST_CODES:,} states and sets, the limit")
    return new_codes.astype(np.uint16)


def _alphabet(alignments: Sequence[Alignment], sets: list[tuple[int, ...]]) -> Alphabet:
    site_states: list[list[str]] = []
    for part in alignments:
        site_states += part.alphabet.site_states or [part.alphabet.states] * part.site_count
    kinds = {part.alphabet.kind for part in alignments}
    return Alphabet(kinds.pop() if len(kinds) == 1 else "discrete", sets, [], site_states)


def _by_site(
    columns: list[np.ndarray | None], widths: np.ndarray, default: float
) -> np.ndarray | None:
    if all(column is None for column in columns):
        return None
    return np.concatenate(
        [np.full(width, default) if own is None else own for own, width in zip(columns, widths)]
    )


def _site_names(alignments: Sequence[Alignment]) -> list[str] | None:
    if not any(part.site_names for part in alignments):
        return None
    labels: list[str] = []
    for part in alignments:
        labels += Supermatrix.of(part).site_labels() or [""] * part.site_count
    return [label or str(number) for number, label in enumerate(labels, 1)]


def _state_labels(alignments: Sequence[Alignment]) -> list[list[str]] | None:
    if not any(part.state_labels for part in alignments):
        return None
    return [own for part in alignments for own in part.state_labels or [[]] * part.site_count]


def _step_matrices(alignments: Sequence[Alignment]) -> list[StepMatrix | None] | None:
    if not any(part.step_matrices for part in alignments):
        return None
    return [own for part in alignments for own in part.step_matrices or [None] * part.site_count]


def _analysis(
    alignments: Sequence[Alignment], names: list[str], rows_of: list[np.ndarray]
) -> Analysis:
    """All the constraints hold, and samples that an input lacks float in its own.

    A sample is in the outgroup unless some input has it in the ingroup.
    """
    outgroup: dict[str, None] = {}
    ingroup: set[str] = set()
    constraints: dict[Constraint, None] = {}
    for part, rows in zip(alignments, rows_of):
        if any(part.analysis):
            own_names = [names[row] for row in rows.tolist()]
            own = part.analysis.renamed(dict(zip(part.names, own_names)))
            constraints |= dict.fromkeys(own.constraints)
            outgroup |= dict.fromkeys(own.outgroup)
            ingroup.update(set(own_names).difference(own.outgroup) if own.outgroup else ())
    concavities = {part.analysis.concavity for part in alignments} - {None}
    fault = contradiction(list(constraints))
    if len(concavities) > 1:
        fault = "their implied weights have different constants"
    if outgroup and ingroup.issuperset(outgroup):
        fault = f"each of {listing(outgroup)} is in one's outgroup and another's ingroup"
    for each in constraints:
        if each.is_forbidden and len(each.inside) + len(each.outside) < len(names):
            fault = "one forbids a group, but lacks some of the samples"
    if fault:
        raise DataError(f"the inputs disagree: {fault}; make them agree")
    shared = tuple(name for name in outgroup if name not in ingroup)
    return Analysis(shared, tuple(constraints), next(iter(concavities), None))


def _charsets(alignments: Sequence[Alignment], titles: Sequence[str]) -> dict[str, np.ndarray]:
    """An input's own set keeps its name if that is free, and otherwise gains the input's title."""
    charsets: dict[str, np.ndarray] = {}
    taken = {"all"}
    bounds = offsets_of(np.array([part.site_count for part in alignments])).tolist()
    for title, start, stop in zip(titles, bounds, bounds[1:]):
        charsets[free_name(title, taken)] = np.arange(start, stop)
    for part, title, start in zip(alignments, titles, bounds):
        for name, sites in part.charsets.items():
            wanted = f"{title}_{name}" if fold(name) in taken else name
            charsets[free_name(wanted, taken)] = sites + start
    return charsets
