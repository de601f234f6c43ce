"""Newick: streams of trees, as programs write them and as people type them."""

import re
from array import array
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from parstools.errors import DataError, RepeatedLeaf, RepeatedName, counted
from parstools.formats.quoting import quote_names, unquote
from parstools.formats.source import Source, decode
from parstools.kernels.text import newick as kernel
from parstools.kernels.text import newick_writer
from parstools.kernels.text.names import NameTable
from parstools.kernels.text.numbers import from_text, to_text
from parstools.kernels.text.supports import read_measures
from parstools.model.names import packed
from parstools.model.tree import NONE, Tree

_WEIGHT = re.compile(rb"\[\s*&W[\s=]+([^\]/]*)(?:/([^\]]*))?\]", re.IGNORECASE)
_PHYLIP_WEIGHT = re.compile(rb"\)\s*\[(\d\.\d+)\]\s*$")
_LIMIT = re.compile(rb"\[&max=([^\]]*)\]")
_ROOTING = re.compile(rb"\[\s*&([RU])\s*\]", re.IGNORECASE)
_SUPPORT = re.compile(rb"\[&support=([\d./e+inf-]++)\]")
_HAS_COMMENT = re.compile(rb"(?:[^'\[]++|'[^']*+'|%s)*+\[" % _SUPPORT.pattern.replace(b"(", b"(?:"))
_ROOT_MARKS = {True: "[&R] ", False: "[&U] ", None: ""}
_COUNTS = re.compile(rb"\s*+(?:\d++[ \t]++(?=\d))?(\d{1,18}+)[ \t]*+\n(?=\s*+[(\[])")
_WIDE_BLANKS = re.compile("\u00a0|\ufeff".encode())
NEEDS_QUOTES = re.compile(r"""[\s()\[\]{}':;,="\\\x00-\x1f]|^[#>]|\ufeff""")
_MOST_REPARSED_BYTES = 1 << 22
_SAMPLED_BYTES = 2000  # of the first tree, for decimal commas
_LONGEST_ENDING = 32  # where PHYLIP writes a weight
_PROBLEMS = {
    "unexpected": "unexpected text at {near}; is a ',' or ';' missing, or a name's quotes?",
    "nameless": "a leaf has no name, before {near}; give it one",
    "bad length": "the branch length at {near} is no number; quote a name that holds ':'",
    "unclosed": "unclosed bracket: {open} still open at the tree's ';'",
    "unopened": "no bracket is open at {near}; is a '(' missing?",
}


def read(source: Source, symbolic: bool = False) -> Iterator[Tree]:
    """With `symbolic`, a branch length may be a word such as T1."""
    if counts := _COUNTS.match(source.head):
        return _read_counted(source, counts, symbolic)
    return parse(source.pieces(b";"), source.name, symbolic)


def _read_counted(source: Source, counts: re.Match[bytes], symbolic: bool) -> Iterator[Tree]:
    """After a line with the number of trees. PAML puts that of the taxa before it."""
    pieces = source.pieces(b";")
    first = b"\n" * counts[0].count(b"\n") + next(pieces)[counts.end() :]
    found = 0
    for tree in parse(chain([first], pieces), source.name, symbolic):
        found += 1
        yield tree
    if found != int(counts[1]):
        message = f"holds {counted(found, 'tree')}, but its first line says {int(counts[1])}"
        raise DataError(f"{message}; mend one, or check that the file is whole", source.name)


class Nodes(NamedTuple):
    """The text on a tree's nodes, as the columns of a Tree."""

    samples: np.ndarray
    labels: np.ndarray | None
    names: list[str]


Translator = Callable[[Nodes, str], Nodes]  # is also given the tree's place


def parse(
    pieces: Iterable[bytes], name: str, symbolic: bool = False, translate: Translator | None = None
) -> Iterator[Tree]:
    """The trees in the text of the file `name`. They share one list of names."""
    reader = _Reader(name, symbolic, translate)
    unfinished_size = 0
    for piece in chain(pieces, [b""]):
        reader.text += piece
        # After an unclosed comment, a long text is parsed again only once it has doubled.
        is_waiting = piece and _MOST_REPARSED_BYTES < len(reader.text) < 2 * unfinished_size
        if reader.text and not is_waiting:
            yield from reader.whole_trees()
            unfinished_size = len(reader.text)
    reader.check_end()


class _Reader:
    def __init__(self, name: str, symbolic: bool, translate: Translator | None) -> None:
        self.name = name
        self.symbolic = symbolic
        self.translate = translate
        self.words = NameTable(partial(_name_of, name))
        self.text = b""  # what is not yet parsed
        self.count = 0  # of trees so far
        self._line, self._line_offset = 1, 0
        self._open_brackets = 0

    def _place_at(self, offset: int) -> str:
        """The file and line of a place in `text`. Places must be asked for in rising order."""
        self._line += self.text.count(b"\n", self._line_offset, offset)
        self._line_offset = offset
        return f"{self.name}:{self._line}"

    def whole_trees(self) -> Iterator[Tree]:
        """Take them off the start of `text`."""
        text = self.text
        parser = kernel.Parser(text, self.symbolic)
        reason = parser.run()
        parent, lengths = np.asarray(parser.parent), np.asarray(parser.lengths)
        name_ids = self.words.intern(text, parser.label_spans[: parser.node_count])
        is_leaf = np.asarray(parser.is_leaf[: parser.node_count])
        samples, labels = np.where(is_leaf, name_ids, NONE), np.where(is_leaf, NONE, name_ids)
        has_labels = labels.max(initial=NONE) >= 0
        node_start, has_bracket = 0, b"[" in text
        supports = _supports(text, parser) if has_bracket else None
        spans = parser.trees.base[: parser.tree_count].tolist()
        for node_stop, start, first_node, semicolon in spans:
            own, node_start = slice(node_start, node_stop), node_stop
            place = self._place_at(first_node)
            self.count += 1
            if self.count == 1:
                _check_decimal_marks(text[first_node : semicolon + 1][:_SAMPLED_BYTES], place)
            nodes = Nodes(samples[own], labels[own] if has_labels else None, self.words.names)
            tree = self._tree(parent[own], lengths[own], nodes, place)
            ending = text[max(semicolon - _LONGEST_ENDING, first_node) : semicolon]
            may_have_comment = first_node - start > len("[]") or b"]" in ending
            if may_have_comment:
                _read_comments(tree, text[start:first_node], ending)
            if supports is not None and not np.isnan(supports[own, 0]).all():
                tree.supports = supports[own]
            if has_bracket:
                inner_stop = text.rfind(b")", first_node, semicolon)
                tree.has_comments = bool(_HAS_COMMENT.match(text, first_node, inner_stop))
            if self.symbolic:
                words = enumerate(parser.length_spans.base[own].tolist())
                tree.length_names = {
                    node: decode(text[start:stop], place) for node, (start, stop) in words if stop
                }
            yield tree
        if reason != "more":
            near = repr(text[parser.at : parser.at + 20].decode(errors="replace"))
            problem = _PROBLEMS[reason].format(near=near, open=counted(parser.depth, "bracket"))
            raise DataError(problem, self._place_at(parser.at))
        self._place_at(parser.consumed)
        self.text, self._line_offset = text[parser.consumed :], 0
        self._open_brackets = parser.depth

    def _tree(self, parent: np.ndarray, lengths: np.ndarray, nodes: Nodes, place: str) -> Tree:
        if self.translate:
            nodes = self.translate(nodes, place)
        try:
            return Tree(parent, lengths, nodes.samples, nodes.names, nodes.labels, place=place)
        except RepeatedLeaf as error:
            message = f"the leaf '{nodes.names[error.sample]}' is repeated in tree {self.count}"
            raise RepeatedName(f"{message}; give each leaf its own name", place) from None

    def check_end(self) -> None:
        if not _is_comment(self.text):
            lack = "an unclosed bracket or quote" if self._open_brackets else "no ';'"
            place = self._place_at(len(self.text.rstrip()))
            raise DataError(f"the last tree ends with {lack}; it may be cut short", place)
        if not self.count:
            raise DataError("holds no tree", self.name)


def _supports(text: bytes, parser: kernel.Parser) -> np.ndarray | None:
    """By node, from comments such as [&support=95], which may be anywhere after its ')'."""
    found = list(_SUPPORT.finditer(text, 0, parser.consumed))
    if not found:
        return None
    places = np.array([each.start() for each in found])
    labels = parser.label_spans.base[: parser.node_count]
    precedes_label = np.frombuffer(text, np.uint8)[places - 1] == ord(")")
    nodes = np.searchsorted(labels["start"], places, "right") - 1
    is_outside_labels = labels["stop"][nodes] <= places
    nodes = np.minimum(nodes + precedes_label, parser.node_count - 1)
    trees = parser.trees.base[: parser.tree_count]
    is_in_tree = trees["first_node"][np.searchsorted(trees["semicolon"], places)] < places
    is_support = is_in_tree & is_outside_labels & (np.asarray(parser.is_leaf)[nodes] == 0)
    values = read_measures([each[1].decode() for each in found])
    supports = np.full((parser.node_count, values.shape[1]), np.nan)
    supports[nodes[is_support]] = values[is_support]
    return supports


def _name_of(place: str, spelling: bytes) -> str:
    """A comment within a bare word is no part of it."""
    word = decode(spelling, place)
    if word[0] in "'\"":
        return unquote(word)
    if "[" not in word:
        return word
    kept, depth = [], 0
    for letter in word:
        depth += letter == "["
        if not depth:
            kept.append(letter)
        depth -= letter == "]"
    return "".join(kept)


def _check_decimal_marks(text: bytes, place: str | None) -> None:
    """(a:0,5,b:1,25) is valid, but its leaves 5 and 25 are the work of a locale."""
    split = re.findall(rb":-?\d+,\d+(?:[eE]-?\d+)?(?=[,)])", text)
    has_point_or_numbered_leaf = re.search(rb":-?\d*\.|[(,]\d+:", text)
    if len(split) > 1 and not has_point_or_numbered_leaf:
        message = f"'{split[0].decode()}' looks like a length with a decimal comma; use points"
        raise DataError(message, place)


def _is_comment(text: bytes) -> bool:
    """Whether there are only blanks and whole comments, which may nest."""
    depth = 0
    for found in re.finditer(rb"[\[\]]|[^\[\]\x01- ]+", _WIDE_BLANKS.sub(b" ", text)):
        if not depth and found[0] != b"[":
            return False
        depth += (found[0] == b"[") - (found[0] == b"]")
    return not depth


def _read_comments(tree: Tree, before: bytes, ending: bytes) -> None:
    def number(text: bytes, meaning: str) -> float:
        value = from_text(text.strip())
        if value is None or not 0 <= value < np.inf:
            shown = text.decode(errors="replace")
            raise DataError(f"the tree's {meaning} '{shown}' is no number from 0 up", tree.place)
        return value

    if found := _WEIGHT.search(before):
        divisor = number(found[2] or b"1", "weight")
        if not divisor:
            raise DataError("the tree's weight divides by zero", tree.place)
        tree.weight = number(found[1], "weight") / divisor
    elif found := _PHYLIP_WEIGHT.search(ending):
        tree.weight = number(found[1], "weight")
    if found := _LIMIT.search(before):
        tree.limit = number(found[1], "limit")
    if found := _ROOTING.search(before):
        tree.is_rooted = found[1].upper() == b"R"


class _Spellings:
    """A stream's growing list of names, packed for the kernel. Each is spelled only once.

    Strict readers take a bare underscore for a space, while R keeps quotes as part of a name. So
    underscores are quoted only if some name in the list needs quotes anyway.
    """

    def __init__(self, names: list[str]) -> None:
        self.names = names
        self.text, self.offsets = bytearray(), array("q", [0])
        self._has_quotes = False

    def update(self) -> None:
        new = self.names[len(self.offsets) - 1 :]
        if not self._has_quotes and any(map(NEEDS_QUOTES.search, new)):
            self._has_quotes, new = True, self.names
            self.text, self.offsets = bytearray(), array("q", [0])
        if new:
            text, offsets = packed(quote_names(new, NEEDS_QUOTES) if self._has_quotes else new)
            self.offsets.frombytes((offsets[1:] + len(self.text)).tobytes())
            self.text += text


def line(tree: Tree, spellings: bytes | bytearray, offsets: Any, marks_root: bool) -> bytes:
    """The tree and its comments. Name i is written as spellings[offsets[i]:offsets[i + 1]]."""
    comments = _ROOT_MARKS[tree.is_rooted] if marks_root else ""
    comments += "" if tree.weight is None else f"[&W {to_text(tree.weight)}] "
    comments += "" if tree.limit is None else f"[&max={to_text(tree.limit)}] "
    return comments.encode() + newick_writer.write(
        tree.parent, tree.lengths, tree.name_ids, tree.supports, spellings, offsets
    )


def write(trees: Iterable[Tree], marks_root: bool = False) -> Iterator[bytes]:
    """One line per tree. With `marks_root`, a tree keeps its [&R] or [&U]."""
    spellings = _Spellings([])
    for tree in trees:
        if tree.names is not spellings.names:
            spellings = _Spellings(tree.names)
        spellings.update()
        yield line(tree, spellings.text, spellings.offsets, marks_root)


def texts(trees: Iterable[Tree]) -> Iterator[str]:
    """Each tree as text for a table's cell."""
    return (line[:-1].decode() for line in write(trees))
