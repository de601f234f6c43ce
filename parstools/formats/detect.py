"""Tell a format from the start of its text."""

import csv
import re
from itertools import islice
from weakref import WeakKeyDictionary

from parstools.errors import DataError
from parstools.formats import signatures
from parstools.formats.source import Source

_PAIR_HEADERS = ({"id1", "id2"}, {"sequence_1", "sequence_2"})
_NUMBER = re.compile(r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?")
_ROWS_SEEN, _TITLE_ROWS = 40, 10
_formats: WeakKeyDictionary[Source, str] = WeakKeyDictionary()


def format_of(source: Source) -> str:
    if source not in _formats:
        _formats[source] = source.declared_format or _from_content(source)
    return _formats[source]


def _from_content(source: Source) -> str:
    if found := signatures.sure_format(source):
        return found
    while source.head.count(b"\n") < 3 and signatures.look_further(source):
        pass
    lines = _first_lines(source.head)
    delimiters = [mark for mark in "\t,; " if any(mark in line for line in lines)]
    for delimiter in delimiters:
        rows = [row for line in lines if any(row := _cells(line, delimiter))]
        for header in range(min(len(rows), _TITLE_ROWS)):
            if _is_pair_list(rows[header:], header == 0):
                return "pairs"
            if _is_square(rows[header], rows[header + 1 :]):
                return "matrix"
            if not _may_be_title(rows[header], rows[-1], delimiter):
                break
    if found := signatures.likely_format(source):
        return found
    if set(delimiters) - {" "}:
        return "table"
    raise DataError("the format is not one that parstools reads; see parstools(7)", source.name)


def _first_lines(head: bytes) -> list[str]:
    found = islice(re.finditer(rb"(?m)^.*\S.*$", head), _ROWS_SEEN)
    return [line[0].decode(errors="replace") for line in found]


def _cells(line: str, delimiter: str) -> list[str]:
    if '"' not in line:
        return line.split(delimiter) if delimiter != " " else line.split()
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return []


def _may_be_title(row: list[str], later: list[str], delimiter: str) -> bool:
    return delimiter != " " and sum(map(bool, row)) <= min(len(later) - 1, 2)


def _is_pair_list(rows: list[list[str]], may_lack_header: bool) -> bool:
    if any(header <= {cell.strip().lower() for cell in rows[0]} for header in _PAIR_HEADERS):
        return True
    whole = rows[: max(len(rows) - 1, 1)]  # the last may be cut
    if not may_lack_header or any(len(row) != 3 or not _NUMBER.fullmatch(row[2]) for row in whole):
        return False
    # In snp-dists' molten list, names recur. A table has each once, and seldom a number for
    # its last column's name.
    firsts = [row[0] for row in rows]
    worded = [row[1] for row in rows if row[1:] and not _NUMBER.fullmatch(row[1])]
    recurring = len(set(firsts)) < len(firsts) or not set(firsts).isdisjoint(worded)
    return recurring or rows[0][0] == rows[0][1] or len(rows) == 1


def column_key(name: str) -> str:
    """What a sample's name keeps as a column's heading: R turns 7-b into X7.b."""
    return re.sub(r"\W", ".", name.strip()).lower().removeprefix("x")


def _is_square(header: list[str], rows: list[list[str]]) -> bool:
    """Whether the rows' names repeat the header's, and numbers follow them."""

    key = column_key
    if not rows or len(header) < 2:
        return False
    margin = next((index for index, cell in enumerate(rows[0]) if cell), 0)
    if rows[0][margin:] and _NUMBER.fullmatch(rows[0][margin].strip()):
        # The names may have been moved from the first column.
        words = (
            at
            for at, cell in enumerate(rows[0])
            if cell.strip() and not _NUMBER.fullmatch(cell.strip())
        )
        if (at := next(words, None)) is not None and key(rows[0][at]) in map(key, header):
            rows = [[row[at], *row[:at], *row[at + 1 :]] for row in rows if len(row) > at]
            header, margin = ["", *header[:at], *header[at + 1 :]], 0
    rows = [row[margin:] for row in rows if len(row) > margin]
    name = rows[0][0].strip()
    if len(header) > 1000 and name.lower() not in "\t".join(header).lower():
        return False  # spares a wide table the search below
    columns = {key(cell): index for index, cell in enumerate(header) if cell}
    named = [row for row in rows if key(row[0]) in columns]
    cells = [cell.strip() for row in named for cell in row[1:20] if cell.strip()]
    numbers = sum(1 for cell in cells if _NUMBER.fullmatch(cell))
    if 2 * len(named) <= len(rows) or 2 * numbers < len(cells) or not numbers:
        return False
    recased = name not in header and name.lower() in map(str.lower, header)
    if not recased and not all(key(row[0]).isdigit() for row in named):
        return True
    # Numbers, or letters in two cases, are as likely to head a table, which has no zero diagonal.
    shift = max(map(len, rows)) - len(header)
    diagonal = ["".join(row[columns[key(row[0])] + shift :][:1]) for row in named]
    return len(named) == len(rows) and not "".join(diagonal).strip("0., ")
