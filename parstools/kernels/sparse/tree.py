"""A rooted tree under change, with polytomies, whose branches list their mutations.

The mutations always spell out a reconstruction, so their sum is never below the tree's length.
hartigan.py finds the shortest from any such. Missing cells need no mutations: each node has the
runs of N that all its samples share, and there its subtree follows its parent.
"""

import cython
import numpy as np
from cython.cimports.parstools.kernels.sparse.layouts import (
    NONE,
    Mutation,
    Mutations,
    Node,
    NRun,
    is_change,
)
from cython.cimports.parstools.kernels.sparse.rows import SparseRows
from cython.cimports.parstools.kernels.types import Bytes, Index, Ints, Long

from parstools.kernels.arrays import doubled, record_type
from parstools.kernels.sparse.rows import MUTATION, N_RUN

NODE = record_type(Node(0, 0, 0, 0, 0, 0, 0, 0, 0), np.int32)


@cython.final
@cython.cclass
class MutationTree:
    """Nodes keep their numbers. The root is an inner node."""

    def __init__(self, rows: SparseRows, parent: Ints, samples: Ints, spare: Index = 0) -> None:
        """From the columns of a Tree (model/tree.py), with rows for samples, and no mutations.

        Working memory serves as many nodes as there was `room` for when it was made.
        """
        self.rows = rows
        self.root = parent.shape[0] - 1
        self.room = parent.shape[0] + spare
        self.nodes = np.empty(2 * self.room, NODE)  # it takes no memory until it is used
        self.n_runs = np.empty(2 * rows.n_run_count + 1, N_RUN)
        self.node_count = self.n_run_count = 0
        self.annotate(np.empty(0, MUTATION))
        with cython.nogil:
            for node in range(parent.shape[0]):
                self.add_node(samples[node])
            for node in range(self.root):
                self.link(node, parent[node])
                self.admit(node)

    def annotate(self, mutations: Mutations) -> None:
        """Replace all mutations. Each branch's are laid side by side, as walks read them."""
        count: Index = mutations.shape[0]
        self.mutations = np.empty(2 * count + 1, MUTATION)
        self.first_at_site = np.full(self.rows.sites, NONE, np.int32)
        self.first_free = NONE
        places: Ints = np.zeros(self.node_count + 1, np.int32)
        with cython.nogil:
            for at in range(count):
                places[mutations[at].node + 1] += 1
            for node in range(self.node_count):
                places[node + 1] += places[node]
                self.nodes[node].first_mutation = NONE
            for at in range(count):
                self.mutation_count = places[mutations[at].node]
                places[mutations[at].node] += 1
                self.add_mutation(mutations[at])
            self.mutation_count = count

    def add_node(self, sample: Index) -> Index:
        """A leaf, or given NONE an inner node. It is not yet linked."""
        node: Index = self.node_count
        if node == self.nodes.shape[0]:
            with cython.gil:
                self.nodes = doubled(self.nodes)
        self.room = max(self.room, node + 1)
        first_n_run: Index = self.n_run_count
        if sample != NONE:
            for at in range(self.rows.n_run_starts[sample], self.rows.n_run_starts[sample + 1]):
                self.add_n_run(self.rows.n_runs[at])
        self.nodes[node] = Node(
            parent=NONE,
            first_child=NONE,
            next_sibling=NONE,
            previous_sibling=NONE,
            sample=sample,
            first_mutation=NONE,
            height=0,
            first_n_run=first_n_run,
            n_run_stop=self.n_run_count,
        )
        self.node_count += 1
        return node

    def link(self, node: Index, parent: Index) -> None:
        """As the last child."""
        first: Index = self.nodes[parent].first_child
        self.nodes[node].parent, self.nodes[node].next_sibling = parent, NONE
        if first == NONE:
            self.nodes[parent].first_child = self.nodes[node].previous_sibling = node
        else:
            last: Index = self.nodes[first].previous_sibling
            self.nodes[node].previous_sibling = last
            self.nodes[last].next_sibling = self.nodes[first].previous_sibling = node

    def unlink(self, node: Index) -> None:
        """The ancestors keep their runs of N, which may now be fewer than their samples share."""
        old: Node = self.nodes[node]
        first: Index = self.nodes[old.parent].first_child
        follower: Index = first if old.next_sibling == NONE else old.next_sibling
        self.nodes[follower].previous_sibling = old.previous_sibling
        if node == first:
            self.nodes[old.parent].first_child = old.next_sibling
        else:
            self.nodes[old.previous_sibling].next_sibling = old.next_sibling
        self.nodes[node].parent = NONE

    def substitute(self, node: Index, other: Index) -> None:
        """Unlink a node, and link another in its place among its siblings."""
        old: Node = self.nodes[node]
        follower: Index = old.next_sibling
        if follower == NONE:
            follower = self.nodes[old.parent].first_child
        self.nodes[other].parent, self.nodes[other].next_sibling = old.parent, old.next_sibling
        self.nodes[other].previous_sibling = node
        self.nodes[node].next_sibling = self.nodes[follower].previous_sibling = other
        self.unlink(node)

    def add_n_run(self, run: NRun) -> cython.int:
        if self.n_run_count == self.n_runs.shape[0]:
            with cython.gil:
                self.n_runs = doubled(self.n_runs)
        self.n_runs[self.n_run_count] = run
        self.n_run_count += 1
        return 0

    def admit(self, child: Index) -> cython.int:
        """Bring a parent's height and runs of N into line with this child's. Tells whether they
        changed. Runs are never overwritten, so nodes may share them."""
        own: Node = self.nodes[child]
        old: Node = self.nodes[own.parent]
        self.nodes[own.parent].height = max(old.height, own.height + 1)
        if old.height == 0:  # this is its first child
            self.nodes[own.parent].first_n_run = own.first_n_run
            self.nodes[own.parent].n_run_stop = own.n_run_stop
            return True
        first_shared: Index = self.n_run_count
        kept_whole: Index = 0
        ours: Index = old.first_n_run
        theirs: Index = own.first_n_run
        while ours < old.n_run_stop and theirs < own.n_run_stop:
            one: NRun = self.n_runs[ours]
            other: NRun = self.n_runs[theirs]
            start: Index = max(one.start, other.start)
            stop: Index = min(one.stop, other.stop)
            if start < stop:
                self.add_n_run(NRun(start, stop))
                kept_whole += stop - start == one.stop - one.start
            ours += one.stop == stop
            theirs += other.stop == stop
        if kept_whole == old.n_run_stop - old.first_n_run:
            self.n_run_count = first_shared
            return old.height <= own.height
        self.nodes[own.parent].first_n_run = first_shared
        self.nodes[own.parent].n_run_stop = self.n_run_count
        return True

    def add_mutation(self, mutation: Mutation) -> cython.int:
        """Its links are filled in here."""
        at: Index = self.first_free
        if at != NONE:
            self.first_free = self.mutations[at].next_at_site
        else:
            at = self.mutation_count
            self.mutation_count += 1
            if at == self.mutations.shape[0]:
                with cython.gil:
                    self.mutations = doubled(self.mutations)
        mutation.next_on_branch = self.nodes[mutation.node].first_mutation
        mutation.next_at_site = self.first_at_site[mutation.site]
        self.mutations[at] = mutation
        self.nodes[mutation.node].first_mutation = self.first_at_site[mutation.site] = at
        return 0

    def remove_mutation(self, at: Index) -> None:
        """From its branch. It stays in its site's list, with no node."""
        gone: Mutation = self.mutations[at]
        link = cython.address(self.nodes[gone.node].first_mutation)
        while link[0] != at:
            link = cython.address(self.mutations[link[0]].next_on_branch)
        link[0] = gone.next_on_branch
        self.mutations[at].node = NONE

    def clear_branch(self, node: Index) -> None:
        while self.nodes[node].first_mutation != NONE:
            self.remove_mutation(self.nodes[node].first_mutation)

    def clear_site(self, site: Index) -> None:
        while self.first_at_site[site] != NONE:
            at: Index = self.first_at_site[site]
            if self.mutations[at].node != NONE:
                self.remove_mutation(at)
            self.free_first(site)

    def free_first(self, site: Index) -> None:
        """A site's latest mutation, which has been removed, may be used again."""
        at: Index = self.first_at_site[site]
        self.first_at_site[site] = self.mutations[at].next_at_site
        self.mutations[at].next_at_site = self.first_free
        self.first_free = at

    def withdraw(self, leaf: Index) -> None:
        """Take out the leaf whose mutations were the last to be added."""
        while self.nodes[leaf].first_mutation != NONE:
            at: Index = self.nodes[leaf].first_mutation
            self.remove_mutation(at)
            self.free_first(self.mutations[at].site)
        self.unlink(leaf)

    def branch_length(self, node: Index) -> Long:
        length: Long = 0
        at: Index = self.nodes[node].first_mutation
        while at != NONE:
            if is_change(self.mutations[at]):
                length += self.rows.weights[self.mutations[at].site]
            at = self.mutations[at].next_on_branch
        return length

    def is_within(self, node: Index, top: Index) -> bool:
        """Whether a node is `top`, or below it."""
        while node != NONE and self.nodes[node].height < self.nodes[top].height:
            node = self.parent(node)
        return node == top

    def calls_by_site(self) -> tuple:
        """`SparseRows.by_site`, with nodes for places. So ordered, they are read in turn."""
        return self.rows.by_site(np.asarray(self.nodes)["sample"][: self.node_count].copy())

    def columns(self, is_kept: Bytes) -> tuple:
        """A Tree's `parent` and `samples`, in postorder, and the node that each row stands for.
        It has the root, the leaves, and those inner nodes that are marked."""
        parent: Ints = np.empty(self.node_count, np.int32)
        samples: Ints = np.empty(self.node_count, np.int32)
        nodes: Ints = np.empty(self.node_count, np.int32)
        row_of: Ints = np.empty(
            self.node_count, np.int32
        )  # of a node, or its nearest kept ancestor
        row: Index = self.node_count
        node: Index = self.root
        with cython.nogil:
            while True:  # preorder from the right, which is postorder reversed
                own: Node = self.nodes[node]
                row_of[node] = NONE if node == self.root else row_of[own.parent]
                if is_kept[node] or own.sample != NONE or node == self.root:
                    row -= 1
                    parent[row], samples[row], nodes[row] = row_of[node], own.sample, node
                    row_of[node] = row
                if own.first_child != NONE:
                    node = self.nodes[own.first_child].previous_sibling
                    continue
                while node != self.root and node == self.nodes[self.parent(node)].first_child:
                    node = self.parent(node)
                if node == self.root:
                    break
                node = self.nodes[node].previous_sibling
            for later in range(row, self.node_count - 1):
                parent[later] -= row
        return np.asarray(parent)[row:], np.asarray(samples)[row:], np.asarray(nodes)[row:]
