"""The sniffer's second step: whether a table is a list of pairs or a matrix, and its layout.

A layout holds all that was decided, so the readers in formats/distances/ guess nothing. A table
that is neither has a row for each sample, and kinds.py says what its columns hold.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple
from unicodedata import normalize

from parstools.errors import DataError, listing
from parstools.formats.distances.checks import ROUNDING, identities_error
from parstools.formats.tables.cells import BLANK_WORDS
from parstools.formats.tables.header import ID, Top
from parstools.formats.tables.states import NUMBER, value_of

# Headings, in lower case and with only their letters and digits.
_OWN_ENDS = (("id1", "id2"), ("sequence1", "sequence2"))  # ours, and snp-dists'
_NUMBERED_END = re.compile(
    r"(id|sample|seq|sequence|genome|iso|isolate|strain|taxon|name|var|item|level|node)"
    r"(id|name)?(\d+|[a-c])"
)
_NAMED_END = re.compile(
    r"(query|ref|reference|match|subject)(id|name|file)?|source|target|from|to|row|col"
)
_DISTANCE_HEADINGS = ("distance", "distances?|dists?|snps", r".*(dist|snp|diff).*")  # best first
_IDENTITY = re.compile(r".*(ident|similar|jaccard|containment).*|(mean|average|ortho)?a[na]i")
_SHARED_HASHES = re.compile(r"\d+/\d+")  # the last column of mash dist
_SQUARE_SEEN = 12  # rows and columns
_FEWEST_TO_JUDGE = 5  # a smaller corner of a wide table may be symmetric by chance


class PairColumns(NamedTuple):
    first: int
    second: int
    distance: int
    limit: int | None = None  # our `max`
    part: int | None = None
    is_thinned: bool = False  # our `in_all` marks the edges of spanning trees


class PairLayout(NamedTuple):
    top: Top
    has_header: bool
    columns: PairColumns
    is_named_distance: bool  # by its heading, or by the program that wrote it
    guesses: tuple[str, ...]


class MatrixLayout(NamedTuple):
    top: Top
    headings: list[str] | None  # by column
    name_column: int | None
    guesses: tuple[str, ...]


def _are_numbers(cells: Sequence[str]) -> bool:
    """Whether most of the filled cells are."""
    filled = [cell for cell in cells if cell not in BLANK_WORDS]
    return bool(filled) and 2 * sum(map(bool, map(NUMBER.fullmatch, filled))) >= len(filled)


def _margin(rows: list[list[str]]) -> int:
    """How many columns on the left are empty."""
    return min(next(at for at, cell in enumerate(row) if cell) for row in rows)


def _keys(header: list[str]) -> list[str]:
    return [re.sub(r"[\W_]+", "", heading.lower()) for heading in header]


def own_pair_columns(header: list[str]) -> PairColumns | None:
    """The columns of a list that we or snp-dists wrote, if this is its header."""
    keys = _keys(header)
    for ends in _OWN_ENDS:
        if {*ends, "distance"} <= set(keys):
            first, second, distance = map(keys.index, [*ends, "distance"])
            limit, part = (keys.index(key) if key in keys else None for key in ("max", "part"))
            return PairColumns(first, second, distance, limit, part, "inall" in keys)
    return None


def _ends_by_heading(header: list[str]) -> list[int] | None:
    """Two columns such as Var1 and Var2, or Query and Reference, before any other of names."""
    keys = _keys(header[:_SQUARE_SEEN])
    numbered = [at for at, key in enumerate(keys) if _NUMBERED_END.fullmatch(key)]
    ends = numbered or [at for at, key in enumerate(keys) if _NAMED_END.fullmatch(key)][:2]
    if len(ends) != 2:
        return None
    return None if any(key and "dist" not in key for key in keys[: ends[0]]) else ends


def _are_ends(firsts: Sequence[str], seconds: Sequence[str], heading: str | None) -> bool:
    """Whether two columns hold the ends of pairs. In a table of samples, no name is repeated."""
    is_repeated = len(set(firsts)) < len(firsts)
    shared = set(firsts) & set(seconds)
    has_shared_word = not all(map(NUMBER.fullmatch, shared))
    if heading is None:
        return is_repeated or has_shared_word or firsts[0] == seconds[0] or len(firsts) == 1
    return (is_repeated and bool(shared)) or (has_shared_word and not ID.fullmatch(heading))


def as_pairs(top: Top, place: str, is_declared: bool = False) -> PairLayout | None:
    """With `is_declared`, the first columns are taken for the ends whatever they look like."""
    if columns := own_pair_columns(top.header):
        return PairLayout(top, True, columns, True, top.guesses)
    rows = top.rows or [top.header]
    margin = _margin(rows)
    ends = _ends_by_heading(top.header)
    # A matrix may repeat its numbers, and have samples called isoA and isoB.
    second = ends[1] if ends else min(margin + 1, len(top.header) - 1)
    has_no_word = all(row[second] in BLANK_WORDS or NUMBER.fullmatch(row[second]) for row in rows)
    if has_no_word and not is_declared and as_matrix(top):
        return None
    if not ends:
        if len(top.header) < margin + 3:
            return None
        first, other, third = top.header[margin : margin + 3]
        if first and other and NUMBER.fullmatch(third):
            return _without_header(top, margin, place, is_declared)
        firsts, seconds = ([row[at] for row in rows] for at in (margin, margin + 1))
        if not (is_declared or _are_ends(firsts, seconds, first)):
            return None
        ends = [margin, margin + 1]
    numeric = [
        at
        for at, heading in enumerate(top.header)
        if heading and at not in ends and _are_numbers([row[at] for row in top.rows])
    ]
    return _with_header(top, ends, numeric, place) if numeric else None


def _with_header(top: Top, ends: list[int], numeric: list[int], place: str) -> PairLayout:
    keys = _keys(top.header)
    named = ([at for at in numeric if re.fullmatch(form, keys[at])] for form in _DISTANCE_HEADINGS)
    distances = next(filter(None, named), [])
    identities = [top.header[at] for at in numeric if _IDENTITY.fullmatch(keys[at])]
    if identities and not distances:
        raise identities_error(f"the column '{identities[0]}' holds", place)
    if len(choices := distances or numeric) > 1:
        headings = listing(top.header[at] for at in choices)
        problem = f"this list of pairs has several columns of numbers, {headings}"
        raise DataError(f"{problem}; name the one to use 'distance'", place)
    guess = f"took the distances from '{top.header[choices[0]]}'"
    columns = PairColumns(ends[0], ends[1], choices[0])
    return PairLayout(top, True, columns, bool(distances), (*top.guesses, guess))


def _without_header(top: Top, margin: int, place: str, is_declared: bool) -> PairLayout | None:
    """As snp-dists, mash and fastANI write them: two names, a number, and perhaps more."""
    columns = list(zip(top.header, *top.rows))[margin:]
    firsts, seconds, values, *others = (column for column in columns if any(column))
    is_mash = len(others) == 2 and all(map(_SHARED_HASHES.fullmatch, others[1]))
    if not (is_declared or is_mash):
        is_named = not others or not any(map(NUMBER.fullmatch, seconds))
        if not (is_named and _are_numbers(values) and _are_ends(firsts, seconds, None)):
            return None
    if len(others) == 2 and all(cell.isdigit() for column in others for cell in column):
        percentages = list(map(value_of, filter(NUMBER.fullmatch, values)))
        if 50 < min(percentages) <= max(percentages) <= 100:
            raise identities_error("this looks like fastANI's list, which holds", place)
    guesses = ("took the distances from the third column",) if others else ()
    ends = PairColumns(margin, margin + 1, margin + 2)
    return PairLayout(top, False, ends, is_mash, (*top.guesses, *guesses))


def column_key(name: str) -> str:
    """What a sample's name keeps as a column's heading: R turns 7-b into X7.b."""
    return re.sub(r"\W", ".", normalize("NFC", name.strip())).lower().removeprefix("x")


def _is_symmetric(rows: list[list[str]]) -> bool:
    """Whether the first rows could be those of a matrix: of distances, or of similarities."""
    size = min(len(rows), len(rows[0]), _SQUARE_SEEN)
    corner = [row[:size] for row in rows[:size]]
    is_square = len(rows) == len(rows[0])
    if len(rows) > len(rows[0]) or size < (2 if is_square else _FEWEST_TO_JUDGE):
        return False
    if not all(all(map(NUMBER.fullmatch, row)) for row in corner):
        return False
    values = [list(map(value_of, row)) for row in corner]
    diagonal = {round(values[at][at], 6) for at in range(size)}
    return diagonal in ({0}, {1}, {100}) and all(
        abs(values[row][column] - values[column][row]) <= ROUNDING * values[row][column]
        for row in range(size)
        for column in range(row)
    )


def _has_named_rows(headings: list[str], rows: list[list[str]], at: int) -> bool:
    """Whether this column repeats the headings of the others, with numbers beside it."""
    column_of = {
        column_key(name): index for index, name in enumerate(headings) if name and index != at
    }
    named = [row for row in rows if column_key(row[at]) in column_of]
    cells = [row[column] for row in named for column in list(column_of.values())[:_SQUARE_SEEN]]
    if 2 * len(named) <= len(rows) or not _are_numbers(cells):
        return False
    first = named[0][at]
    is_recased = first not in headings and first.lower() in map(str.lower, headings)
    if not is_recased and not all(column_key(row[at]).isdigit() for row in named):
        return True
    # Numbers, or letters in two cases, are as likely to head a table, which has no zero diagonal.
    if len({row[at] for row in named}) < max(len(rows), min(len(column_of), _FEWEST_TO_JUDGE)):
        return False
    diagonal = (row[column_of[column_key(row[at])]] for row in named)
    return all(cell in BLANK_WORDS or not cell.strip("0.,") for cell in diagonal)


def as_matrix(top: Top, is_declared: bool = False) -> MatrixLayout | None:
    """A matrix shows itself by its symmetry, or by rows named like its columns."""
    header, rows = top.header, top.rows
    if not rows:
        return None
    margin = _margin(rows)
    width = max(at for at, cell in enumerate(rows[0], 1) if cell)
    everything = [row[margin:width] for row in [header, *rows]]
    has_id_column = bool(ID.fullmatch(header[margin]))
    # These come first: with no header, a matrix's first row and column would pass for names.
    if _is_symmetric(everything):
        guess = "numbered its samples, which have no names"
        return MatrixLayout(top, None, None, (*top.guesses, guess))
    if not has_id_column and _is_symmetric([row[1:] for row in everything]):
        return MatrixLayout(top, None, margin, (*top.guesses, "named its columns by its rows"))
    # A triangle is no wider than its header, so only its first name shows that it has no corner.
    lacks_corner = header[0] and header[0] == rows[0][0] and header.count(header[0]) == 1
    if lacks_corner and _has_named_rows(["", *header], [[*row, ""] for row in rows], 0):
        return MatrixLayout(top, ["", *header], 0, top.guesses)
    keys = set(map(column_key, header))
    for at, cell in enumerate(rows[0]):
        may_be_name = cell and (at < 3 or not NUMBER.fullmatch(cell)) and column_key(cell) in keys
        if may_be_name and _has_named_rows(header, rows, at):
            return MatrixLayout(top, header, at, top.guesses)
    if not has_id_column and _is_symmetric(everything[1:]):
        return MatrixLayout(top, header, None, (*top.guesses, "named its rows by its header"))
    return MatrixLayout(top, header, margin, top.guesses) if is_declared else None
