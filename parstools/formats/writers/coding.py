"""The symbol that each state gets in a format, and from those the text of each cell."""

from collections.abc import Iterable, Iterator, Mapping
from string import ascii_uppercase, digits
from typing import NamedTuple

import numpy as np

from parstools.formats.alignments.symbols import ANY_RESIDUE, DISCRETE, GAPS, MEANINGS
from parstools.formats.writers.errors import UnwritableStates
from parstools.kernels.text.numbers import from_text
from parstools.model.supermatrix import Part, Supermatrix

# The symbols of discrete states, in the order that every reader gives them.
SCALE = digits + ascii_uppercase
UNDECLARED_SYMBOLS = SCALE.index("X")  # an X that no file declares is read as missing
GAP = "-"
_UNKNOWN = {"dna": "N", "protein": "X"}
_IUPAC = {
    kind: {states: code for code, states in meanings.items() if len(states) > 1}
    for kind, any_residue in ANY_RESIDUE.items()
    for meanings in [MEANINGS[kind] | any_residue]
}


class Dialect(NamedTuple):
    title: str
    symbol_count: int  # how much of SCALE it has
    declares_scale: bool = False  # and so can hold ordered sites
    respelled: Mapping[tuple[str, str], str] = {}  # by kind and symbol: those that it lacks
    brackets: str = "{}"  # around a set
    keeps_values: bool = True  # whether a table's word 4 is the symbol 4, or goes by its rank
    keeps_symbols: bool = False  # whether a sequence's states stay, whatever they are


class Stretch(NamedTuple):
    """Sites whose states have the same symbols."""

    start: int
    stop: int
    kind: str  # dna, protein or discrete
    states: tuple[str, ...]
    symbols: tuple[str, ...]  # by state

    @property
    def has_gap_state(self) -> bool:
        return GAP in self.symbols and "+" not in self.symbols


def written_kind(part: Part) -> str:
    return part.kind if part.kind in _UNKNOWN else "discrete"


def extra_states(kind: str, states: Iterable[str]) -> list[str]:
    """Those that a NEXUS file has added to DNA or protein, such as 0 and 1 for indels."""
    return [state for state in states if kind in _UNKNOWN and state not in (*MEANINGS[kind], GAP)]


def stretches(matrix: Supermatrix, dialect: Dialect) -> Iterator[Stretch]:
    """One for each input of sequences, and one for each site of a table."""
    alignment = matrix.alignment
    ordered = np.zeros(alignment.site_count, bool)
    if dialect.declares_scale and alignment.ordered is not None:
        ordered = alignment.ordered
    used = matrix.used_states()
    for part in matrix.parts():
        if part.states is None:
            for site in range(part.start, part.stop):
                words = tuple(alignment.alphabet.states_at(site))
                symbols = _for_words(words, ordered[site], dialect, alignment.site_name(site))
                yield Stretch(site, site + 1, "discrete", words, symbols)
            continue
        symbols = part.states
        if part.kind not in _UNKNOWN and not dialect.keeps_symbols:
            seen = {state for number, state in enumerate(symbols) if number in used}
            is_ordered = bool(ordered[part.start : part.stop].any())
            if not _can_stay(part.states, seen, is_ordered, dialect):
                symbols = _by_rank(part.states, dialect, alignment.site_name(part.start), True)
        yield Stretch(part.start, part.stop, written_kind(part), part.states, symbols)


def _can_stay(states: tuple[str, ...], seen: set[str], is_ordered: bool, dialect: Dialect) -> bool:
    if not dialect.declares_scale:
        return all(state == GAP or DISCRETE.get(state) for state in seen)
    scale, own = SCALE[: dialect.symbol_count], [state for state in states if state != GAP]
    return {*own} <= {*scale} and (not is_ordered or "".join(own) in scale)


def _by_rank(
    states: tuple[str, ...], dialect: Dialect, site: str, keeps_gap: bool = False
) -> tuple[str, ...]:
    """In data of plus and minus, '-' is no gap."""
    keeps_gap = keeps_gap and states[-1:] == (GAP,) and "+" not in states
    if (count := len(states) - keeps_gap) > dialect.symbol_count:
        limit = f"{dialect.title} has only {dialect.symbol_count} symbols"
        raise UnwritableStates(f"site {site} has {count} states, and {limit}")
    return (*SCALE[:count], *[GAP] * keeps_gap)


def _for_words(
    words: tuple[str, ...], is_ordered: bool, dialect: Dialect, site: str
) -> tuple[str, ...]:
    """At an ordered site of a table, a change costs the difference between two numbers."""
    if is_ordered:
        values = [from_text(word.encode()) for word in words]
        numbers = [value for value in values if value is not None]
        lowest = 0 if {*numbers} <= {*range(dialect.symbol_count)} else min(numbers)
        steps = [number - lowest for number in numbers]
        if len(steps) < len(words) or not {*steps} <= {*range(dialect.symbol_count)}:
            raise UnwritableStates(
                f"site {site} is ordered, so in {dialect.title} its states must be numbers that "
                f"lie whole steps apart, and under {dialect.symbol_count} steps in all"
            )
        return tuple(SCALE[int(step)] for step in steps)
    if dialect.keeps_values and {*words} <= {*SCALE[: dialect.symbol_count]}:
        return words
    return _by_rank(words, dialect, site)


def cell_text(stretch: Stretch, states: tuple[int, ...], symbol: str, dialect: Dialect) -> str:
    """For a cell with these states, which the input wrote as `symbol`."""
    kind = stretch.kind
    if not states:
        text = missing_text(kind, symbol)
    elif len(states) == 1:
        text = stretch.symbols[states[0]]
        if kind == "dna" and symbol == "U":
            text = symbol
    else:
        members = "".join(sorted(stretch.symbols[state] for state in states))
        text = _IUPAC.get(kind, {}).get(members, members.join(dialect.brackets))
    return dialect.respelled.get((kind, text), text)


def missing_text(kind: str, symbol: str) -> str:
    """An ambiguous cell that was read as missing becomes N, X or '?'."""
    if symbol and symbol in GAPS:
        return GAP
    if kind in _UNKNOWN:
        return symbol if MEANINGS[kind].get(symbol) == "" else _UNKNOWN[kind]
    return "?"
