"""Joining a leaf or a subtree to a tree, so that its mutations still spell a reconstruction."""

import cython
from cython.cimports.parstools.kernels.sparse.genome import Genome
from cython.cimports.parstools.kernels.sparse.layouts import (
    ANY,
    NONE,
    Mutation,
    States,
    is_change,
    lowest_state,
)
from cython.cimports.parstools.kernels.sparse.tree import MutationTree
from cython.cimports.parstools.kernels.types import Index, Long


@cython.final
@cython.cclass
class Grafter:
    """Spell the `scion` first. Every other node keeps its states, so nothing else changes."""

    def __init__(self, tree: MutationTree, scion: Genome) -> None:
        self.tree = tree
        self.scion, self.stock = scion, Genome(tree.rows)

    def add(self, node: Index, site: Index, old: States, new: States) -> cython.int:
        below: States = old if old & new else new
        return self.tree.add_mutation(Mutation(node, site, old, new, old, below, NONE, NONE))

    def spell_stock(self, node: Index) -> None:
        self.stock.spell_ancestor(self.tree, node)
        self.stock.list_sites_of(self.scion)

    def shared_length(self, node: Index) -> Long:
        """Of the changes on a node's branch, those that the scion has too."""
        length: Long = 0
        at: Index = self.tree.nodes[node].first_mutation
        while at != NONE:
            mutation: Mutation = self.tree.mutations[at]
            if is_change(mutation) and self.shares(mutation):
                length += self.tree.rows.weights[mutation.site]
            at = mutation.next_on_branch
        return length

    def cost_on_branch(self, node: Index) -> Long:
        """Of joining at `joint_on_branch`."""
        if node == self.tree.root:
            return self.cost_at(node)
        return self.cost_at(self.tree.parent(node)) - self.shared_length(node)

    def cost_at(self, node: Index) -> Long:
        self.spell_stock(node)
        cost: Long = 0
        for at in range(self.stock.listed_count):
            site: Index = self.stock.listed[at]
            if not self.stock.states[site] & self.scion.states[site]:
                cost += self.tree.rows.weights[site]
        return cost

    def split(self, node: Index) -> Index:
        """A new node on this one's branch, above all its mutations."""
        joint: Index = self.tree.add_node(NONE)
        self.tree.substitute(node, joint)
        self.tree.link(node, joint)
        self.tree.admit(node)
        return joint

    def raise_shared(self, node: Index) -> cython.int:
        """Move the changes that the scion shares to the branch of the node's new parent."""
        joint: Index = self.tree.parent(node)
        at: Index = self.tree.nodes[node].first_mutation
        while at != NONE:
            mutation: Mutation = self.tree.mutations[at]
            if is_change(mutation) and self.shares(mutation):
                state: States = lowest_state(mutation.new & self.scion.states[mutation.site])
                self.tree.remove_mutation(at)
                self.add(joint, mutation.site, mutation.old, state)
                if mutation.new != state:  # a mixed cell
                    self.add(node, mutation.site, state, mutation.new)
            at = mutation.next_on_branch
        return 0

    def joint_on_branch(self, node: Index) -> Index:
        """The cheapest node to join on this one's branch: an end if one will do, or a new one."""
        if node == self.tree.root:
            return node
        shared: Long = self.shared_length(node)
        if not shared:
            return self.tree.parent(node)
        if shared == self.tree.branch_length(node) and not self.tree.is_leaf(node):
            return node
        joint: Index = self.split(node)
        self.raise_shared(node)
        return joint

    def join(self, node: Index, joint: Index) -> cython.int:
        """Hang the scion's node, which is unlinked, from an inner node."""
        self.tree.clear_branch(node)
        self.spell_stock(joint)
        for at in range(self.stock.listed_count):
            site: Index = self.stock.listed[at]
            old: States = self.stock.states[site]
            new: States = self.scion.states[site]
            if new != old and new != ANY:
                self.add(node, site, old, new)
        self.tree.link(node, joint)
        self.tree.admit(node)
        while joint != self.tree.root and self.tree.admit(joint):
            joint = self.tree.parent(joint)
        return 0
