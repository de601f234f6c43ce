"""Newick text to parent arrays, without recursion."""

import cython
import numpy as np
from cython.cimports.libc.math import NAN
from cython.cimports.parstools.kernels.text.layouts import (
    NO_BREAK_0,
    NO_BREAK_1,
    ORDER_MARK_0,
    ORDER_MARK_1,
    ORDER_MARK_2,
    NewickTree,
    NewickTrees,
    Span,
    Spans,
)
from cython.cimports.parstools.kernels.text.numbers import read_number
from cython.cimports.parstools.kernels.types import (
    Byte,
    Bytes,
    Index,
    Ints,
    Real,
    Reals,
    Text,
)

from parstools.kernels.arrays import record_type
from parstools.kernels.text.names import SPAN

# Why parsing stopped, if all is not FINE. After MORE, the text from `consumed` is unfinished.
FINE = cython.declare(Index, -1)
MORE = cython.declare(Index, 0)
UNEXPECTED = cython.declare(Index, 1)
NAMELESS = cython.declare(Index, 2)
BAD_LENGTH = cython.declare(Index, 3)
UNCLOSED = cython.declare(Index, 4)
UNOPENED = cython.declare(Index, 5)
REASONS = ("more", "unexpected", "nameless", "bad length", "unclosed", "unopened")

NEWICK_TREE = record_type(NewickTree(0, 0, 0, 0))
OPEN_BRACKET = cython.declare(Index, -1)
ENDS_WORD = cython.declare(Byte[256], [byte in b"(),:;[]\n\0" for byte in bytes(range(256))])


@cython.final
@cython.cclass
class Parser:
    """Parse every whole tree in `text`. Nodes are numbered as they end, so children come first.

    The arrays hold the nodes of all trees end to end, and `trees` says where each tree is. With
    `symbolic`, a branch length may be a word, whose span is kept in `length_spans`.
    """

    text: Text
    size: Index
    symbolic: cython.bint
    waiting: Ints  # finished nodes that have no parent yet, among OPEN_BRACKETs
    at = cython.declare(Index, visibility="readonly")
    depth = cython.declare(Index, visibility="readonly")
    consumed = cython.declare(Index, visibility="readonly")
    node_count = cython.declare(Index, visibility="readonly")
    tree_count = cython.declare(Index, visibility="readonly")
    parent = cython.declare(Ints, visibility="readonly")
    lengths = cython.declare(Reals, visibility="readonly")
    is_leaf = cython.declare(Bytes, visibility="readonly")
    label_spans = cython.declare(Spans, visibility="readonly")
    length_spans = cython.declare(Spans, visibility="readonly")
    trees = cython.declare(NewickTrees, visibility="readonly")

    def __init__(self, text: Text, symbolic: cython.bint) -> None:
        self.text = text
        self.size = text.shape[0]
        self.symbolic = symbolic
        marks: Index = 1  # each node starts the text, or follows one of these
        for at in range(self.size):
            marks += (text[at] == ord(",")) | (text[at] == ord("(")) | (text[at] == ord(";"))
        self.waiting = np.empty(marks, np.int32)
        self.parent = np.empty(marks, np.int32)
        self.lengths = np.empty(marks)
        self.is_leaf = np.empty(marks, np.uint8)
        self.label_spans = np.empty(marks, SPAN)
        self.length_spans = np.zeros(marks if symbolic else 0, SPAN)
        self.trees = np.empty(marks, NEWICK_TREE)

    def run(self) -> str:
        reason: Index = FINE
        with cython.nogil:
            while reason == FINE:
                reason = self.read_tree()
        return REASONS[reason]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def wide_blank_at(self, at: Index) -> Index:
        """The size of a no-break space or a byte order mark there, or else 0.

        Web pages have the first, and files joined by cat the second.
        """
        if at + 1 < self.size and self.text[at] == NO_BREAK_0 and self.text[at + 1] == NO_BREAK_1:
            return 2
        if (
            at + 2 < self.size
            and self.text[at] == ORDER_MARK_0
            and self.text[at + 1] == ORDER_MARK_1
            and self.text[at + 2] == ORDER_MARK_2
        ):
            return 3
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def next_mark(self) -> Index:
        """Skip blanks and comments. Returns the byte reached, or -1 at the end."""
        nesting: Index = 0
        while self.at < self.size:
            byte: Byte = self.text[self.at]
            if byte == ord("["):
                nesting += 1
            elif nesting:
                nesting -= byte == ord("]")
            elif byte >= NO_BREAK_0 and self.wide_blank_at(self.at):
                self.at += self.wide_blank_at(self.at) - 1
            elif byte > ord(" ") or byte == 0:
                return byte
            self.at += 1
        return -1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def read_word(self) -> Index:
        """Pass a quoted or bare word, and return its end without trailing blanks."""
        at: Index = self.at
        quote: Byte = self.text[at]
        if quote == ord("'") or quote == ord('"'):
            while at < self.size and self.text[at] == quote:
                at += 1
                while at < self.size and self.text[at] != quote:
                    at += 1
                at += 1
            self.at = min(at, self.size)
            return self.at
        while at < self.size and not ENDS_WORD[self.text[at]]:
            at += 1
        while at > self.at:
            if self.text[at - 1] <= ord(" "):
                at -= 1
            elif self.text[at - 1] < NO_BREAK_1:
                break
            elif at - 2 >= self.at and self.wide_blank_at(at - 2) == 2:
                at -= 2
            elif at - 3 >= self.at and self.wide_blank_at(at - 3) == 3:
                at -= 3
            else:
                break
        self.at = at
        return at

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def is_within_word(self, stop: Index) -> cython.bint:
        """Whether only comments lie between a bare word that ended at `stop` and more of it."""
        is_bare: cython.bint = self.text[self.at] != ord("'") and self.text[self.at] != ord('"')
        return is_bare and self.text[stop] == ord("[") and self.text[self.at - 1] == ord("]")

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def read_node(self, node: Index, is_leaf: cython.bint) -> Index:
        """Read a node's label and length. Returns why that failed, or FINE."""
        if self.next_mark() < 0:
            return MORE
        start: Index = self.at
        stop: Index = self.read_word()
        self.is_leaf[node] = is_leaf
        self.lengths[node] = NAN
        quoted: cython.bint = self.text[start] == ord("'") or self.text[start] == ord('"')
        # An empty pair of quotes is no name; but at the end of the text, the word may go on.
        if stop - start == 2 and quoted and stop < self.size:
            stop = start
        if is_leaf and stop == start:
            return NAMELESS
        mark: Index = self.next_mark()
        while mark >= 0 and not ENDS_WORD[mark] and not quoted and self.is_within_word(stop):
            stop = self.read_word()
            mark = self.next_mark()
        self.label_spans[node] = Span(start, stop)
        if mark != ord(":"):
            return FINE
        self.at += 1
        if self.next_mark() < 0:
            return MORE
        start = self.at
        value: Real = 0
        stop = read_number(cython.address(self.text[0]), start, self.size, cython.address(value))
        if stop == self.size:
            return MORE
        after: Byte = self.text[stop]
        if stop > start and (ENDS_WORD[after] or after <= ord(" ") or self.wide_blank_at(stop)):
            self.lengths[node] = value
            self.at = stop
            return FINE
        stop = self.read_word()
        if stop == self.size:
            return MORE
        if not self.symbolic or stop == start:
            self.at = start
            return BAD_LENGTH
        self.length_spans[node] = Span(start, stop)
        return FINE

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def read_tree(self) -> Index:
        """Read nodes until a ';'. After a ')' comes the text of the node that it closes, and after
        anything else a leaf. `mark` is the delimiter just passed."""
        first: Index = self.node_count
        node: Index = first
        top: Index = 0
        self.depth = 0
        mark: Index = self.next_mark()
        opening: Index = self.at
        while True:
            is_leaf: cython.bint = mark != ord(")") or node == first  # a first ')' closes nothing
            if is_leaf:
                while self.next_mark() == ord("("):
                    self.waiting[top] = OPEN_BRACKET
                    top += 1
                    self.depth += 1
                    self.at += 1
            else:
                top -= 1
                while self.waiting[top] != OPEN_BRACKET:
                    self.parent[self.waiting[top]] = node - first
                    top -= 1
                self.depth -= 1
            reason: Index = self.read_node(node, is_leaf)
            if reason != FINE:
                return reason
            self.waiting[top] = node
            top += 1
            node += 1
            mark = self.next_mark()
            if mark < 0:
                return MORE
            if mark == ord(";"):
                break
            if mark != ord(",") and mark != ord(")"):
                return UNEXPECTED
            if self.depth == 0:
                return UNOPENED
            self.at += 1
        if self.depth:
            return UNCLOSED
        self.parent[node - 1] = -1
        self.trees[self.tree_count] = NewickTree(
            node_stop=node, start=self.consumed, first_node=opening, semicolon=self.at
        )
        self.tree_count += 1
        self.node_count = node
        self.at += 1
        self.consumed = self.at
        return FINE
