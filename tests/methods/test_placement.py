"""Placement, held to a trial of every place with the dense engine."""

from dataclasses import replace

import numpy as np

from parstools.methods.genomes import placement
from parstools.methods.parsimony import Characters
from parstools.methods.parsimony.ancestors import Reconstruction
from parstools.methods.search import Settings, search
from parstools.methods.trees import rooting
from parstools.workers import Workers

import oracles
from harness import alignment_of, newick_of, tree_of
from oracles import random_tree, seeds
from sparse_cases import genome_rows, on_engine, varied_alignment


def every_place(tree, name):
    """The trees with one more leaf, in preorder. An inner node comes before its branch."""
    children = tree.children()

    def text(node, target, on_branch):
        parts = [text(child, target, on_branch) for child in children[node]]
        if node == target and not on_branch:
            parts.append(name)
        own = f"({','.join(parts)})" if parts else tree.label(node)
        return f"({own},{name})" if node == target and on_branch else own

    for node in tree.preorder().tolist():
        for on_branch in [False] * bool(children[node]) + [True] * (node != tree.root):
            yield tree_of(text(tree.root, node, on_branch) + ";")


def dense_on(alignment, samples):
    return on_engine(alignment.take(np.array(samples)), is_sparse=False)


def collapsed(found):
    tree = found.with_lengths()
    return tree.keeping((tree.lengths != 0) | tree.is_leaf)


def without_bare_branches(characters, tree):
    """Those on which no shortest reconstruction has a change: a leaf costs as much on them as at
    either end."""
    genomes = characters.genomes
    fitted = genomes.tree(tree.parent, characters.rows(tree))
    is_kept = tree.is_leaf | (np.arange(len(tree)) == tree.root)
    is_kept[genomes.fit(fitted, placement._RULE).mutations["node"]] = True
    return tree.keeping(is_kept)


def old_tree(rng, alignment, count):
    """Of the first samples: at random, or a short one, binary or collapsed."""
    if rng.random() < 0.3:
        return random_tree(rng, count)
    characters = dense_on(alignment, range(count))
    (tree,) = search(characters, Settings(moves="spr"), Workers()).trees
    return tree if rng.random() < 0.5 else collapsed(Reconstruction(characters, tree))


def test_each_sample_goes_to_the_first_place_of_least_cost():
    for rng in seeds(60):
        count = rng.randint(2, 10)
        alignment = varied_alignment(rng, count + 5)
        expected = given = old_tree(rng, alignment, count)
        for sample in range(count, count + 5):
            dense = dense_on(alignment, range(sample + 1))
            expected = min(every_place(expected, f"s{sample}"), key=dense.length)
        extended = placement.extend(Characters(alignment), given)
        assert newick_of(extended.tree) == newick_of(expected)
        before = dense_on(alignment, range(count)).length(given)
        assert extended.added_length == dense.length(expected) - before


def test_cost_ties_and_nearest_equal_a_trial_of_every_place():
    most_ties = 0
    for rng in seeds(60):
        count = rng.randint(3, 12)
        alignment = varied_alignment(rng, count + 3)
        given = tree_of(newick_of(old_tree(rng, alignment, count)))
        old = dense_on(alignment, range(count))
        plain = without_bare_branches(old, rooting.unrooted(given))
        for sample, found in enumerate(placement.judge(Characters(alignment), given), count):
            dense = dense_on(alignment, [*range(count), sample])
            least = min(map(dense.length, every_place(given, found.id)))
            assert (found.id, found.cost) == (f"s{sample}", least - old.length(given))
            tied = [tree for tree in every_place(plain, found.id) if dense.length(tree) == least]
            trees = [collapsed(Reconstruction(dense, tree, acctran=False)) for tree in tied]
            assert found.ties == len(set(map(oracles.splits, trees)))
            paths = oracles.path_lengths(trees[0])
            others = plain.leaf_names
            assert found.nearest == min(
                others, key=lambda own: paths[min(own, found.id), max(own, found.id)]
            )
            most_ties = max(most_ties, found.ties)
    assert most_ties > 3


def test_many_samples_each_cost_what_a_fresh_fit_says():
    """Past the point where the index is made anew."""
    (rng,) = seeds(1)
    alignment = alignment_of(genome_rows(rng, 700, 60))
    extended = placement.extend(Characters(alignment), tree_of("s0;"))
    assert extended.added_length == on_engine(alignment, False).length(extended.tree)
    for count in (200, 450, 699):
        before = placement.extend(Characters(alignment.take(np.arange(count))), tree_of("s0;"))
        characters = Characters(alignment.take(np.arange(count + 1)))
        (next_one,) = placement.judge(characters, before.tree)
        after = placement.extend(characters, tree_of("s0;"))
        assert after.added_length == before.added_length + next_one.cost


def test_ordered_characters_are_placed_by_their_steps():
    for rng in seeds(15):
        rows = oracles.evolved_rows(rng, 8, 6, 0.6, states="0123", odd="?")
        ordered = np.array([rng.random() < 0.6 for _ in range(6)])
        alignment = replace(alignment_of(rows, kind="discrete"), ordered=ordered)
        tree, characters = random_tree(rng, 7), Characters(alignment)
        least = min(map(characters.length, every_place(tree, "s7")))
        assert characters.length(placement.extend(characters, tree).tree) == least
        (found,) = placement.judge(characters, tree)
        assert found.cost == least - dense_on(alignment, range(7)).length(tree)
