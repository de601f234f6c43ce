"""The first sheet of a workbook, as tab-separated text, so that it is read like any other table."""

import datetime
import io
from typing import NamedTuple

from parstools.errors import DataError
from parstools.formats.tables import tsv


class FirstSheet(NamedTuple):
    text: bytes
    names: list[str]  # of all the sheets


def _cell(value: object) -> str:
    """As a spreadsheet would export it, but with every digit, and dates as 2020-03-31."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    return tsv.cell(value if isinstance(value, float | str) else str(value))


def first_sheet(content: bytes, place: str) -> FirstSheet:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python(skip_empty_area=False)
    except CalamineError as error:
        message = f"is no workbook that can be read ({error}); save it as .xlsx or as text"
        raise DataError(message, place) from None
    lines = (
        "\t".join(_cell(v.strip() if isinstance(v, str) else v) for v in row) + "\n" for row in rows
    )
    return FirstSheet("".join(lines).encode(), book.sheet_names)
