"""What a word in a table of traits or alleles stands for."""

import math
import re
from collections.abc import Container

from parstools.formats.tables.tsv import NUMBER as NUMBER

# The ways to write that a value is unknown. Case matters: Na is sodium.
MISSING = frozenset(["", "?", "NA", "na", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan"])
MISSING |= {"#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"}

# Equal for words that are one state, and ordered: numbers by value, then the others.
State = tuple[int, float, str]
DASH: State = (2, 0, "-")
PLUS: State = (1, 0, "+")

_LETTERS_IN_WORD = 3
_TYPOGRAPHY = str.maketrans("\u2013\u2014\u2212\u2018\u2019\u201c\u201d", "---''\"\"")
# R writes 100000 as 1e+05. Larger numbers in this form have lost digits in a spreadsheet.
_ROUND_NUMBER = re.compile(r"[0-9](\.[0-9]+)?[eE]\+0?[0-6]")
THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")
_GENOTYPE = re.compile(r"(([a-z])\2)+", re.IGNORECASE)
_BRACKETED = re.compile(r"\{(.+)\}|\((.+)\)|\[(.+)\]")
_ALLELE = re.compile(r"(?:INF-)?(?:(\d{1,99})(?:[.,]0+)?|(\*\d+|[0-9a-f]{8,}))", re.I | re.A)
CHEWBBACA_CODE = re.compile(r"INF-\S+|LNF|PLOT[35]?|PLNF|LOTSC|NIPH|NIPHEM|ALM|ASM|PAMA")
# Words that only allele callers write: chewBBACA's, SeqSphere's, and hashes.
ALLELE_CODE = re.compile(rf"{CHEWBBACA_CODE.pattern}|\? ?\(.*\)|[0-9a-f]{{32,}}")
_NO_ALLELE = re.compile(
    r"LNF|PLOT[35]?|PLNF|LOTSC|NIPH|NIPHEM|ALM|ASM|PAMA|[NXI?]|NULL|NONE|NEW|FAILED|MISSING"
    r"|\? ?\(.*\)|-\d+(\.0+)?|~\d+|\d+\?|\d+([,;/] ?\d+)+",  # the last three: inexact, or several
    re.IGNORECASE,
)


class NoAllele(Exception):
    """The word is neither an allele nor a known way to say that none was called."""


def value_of(number: str) -> float:
    """Of a word that matches NUMBER."""
    return float(number.replace(",", "."))


def plain(word: str) -> str:
    """Without what programs and typists add: odd blanks, curly quotes, exponents, a full stop."""
    if not word.isascii():
        from unicodedata import normalize

        word = normalize("NFKC", word).translate(_TYPOGRAPHY)
    word = " ".join(word.split())
    if _ROUND_NUMBER.fullmatch(word):
        return str(float(word))
    return word.removesuffix(".") if word[-2:-1].isalpha() else word


def literal_state(word: str) -> State:
    state = trait_state(word)
    return (0, state[1], word) if state and state[0] == 0 else (1, 0, word)


def trait_state(word: str) -> State | None:
    """None if missing. Case, blanks and a number's spelling make no difference.

    Genotypes such as AA, Aa and aa keep their case, and 1,000 stays a word: it may be 1 or 1000.
    """
    word = plain(word)
    if word in MISSING:
        return None
    if word == "-":
        return DASH
    if len(word) < 100 and NUMBER.fullmatch(word) and not THOUSANDS.fullmatch(word):
        value = int(word) if word.lstrip("+-").isdigit() else value_of(word)
        if math.isfinite(value):
            return 0, value, ""
    return 1, 0, word if _GENOTYPE.fullmatch(word) else word.casefold()


def label_state(word: str) -> State | None:
    """A cluster's label is a trait, but for short codes: a and A differ, as do 1.1 and 1.10."""
    state, word = trait_state(word), plain(word)
    is_whole = state is not None and state[0] == 0 and state[1] % 1 == 0
    if state is None or is_whole or sum(map(str.isalpha, word)) >= _LETTERS_IN_WORD:
        return state
    return 1, 0, word


def allele_state(word: str) -> State | None:
    """None if no allele was called. An allele is a number from 1 up, or a hash."""
    word = plain(word)
    if found := _ALLELE.fullmatch(word):
        if found[2]:
            return 1, 0, found[2].lower()
        return (0, int(found[1]), "") if int(found[1]) else None
    if word == "-":
        return DASH
    if word in MISSING or (_NO_ALLELE.fullmatch(word) and not THOUSANDS.fullmatch(word)):
        return None
    raise NoAllele(word)


def may_be_set(word: str) -> bool:
    return word not in MISSING and ("/" in word or bool(_BRACKETED.fullmatch(word)))


def members_of(word: str, alone: Container[State | None]) -> list[str] | None:
    """The words of the set that `word` spells, or None if it is a state of its own.

    Braces always make a set. 1/2, (12) and [12] make one only if each part is among `alone`,
    since they may as well be a fraction or a range.
    """
    bracketed = _BRACKETED.fullmatch(word)
    if not bracketed:
        parts = word.split("/")
    else:
        inside = word[1:-1].strip()
        separator = next((mark for mark in "/,;" if mark in inside), None)
        single = trait_state(inside) in alone and inside[:1] != "0"  # {01} is not the number 1
        parts = [inside] if single else inside.split(separator)
        if len(parts) == 1 and not single:
            spelled = all(trait_state(symbol) in alone for symbol in inside)
            parts = list(inside) if spelled or not any(map(str.islower, inside)) else parts
    if parts and (word[0] == "{" or all(trait_state(part) in alone for part in parts)):
        return [part.strip() for part in parts]
    return None
