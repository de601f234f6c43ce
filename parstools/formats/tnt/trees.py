"""TNT's trees: tread (a (b c))*(b (a c)); with taxa by name, or by number from 0."""

import re
from collections.abc import Iterator

import numpy as np

from parstools.errors import DataError, RepeatedLeaf
from parstools.formats.source import Source, decode
from parstools.formats.tnt.text import Command, commands, without_taxonomy
from parstools.formats.tnt.xread import DataType, Xread, shows_matrix
from parstools.model.names import NameIndex, NameList, fold
from parstools.model.tree import NONE, Tree

_TOKEN = re.compile(r"[()]|=[^\s(),]*|[^\s(),=]+")
_NUMBER = re.compile(r"[0-9]{1,9}")


def read(source: Source, symbolic: bool = False) -> Iterator[Tree]:
    """These trees have no lengths, whatever `symbolic` says."""
    names, taxa, count = NameList(), [], 0
    for command in commands(source):
        if command.name == "xread" and not shows_matrix(command):
            rows = Xread(command, DataType()).rows
            taxa = list(dict.fromkeys(name for block in rows for name in block.names))
        elif command.name == "tread":
            index = NameIndex(taxa, fold)
            for text, place in _texts(command):
                parent, words, leaves = _parse(text, place)
                spellings = [words[leaf] for leaf in leaves]
                if not count and not taxa and all(map(_NUMBER.fullmatch, spellings)):
                    source.note("no xread names the taxa, so they go by their numbers, from 0")
                for leaf, name in zip(leaves, _taxon_names(spellings, taxa, index, place)):
                    words[leaf] = name
                count += 1
                yield _tree(parent, words, names, place)
    if not count:
        raise DataError("holds no tree in a tread command", source.name)


def _texts(command: Command) -> Iterator[tuple[str, str]]:
    """Each tree's text, and its place."""
    line = command.line
    for text in decode(command.body, command.place).split("*"):
        if text.strip():
            blank_lines = text[: len(text) - len(text.lstrip())].count("\n")
            yield text, f"{command.file}:{line + blank_lines}"
        line += text.count("\n")


def _parse(text: str, place: str) -> tuple[list[int], list[str], list[int]]:
    """Each node's parent and its text, children first; and which nodes are leaves."""
    parent: list[int] = []
    words: list[str] = []
    leaves: list[int] = []
    open_groups: list[list[int]] = [[]]  # the first is for the root
    for token in _TOKEN.findall(text):
        if token == "(":
            open_groups.append([])
            continue
        if token[0] == "=":  # a tag, such as a support, for the node before it
            if words and not words[-1]:
                words[-1] = token[1:]
            continue
        node = len(parent)
        if token != ")":
            leaves.append(node)
        elif len(open_groups) == 1 or not open_groups[-1]:
            raise DataError("a ')' closes no group of taxa; mend the tree's brackets", place)
        else:
            for child in open_groups.pop():
                parent[child] = node
        parent.append(-1)
        words.append("" if token == ")" else token)
        open_groups[-1].append(node)
    if len(open_groups) > 1 or len(open_groups[0]) != 1:
        message = "the brackets do not make one tree; mend them, or put a '*' between trees"
        raise DataError(message, place)
    return parent, words, leaves


def _taxon_names(words: list[str], taxa: list[str], index: NameIndex, place: str) -> list[str]:
    if not taxa:
        names = list(map(without_taxonomy, words))
        return names if len(set(names)) == len(set(words)) else words
    found = [max(index.find(word), index.find(without_taxonomy(word))) for word in words]
    if min(found) >= 0:  # names first, since they may be numbers themselves
        return [taxa[taxon] for taxon in found]
    names = []
    for word, taxon in zip(words, found):
        number = int(word) if _NUMBER.fullmatch(word) else taxon
        if not 0 <= number < len(taxa):
            message = f"the xread has no taxon '{word}'; give a name, or a number from 0"
            raise DataError(message, place)
        names.append(taxa[number])
    return names


def _tree(parent: list[int], words: list[str], names: NameList, place: str) -> Tree:
    name_ids = np.array([names.id_of(word) if word else NONE for word in words], np.int32)
    lengths = np.full(len(parent), np.nan)
    try:
        tree = Tree.from_name_ids(np.array(parent, np.int32), lengths, name_ids, names.names)
    except RepeatedLeaf as error:
        message = f"the leaf '{names.names[error.sample]}' is repeated; remove one"
        raise DataError(message, place) from None
    tree.place = place
    return tree
