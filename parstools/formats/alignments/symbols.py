"""The symbol policy: which set of states each symbol of a sequence stands for."""

import re
from collections.abc import Mapping
from itertools import takewhile
from string import ascii_uppercase, digits
from typing import Literal, NamedTuple

from parstools.model.alphabet import Alphabet, Kind


class SymbolPolicy(NamedTuple):
    kind: Kind | None = None  # None: from the content
    gaps: Literal["missing", "state"] = "missing"
    ambiguous: Literal["sets", "missing"] = "sets"
    dots: Literal["match", "gap"] | None = None
    literal: bool = False
    assumptions: bool = True  # whether to read a file's weights, exclusions and ordering


# The IUPAC codes. They are spelled here because importing Biopython's would slow every start.
DNA = {
    **{base: base for base in "ACGT"},
    **dict(
        zip("URYSWKMBDHV", ["T", "AG", "CT", "CG", "AT", "GT", "AC", "CGT", "AGT", "ACT", "ACG"])
    ),
    **dict.fromkeys("?NX", ""),
}
PROTEIN = {
    **{residue: residue for residue in "ACDEFGHIKLMNPQRSTVWYUO"},
    **{"B": "DN", "Z": "EQ", "J": "IL"},
    **dict.fromkeys("?X*", ""),
}
DISCRETE = {**{state: state for state in digits + ascii_uppercase + "+"}, "?": "", "X": ""}
MEANINGS = {"dna": DNA, "protein": PROTEIN, "discrete": DISCRETE}
KIND_NAMES = {"dna": "DNA", "protein": "protein", "discrete": "discrete data"}
GAPS = "-."


class StraySymbols(Exception):
    """These codes mean nothing in this kind of data."""

    def __init__(self, codes: list[int]) -> None:
        self.codes = codes


def guess_kind(counts: Mapping[str, int]) -> Kind:
    """By the bulk of the symbols, so that a few strays are errors and do not change the kind."""
    called = {symbol: n for symbol, n in counts.items() if symbol not in "-.?*NX"}
    total = sum(called.values())
    letters = "".join(sorted(symbol for symbol in called if symbol.isalpha()))

    def share(symbols: str) -> float:
        return sum(called.get(symbol, 0) for symbol in symbols) / total if total else 1

    if share(digits + "+") > 0.3 and total:
        return "discrete"
    lettered = letters in ascii_uppercase or (share("B") > 0.1 and "G" not in letters)
    if ("B" in letters and "T" not in letters and lettered) or (letters == "Y" and "N" in counts):
        return "discrete"  # states lettered A, B, C, ..., or yes and no
    # A third of real protein is letters that DNA lacks.
    if share("ACGTU") >= 0.7 or share("".join(DNA)) >= 0.9 or set(letters) <= set(DNA):
        return "dna"
    return "protein"


def guess_states(counts: Mapping[str, int]) -> str:
    """Among digits, letters are states only if they count on from A: an N or an O is a slip."""
    if not any(symbol in counts for symbol in digits):
        return ""
    return digits + "".join(takewhile(counts.__contains__, ascii_uppercase))


def expand_ranges(symbols: str) -> str:
    """NEXUS writes 0123 as 0~3."""

    def expanded(found: re.Match[str]) -> str:
        return "".join(map(chr, range(ord(found[0][0]), ord(found[0][2]) + 1))) or found[0]

    return re.sub("[0-9]~[0-9]|[A-Z]~[A-Z]|[a-z]~[a-z]", expanded, symbols)


def build_alphabet(
    spellings: Mapping[int, str], kind: Kind, policy: SymbolPolicy, declared_states: str = ""
) -> Alphabet:
    """`spellings` gives each code in use its symbol, or its symbols if it was written as a set."""
    declared = {state: state for state in declared_states}
    if kind == "discrete" and declared:
        meanings = {"?": "", "X": "", **declared}
    else:
        meanings = declared | MEANINGS[kind]
    meanings |= dict.fromkeys(GAPS, "-" if policy.gaps == "state" else "")
    if "-" in declared or set(spellings.values()) - {"?"} == {"+", "-"}:
        meanings["-"] = "-"  # plus and minus, as in a table
    members: dict[int, list[str]] = {}
    strays = []
    for code, spelling in spellings.items():
        if policy.literal:
            members[code] = [spelling if len(spelling) == 1 else "{" + spelling + "}"]
        elif all(symbol in meanings for symbol in spelling):
            parts = [meanings[symbol] for symbol in spelling]
            states = sorted(set("".join(parts))) if all(parts) else []
            members[code] = [] if len(states) > 1 and policy.ambiguous == "missing" else states
        else:
            strays.append(code)
    if strays:
        raise StraySymbols(strays)
    used = {state for states in members.values() for state in states}
    if kind == "discrete" and not policy.literal:
        # An ordered character passes through the states between those seen.
        scale = declared_states or digits + ascii_uppercase
        seen = [scale.index(state) for state in used if state in scale]
        order = list(scale[min(seen, default=0) : max(seen, default=-1) + 1])
    else:
        order = []
    order += sorted(used.difference(order), key=lambda state: (state == "-", state))
    sets = [tuple(sorted(map(order.index, members.get(code, ())))) for code in range(256)]
    return Alphabet(kind, sets, order)
