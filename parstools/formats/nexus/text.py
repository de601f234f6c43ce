"""The syntax that all NEXUS blocks share: commands, comments and quoted words."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from parstools.errors import DataError
from parstools.formats.quoting import QUOTED, unquote
from parstools.formats.source import Source, decode
from parstools.kernels.text import nexus as kernel

MATRIX_BLOCKS = ("data", "characters")
SCRIPT_BLOCKS = ("paup", "mrbayes")
ASSUMPTION_BLOCKS = ("assumptions", "sets", *SCRIPT_BLOCKS)
_READ_BLOCKS = ("", "taxa", "trees", *MATRIX_BLOCKS, *ASSUMPTION_BLOCKS)
_ENDS_WITH_END = re.compile(rb"(?i)\n[ \t]*+end(?:block)?\s*+\Z")
_START = re.compile(rb"(?i)(?:\s|\xef\xbb\xbf|#\s?nexus(?:(?!begin).)*+)*+(\w*+)")
_NAME = re.compile(QUOTED + rb"|\S+")
_VALUE = QUOTED + rb"""|"[^"]*+"|\w++\s*+\([^)]*\)|\([^)]*\)|[^\s,]+|,"""
_SETTING = re.compile(rb"(\w++)(?:\s*+=\s*+(%s))?" % _VALUE)


class Command(NamedTuple):
    block: str  # in lower case, as is the name
    name: str
    body: bytes  # without comments, but with their size and their line ends
    commented: memoryview  # the same, as written
    file: str
    line: int

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"

    def text(self) -> str:
        return decode(self.body, self.place)

    def spaced_body(self) -> bytes:
        """The body, if a comment were to end a word."""
        return kernel.split(bytes(self.commented), False)[0].tobytes()

    def names(self) -> list[str]:
        place = self.place
        return [unquote(decode(word, place)) for word in _NAME.findall(self.body)]

    def settings(self) -> list[tuple[str, str]]:
        """Each key, in lower case, with its value, which is empty if it has none."""
        return [
            (key.decode().lower(), unquote(decode(value, self.place)))
            for key, value in _SETTING.findall(self.body)
        ]


class NexusBlock(NamedTuple):
    name: str  # in lower case
    commands: list[Command]  # from its BEGIN on

    def find(self, *names: str) -> list[Command]:
        return [command for command in self.commands if command.name in names]

    @property
    def title(self) -> str:
        """Empty if it has none. It only links blocks, so no byte of it need stop a file."""
        titles = self.find("title")
        return unquote(titles[-1].body.strip().decode(errors="replace")) if titles else ""

    def link(self, kind: str) -> str:
        """The title of the block of this kind that it says it is about, or an empty string."""
        titles = [linked_title(command.body, kind) for command in self.find("link")]
        return next(filter(None, titles), "")


def linked_title(text: bytes, kind: str) -> str:
    """From text such as CHARACTERS = 'my matrix'."""
    for key, value in _SETTING.findall(text):
        if key.decode().lower() == kind:
            return unquote(value.decode(errors="replace"))
    return ""


def in_blocks(found: Iterable[Command]) -> list[NexusBlock]:
    blocks: list[NexusBlock] = []
    for command in found:
        if command.name == "begin":
            blocks.append(NexusBlock(command.block, []))
        blocks[-1].commands.append(command)
    return blocks


def commands(source: Source) -> Iterator[Command]:
    """The commands inside blocks, BEGIN too, as the file streams by."""
    block, line, rest, tried = "", 1, b"", 0
    for piece in chain(source.pieces(b";"), [b""]):
        rest += piece
        if piece and len(rest) < 2 * tried:  # keeps an unclosed comment from being read over again
            continue
        array, ends = kernel.split(rest, True)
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
                if body.lstrip()[:5].lower() == b"begin":
                    raise DataError("END has no ';' before BEGIN; add one", source.place(line))
                block = ""
            elif block not in _READ_BLOCKS and _ENDS_WITH_END.search(body):
                block = ""  # MacClade 3 ends its own block's last command with no ';'
            elif name and block:
                written = memoryview(rest)[found.end() : end]
                yield Command(block, name, body, written, source.name, line)
            elif block in _READ_BLOCKS and (body.strip() or name):
                near = (name.encode() + body).strip()[:20].decode(errors="replace")
                raise DataError(_stray_text(near, block), source.place(line))
            line += body.count(b"\n")
            start = end + 1
        rest = rest[start:]
        tried = len(rest)
    # The mark shows whether a comment or a quote is still open.
    array, ends = kernel.split(rest + b"\n;", True)
    last = array[:-1].tobytes().strip(b" \t\n\x1a").lower()
    if not ends or last not in ((b"end", b"endblock") if block else (b"", b"#nexus")):
        lack = "no 'END;'" if ends else "an unclosed comment or quote"
        lack = "text outside any block" if ends and not block else lack
        line += rest[: len(rest) - len(rest.lstrip())].count(b"\n")
        raise DataError(f"the file ends with {lack}; it may be cut short", source.place(line))


def _stray_text(near: str, block: str) -> str:
    if block:
        return f"{near!r} is no command; remove it, or put it in [brackets]"
    # It may be an ordering, so taking it out is not the first advice.
    return f"{near!r} is outside any block; put it between a BEGIN and its END, or in [brackets]"
