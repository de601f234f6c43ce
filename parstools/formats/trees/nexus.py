"""NEXUS trees, as a stream: PAUP's, Mesquite's, MrBayes's and BEAST's."""

import re
from collections.abc import Callable, Iterator

import numpy as np

from parstools.errors import DataError
from parstools.formats.nexus_text import MATRIX_BLOCKS, QUOTED, Command, commands
from parstools.formats.quoting import unquote
from parstools.formats.source import Source, decode
from parstools.formats.trees import newick
from parstools.model.names import NameList
from parstools.model.tree import Tree

_TITLE = re.compile(rb"(?:%s|[^=])*+=" % QUOTED)
_EARLY_WEIGHT = re.compile(rb"(?i)\[\s*&W[\s=][^\]\n]*\]")
_ENTRY = re.compile(rb"(%s|[^\s,]++)\s++(%s|[^,\n]++)\s*+(?:,[\s,]*+|\Z)" % (QUOTED, QUOTED))
_UNKNOWN = -2


class _Translator:
    """Gives leaves their taxa's names. Inner labels, such as supports, stay as they are."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.names = NameList()
        self.taxa: list[str] = []
        self.data_block: list[Command] = []
        self.use_table({})

    def use_table(self, table: dict[str, str]) -> None:
        self.table = table
        self.declared = {*self.taxa, *table.values()}
        # By word: its number in `names` on a leaf, and on an inner node. The last serves for none.
        self.as_sample = self.as_label = np.full(1, -1, np.int32)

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
            from parstools.formats.alignments.nexus import Matrix

            self.taxa = Matrix(self.source.name, self.data_block).rows().names
            self.declared.update(self.taxa)
        if word in self.declared or not self.declared:
            return word
        if not 1 <= int(word) <= len(self.taxa):
            raise DataError(f"no taxon has the number {word}; add it to TRANSLATE", place)
        return self.taxa[int(word) - 1]

    def translate(self, nodes: newick.Nodes, place: str) -> newick.Nodes:
        words = nodes.names
        if (lacking := len(words) + 1 - len(self.as_sample)) > 0:
            more = np.full(max(lacking, len(self.as_sample)), _UNKNOWN, np.int32)
            self.as_sample = np.insert(self.as_sample, -1, more)
            self.as_label = np.insert(self.as_label, -1, more)
        samples = self._renumber(
            nodes.samples, self.as_sample, lambda word: self._taxon(words[word], place)
        )
        labels = nodes.labels
        if labels is not None:
            labels = self._renumber(labels, self.as_label, words.__getitem__)
        return newick.Nodes(samples, labels, self.names.names)

    def _renumber(
        self, words: np.ndarray, known: np.ndarray, name_of: Callable[[int], str]
    ) -> np.ndarray:
        numbers = known.take(words)
        if numbers.min() == _UNKNOWN:
            for word in words[numbers == _UNKNOWN].tolist():
                known[word] = self.names.id_of(name_of(word))
            numbers = known.take(words)
        return numbers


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
