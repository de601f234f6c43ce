"""NEXUS trees, as a stream: PAUP's, Mesquite's, MrBayes's and BEAST's."""

import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from parstools.errors import DataError
from parstools.formats.nexus.text import (
    MATRIX_BLOCKS,
    Command,
    NexusBlock,
    commands,
    in_blocks,
    linked_title,
)
from parstools.formats.quoting import QUOTED, unquote
from parstools.formats.source import Source, decode
from parstools.formats.trees import newick
from parstools.model.names import NameIndex, NameList, fold
from parstools.model.tree import Tree

_TITLE = re.compile(rb"(?:%s|[^=])*+=" % QUOTED)
_EARLY_WEIGHT = re.compile(rb"(?i)\[\s*&W[\s=][^\]\n]*\]")
_ENTRY = re.compile(rb"(%s|[^\s,]++)\s++(%s|[^,\n]++)\s*+(?:,[\s,]*+|\Z)" % (QUOTED, QUOTED))
_UNKNOWN = -2


class _Translator:
    """Gives leaves their taxa's names. Inner labels, such as supports, stay as they are.

    NEXUS ignores case, and takes a blank for an underscore. So a taxon is spelled as its TAXA
    block or its matrix has it, or else as it first was.
    """

    def __init__(self, source: Source) -> None:
        self.source = source
        self.names = NameList()
        self.taxa: list[str] = []
        self.taxa_by_title: dict[str, list[str]] = {}
        self.data_commands: list[Command] = []  # of blocks that no TAXLABELS have spoken for
        self.spellings: dict[str, str] = {}  # each leaf's name so far, and how it is given out
        self.first_spellings: dict[str, str] = {}  # by folded name, from the second tree on
        self.use_table({})

    def use_table(self, table: dict[str, str]) -> None:
        self.table = table
        self.declared = self.taxa or list(dict.fromkeys(table.values()))
        self.declared_index = NameIndex(self.declared, fold)
        self.folded_table: dict[str, str] = {}  # filled if a leaf is no key as it stands
        # By word: its number in `names` on a leaf, and on an inner node. The last serves for none.
        self.as_sample = self.as_label = np.full(1, -1, np.int32)

    def texts(self) -> Iterator[bytes]:
        """Each tree's Newick, on its own line of the file. Tables change between them."""
        line = 1
        for command in self._tree_commands():
            if not (title := _TITLE.match(command.body)):
                raise DataError("the tree has no '=' after its name; add one", command.place)
            start = command.line + title[0].count(b"\n")
            weight = _EARLY_WEIGHT.search(command.commented[: title.end()])
            text = command.commented[title.end() :]
            yield b"".join([b"\n" * (start - line), weight[0] if weight else b"", text, b";"])
            line = command.line + command.body.count(b"\n")

    def _tree_commands(self) -> Iterator[Command]:
        """The other commands are obeyed on the way."""
        taxa_title = ""
        for command in commands(self.source):
            if command.block == "trees" and command.name in ("tree", "utree"):
                yield command
            elif command.block == "trees":
                self._obey(command)
            elif command.block == "taxa" and command.name == "title":
                taxa_title = fold(NexusBlock("taxa", [command]).title)
            elif command.name == "taxlabels":
                self.taxa = self.taxa_by_title[taxa_title] = command.names()
            elif command.block in MATRIX_BLOCKS and not self.taxa:
                self.data_commands.append(command)

    def _obey(self, command: Command) -> None:
        if command.name == "begin":
            if self.data_commands and not self.taxa:
                with suppress(DataError):  # trees with names can do without their matrix
                    self.taxa = self._matrix_taxa()
                    self.data_commands = []
            self.use_table({})
        elif command.name == "translate":
            self.use_table(read_table(command))
        elif command.name == "link":
            if title := linked_title(command.body, "taxa"):
                self.taxa = self.taxa_by_title.get(fold(title), self.taxa)
                self.use_table(self.table)
        elif command.name not in ("title", "blockid", "id", "properties"):
            message = f"'{command.name}' is no command of a TREES block; mend or remove it"
            raise DataError(message, command.place)

    def _matrix_taxa(self) -> list[str]:
        from parstools.formats.nexus.matrix import matrices

        found = matrices(in_blocks(self.data_commands))
        return list(dict.fromkeys(name for matrix in found for name in matrix.taxon_names()))

    def _taxon(self, word: str, place: str) -> str:
        if word in self.table:
            return self._as_declared(self.table[word])
        if self.table and not self.folded_table:
            self.folded_table = {fold(name): name for name in self.table.values()}
            self.folded_table |= {fold(key): name for key, name in self.table.items()}
        if fold(word) in self.folded_table:
            return self._as_declared(self.folded_table[fold(word)])
        if not re.fullmatch("[0-9]{1,9}", word):
            return self._as_declared(word)
        if self.data_commands and not self.taxa:
            self._matrix_taxa()  # which says what is wrong with the matrix
        if not self.declared:
            return word
        if not 1 <= int(word) <= len(self.taxa):
            raise DataError(f"no taxon has the number {word}; add it to TRANSLATE", place)
        return self.taxa[int(word) - 1]

    def _as_declared(self, name: str) -> str:
        taxon = self.declared_index.find(name)
        return self.declared[taxon] if taxon >= 0 else name

    def _leaf_names(self, words: list[str], place: str) -> list[str]:
        """Of all of a tree's leaves. Names that it or the file tells apart by case stay apart."""
        declared = self.declared_index.exact
        taxa = [
            name if (name := self.table.get(word, word)) in declared else self._taxon(word, place)
            for word in words
        ]
        if not self.spellings:
            self.spellings = dict(zip(taxa, taxa))
            return taxa
        if not self.first_spellings:
            self.first_spellings = {fold(name): name for name in reversed(self.spellings)}
        in_tree = set(taxa)
        for name in taxa:
            if name not in self.spellings:
                first = self.first_spellings.setdefault(fold(name), name)
                is_another = first in in_tree or (first in declared and name in declared)
                self.spellings[name] = name if is_another else first
        return [self.spellings[name] for name in taxa]

    def translate(self, nodes: newick.Nodes, place: str) -> newick.Nodes:
        words = nodes.names
        if (lacking := len(words) + 1 - len(self.as_sample)) > 0:
            more = np.full(max(lacking, len(self.as_sample)), _UNKNOWN, np.int32)
            self.as_sample = np.insert(self.as_sample, -1, more)
            self.as_label = np.insert(self.as_label, -1, more)
        samples, labels = self.as_sample.take(nodes.samples), nodes.labels
        if samples.min() == _UNKNOWN:
            leaves = nodes.samples[nodes.samples >= 0]
            names = self._leaf_names([words[word] for word in leaves.tolist()], place)
            self.as_sample[leaves] = list(map(self.names.id_of, names))
            samples = self.as_sample.take(nodes.samples)
        if labels is not None:
            for word in labels[self.as_label.take(labels) == _UNKNOWN].tolist():
                self.as_label[word] = self.names.id_of(words[word])
            labels = self.as_label.take(labels)
        return newick.Nodes(samples, labels, self.names.names)


def read_table(command: Command) -> dict[str, str]:
    table: dict[str, str] = {}
    text, at, place = command.body.strip(), 0, command.place
    while at < len(text):
        if not (entry := _ENTRY.match(text, at)):
            near = text[at : at + 20].decode(errors="replace")
            message = f"TRANSLATE needs a key, a name and a comma at {near!r}; mend it"
            raise DataError(message, command.place)
        key, name = unquote(decode(entry[1], place)), unquote(decode(entry[2].strip(), place))
        if not name or table.setdefault(key, name) != name:
            raise DataError(f"TRANSLATE must give '{key}' just one name; mend it", command.place)
        at = entry.end()
    return table


def read(source: Source, symbolic: bool = False) -> Iterator[Tree]:
    translator = _Translator(source)
    return newick.parse(translator.texts(), source.name, symbolic, translator.translate)
