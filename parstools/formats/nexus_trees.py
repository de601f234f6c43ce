"""NEXUS trees, as a stream: PAUP's, Mesquite's, MrBayes's and BEAST's."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from parstools.errors import DataError
from parstools.formats import newick
from parstools.formats.nexus_text import MATRIX_BLOCKS, QUOTED, Command, commands
from parstools.formats.sites import unquote
from parstools.formats.source import Source, decode
from parstools.model.tree import Tree

_TITLE = re.compile(rb"(?:%s|[^=])*+=" % QUOTED)
_EARLY_WEIGHT = re.compile(rb"(?i)\[\s*&W[\s=][^\]\n]*\]")
_ENTRY = re.compile(rb"(%s|[^\s,]++)\s++(%s|[^,\n]++)\s*+(?:,[\s,]*+|\Z)" % (QUOTED, QUOTED))
_UNKNOWN = -2


class _Translator:
    """Gives leaves their taxa's names. Inner labels, such as supports, stay as they are."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.names: list[str] = []
        self.ids: dict[str, int] = {}
        self.taxa: list[str] = []
        self.data_block: list[Command] = []
        self.use_table({})

    def use_table(self, table: dict[str, str]) -> None:
        self.table = table
        self.declared = {*self.taxa, *table.values()}
        # Row label + 1 has that label's new number on an inner node, then on a leaf.
        self.known = np.full((1, 2), -1, np.int32)

    def texts(self) -> Iterator[bytes]:
        """Each tree's Newick, on its own line of the file. Tables change between them."""
        line = 1
        for command in commands(self.source):
            if command.name == "taxlabels":
                self.taxa = command.names()
            if command.block in MATRIX_BLOCKS:
                self.data_block.append(command)
            elif command.block != "trees":
                continue
            elif command.name == "begin":
                self.use_table({})
            elif command.name == "translate":
                self.use_table(_read_table(command))
            elif command.name in ("tree", "utree"):
                if not (title := _TITLE.match(command.body)):
                    raise DataError("the tree has no '=' after its name; add one", command.place)
                start = command.line + title[0].count(b"\n")
                weight = _EARLY_WEIGHT.search(command.commented[: title.end()])
                text = command.commented[title.end() :]
                yield b"".join([b"\n" * (start - line), weight[0] if weight else b"", text, b";"])
                line = command.line + command.body.count(b"\n")
            elif command.name not in ("title", "link", "blockid", "id", "properties"):
                message = f"'{command.name}' is no command of a TREES block; mend or remove it"
                raise DataError(message, command.place)

    def _taxon(self, word: str, place: str | None) -> str:
        if word in self.table or word in self.declared or not re.fullmatch("[0-9]{1,9}", word):
            return self.table.get(word, word)
        if not self.taxa and self.data_block:
            from parstools.formats.nexus import Matrix

            self.taxa = Matrix(self.source.name, self.data_block).rows().names
            self.declared.update(self.taxa)
        if word in self.declared or not self.declared:
            return word
        if not 1 <= int(word) <= len(self.taxa):
            raise DataError(f"no taxon has the number {word}; add it to TRANSLATE", place)
        return self.taxa[int(word) - 1]

    def translate(self, tree: Tree) -> Tree:
        if (lacking := len(tree.names) + 1 - len(self.known)) > 0:
            more = np.full((max(lacking, len(self.known)), 2), _UNKNOWN, np.int32)
            self.known = np.concatenate([self.known, more])
        cells = 2 * (tree.labels + 1) + (tree.child_counts == 0)
        known = self.known.reshape(-1)
        for cell in cells[known[cells] == _UNKNOWN].tolist():
            word = tree.names[cell // 2 - 1]
            name = self._taxon(word, tree.place) if cell % 2 else word
            known[cell] = self.ids.setdefault(name, len(self.names))
            if known[cell] == len(self.names):
                self.names.append(name)
        return replace(tree, labels=known[cells], names=self.names)


def _read_table(command: Command) -> dict[str, str]:
    table: dict[str, str] = {}
    text, at = command.body.strip(), 0
    while at < len(text):
        if not (entry := _ENTRY.match(text, at)):
            near = text[at : at + 20].decode(errors="replace")
            message = f"TRANSLATE needs a key, a name and a comma at {near!r}; mend it"
            raise DataError(message, command.place)
        key, name = (unquote(decode(word.strip(), command.place)) for word in entry.groups())
        if not name or table.setdefault(key, name) != name:
            raise DataError(f"TRANSLATE must give '{key}' just one name; mend it", command.place)
        at = entry.end()
    return table


def read(source: Source, symbolic: bool = False) -> Iterator[Tree]:
    translator = _Translator(source)
    return newick.parse(translator.texts(), source.name, symbolic, translator.translate)
