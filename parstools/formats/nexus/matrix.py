"""The matrix of one DATA or CHARACTERS block."""

import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from parstools.errors import DataError
from parstools.formats.alignments.blocks import Block
from parstools.formats.alignments.rows import Rows, dimensions, numbered_lines, read_matrix
from parstools.formats.alignments.sequences import SequenceBuilder
from parstools.formats.nexus.format import Format
from parstools.formats.nexus.text import MATRIX_BLOCKS, Command, NexusBlock
from parstools.kernels.text.nexus import pass_sites, split
from parstools.model.names import NameIndex, fold

_TNT_SET = re.compile(rb"\[(\w[ ,]?\w(?:[ ,]?\w){0,8})\]")


def matrices(blocks: list[NexusBlock]) -> Iterator["Matrix"]:
    """Each with the TAXA block that it links to, or else the last before it."""
    taxa_blocks: list[NexusBlock] = []
    for block in blocks:
        if block.name == "taxa":
            taxa_blocks.append(block)
        elif block.name in MATRIX_BLOCKS and block.find("matrix"):
            linked = [each for each in taxa_blocks if fold(each.title) == fold(block.link("taxa"))]
            yield Matrix(block, (linked or taxa_blocks)[-1] if taxa_blocks else None)


class Matrix:
    """A MATRIX command, with what describes it."""

    def __init__(self, block: NexusBlock, taxa_block: NexusBlock | None) -> None:
        self.block = block
        self.command, *more = block.find("matrix")
        if more:
            raise DataError("a second MATRIX starts here; give it its own block", more[0].place)
        self.format = Format()
        for command in block.find("format"):
            self.format.update(command)
        naming: list[Command] = block.find("taxlabels")
        sizing = block.find("dimensions")
        if taxa_block:
            sizing = taxa_block.find("dimensions") + sizing
            if not naming and block.name != "data":  # a DATA block has taxa of its own
                naming = taxa_block.find("taxlabels")
        self.taxa = naming[-1].names() if naming else []
        sizes = dict(setting for command in sizing for setting in command.settings())
        if "nchar" not in sizes or not (self.taxa or "ntax" in sizes):
            message = "the matrix has no size; put 'DIMENSIONS NTAX=... NCHAR=...;' before it"
            raise DataError(message, self.command.place)
        taxon_count = sizes.get("ntax", str(len(self.taxa)))
        self.height, self.width = dimensions(taxon_count, sizes["nchar"], sizing[-1].place)
        self.row_labels: list[str] | None = None  # of the sites, once a transposed matrix is read

    def taxon_names(self) -> list[str]:
        """In the order by which taxa are numbered."""
        return self.taxa or self._rows().names

    def read(self, builder: SequenceBuilder) -> Block:
        form, rows = self.format, self._rows()
        cells = form.coded(rows, builder)
        if form.transpose:
            self.row_labels = rows.names if form.labels else None
            cells = np.ascontiguousarray(cells.T)
            rows = Rows(rows.file, self.taxa, [], [self.command.line] * self.height)
        if form.matchchar:
            matching = cells == ord(form.matchchar)
            if matching[0].any():
                message = f"'{rows.names[0]}' has the MATCHCHAR '{form.matchchar}'"
                raise DataError(f"{message}, but no row above it to match; mend it", rows.place(0))
            np.copyto(cells, cells[0].copy(), where=matching)
        return Block(rows, cells, form.partitions(self.width))

    def _rows(self) -> Rows:
        """As they are written: if the matrix is transposed, these are its sites."""
        try:
            return self._rows_in(self.command.body)
        except DataError:
            # A comment does not end a word, but people put one alone between a name and its row.
            if (spaced := self.command.spaced_body()) != self.command.body:
                with suppress(DataError):
                    return self._rows_in(spaced)
            if self._has_sets_in_comments():
                message = (
                    "the rows are short because [01] is a comment in NEXUS; write sets as {01}"
                )
                raise DataError(message, self.command.place) from None
            raise

    def _has_sets_in_comments(self) -> bool:
        text, count = _TNT_SET.subn(rb"{\1}", bytes(self.command.commented))
        try:
            return count > 0 and bool(self._rows_in(split(text, True)[0].tobytes()))
        except DataError:
            return False

    def _rows_in(self, text: bytes) -> Rows:
        form, file, line = self.format, self.command.file, self.command.line
        height, width = (self.width, self.height) if form.transpose else (self.height, self.width)
        if (form.transpose or not form.labels) and len(self.taxa) != self.height:
            message = f"this matrix does not name its taxa, so it needs {self.height} TAXLABELS"
            raise DataError(message, self.command.place)
        if form.labels:
            rows = read_matrix(text, file, line, height, width, form.interleave)
            if self.taxa and not form.transpose:
                self._name_as_declared(rows)
            return rows
        rows = Rows(file)
        if form.interleave:
            lines = list(numbered_lines(text, line))
            for row, (number, _) in enumerate(lines[:height]):
                rows.add("", b"".join(part for _, part in lines[row::height]), number)
        else:
            at, last = 0, len(text.rstrip())
            while at < last:
                end = pass_sites(text, at, width)[0]
                line += text.count(b"\n", at, end)
                rows.add("", text[at:end], line)
                at = end
        rows.check_height(height, self.command.place)
        rows.names = [str(site + 1) for site in range(height)] if form.transpose else self.taxa
        rows.check_width(width)
        return rows

    def _name_as_declared(self, rows: Rows) -> None:
        index = NameIndex(self.taxa, fold)
        numbers = {str(taxon + 1): taxon for taxon in range(len(self.taxa))}
        for row, name in enumerate(rows.names):
            if name in index.exact:
                continue
            if (taxon := index.find(name)) < 0 and (taxon := numbers.get(name, -1)) < 0:
                message = f"'{name}' is not among the TAXLABELS; spell it as they do"
                raise DataError(message, rows.place(row))
            rows.names[row] = self.taxa[taxon]
