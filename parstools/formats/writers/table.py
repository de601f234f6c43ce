"""Alignments as a table, with a row for each sample and a column for each site."""

from collections.abc import Iterator
from itertools import chain

from parstools.formats.alignments.symbols import DNA
from parstools.formats.tables import tsv
from parstools.formats.writers.coding import (
    GAP,
    Dialect,
    Stretch,
    cell_text,
    missing_text,
    written_kind,
)
from parstools.formats.writers.request import Request
from parstools.formats.writers.rows import Chunks, Rows

_SEQUENCES = Dialect("a table", symbol_count=0)  # which renames no state
_PROFILE_CORNER = "FILE"  # chewBBACA's, which says that the cells are alleles


def write(request: Request) -> Chunks:
    """Sequences of one kind keep their symbols. Any other table but one of alleles is read as
    traits, so an N must be '?' there, and an R must be spelled out."""
    matrix, alignment = request.matrix, request.matrix.alignment
    kinds = set(map(written_kind, matrix.parts()))
    is_molecular = kinds in ({"dna"}, {"protein"})
    rows = Rows(matrix, list(_stretches(request)), _as_symbol if is_molecular else _as_word)
    kind = kinds.pop() if is_molecular else "traits"
    words = {text.strip().upper() for text in rows.used_texts}
    if kind != ("dna" if {*"ACGT"} <= words <= {*DNA, GAP} else "traits"):
        request.note(f"a table does not say what its cells are; read this with --type {kind}")
    are_alleles = all(part.kind == "alleles" for part in matrix.parts()) and not request.literal
    corner = _PROFILE_CORNER if are_alleles else "id"
    header = [corner, *(alignment.site_names or map(str, matrix.numbers.tolist()))]
    heads = list(map(tsv.cell, alignment.names))
    return chain(tsv.write(header, []), rows.lines(heads, request.workers))


def _stretches(request: Request) -> Iterator[Stretch]:
    matrix = request.matrix
    for part in matrix.parts():
        if part.states is not None:
            symbols = part.states
            if not request.literal and len({*map(str.lower, symbols)}) < len(symbols):
                request.lose("states that differ only in case")
                symbols = tuple(GAP if own == GAP else str(at) for at, own in enumerate(symbols))
            yield Stretch(part.start, part.stop, written_kind(part), part.states, symbols)
            continue
        for site in range(part.start, part.stop):
            words = tuple(matrix.alignment.alphabet.states_at(site))
            yield Stretch(site, site + 1, "discrete", words, words)


def _as_symbol(stretch: Stretch, states: tuple[int, ...], symbol: str) -> str:
    return "\t" + tsv.cell(cell_text(stretch, states, symbol, _SEQUENCES))


def _as_word(stretch: Stretch, states: tuple[int, ...], symbol: str) -> str:
    words = "/".join(stretch.symbols[state] for state in states)
    text = f"{{{words}}}" if len(states) > 1 else words or missing_text("discrete", symbol)
    return "\t" + tsv.cell(text)
