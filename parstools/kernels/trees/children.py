"""The children of each node of a parent array, as linked lists in index order."""

import cython
from cython.cimports.libc.stdlib import free, malloc
from cython.cimports.parstools.kernels.trees.children import NO_NODE
from cython.cimports.parstools.kernels.types import Index, Int, IntPtr, Ints


@cython.final
@cython.cclass
class Children:
    """Serves any tree of up to `capacity` nodes. NumPy is too slow to allocate for a small one."""

    def __init__(self, capacity: Index) -> None:
        self.first = cython.cast(IntPtr, malloc(2 * capacity * cython.sizeof(Int)))
        if not self.first:
            raise MemoryError
        self.next_sibling = self.first + capacity

    def __dealloc__(self) -> None:
        free(self.first)

    def find(self, parent: IntPtr, count: Index) -> None:
        for node in range(count):
            self.first[node] = NO_NODE
        self.next_sibling[count - 1] = NO_NODE
        for node in range(count - 2, -1, -1):
            self.next_sibling[node] = self.first[parent[node]]
            self.first[parent[node]] = node


def as_lists(parent: Ints) -> list[list[int]]:
    children: Children = Children(parent.shape[0])
    children.find(cython.address(parent[0]), parent.shape[0])
    lists: list[list[int]] = [[] for _ in range(parent.shape[0])]
    for node in range(parent.shape[0]):
        child: Index = children.first[node]
        while child != NO_NODE:
            lists[node].append(child)
            child = children.next_sibling[child]
    return lists
