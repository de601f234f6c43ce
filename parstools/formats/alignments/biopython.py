"""Alignments that Biopython parses."""

import io
import re
from itertools import islice

from parstools.errors import DataError


class _Text(io.StringIO):
    """After a Clustal header with no rows, Biopython would read on past the end for ever."""

    reads_past_end = 0

    def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
        if not (line := super().readline(size)):
            self.reads_past_end += 1
            if self.reads_past_end > 10:
                raise ValueError("a header has no rows after it")
        return line


def parse(text: str, name: str, file: str) -> tuple[list[str], list[bytes]]:
    """The names and rows of the one alignment in `text`. Biopython calls its format `name`."""
    from Bio import AlignIO

    try:
        alignments = list(islice(AlignIO.parse(_Text(text.lstrip()), name), 2))
    except Exception as error:  # bad text also trips its assertions and indexing
        cause = " ".join(str(error).split())[:120] or "its rows do not line up"
        message = f"is not valid {name.title()} ({cause}); mend it, or check that it is whole"
        raise DataError(message, file) from None
    if len(alignments) > 1:
        raise DataError("holds several alignments; give each a file of its own", file)
    if not alignments or not len(alignments[0]):
        raise DataError("holds no sequence", file)
    return [row.id for row in alignments[0]], [bytes(row.seq) for row in alignments[0]]


def first_lines(names: list[str], text: str) -> list[int]:
    """The line on which each row starts, which Biopython does not keep."""
    lines: list[int] = []
    for line, found in enumerate(re.finditer(r"(?m)^[ \t]*(\S*)", text), 1):
        if found[1] == names[len(lines)]:
            lines.append(line)
            if len(lines) == len(names):
                break
    return lines + [1] * (len(names) - len(lines))
