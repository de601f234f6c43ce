"""The symbol policy: which set of states each symbol of a sequence stands for."""

import re
from collections.abc import Collection, Mapping
from itertools import takewhile
from string import ascii_uppercase, digits
from typing import Literal, NamedTuple

from parstools.model.alphabet import Alphabet, Kind
from parstools.model.coordinates import Coordinates


class SymbolPolicy(NamedTuple):
    kind: Kind | None = None  # None: from the content
    gaps: Literal["missing", "state"] = "missing"
    ambiguous: Literal["sets", "missing"] = "sets"
    dots: Literal["match", "gap"] | None = None
    literal: bool = False
    assumptions: bool = True  # whether to read a file's weights, exclusions and ordering
    analysis: bool = True  # and with those, its outgroup, constraints and implied weights
    reference: Coordinates | None = None  # the whole genome that the samples are aligned to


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
# Where a gap is a state, these symbols still mean some residue, and so differ from it.
ANY_RESIDUE = {
    "dna": {"N": "ACGT"},
    "protein": {"X": "".join(sorted(set("".join(PROTEIN.values()))))},
}
NEVER_ORDERED = "ordering never applies to DNA or protein, so those sites stay unordered"
_STATE_ORDERS = {"dna": "ACGT", "protein": "ACDEFGHIKLMNPQRSTVWY"}
_DISCRETE_SCALE = digits + ascii_uppercase
# A third of real protein is letters that DNA lacks, so this many sites without one are no protein.
_LONGEST_CHANCE_PEPTIDE = 50


class StraySymbols(Exception):
    """These codes mean nothing in this kind of data."""

    def __init__(self, codes: list[int]) -> None:
        self.codes = codes


class Guess(NamedTuple):
    kind: Kind
    rival: Kind | None = None  # if it was a close call


def guess_kind(counts: Mapping[str, int], site_count: int) -> Guess:
    """By the bulk of the symbols, so that a few strays are errors and do not change the kind."""
    called = {symbol: n for symbol, n in counts.items() if symbol not in "-.?*NX"}
    total = sum(called.values())
    letters = "".join(sorted(symbol for symbol in called if symbol.isalpha()))
    could_be_dna = set(letters) <= set(DNA)

    def share(symbols: str) -> float:
        return sum(called.get(symbol, 0) for symbol in symbols) / total if total else 1

    if share(digits + "+") > 0.3 and total:
        return Guess("discrete")
    lettered = letters in ascii_uppercase or (share("B") > 0.1 and "G" not in letters)
    if ("B" in letters and "T" not in letters and lettered) or (letters == "Y" and "N" in counts):
        # States lettered A, B, C, ..., or yes and no.
        return Guess("discrete", "dna" if could_be_dna else "protein")
    if share("ACGTU") >= 0.7:
        return Guess("dna")
    if not could_be_dna:
        return Guess("dna" if share("".join(DNA)) >= 0.9 else "protein")
    if site_count > _LONGEST_CHANCE_PEPTIDE or set(letters) & set("BU"):  # no usual amino acids
        return Guess("dna")
    # Codes for three bases are rare in DNA, and so is a lack of plain bases, unless it is RY-coded.
    is_unlike_dna = share("DHV") > 0 or (share("ACGT") == 0 and share("RY") < 1)
    if share("ACGT") < 0.5 and is_unlike_dna:
        return Guess("protein", "dna")
    return Guess("dna", "protein")


def order_of_states(kind: Kind | None, declared_states: str | None) -> str:
    """The symbols to which a character's first, second and later state labels belong."""
    return _STATE_ORDERS.get(kind or "discrete") or declared_states or _DISCRETE_SCALE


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
    spellings: Mapping[int, str],
    kind: Kind,
    policy: SymbolPolicy,
    declared_states: str = "",
    labelled_states: Collection[str] = (),
    costed_states: Collection[str] = (),
) -> Alphabet:
    """`spellings` gives each code in use its symbol, or its symbols if it was written as a set.

    A state that has a label, or a step matrix's costs, is kept, even if no cell has it.
    """
    declared = {state: state for state in declared_states}
    if kind == "discrete" and declared:
        meanings = {"?": "", "X": "", **declared}
    else:
        meanings = declared | MEANINGS[kind]
    meanings |= dict.fromkeys(GAPS, "-" if policy.gaps == "state" else "")
    if policy.gaps == "state":
        for symbol, residues in ANY_RESIDUE.get(kind, {}).items():
            meanings[symbol] = meanings["X"] = residues  # in DNA, X is N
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
    used |= {state for state in labelled_states if meanings.get(state) == state}
    used.update(costed_states)
    if kind == "discrete" and not policy.literal:
        # An ordered character passes through the states between those seen.
        scale = declared_states or _DISCRETE_SCALE
        seen = [scale.index(state) for state in used if state in scale]
        order = list(scale[min(seen, default=0) : max(seen, default=-1) + 1])
    else:
        order = []
    order += sorted(used.difference(order), key=lambda state: (state == "-", state))
    sets = [tuple(sorted(map(order.index, members.get(code, ())))) for code in range(256)]
    return Alphabet(kind, sets, order)
