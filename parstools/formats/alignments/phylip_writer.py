"""Alignments in strict PHYLIP, with one symbol for each site."""

from collections.abc import Iterator
from string import ascii_uppercase, digits

import numpy as np

from parstools.errors import DataError
from parstools.formats.alignments import symbols
from parstools.model.alignment import Alignment

_TABLE_STATES = digits + ascii_uppercase.partition("X")[0]


def write(alignment: Alignment, aliases: list[str], file: str) -> Iterator[bytes]:
    """`file` is where the alignment came from, for messages."""
    if alignment.weights is not None or alignment.ordered is not None:
        message = "PHYLIP's format cannot hold this file's weights, exclusions or ordering"
        raise DataError(f"{message}; leave them out with --no-assumptions", file)
    spelled = _symbols(alignment)
    if (unspelled := alignment.count_cells(spelled == 0)).any():
        sample = int(np.argmax(unspelled > 0))
        row = alignment.row(sample)
        site = int(np.argmax(spelled[row] == 0))
        cell = f"'{alignment.names[sample]}' at site {alignment.site_name(site)}"
        several = alignment.alphabet.sizes[row[site]] > 1
        advice = (
            "use --ambiguous missing" if several else "recode the site with fewer, plain states"
        )
        raise DataError(f"PHYLIP has no symbol for {cell}; {advice}", file)
    yield b"%d %d\n" % (len(alignment), alignment.site_count)
    for sample, alias in enumerate(aliases):
        yield b"%-10s %s\n" % (alias.encode(), spelled[alignment.row(sample)].tobytes())


def _symbols(alignment: Alignment) -> np.ndarray:
    """Each code's symbol, or 0 if it has none. A table's states go by their number."""
    alphabet = alignment.alphabet
    states = list(_TABLE_STATES) if alphabet.site_states else alphabet.states
    molecular = alphabet.kind in ("dna", "protein")
    meanings = symbols.MEANINGS[alphabet.kind] if molecular else {}
    meanings = meanings | symbols.ANY_RESIDUE.get(alphabet.kind, {})
    code_for = {members: code for code, members in meanings.items() if len(members) > 1}
    spelled = np.zeros(len(alphabet.sets), np.uint8)
    for code, members in enumerate(alphabet.sets):
        if max(members, default=-1) < len(states):
            text = "".join(sorted(states[member] for member in members))
            # To PHYLIP a '-' is a state, so missing data is '?', but for the gaps of sequences.
            missing = "-" if molecular and chr(code) in symbols.GAPS else "?"
            text = code_for.get(text, text or missing)
            spelled[code] = ord(text) if len(text) == 1 and text.isascii() else 0
    return spelled
