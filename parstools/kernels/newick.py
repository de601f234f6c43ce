"""Newick text to parent arrays and back, without recursion."""

import cython
import numpy as np
from cython.cimports.libc.math import NAN, isnan
from cython.cimports.libc.string import memcpy
from cython.cimports.parstools.kernels.numbers import NUMBER_WIDTH, read_number, write_number
from cython.cimports.parstools.kernels.types import (
    Byte,
    Bytes,
    Index,
    Ints,
    LongRows,
    Longs,
    Real,
    Reals,
    Text,
)

# Why parsing stopped. After MORE, the text from `consumed` on is an unfinished tree.
MORE = cython.declare(Index, 0)
UNEXPECTED = cython.declare(Index, 1)
NAMELESS = cython.declare(Index, 2)
BAD_LENGTH = cython.declare(Index, 3)
UNCLOSED = cython.declare(Index, 4)
UNOPENED = cython.declare(Index, 5)
REASONS = ("more", "unexpected", "nameless", "bad length", "unclosed", "unopened")

ENDS_WORD = cython.declare(Byte[256], [byte in b"(),:;[]\n\0" for byte in bytes(range(256))])


@cython.final
@cython.cclass
class Parser:
    """Parse every whole tree in `text`. Nodes are numbered as they end, so children come first.

    For each tree, `trees` holds its end in the node arrays, then the text offsets of its
    leading comments, its first node and its semicolon. With `symbolic`, a branch length may be
    a word, whose span is kept in `length_spans`.
    """

    text: Text
    size: Index
    symbolic: cython.bint
    waiting: Ints  # finished nodes that have no parent yet; -1 marks an open bracket
    at = cython.declare(Index, visibility="readonly")
    depth = cython.declare(Index, visibility="readonly")
    consumed = cython.declare(Index, visibility="readonly")
    node_count = cython.declare(Index, visibility="readonly")
    tree_count = cython.declare(Index, visibility="readonly")
    parent = cython.declare(Ints, visibility="readonly")
    lengths = cython.declare(Reals, visibility="readonly")
    label_spans = cython.declare(LongRows, visibility="readonly")
    length_spans = cython.declare(LongRows, visibility="readonly")
    trees = cython.declare(LongRows, visibility="readonly")

    def __init__(self, text: Text, symbolic: cython.bint) -> None:
        self.text = text
        self.size = text.shape[0]
        self.symbolic = symbolic
        marks: Index = 1
        for at in range(self.size):
            marks += (text[at] == ord(",")) | (text[at] == ord("(")) | (text[at] == ord(";"))
        self.waiting = np.empty(marks, np.int32)
        self.parent = np.empty(marks, np.int32)
        self.lengths = np.empty(marks)
        self.label_spans = np.empty((marks, 2), np.int64)
        self.length_spans = np.zeros((marks if symbolic else 0, 2), np.int64)
        self.trees = np.empty((marks, 4), np.int64)

    def run(self) -> str:
        reason: Index = -1
        with cython.nogil:
            while reason < 0:
                reason = self.read_tree()
        return REASONS[reason]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def at_byte_order_mark(self) -> cython.bint:
        """Files joined by cat keep theirs."""
        at: Index = self.at
        return at + 2 < self.size and self.text[at + 1] == 0xBB and self.text[at + 2] == 0xBF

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
            elif byte == 0xEF and self.at_byte_order_mark():
                self.at += 2
            elif byte == 0xC2 and self.at + 1 < self.size and self.text[self.at + 1] == 0xA0:
                self.at += 1  # a no-break space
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
        while at > self.at and self.text[at - 1] <= ord(" "):
            at -= 1
        self.at = at
        return at

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def read_node(self, node: Index, is_leaf: cython.bint) -> Index:
        """Read a node's label and length. Returns why that failed, or -1."""
        if self.next_mark() < 0:
            return MORE
        start: Index = self.at
        stop: Index = self.read_word()
        self.label_spans[node, 0] = start
        self.label_spans[node, 1] = stop
        self.lengths[node] = NAN
        quoted: cython.bint = self.text[start] == ord("'") or self.text[start] == ord('"')
        if stop - start == 2 and quoted and stop < self.size:
            self.label_spans[node, 1] = stop = start
        if is_leaf and stop == start:
            return NAMELESS
        if self.next_mark() != ord(":"):
            return -1
        self.at += 1
        if self.next_mark() < 0:
            return MORE
        start = self.at
        value: Real = 0
        stop = read_number(cython.address(self.text[0]), start, self.size, cython.address(value))
        if stop == self.size:
            return MORE
        if stop > start and (ENDS_WORD[self.text[stop]] or self.text[stop] <= ord(" ")):
            self.lengths[node] = value
            self.at = stop
            return -1
        stop = self.read_word()
        if stop == self.size:
            return MORE
        if not self.symbolic or stop == start:
            self.at = start
            return BAD_LENGTH
        self.length_spans[node, 0] = start
        self.length_spans[node, 1] = stop
        return -1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def read_tree(self) -> Index:
        first: Index = self.node_count
        node: Index = first
        top: Index = 0
        self.depth = 0
        mark: Index = self.next_mark()
        opening: Index = self.at
        while True:
            is_leaf: cython.bint = mark != ord(")") or node == first
            if is_leaf:
                while self.next_mark() == ord("("):
                    self.waiting[top] = -1
                    top += 1
                    self.depth += 1
                    self.at += 1
            else:
                top -= 1
                while self.waiting[top] >= 0:
                    self.parent[self.waiting[top]] = node - first
                    top -= 1
                self.depth -= 1
            reason: Index = self.read_node(node, is_leaf)
            if reason >= 0:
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
        self.trees[self.tree_count, 0] = node
        self.trees[self.tree_count, 1] = self.consumed
        self.trees[self.tree_count, 2] = opening
        self.trees[self.tree_count, 3] = self.at
        self.tree_count += 1
        self.node_count = node
        self.at += 1
        self.consumed = self.at
        return -1


def first_repeat(parent: Ints, labels: Ints, seen_in: Longs, tree_number: Index) -> int:
    """The first leaf of a parsed tree that repeats a label, or -1. `seen_in` is kept per label."""
    for node in range(parent.shape[0]):
        if node == 0 or parent[node - 1] != node:
            if seen_in[labels[node]] == tree_number:
                return node
            seen_in[labels[node]] = tree_number
    return -1


def write(parent: Ints, lengths: Reals, labels: Ints, spellings: Text, offsets: Longs) -> bytes:
    """One line of Newick. Label i is spellings[offsets[i]:offsets[i + 1]]."""
    count: Index = parent.shape[0]
    first_child: Ints = np.full(count, -1, np.int32)
    sibling: Ints = np.full(count, -1, np.int32)
    room: Index = count * (NUMBER_WIDTH + 4)
    node: Index
    for node in range(count - 1, -1, -1):
        if parent[node] >= 0:
            sibling[node] = first_child[parent[node]]
            first_child[parent[node]] = node
        if labels[node] >= 0:
            room += offsets[labels[node] + 1] - offsets[labels[node]]
    out: Bytes = np.empty(room, np.uint8)
    at: Index = 0
    descending: cython.bint = True
    node = count - 1
    with cython.nogil:
        while node >= 0:
            while descending and first_child[node] >= 0:
                out[at] = ord("(")
                at += 1
                node = first_child[node]
            if labels[node] >= 0:
                start: Index = offsets[labels[node]]
                size: Index = offsets[labels[node] + 1] - start
                memcpy(cython.address(out[at]), cython.address(spellings[start]), size)
                at += size
            if not isnan(lengths[node]):
                out[at] = ord(":")
                at += 1 + write_number(cython.address(out[at + 1]), lengths[node])
            descending = sibling[node] >= 0
            out[at] = ord(",") if descending else ord(")") if parent[node] >= 0 else ord(";")
            at += 1
            node = sibling[node] if descending else parent[node]
        out[at] = ord("\n")
    return cython.cast(cython.p_char, cython.address(out[0]))[: at + 1]
