"""Alignments that Biopython parses."""

import io
from itertools import islice

from parstools.errors import DataError
from parstools.formats.sequences import SequenceBuilder


class _Text(io.StringIO):
    """After a Clustal header with no rows, Biopython would read on past the end for ever."""

    reads_past_end = 0

    def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
        if not (line := super().readline(size)):
            self.reads_past_end += 1
            if self.reads_past_end > 10:
                raise ValueError("a header has no rows after it")
        return line


def read(text: str, name: str, file: str, builder: SequenceBuilder) -> None:
    """Add the one alignment in `text`, which is in the format that Biopython calls `name`."""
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
        return
    names = [record.id for record in alignments[0]]
    lines: list[int] = []
    for line, words in enumerate(io.StringIO(text), 1):
        if words.split(None, 1)[:1] == [names[len(lines)]]:
            lines.append(line)
            if len(lines) == len(names):
                break
    lines += [1] * (len(names) - len(lines))
    builder.add_rows(names, [bytes(record.seq) for record in alignments[0]], lines)
