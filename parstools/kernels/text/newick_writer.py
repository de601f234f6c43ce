"""A tree's columns as one line of Newick, without recursion."""

import cython
from cython.cimports.libc.math import isnan
from cython.cimports.libc.string import memcpy
from cython.cimports.parstools.kernels.text.numbers import NUMBER_WIDTH, write_number
from cython.cimports.parstools.kernels.trees.children import NO_NODE, Children
from cython.cimports.parstools.kernels.types import (
    BytePtr,
    Index,
    Ints,
    Longs,
    RealRows,
    Reals,
    Text,
)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def put_supports(out: BytePtr, supports: RealRows, node: Index) -> BytePtr:
    """Such as 80.5/95."""
    for measure in range(supports.shape[1]):
        if isnan(supports[node, measure]):
            break
        if measure:
            out[0] = ord("/")
            out += 1
        out += write_number(out, supports[node, measure])
    return out


def write(
    parent: Ints,
    lengths: Reals,
    name_ids: Ints,
    supports: RealRows | None,
    spellings: Text,
    offsets: Longs,
) -> bytes:
    """Name i is spellings[offsets[i]:offsets[i + 1]]. A node without one gets its supports there,
    and a node with both has them in a comment."""
    count: Index = parent.shape[0]
    children: Children = Children(count)
    children.find(cython.address(parent[0]), count)
    comment: cython.p_char = b"[&support="
    comment_size: Index = len(comment)
    measures: Index = 0 if supports is None else supports.shape[1]
    room: Index = count * (len("(:,)]") + comment_size + (1 + measures) * NUMBER_WIDTH)
    node: Index
    for node in range(count):
        if name_ids[node] >= 0:
            room += offsets[name_ids[node] + 1] - offsets[name_ids[node]]
    buffer: bytearray = bytearray(room)
    start: BytePtr = buffer
    out: BytePtr = start
    is_descending: cython.bint = True
    node = count - 1
    with cython.nogil:
        while node != NO_NODE:
            while is_descending and not children.is_leaf(node):
                out[0] = ord("(")
                out += 1
                node = children.first[node]
            if name_ids[node] >= 0:
                size: Index = offsets[name_ids[node] + 1] - offsets[name_ids[node]]
                memcpy(out, cython.address(spellings[offsets[name_ids[node]]]), size)
                out += size
                if measures and not isnan(supports[node, 0]):  # type: ignore[index]
                    memcpy(out, comment, comment_size)
                    out = put_supports(out + comment_size, supports, node)
                    out[0] = ord("]")
                    out += 1
            elif measures:
                out = put_supports(out, supports, node)
            if not isnan(lengths[node]):
                out[0] = ord(":")
                out += 1 + write_number(out + 1, lengths[node])
            is_descending = children.next_sibling[node] != NO_NODE
            out[0] = ord(",") if is_descending else ord(";") if node == count - 1 else ord(")")
            out += 1
            node = children.next_sibling[node] if is_descending else parent[node]
        out[0] = ord("\n")
    return cython.cast(cython.p_char, start)[: out + 1 - start]
