"""The check that makes a tree's arrays safe for the other kernels, in one linear pass."""

import cython
from cython.cimports.libc.stdlib import calloc, free
from cython.cimports.parstools.kernels.types import BytePtr, Index, Int, IntPtr, Ints, Reals

from parstools.errors import InvalidModel, RepeatedLeaf


def check_tree(
    parent: Ints, lengths: Reals, samples: Ints, labels: Ints | None, name_count: Index
) -> None:
    """Raise InvalidModel unless these are the columns of a Tree."""
    count: Index = parent.shape[0]
    if lengths.shape[0] != count or samples.shape[0] != count:
        raise InvalidModel("a tree's columns must be equally long")
    if count == 0 or parent[count - 1] != -1:
        raise InvalidModel("a tree's last node must be its root")
    marks: bytearray = bytearray(count)
    has_child: BytePtr = marks
    for node in range(count):
        if node < count - 1:
            if not node < parent[node] < count:
                raise InvalidModel(f"the parent of node {node} must be a later node")
            has_child[parent[node]] = True
        if not -1 <= samples[node] < name_count or has_child[node] == (samples[node] >= 0):
            raise InvalidModel(f"node {node} must have a sample just if it is a leaf")
    if labels is not None:
        if labels.shape[0] != count:
            raise InvalidModel("a tree's columns must be equally long")
        for node in range(count):
            if not -1 <= labels[node] < name_count or (labels[node] >= 0 and samples[node] >= 0):
                raise InvalidModel(f"node {node} may have a label only if it is an inner node")
    repeated: Index = first_repeat(samples)
    if repeated >= 0:
        raise RepeatedLeaf(repeated)


@cython.cfunc
@cython.exceptval(-2)
def first_repeat(samples: Ints) -> Index:
    """Or -1. By a hash table, since a small tree may share a very long list of names."""
    size: Index = 2
    while size < 2 * samples.shape[0]:
        size *= 2
    buckets: IntPtr = cython.cast(IntPtr, calloc(size, cython.sizeof(Int)))  # a sample + 1, or 0
    if not buckets:
        raise MemoryError
    repeated: Index = -1
    for node in range(samples.shape[0]):
        sample: Index = samples[node]
        if sample < 0:
            continue
        at: Index = sample & (size - 1)
        while buckets[at] and buckets[at] != sample + 1:
            at = (at + 1) & (size - 1)
        if buckets[at]:
            repeated = sample
            break
        buckets[at] = sample + 1
    free(buckets)
    return repeated
