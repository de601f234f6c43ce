"""The comma of 1,234 and the point of 1.234, each of which may mark decimals or thousands."""

import re

from parstools.errors import DataError
from parstools.formats.source import Source
from parstools.formats.tables.cells import Block

_SEMICOLON = ord(";")
_THOUSANDS_POINT = rb'%s"?([1-9]\d{0,2}\.\d{3})(?="?[%s\n])'
_DECIMAL_POINT = re.compile(rb';"?(0\.\d+|\d+\.(\d\d?|\d{4,}))"?[;\n]')


class MarkWatch:
    """1,234 is about one only beside a number such as 0,5. Beside that, 1.234 is an error. So it
    is between semicolons, which go with decimal commas, unless a number such as 0.5 is there."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._has_decimal_comma = self._has_decimal_point = False
        self._comma_error: DataError | None = None
        self._point_error: DataError | None = None

    def see(self, block: Block, line: int) -> None:
        """The block starts on this `line`."""
        text = block.text
        self._has_decimal_comma |= block.commas.has_decimal
        if (at := block.commas.doubtful_at) >= 0 and not self._comma_error:
            stop = text.index(b",", at) + len(",000")
            self._comma_error = self._error("comma", text, at, stop, line)
        expects_commas = self._has_decimal_comma or (
            block.separator == _SEMICOLON and not self._has_decimal_point
        )
        if expects_commas and b"." in text:
            separator = re.escape(bytes([block.separator]))
            if found := re.search(_THOUSANDS_POINT % (separator, separator), text):
                self._point_error = self._error("point", text, *found.span(1), line)
            self._has_decimal_point |= bool(_DECIMAL_POINT.search(text))

    def _error(self, mark: str, text: bytes, start: int, stop: int, line: int) -> DataError:
        return DataError(
            f"the {mark} in {text[start:stop].decode()} may mark decimals or thousands; "
            "write numbers with no mark for thousands, and a point for decimals, between tabs",
            self._source.place(line + text.count(b"\n", 0, start)),
        )

    def check(self) -> None:
        if self._comma_error and not self._has_decimal_comma:
            raise self._comma_error
        if self._point_error and (self._has_decimal_comma or not self._has_decimal_point):
            raise self._point_error
