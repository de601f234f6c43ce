"""Dates as people and databases write them, whole or partial.

General parsers, such as dateutil's, fill in what a partial date lacks and choose between day and
month anew for each date. Both would be silent misreadings here.
"""

import calendar
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from datetime import date
from typing import Literal, NamedTuple

from parstools.errors import DataError
from parstools.formats.tables.states import MISSING, plain
from parstools.model.metadata import Period

Order = Literal["dmy", "mdy"]
_ORDERS: dict[Order, str] = {"dmy": "day first", "mdy": "month first"}
_NO_DATE = re.compile(
    r"-|none|null|nat|unknown|missing(:.*)?|not (applicable|collected|provided|available|known)"
    r"|restricted access|xxxx(-xx){0,2}|0000-00-00"
)
_TIME = re.compile(r"[t ,]+\d\d?:\d\d(:\d\d([.,]\d+)?)? ?([ap]m)? ?(z|utc|gmt|[-+]\d\d(:?\d\d)?)?$")
_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    name[:length]: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for length in (3, 4, None)
}
_PARTS = {
    "Y": r"(?P<year>[12]\d(?:\d[\dx]|xx))",
    "E": r"(?P<year>[12]\d(?:\d[\dx]|xx)|\d\d)",  # a year at the end may lack its century
    "M": r"(?P<month>\d\d?|xx)",
    "N": r"(?P<month>[a-z]{3,9})\.?",
    "D": r"(?P<day>\d\d?|xx)(?:st|nd|rd|th)?",
    "_": r"(?:[-/.,] ?| )",
}
_FIRST_OF_1900S = 69  # as in POSIX


def _form(layout: str) -> re.Pattern[str]:
    return re.compile(re.sub("[YEMND_]", lambda part: _PARTS[part[0]], layout), re.ASCII)


# 2020.10 is not among them: it may be a fraction of a year.
_PLAIN_FORMS = list(map(_form, ["Y_M_D", "Y", "Y[-/]M", "M_Y", "Y_N_D", "Y_N", "N_Y", "N_D_E"]))
_PLAIN_FORMS += [_form("D_?N_?E"), _form(r"(?=\d{8}$)YMD")]
_ORDERED_FORMS = {"dmy": _form("D_M_E"), "mdy": _form("M_D_E")}
_MAY_START_WITH_YEAR = re.compile(r"\d\d-\d\d-\d\d")


def _period(year: str, month: str = "xx", day: str = "xx") -> Period:
    """Raises ValueError if there is no such date. What follows an unknown part is ignored."""
    if len(year) == 2:
        year = ("19" if int(year) >= _FIRST_OF_1900S else "20") + year
    if "x" in year or month in ("xx", "00"):
        first, last = int(year.replace("x", "0")), int(year.replace("x", "9"))
        return Period(date(first, 1, 1), date(last, 12, 31), year.upper())
    start = date(int(year), _MONTHS.get(month) or int(month), 1)
    if day in ("xx", "00"):
        end = start.replace(day=calendar.monthrange(start.year, start.month)[1])
        return Period(start, end, f"{start:%Y-%m}")
    whole = start.replace(day=int(day))
    return Period(whole, whole, whole.isoformat())


def _by_form(form: re.Pattern[str], text: str) -> Period | None:
    with suppress(ValueError):
        return _period(**found.groupdict()) if (found := form.fullmatch(text)) else None
    return None


def _bare(word: str) -> str:
    return _TIME.sub("", plain(word).lower()).removeprefix("'")


def is_missing(word: str) -> bool:
    return word in MISSING or bool(_NO_DATE.fullmatch(_bare(word)))


def readings(word: str) -> dict[Order, Period]:
    """What a word means under each order of day and month in which it is a date."""
    text = _bare(word)
    for form in _PLAIN_FORMS:
        if period := _by_form(form, text):
            return dict.fromkeys(_ORDERS, period)
    return {order: period for order in _ORDERS if (period := _by_form(_ORDERED_FORMS[order], text))}


class Column(NamedTuple):
    periods: dict[str, Period]  # by word; a missing date has none
    guess: str | None  # for the note


def read(
    rows: Mapping[str, int], others: Iterable[str], order: Order | None, place: Callable[[int], str]
) -> Column:
    """`rows` has the words to read, each with its first row, which `place` describes.

    `others` are the rest of the column, which serve only to show whether days come first.
    """
    found = {word: readings(word) for word in rows if not is_missing(word)}
    for word, meanings in found.items():
        if not meanings:
            is_serial = re.fullmatch(r"\d{5}([.,]\d+)?", word)
            remedy = "format the cells as dates" if is_serial else "write 2020-03-31, 2020-03 or NA"
            raise DataError(f"'{word}' is no date; {remedy}", place(rows[word]))
        if order is None and _MAY_START_WITH_YEAR.fullmatch(_bare(word)):
            problem = f"'{word}' may start or end with its year"
            remedy = "write years in full, or if they come last use --dates dmy|mdy"
            raise DataError(f"{problem}; {remedy}", place(rows[word]))
    # These are the words whose meaning depends on the order.
    ordered = [word for word, each in found.items() if each.get("dmy") != each.get("mdy")]
    guess = None
    if order is None and ordered:
        shown = _orders_shown(ordered) or _orders_shown(others)
        if len(shown) != 1:
            raise _order_error(shown, ordered[0], rows, place)
        ((order, word),) = shown.items()
        guess = f"read dates {_ORDERS[order]}, as in '{word}'"
    order = order or "dmy"
    for word in ordered:
        if order not in found[word]:
            message = f"'{word}' is no date with its {_ORDERS[order]}; mend it, or check --dates"
            raise DataError(message, place(rows[word]))
    return Column({word: each[order] for word, each in found.items()}, guess)


def _orders_shown(words: Iterable[str]) -> dict[Order, str]:
    """Each order that some word needs, with the first such word."""
    shown: dict[Order, str] = {}
    for word in words:
        if len(meanings := readings(word)) == 1:
            shown.setdefault(next(iter(meanings)), word)
    return shown


def _order_error(
    shown: dict[Order, str], unclear: str, rows: Mapping[str, int], place: Callable[[int], str]
) -> DataError:
    if shown and shown["dmy"] in rows:
        problem = f"'{shown['dmy']}' has its day first, but '{shown['mdy']}' its month"
        row = max(rows[word] for word in shown.values())
        return DataError(f"{problem}; write all dates in one way", place(row))
    problem = f"'{unclear}' may have its day or its month first, and the column does not show which"
    return DataError(f"{problem}; use --dates dmy|mdy", place(rows[unclear]))
