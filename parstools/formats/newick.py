"""Newick: streams of trees, as programs write them and as people type them."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

import numpy as np

from parstools.errors import DataError, counted
from parstools.formats.sites import unquote
from parstools.formats.source import Source, decode
from parstools.kernels import newick as kernel
from parstools.kernels.names import NameTable
from parstools.kernels.numbers import from_text, to_text
from parstools.model.names import packed
from parstools.model.tree import Tree

_WEIGHT = re.compile(rb"\[\s*&W[\s=]+([^\]/]*)(?:/([^\]]*))?\]", re.IGNORECASE)
_PHYLIP_WEIGHT = re.compile(rb"\)\s*\[(\d\.\d+)\]\s*$")
_LIMIT = re.compile(rb"\[&max=([^\]]*)\]")
_NEEDS_QUOTES = re.compile(r"""[\s()\[\]{}':;,="\\\x00-\x1f]|^[#>\ufeff]""")
_PATIENCE = 1 << 22
_PROBLEMS = {
    "unexpected": "unexpected text at {near}; is a ',' or ';' missing, or a name's quotes?",
    "nameless": "a leaf has no name, before {near}; give it one",
    "bad length": "the branch length at {near} is no number; quote a name that holds ':'",
    "unclosed": "unclosed bracket: {open} still open at the tree's ';'",
    "unopened": "no bracket is open at {near}; is a '(' missing?",
}


def read(source: Source, symbolic: bool = False) -> Iterator[Tree]:
    """With `symbolic`, a branch length may be a word such as T1."""
    return parse(source.pieces(b";"), source.name, symbolic)


def parse(
    pieces: Iterable[bytes],
    name: str,
    symbolic: bool = False,
    translate: Callable[[Tree], Tree] = lambda tree: tree,
) -> Iterator[Tree]:
    """The trees in the text of the file `name`. They share one list of names."""
    table = NameTable(lambda spelling: unquote(decode(spelling, name)))
    seen_in = np.zeros(0, np.int64)
    count, line, tried = 0, 1, 0
    text = b""
    parser = None
    for piece in chain(pieces, [b""]):
        text += piece
        # Waiting keeps the text after an unclosed comment from being parsed over and over.
        if not text or (piece and _PATIENCE < len(text) < 2 * tried):
            continue
        parser = kernel.Parser(text, symbolic)
        reason = parser.run()
        labels = table.intern(text, parser.label_spans[: parser.node_count])
        parent, lengths = np.asarray(parser.parent), np.asarray(parser.lengths)
        first = counted_to = 0
        for end, comments, opening, semicolon in np.asarray(
            parser.trees[: parser.tree_count]
        ).tolist():
            line += text.count(b"\n", counted_to, opening)
            counted_to = opening
            tree = Tree(parent[first:end], lengths[first:end], labels[first:end], table.names)
            tree.place = f"{name}:{line}"
            tree = translate(tree)
            if len(seen_in) < len(tree.names):
                seen_in = np.zeros(2 * len(tree.names), np.int64)
            count += 1
            if count == 1:
                _check_decimal_marks(text[opening : semicolon + 1][:2000], tree.place)
            repeat = kernel.first_repeat(tree.parent, tree.labels, seen_in, count)
            if repeat >= 0:
                raise DataError(
                    f"the leaf '{tree.label(repeat)}' is repeated in tree {count}; "
                    "give each leaf its own name",
                    tree.place,
                )
            if opening - comments > 2 or b"]" in text[max(semicolon - 3, opening) : semicolon]:
                _read_comments(tree, text[comments:opening], text[opening:semicolon][-32:])
            if symbolic:
                spans = enumerate(np.asarray(parser.length_spans[first:end]).tolist())
                tree.length_names = {n: decode(text[a:b], name) for n, (a, b) in spans if b}
            first = end
            yield tree
        if reason != "more":
            near = repr(text[parser.at : parser.at + 20].decode(errors="replace"))
            problem = _PROBLEMS[reason].format(near=near, open=counted(parser.depth, "bracket"))
            line += text.count(b"\n", counted_to, parser.at)
            raise DataError(problem, f"{name}:{line}")
        line += text.count(b"\n", counted_to, parser.consumed)
        text = text[parser.consumed :]
        tried = len(text)
    if parser and not _is_comment(text):
        lack = "an unclosed bracket or quote" if parser.depth else "no ';'"
        line += text.rstrip().count(b"\n")
        raise DataError(f"the last tree ends with {lack}; it may be cut short", f"{name}:{line}")
    if not count:
        raise DataError("holds no tree", name)


def _check_decimal_marks(text: bytes, place: str | None) -> None:
    """(a:0,5,b:1,25) is valid, but its leaves 5 and 25 are the work of a locale."""
    split = re.findall(rb":-?\d+,\d+(?:[eE]-?\d+)?(?=[,)])", text)
    if len(split) > 1 and not re.search(rb":-?\d*\.|[(,]\d+:", text):
        message = f"'{split[0].decode()}' looks like a length with a decimal comma; use points"
        raise DataError(message, place)


def _is_comment(text: bytes) -> bool:
    """Whether there are only blanks and whole comments, which may nest."""
    depth = 0
    for found in re.finditer(rb"[\[\]]|[^\[\]\x01- ]+", text):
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


def _spell(names: list[str]) -> tuple[bytes, np.ndarray]:
    # Strict readers take a bare underscore for a space, while R keeps quotes as part of a name.
    # So underscores are quoted only in a tree that needs quotes anyway.
    if any(map(_NEEDS_QUOTES.search, names)):
        names = [
            "'" + name.replace("'", "''") + "'"
            if "_" in name or _NEEDS_QUOTES.search(name)
            else name
            for name in names
        ]
    return packed(names)


def write(trees: Iterable[Tree]) -> Iterator[bytes]:
    """One line per tree. Trees that share their list of names have it quoted only once."""
    names: list[str] | None = None
    offsets = np.empty(0)
    for tree in trees:
        if tree.names is not names or len(offsets) <= len(tree.names):
            names = tree.names
            spellings, offsets = _spell(names)
        comments = "" if tree.weight is None else f"[&W {to_text(tree.weight)}] "
        comments += "" if tree.limit is None else f"[&max={to_text(tree.limit)}] "
        body = kernel.write(tree.parent, tree.lengths, tree.labels, spellings, offsets)
        yield comments.encode() + body


def texts(trees: Iterable[Tree]) -> Iterator[str]:
    """Each tree as text for a table's cell."""
    return (line[:-1].decode() for line in write(trees))
