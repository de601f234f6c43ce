"""The syntax that all NEXUS blocks share: commands, comments and quoted words."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from parstools.errors import DataError
from parstools.formats.quoting import unquote
from parstools.formats.source import Source, decode
from parstools.kernels.text import nexus as kernel

QUOTED = rb"""'(?:[^']|'')*+'|"[^"\n]*+\""""
MATRIX_BLOCKS = ("data", "characters")
_START = re.compile(rb"(?i)(?:\s|\xef\xbb\xbf|#\s?nexus(?:(?!begin).)*+)*+(\w*+)")
_NAME = re.compile(QUOTED + rb"|\S+")
_SETTING = re.compile(rb"(\w++)(?:\s*+=\s*+(%s|\w++\s*+\([^)]*\)|\([^)]*\)|[^\s,]+|,))?" % QUOTED)


class Command(NamedTuple):
    block: str  # in lower case, as is the name
    name: str
    body: bytes  # with blanks for comments
    commented: memoryview  # the same, as written
    file: str
    line: int

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"

    def text(self) -> str:
        return decode(self.body, self.place)

    def names(self) -> list[str]:
        return [unquote(decode(word, self.place)) for word in _NAME.findall(self.body)]

    def settings(self) -> list[tuple[str, str]]:
        """Each key, in lower case, with its value, which is empty if it has none."""
        return [
            (key.decode().lower(), unquote(decode(value, self.place)))
            for key, value in _SETTING.findall(self.body)
        ]


def commands(source: Source) -> Iterator[Command]:
    """The commands inside blocks, BEGIN too, as the file streams by."""
    block, line, rest, tried = "", 1, b"", 0
    for piece in chain(source.pieces(b";"), [b""]):
        rest += piece
        if piece and len(rest) < 2 * tried:  # keeps an unclosed comment from being read over again
            continue
        array, ends = kernel.split(rest)
        plain, start = memoryview(array), 0
        for end in ends:
            found = _START.match(plain, start, end)
            assert found
            name, body = bytes(found[1]).decode().lower(), bytes(plain[found.end() : end])
            line += rest.count(b"\n", start, found.end())
            if name == "begin":
                if block:
                    message = f"the {block.upper()} block has no END before this BEGIN; add one"
                    raise DataError(message, source.place(line))
                block = body.strip().decode(errors="replace").lower() or "nameless"
            if name in ("end", "endblock"):
                block = ""
            elif name and block:
                written = memoryview(rest)[found.end() : end]
                yield Command(block, name, body, written, source.name, line)
            elif body.strip() or name:
                near = (name.encode() + body).strip()[:20].decode(errors="replace")
                message = f"{near!r} is no command of a block; remove it, or put it in [brackets]"
                raise DataError(message, source.place(line))
            line += body.count(b"\n")
            start = end + 1
        rest = rest[start:]
        tried = len(rest)
    # The mark shows whether a comment or a quote is still open.
    array, ends = kernel.split(rest + b"\n;")
    last = array[:-1].tobytes().strip(b" \t\n\x1a").lower()
    if not ends or last not in ((b"end", b"endblock") if block else (b"", b"#nexus")):
        lack = "no 'END;'" if ends else "an unclosed comment or quote"
        lack = "text outside any block" if ends and not block else lack
        line += rest[: len(rest) - len(rest.lstrip())].count(b"\n")
        raise DataError(f"the file ends with {lack}; it may be cut short", source.place(line))
