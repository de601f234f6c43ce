"""Alignments in NEXUS: a DATA block, and then any SETS, ASSUMPTIONS and terms of a search.

Several kinds of data are one matrix of MrBayes's DATATYPE=MIXED, so that sites keep one numbering.
"""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from parstools.formats.writers import declarations, names, nexus_search
from parstools.formats.writers.coding import (
    GAP,
    SCALE,
    UNDECLARED_SYMBOLS,
    Dialect,
    Stretch,
    extra_states,
    written_kind,
)
from parstools.formats.writers.request import Request
from parstools.formats.writers.rows import Chunks, Rows, in_margin
from parstools.model.names import free_name
from parstools.model.supermatrix import Supermatrix

_DATATYPES = {"dna": "DNA", "protein": "PROTEIN", "discrete": "STANDARD"}
_BUILT_IN_TYPES = ("", "ord", "ordered", "unord", "unordered", "dollo", "irrev")
_EXTRA_RESIDUES = "OU"  # which NEXUS's proteins lack
_DIALECT = Dialect("NEXUS", len(SCALE), declares_scale=True, respelled={("protein", "J"): "{IL}"})
_WITHOUT_U = _DIALECT._replace(respelled={**_DIALECT.respelled, ("dna", "U"): "T"})
_MIXED = _WITHOUT_U._replace(symbol_count=UNDECLARED_SYMBOLS)


def write(request: Request) -> Chunks:
    matrix, alignment = request.matrix, request.matrix.alignment
    heads = in_margin(names.nexus_taxa(alignment.names), indent="    ")
    rows, scale = _coded(matrix)
    blocks = declarations.blocks(rows.stretches)
    opening = [
        "#NEXUS\n",
        "BEGIN DATA;",
        f"  DIMENSIONS NTAX={len(alignment)} NCHAR={alignment.site_count};",
        f"  FORMAT {_datatype(blocks, scale, rows.used_texts)} MISSING=? GAP=-;",
        *_labels(request, rows.stretches, scale),
        "  MATRIX",
    ]
    ending = [
        "  ;",
        "END;",
        *_block("SETS", list(_charsets(matrix))),
        *_block("ASSUMPTIONS", list(_assumptions(matrix, rows.stretches))),
        *(line for block in nexus_search.blocks(alignment) for line in _block(*block)),
    ]
    return chain([_text(opening)], rows.lines(heads, request.workers), [_text(ending)])


def _coded(matrix: Supermatrix) -> tuple[Rows, str]:
    """The rows, and the discrete symbols in their order."""
    parts = list(matrix.parts())
    if len(set(map(written_kind, parts))) > 1:
        rows = Rows.of_symbols(matrix, _MIXED)
        return rows, _scale(rows.stretches, is_mixed=True)
    if len(parts) == 1 and parts[0].kind == "discrete":
        own = [state for state in parts[0].states or () if state != GAP]
        if {*own} <= {*SCALE} and "".join(own) not in SCALE:  # the file chose its own order
            return Rows.of_symbols(matrix, _DIALECT._replace(keeps_symbols=True)), "".join(own)
    rows = Rows.of_symbols(matrix, _DIALECT)
    if {"T", "U"} <= rows.used_texts:  # DNA has the one, and RNA the other
        rows = Rows.of_symbols(matrix, _WITHOUT_U)
    return rows, _scale(rows.stretches, is_mixed=False)


def _text(lines: list[str]) -> bytes:
    return "\n".join([*lines, ""]).encode()


def _block(name: str, commands: list[str]) -> list[str]:
    return [f"\nBEGIN {name};", *(f"  {each};" for each in commands), "END;"] if commands else []


def _scale(stretches: list[Stretch], is_mixed: bool) -> str:
    """The discrete symbols: from 0, or from A if all are letters, up to the last in use."""
    symbols = {own for each in stretches if each.kind == "discrete" for own in each.symbols}
    places = [place for place, symbol in enumerate(SCALE) if symbol in symbols] or [0]
    first = SCALE.index("A") if SCALE[places[0]].isalpha() and not is_mixed else 0
    return SCALE[first : max(places[-1], first + 1) + 1]


def _datatype(blocks: list[declarations.Block], scale: str, texts: set[str]) -> str:
    symbols = {*"".join(texts)} - {*"{}-?."}
    if len(blocks) > 1:
        # A reader that does not know MIXED takes the data as standard, and needs every symbol.
        ranges = (f"{_DATATYPES[kind]}:{start + 1}-{stop}" for kind, start, stop in blocks)
        return f'DATATYPE=MIXED({",".join(ranges)}) SYMBOLS="{"".join(sorted({*scale, *symbols}))}"'
    kind = blocks[0].kind
    if kind == "discrete":
        return f'DATATYPE=STANDARD SYMBOLS="{scale}"'
    datatype = "RNA" if kind == "dna" and "U" in symbols else _DATATYPES[kind]
    extra = extra_states(kind, sorted(set(map(str.upper, symbols))))
    extra += [residue for residue in _EXTRA_RESIDUES if kind == "protein" and residue in symbols]
    return f"DATATYPE={datatype}" + (f' SYMBOLS="{"".join(extra)}"' if extra else "")


def _labels(request: Request, stretches: list[Stretch], scale: str) -> list[str]:
    """A lone underscore stands for no label."""
    entries = []
    for site, name, states in declarations.labels(request.matrix, stretches, request.lose, scale):
        name, *states = (word or "_" for word in names.nexus_words([name, *states]))
        entries.append(f"    {site + 1} {name}" + (f" / {' '.join(states)}" if states else ""))
    return ["  CHARSTATELABELS", ",\n".join(entries), "  ;"] if entries else []


def _listed(sites: np.ndarray) -> str:
    return declarations.site_list(sites, first_number=1, dash="-")


def _charsets(matrix: Supermatrix) -> Iterator[str]:
    for name, sites in matrix.alignment.charsets.items():
        if len(sites):
            yield f"CHARSET {names.nexus_words([name])[0]} = {_listed(sites)}"


def _assumptions(matrix: Supermatrix, stretches: list[Stretch]) -> Iterator[str]:
    if declarations.gap_is_state(matrix, stretches, "NEXUS"):
        yield "OPTIONS GAPMODE=NEWSTATE"
    types = []
    if len(ordered := declarations.ordered_sites(matrix)):
        types.append(f"ord: {_listed(ordered)}")
    taken = set(_BUILT_IN_TYPES)
    for costs in declarations.step_matrices(matrix, stretches):
        name = names.nexus_words([free_name(costs.name, taken)])[0]
        lines = "".join(f"\n    {' '.join(row)}" for row in [costs.symbols, *costs.rows])
        yield f"USERTYPE {name} (STEPMATRIX) = {len(costs.symbols)}{lines}"
        types.append(f"{name}: {_listed(costs.sites)}")
    if types:
        yield f"TYPESET * types = {', '.join(types)}"
    groups = [f"{weight}: {_listed(sites)}" for weight, sites in declarations.weight_groups(matrix)]
    if groups:
        yield f"WTSET * weights = {', '.join(groups)}"
    if len(excluded := declarations.excluded_sites(matrix)):
        yield f"EXSET * excluded = {_listed(excluded)}"
