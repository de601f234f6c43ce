"""What NEXUS and TNT share: blocks of characters, set side by side, under their assumptions."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from parstools.errors import DataError, counted, listing
from parstools.formats.alignments.rows import Rows
from parstools.formats.alignments.sequences import SequenceBuilder
from parstools.formats.scripts.costs import Costs, fitted
from parstools.formats.scripts.search import Script
from parstools.memory import require_memory
from parstools.model.alignment import Alignment
from parstools.model.alphabet import MOLECULAR, Alphabet, Kind
from parstools.model.analysis import StepMatrix
from parstools.model.names import NameIndex, check_names, fold

_MISSING, _GAP, _DOT = b"?-."


class Partition(NamedTuple):
    """Sites that hold one kind of data."""

    sites: np.ndarray
    kind: Kind | None  # None: from the content
    states: str | None = None  # the declared symbols, in their order


class Block(NamedTuple):
    rows: Rows  # for their names and lines
    cells: np.ndarray  # codes, by row and site
    partitions: list[Partition]


class Assumed(NamedTuple):
    """The assumptions in force. All are by site, but `deleted`, which is by taxon."""

    weights: np.ndarray
    ordered: np.ndarray
    gap_is_state: np.ndarray
    deleted: np.ndarray
    costs: list[Costs | None] | None = None  # none for an excluded site

    def agrees_with(self, other: "Assumed") -> bool:
        return self.costs == other.costs and all(map(np.array_equal, self[:-1], other[:-1]))


class _Coding(NamedTuple):
    """All that decides what a symbol means."""

    kind: Kind | None
    states: str | None
    gap_is_state: bool


class JoinedBlocks:
    """One row for each taxon. A taxon that a block leaves out is missing there."""

    def __init__(self, blocks: list[Block], builder: SequenceBuilder) -> None:
        self.builder = builder
        self.rows, self.cells, self.partitions = blocks[0] if len(blocks) == 1 else _join(blocks)
        self.height, self.width = self.cells.shape

    def defaults(self) -> Assumed:
        ordered, gap_is_state = np.zeros((2, self.width), bool)
        return Assumed(np.ones(self.width), ordered, gap_is_state, np.zeros(self.height, bool))

    def preview(self, assumed: Assumed) -> Alignment:
        """The alignment as it stands, for commands that depend on the data."""
        builder = self.builder.sibling(self.builder.policy)
        self._add_to(builder, assumed)
        return builder.finish()

    def add(self, assumed: Assumed, script: Script) -> None:
        """Hand the matrix to the builder."""
        self._add_to(self.builder, assumed)
        analysis = script.outcome(
            [self.rows.names[row] for row in np.flatnonzero(~assumed.deleted)]
        )
        self.builder.declared.analysis = analysis if any(analysis) else None
        if deleted := [self.rows.names[row] for row in np.flatnonzero(assumed.deleted)]:
            self.builder.note(f"left out {listing(deleted)}, which the file deletes")

    def _add_to(self, builder: SequenceBuilder, assumed: Assumed) -> None:
        rows, cells, declared = self.rows, self.cells, builder.declared
        if assumed.deleted.all():
            raise DataError("the file deletes every taxon; restore some", rows.file)
        if assumed.deleted.any():
            check_names(rows.names, rows.place)
            if builder.policy.dots == "match":  # while the first row is still there
                cells = np.where(cells == _DOT, cells[0], cells)
            rows, cells = rows.take(np.flatnonzero(~assumed.deleted)), cells[~assumed.deleted]
        sites_by_coding: dict[_Coding, list[np.ndarray]] = {}
        for sites, kind, states in self.partitions:
            coding = _Coding(kind, states, bool(assumed.gap_is_state[sites].any()))
            sites_by_coding.setdefault(coding, []).append(sites)
        if len(sites_by_coding) == 1:
            declared.kind, declared.states, _ = next(iter(sites_by_coding))
        elif builder.policy.literal:
            declared.kind = "discrete"
        else:
            parts = {coding: np.concatenate(sites) for coding, sites in sites_by_coding.items()}
            cells = _in_common_coding(rows, cells, parts, assumed.ordered, builder)
        declared.weights = assumed.weights if (assumed.weights != 1).any() else None
        declared.ordered = assumed.ordered if assumed.ordered.any() else None
        if assumed.gap_is_state.any() and builder.policy.gaps != "state":
            declared.gap_is_state = True
        declared.step_matrices = self._step_matrices(assumed, rows)
        builder.add_block(rows.names, cells, rows.lines)

    def _step_matrices(self, assumed: Assumed, rows: Rows) -> list[StepMatrix | None] | None:
        if not assumed.costs:
            return None
        alignment = self.preview(assumed._replace(costs=None))
        kinds = np.full(self.width, alignment.alphabet.kind, object)
        for sites, kind, _ in self.partitions if alignment.molecular is not None else []:
            kinds[sites] = kind or "discrete"
        gaps_count = self.builder.policy.gaps == "state" or bool(assumed.gap_is_state.any())
        return fitted(assumed.costs, alignment, kinds.tolist(), gaps_count, rows.place)


def _join(blocks: list[Block]) -> Block:
    whole = Rows(blocks[0].rows.file)
    rows_by_block = []
    for block in blocks:
        check_names(block.rows.names, block.rows.place)
        earlier, own = NameIndex(list(whole.names), fold), NameIndex(block.rows.names, fold)
        taxa = []
        for name, line in zip(block.rows.names, block.rows.lines):
            taxon = earlier.find(name)
            # Names that one block tells apart by their case stay apart.
            if taxon < 0 or own.find(whole.names[taxon]) != own.exact[name]:
                taxon = len(whole.names)
                whole.add(name, b"", line)
            taxa.append(taxon)
        rows_by_block.append(taxa)
    height, width = len(whole.names), sum(block.cells.shape[1] for block in blocks)
    what = f"{counted(len(blocks), 'block')} of {height:,} taxa"
    require_memory(height * width, what, "give each a file of its own", whole.file)
    cells = np.full((height, width), _MISSING, np.uint8)
    partitions, start = [], 0
    for block, taxa in zip(blocks, rows_by_block):
        stop = start + block.cells.shape[1]
        cells[taxa, start:stop] = block.cells
        partitions += [part._replace(sites=part.sites + start) for part in block.partitions]
        start = stop
    return Block(whole, cells, partitions)


def _in_common_coding(
    rows: Rows,
    cells: np.ndarray,
    parts: dict[_Coding, np.ndarray],
    ordered: np.ndarray,
    builder: SequenceBuilder,
) -> np.ndarray:
    """Spell out each cell's states, so that DNA's R or N can stand beside a discrete R or N."""
    alphabets = [_alphabet_of(rows, cells, *part, builder) for part in parts.items()]
    gaps_count = builder.policy.gaps == "state" or any(each.gap_is_state for each in parts)
    states = {state for alphabet in alphabets for state in alphabet.states}
    spelled, molecular = cells.copy(), np.zeros(cells.shape[1], bool)
    ordered_scales = []
    for alphabet, sites in zip(alphabets, parts.values()):
        codes = _common_codes(alphabet, lambda members: builder.code_of(members, rows.file))
        if not gaps_count and "-" not in states:
            codes[_GAP] = _GAP  # it means the same, and writers can keep it
        spelled[:, sites] = codes[cells[:, sites]]
        molecular[sites] = alphabet.kind in MOLECULAR
        if alphabet.kind not in MOLECULAR and ordered[sites].any():
            ordered_scales.append("".join(alphabet.states).replace("-", ""))
    kinds = {alphabet.kind for alphabet in alphabets}
    builder.declared.kind = kinds.pop() if len(kinds) == 1 else "discrete"
    if builder.declared.kind == "discrete":
        states -= {"-"} if gaps_count else set()
        builder.declared.states = _common_scale(states, ordered_scales, rows.file)
        builder.declared.molecular = molecular if molecular.any() else None
    return spelled


def _alphabet_of(
    rows: Rows, cells: np.ndarray, coding: _Coding, sites: np.ndarray, builder: SequenceBuilder
) -> Alphabet:
    """Check these sites as if they stood alone. They keep their numbers, for messages."""
    kind = coding.kind or builder.policy.kind
    policy = builder.policy._replace(kind=kind, dots="gap", ambiguous="sets")
    alone = builder.sibling(policy, builder.note)
    alone.declared.kind, alone.declared.states, alone.declared.gap_is_state = coding
    labels = builder.declared.state_labels
    labelled = np.intersect1d(sites, list(labels)).tolist() if labels else []
    alone.declared.state_labels = {site: labels[site] for site in labelled}
    own_cells = np.full_like(cells, _MISSING)
    own_cells[:, sites] = cells[:, sites]
    alone.add_block(rows.names, own_cells, rows.lines)
    return alone.finish().alphabet


def _common_codes(alphabet: Alphabet, code_of: Callable[[bytes], int]) -> np.ndarray:
    spellings = ("".join(alphabet.states[state] for state in states) for states in alphabet.sets)
    codes = np.array([code_of(spelling.encode()) for spelling in spellings], np.uint8)
    codes[_DOT] = _DOT  # its meaning is for --dots to say
    return codes


def _common_scale(states: set[str], ordered_scales: list[str], file: str) -> str:
    """One order for all states, in which those of each ordered block lie as they did."""
    in_turn = "".join(sorted(ordered_scales, key=len, reverse=True))
    for scale in (sorted(states), dict.fromkeys([*in_turn, *sorted(states)])):
        if all(own in "".join(scale) for own in ordered_scales):
            return "".join(scale)
    raise DataError(
        "blocks with ordered characters list their SYMBOLS in different orders; make them agree",
        file,
    )


def site_names_from(labels: dict[int, str], width: int) -> list[str] | None:
    """A site without a label goes by its number."""
    return [labels.get(site, str(site + 1)) for site in range(width)] if labels else None
