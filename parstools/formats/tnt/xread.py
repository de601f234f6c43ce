"""TNT's matrix: the xread command, whole or in blocks, and the kinds of data in it."""

import re
from typing import NamedTuple

import numpy as np

from parstools.errors import DataError
from parstools.formats.alignments.blocks import Block, Partition
from parstools.formats.alignments.rows import (
    Rows,
    dimensions,
    numbered_lines,
    one_row_a_line,
    read_matrix,
    site_count,
)
from parstools.formats.alignments.sequences import SequenceBuilder
from parstools.formats.tnt.text import Command, without_taxonomy
from parstools.model.alphabet import Kind

_SIZES = re.compile(rb"\s*+(\d++)\s++(\d++)")
_BLOCK = re.compile(rb"(?m)^[ \t]*+&[ \t]*+(?:\[([^\]\n]*+)\])?")


class DataType(NamedTuple):
    """What nstates, or a block's tag, says of the data."""

    kind: Kind | None = None
    gap_is_state: bool = False

    def after(self, words: bytes, place: str) -> "DataType":
        kind, gap_is_state = self
        for word in words.decode(errors="replace").lower().split():
            if word == "dna":
                kind = "dna"
            elif word.startswith("prot"):
                kind = "protein"
            elif word.startswith("num") or word.isdigit():
                kind = "discrete"
            elif word in ("gaps", "nogaps"):
                gap_is_state = word == "gaps"
            elif word not in ("*", "stand", "standard"):
                message = f"data marked '{word}' is not read; it must be numeric, dna or proteins"
                raise DataError(message, place)
        return DataType(kind, gap_is_state)


def shows_matrix(command: Command) -> bool:
    """With a mark or nothing after it, xread prints the matrix that it has."""
    return not command.body.strip(b" \t\n-*!=/[]")


class Xread:
    """The rows of each block, checked against the header's number of characters."""

    def __init__(self, command: Command, default: DataType) -> None:
        file, place = command.file, command.place
        if not (sizes := _SIZES.match(command.body)):
            raise DataError("xread needs the numbers of characters and of taxa; add them", place)
        self.height, width = dimensions(sizes[2].decode(), sizes[1].decode(), place)
        self.place = place
        line, body = command.line + sizes[0].count(b"\n"), command.body[sizes.end() :]
        first, *tagged = _BLOCK.split(body) if b"&" in body else [body]
        self.types: list[DataType] = []
        self.rows: list[Rows] = []
        if not tagged:
            self.types, self.rows = [default], [read_matrix(first, file, line, self.height, width)]
        for tag, text in zip([None, *tagged[::2]], [first, *tagged[1::2]] if tagged else []):
            rows = one_row_a_line(list(numbered_lines(text, line)), file)
            if rows.names:
                rows.check_width(site_count(rows.texts[0]), "the block's first row has")
                if not site_count(rows.texts[0]):
                    raise DataError("the block has no characters; remove it", rows.place(0))
                self.types.append(default.after(tag or b"", f"{file}:{line}"))
                self.rows.append(rows)
            line += text.count(b"\n")
        if (total := sum(site_count(rows.texts[0]) for rows in self.rows)) != width:
            message = f"the blocks have {total} sites, but the header says {width}"
            raise DataError(f"{message}; mend one of them, or check that the file is whole", place)
        self.classified = self._drop_taxonomy()

    def _drop_taxonomy(self) -> dict[str, str]:
        """Returns each name by its spelling with a taxonomy. Names that it tells apart keep it."""
        classified: dict[str, str] = {}
        clashing: set[str] = set()
        for rows in self.rows:
            spelling_of: dict[str, str] = {}
            for spelling in rows.names:
                name = without_taxonomy(spelling)
                if spelling_of.setdefault(name, spelling) != spelling:
                    clashing.add(name)
                if name != spelling:
                    classified[spelling] = name
        classified = {full: name for full, name in classified.items() if name not in clashing}
        for rows in self.rows:
            rows.names = [classified.get(spelling, spelling) for spelling in rows.names]
        return classified

    def blocks(self, builder: SequenceBuilder) -> list[Block]:
        is_mixed = len({own.kind for own in self.types}) > 1
        blocks = []
        for own, rows in zip(self.types, self.rows):
            if not builder.policy.literal:
                rows.texts = [text.upper() for text in rows.texts]
            cells = rows.coded(builder)
            kind = own.kind or ("discrete" if is_mixed else None)
            blocks.append(Block(rows, cells, [Partition(np.arange(cells.shape[1]), kind)]))
        return blocks
