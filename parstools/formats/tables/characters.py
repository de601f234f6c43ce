"""Tables of traits and of alleles: a sample in each row, and each column with its own states."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from parstools.errors import DataError, counted, listing
from parstools.formats.alignments.symbols import DNA, KIND_NAMES, SymbolPolicy
from parstools.formats.source import Source
from parstools.formats.tables import kinds, states
from parstools.formats.tables.sheet import Sheet
from parstools.formats.tables.states import DASH, MISSING, PLUS, State
from parstools.kernels.text import columns as kernel
from parstools.model.alignment import Alignment
from parstools.model.alphabet import MOST_CODES, Alphabet, Kind
from parstools.model.arrays import offsets_of
from parstools.workers import Workers, spans

_SEQUENCE = re.compile(
    r"(?=.*[ACGT])[ACGTUN?-]{30,}|[01?-]{30,}|[\d?-]( [\d?-]){4,}", re.IGNORECASE
)
_BAND = 32  # columns that are copied out together, so that walking down each stays in the cache


def _list_words(cells: np.ndarray, word_count: int) -> tuple[np.ndarray, list[np.ndarray]]:
    """Each cell's place in its column's list of distinct words, and those lists."""
    codes, lists = np.empty(cells.shape, np.uint16), []
    places, found = np.full(word_count, -1, np.int32), np.empty(len(cells), np.int32)
    for start, stop in spans(0, cells.shape[1], _BAND):
        band = cells[:, start:stop].copy()
        band_codes = np.empty(band.shape, np.uint16)
        for column in range(stop - start):
            lists.append(found[: kernel.list_words(band, column, places, found, band_codes)].copy())
        codes[:, start:stop] = band_codes
    return codes, lists


class _Table:
    """The rows of all sheets. Each column lists its distinct words, and a code points into it."""

    def __init__(self, sheets: list[Sheet]) -> None:
        self.sheets = sheets
        self.site_names = sheets[0].header[1:]
        self.names = [name for part in sheets for name in part.column(0)]
        cells, words = sheets[0].cells, sheets[0].words
        if len(sheets) > 1:
            shifts = offsets_of(np.array([len(part.words) for part in sheets])).tolist()
            cells = np.concatenate(
                [part.cells % len(part.words) + shift for part, shift in zip(sheets, shifts)]
            )
            words = [word for part in sheets for word in part.words]
        self.codes, lists = _list_words(cells[:, 1:], len(words))
        for name, listed in zip(self.site_names, lists):
            if len(listed) >= MOST_CODES:
                message = f"the column '{name}' has more than {MOST_CODES - 1:,} values, the limit"
                raise DataError(f"{message}; group them, or remove it", sheets[0].name)
        self.starts = offsets_of(np.array([len(listed) for listed in lists]))
        entries = np.concatenate(lists)
        used = np.bincount(entries) > 0
        self.words = [words[index] for index in np.flatnonzero(used).tolist()]
        self.entries = (np.cumsum(used) - 1)[entries]  # the lists end to end, indexing `words`
        self.sites = np.repeat(np.arange(len(lists)), np.diff(self.starts))  # by entry

    def error_at(self, word: str, advice: str) -> DataError:
        """An error that names a cell with this word."""
        entry = np.argmax(np.array([known.strip() == word for known in self.words])[self.entries])
        site = self.sites[entry]
        row = int(np.argmax(self.codes[:, site] == entry - self.starts[site]))
        place = [part.place(at) for part in self.sheets for at in range(len(part))][row]
        shown = word if len(word) < 30 else word[:20] + "..."
        cell = f"'{self.names[row]}' has '{shown}' under '{self.site_names[site]}'"
        return DataError(f"{cell}; {advice}", place)


def read(sources: Sequence[Source], policy: SymbolPolicy) -> tuple[Alignment, list[int]]:
    """The samples of all sources, under one coding, and how many each source gave."""
    sheets, are_genes = zip(*map(kinds.read_samples, sources))
    kind = policy.kind or ("traits" if any(are_genes) else None)
    if kind == "alleles" or (not kind and any(map(kinds.holds_alleles, sheets))):
        kind, sheets = "alleles", tuple(map(_loci_of, sheets))
    table = _Table([_matched(part, sheets[0]) for part in sheets])
    kind = kind or _bases_or_traits(table)
    if kind in ("traits", "alleles"):
        alignment = _encode_words(table, kind, policy)
    else:
        alignment = _encode_symbols(table, policy._replace(kind=kind))
    alignment.site_names = table.site_names
    _report(sheets, alignment)
    return alignment, [len(part) for part in sheets]


def _bases_or_traits(table: _Table) -> Kind:
    if sequence := next(filter(_SEQUENCE.fullmatch, table.words), None):
        advice = "write sequences as FASTA, or use --type traits if each is a single state"
        raise table.error_at(sequence, advice)
    if _holds_bases(table.words):
        return "dna"
    kinds.check_traits(table.sheets[0], table.words)
    return "traits"


def _report(sheets: Sequence[Sheet], alignment: Alignment) -> None:
    """One note for each table, with all that was decided about it."""
    kind, sites = alignment.alphabet.kind, alignment.site_count
    missing = alignment.count_cells(alignment.alphabet.sizes == 0)
    for part, own in zip(sheets, np.split(missing, np.cumsum(list(map(len, sheets))))):
        if kind == "alleles":
            what = f"{counted(len(part), 'allele profile')} of {counted(sites, 'locus', 'loci')}"
            tally = [f"{counted(own.sum(), 'allele')} missing"] if own.any() else []
        else:
            columns = (
                "trait" if kind == "traits" else f"{KIND_NAMES[kind].removesuffix(' data')} site"
            )
            what, tally = f"{counted(len(part), 'sample')} of {counted(sites, columns)}", []
        part.source.note("; ".join([f"read {what}", *part.decisions(), *tally]))


def _holds_bases(words: list[str]) -> bool:
    symbols = {part for word in words if word not in MISSING for part in word.upper().split("/")}
    return {*"ACGT"} <= symbols <= {*DNA, "-"}


def _loci_of(part: Sheet) -> Sheet:
    loci = kinds.loci_of(part)
    return part.with_columns([0, *loci]) if loci else part


def _matched(part: Sheet, model: Sheet) -> Sheet:
    """The sheet with its columns in the model's order."""
    own, wanted = Counter(part.header[1:]), Counter(model.header[1:])
    if part.header[1:] == model.header[1:]:
        return part
    if odd := (own - wanted) + (wanted - own):
        problem = f"its columns differ from those of {model.name} in {listing(odd)}"
    elif max(own.values()) > 1:
        problem = f"the column '{own.most_common(1)[0][0]}' is repeated, and the order differs"
    else:
        places = {name: column for column, name in enumerate(part.header) if column}
        return part.with_columns([0, *(places[name] for name in model.header[1:])])
    raise DataError(f"{problem}; give both tables the same columns", part.name)


def _encode_symbols(table: _Table, policy: SymbolPolicy) -> Alignment:
    """A table with one site of a sequence in each cell."""
    from parstools.formats.alignments.rows import site_count
    from parstools.formats.alignments.sequences import SequenceBuilder

    builder = SequenceBuilder(policy, Workers())
    symbols = []
    for word in map(str.strip, table.words):
        symbol = "?" if word in MISSING else f"{{{word[::2]}}}" if word[1:2] == "/" else word
        symbols.append(symbol.encode())
        if site_count(symbols[-1]) != 1:
            raise table.error_at(word, f"that is not one {policy.kind} symbol: use --type traits")
    by_entry = np.array(symbols, object)[table.entries]
    rows = (b"".join(by_entry[table.starts[:-1] + codes].tolist()) for codes in table.codes)
    for part in table.sheets:
        builder.start_file(part.name)
        builder.add_rows(part.column(0), [next(rows) for _ in part.lines], part.lines.tolist())
    return builder.finish()


def _encode_words(table: _Table, kind: Kind, policy: SymbolPolicy) -> Alignment:
    """Code 0 is missing, code 1 + s is each column's state s, and sets follow."""
    state_of = states.allele_state if kind == "alleles" else states.trait_state
    state_of = states.literal_state if policy.literal else state_of
    try:
        meanings = [state_of(word) for word in table.words]
    except states.NoAllele as error:
        advice = (
            "that is no allele: write 0 if none was called, start the heading with # if it is no "
            "locus, or use --type traits"
        )
        raise table.error_at(error.args[0], advice) from None
    if kind == "alleles" and not policy.literal:
        spellings = [state[2] or str(state[1]) if state else "" for state in meanings]
    else:
        spellings = [word if policy.literal else word.strip() for word in table.words]
    sets = {} if kind == "alleles" or policy.literal else _find_sets(table, meanings)
    # A set's members are further entries of its column, which no cell points to.
    members = [(entry, word) for entry, words in sets.items() for word in words]
    owners = np.array([entry for entry, _ in members], int)
    words = np.append(table.entries, len(meanings) + np.arange(len(members)))
    sites = np.append(table.sites, table.sites[owners])
    meanings += [state_of(word) for _, word in members]
    spellings += [word for _, word in members]

    ranks = _rank_entries(meanings, words, sites, policy)
    ranks[list(sets)] = -1
    numbers, firsts, starts = _number_by_site(ranks, sites, len(table.site_names))
    named = np.array(spellings, object)[words[firsts]].tolist()
    site_states = [named[start:stop] for start, stop in pairwise(starts.tolist())]

    codes: dict[tuple[int, ...], int] = {(): 0}
    codes |= {(state,): state + 1 for state in range(max(map(len, site_states)))}
    entry_codes = numbers[: len(table.entries)] + 1
    member_states = iter(numbers[len(table.entries) :].tolist())
    for entry, spelled in sets.items():
        found = tuple(sorted({next(member_states) for _ in spelled}))
        unknown = found[0] < 0 or (len(found) > 1 and policy.ambiguous == "missing")
        entry_codes[entry] = 0 if unknown else codes.setdefault(found, len(codes))
    if len(codes) > MOST_CODES:
        raise DataError(
            f"more than {MOST_CODES:,} states and sets, the limit", table.sheets[0].name
        )
    kernel.recode(table.codes, table.starts, entry_codes.astype(np.uint16))
    alphabet = Alphabet(kind, list(codes), [], site_states)
    return Alignment.from_codes(table.names, alphabet, table.codes)


def _rank_entries(
    meanings: list[State | None], words: np.ndarray, sites: np.ndarray, policy: SymbolPolicy
) -> np.ndarray:
    """Each entry's place among all the table's states, or -1 if it is missing."""
    order = sorted({DASH, PLUS, *filter(None, meanings)})
    rank_of = {state: rank for rank, state in enumerate(order)}
    ranks = np.array([rank_of[state] if state else -1 for state in meanings])[words]
    if policy.gaps == "missing":
        signed = np.bincount(sites[ranks == rank_of[PLUS]], minlength=sites.max() + 1) > 0
        ranks[(ranks == rank_of[DASH]) & ~signed[sites]] = -1
    return ranks


def _number_by_site(
    ranks: np.ndarray, sites: np.ndarray, site_count: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each entry's state within its site, or -1; the first entry of each site's each state, end
    to end; and where each site's stretch of those starts."""
    called = np.flatnonzero(ranks >= 0)
    keys = sites[called] * (ranks.max() + 1) + ranks[called]
    order = np.argsort(keys)
    called = called[order]
    new = np.diff(keys[order], prepend=-1) != 0
    firsts = np.minimum.reduceat(called, np.flatnonzero(new))
    starts = offsets_of(np.bincount(sites[firsts], minlength=site_count))
    numbers = np.full(len(ranks), -1)
    numbers[called] = np.cumsum(new) - 1 - starts[sites[called]]
    return numbers, firsts, starts


def _find_sets(table: _Table, meanings: list[State | None]) -> dict[int, list[str]]:
    """The entries that are sets, and their members' words."""
    suspect = np.array([states.may_be_set(word.strip()) for word in table.words])
    plain = [state for state, odd in zip(meanings, suspect) if state and state != DASH and not odd]
    digit_coded = all(state[0] == 0 and state[1] in range(10) for state in plain)
    sets = {}
    for site in np.flatnonzero(np.bincount(table.sites[suspect[table.entries]])).tolist():
        start = int(table.starts[site])
        words = table.entries[start : table.starts[site + 1]].tolist()
        alone = {state for word in words if not suspect[word] and (state := meanings[word])}
        if digit_coded and (digits := [int(state[1]) for state in alone - {DASH}]):
            # In a matrix of coded characters, a column with 0 and 2 has a state 1.
            alone |= {(0, digit, "") for digit in range(min(digits), max(digits))}
        for entry, word in enumerate(words, start):
            if suspect[word] and (found := states.members_of(table.words[word].strip(), alone)):
                sets[entry] = found
    return sets
