"""Kernels index without checking, so a model that breaks its rules must never come to exist."""

from dataclasses import replace

import numpy as np
import pytest

from parstools.errors import InvalidModel
from parstools.kernels import runs
from parstools.model.alphabet import Alphabet
from parstools.model.distances import DistanceMatrix
from parstools.model.edges import Edges
from parstools.model.names import NameIndex, fold
from parstools.model.partition import Partition
from parstools.model.tree import Tree

from harness import alignment_of, newick_of, tree_of
from oracles import random_tree, seeds


def ints(*values):
    return np.array(values, np.int32)


#   ((a,b)x,c);   nodes 0 and 1 hang from 2; 2 and 3 from the root, 4
BROKEN_TREES = {
    "a parent beyond the root": {"parent": ints(2, 2, 4, 10**9, -1)},
    "a negative parent": {"parent": ints(2, -5, 4, 4, -1)},
    "a parent before its child": {"parent": ints(2, 2, 4, 2, -1)},
    "its own parent": {"parent": ints(2, 2, 2, 4, -1)},
    "two roots": {"parent": ints(2, 2, -1, 4, -1)},
    "no root": {"parent": ints(2, 2, 4, 4, 4)},
    "no node": {"parent": ints(), "lengths": np.empty(0), "samples": ints(), "labels": None},
    "wide parents": {"parent": np.array([2, 2, 4, 4, -1], np.int64)},
    "a list for parents": {"parent": [2, 2, 4, 4, -1]},
    "too few lengths": {"lengths": np.zeros(4)},
    "no lengths": {"lengths": None},
    "whole lengths": {"lengths": np.zeros(5, int)},
    "a leaf without a sample": {"samples": ints(0, -1, -1, 3, -1)},
    "a sample without a name": {"samples": ints(0, 1, -1, 4, -1)},
    "a sample on an inner node": {"samples": ints(0, 1, -1, 3, 2)},
    "a sample on two leaves": {"samples": ints(0, 1, -1, 0, -1)},
    "a label without a name": {"labels": ints(-1, -1, 4, -1, -1)},
    "a label on a leaf": {"labels": ints(2, -1, -1, -1, -1)},
    "too few labels": {"labels": ints(-1)},
    "too few supports": {"supports": np.zeros((4, 1))},
    "supports in one dimension": {"supports": np.zeros(5)},
}


@pytest.mark.parametrize("fault", BROKEN_TREES)
def test_an_invalid_tree_is_an_exception(fault):
    with pytest.raises(InvalidModel):
        replace(tree_of("((a,b)x,c);"), **BROKEN_TREES[fault])


def test_a_changed_parent_is_refused_just_if_it_breaks_the_rules():
    outcomes = set()
    for rng in seeds(300):
        tree = random_tree(rng, rng.randint(2, 8))
        parent = tree.parent.copy()
        parent[rng.randrange(len(tree))] = rng.randint(-2, len(tree) + 1)
        is_ordered = all(node < up < len(tree) for node, up in enumerate(parent[:-1]))
        is_valid = is_ordered and parent[-1] == -1 and set(parent) == set(tree.parent)
        outcomes.add(is_valid)
        if is_valid:
            assert len(replace(tree, parent=parent).postorder()) == len(tree)
        else:
            with pytest.raises(InvalidModel):
                replace(tree, parent=parent)
    assert outcomes == {True, False}


@pytest.mark.parametrize("second", [ints(1, 2, 0), ints(1, 2, 7)], ids=["a cycle", "no vertex"])
def test_edges_that_make_no_tree(second):
    with pytest.raises(InvalidModel):
        Tree.from_edges(ints(0, 1, 2), second, np.ones(3), ints(0, 1, 2), list("abc"), 0)


def test_samples_labels_and_supports_are_apart():
    tree = tree_of("((a,b)a,(c,d)95)x;")
    assert [tree.names[sample] for sample in tree.samples if sample >= 0] == list("abcd")
    assert [tree.names[label] for label in tree.labels if label >= 0] == ["a", "95", "x"]
    assert tree.named_leaves().tolist() == [0, 1, 0, 3, 4, -1, -1]
    supports = np.full((7, 2), np.nan)
    supports[2], supports[5, 0] = (80.5, 95), 3
    assert newick_of(replace(tree, labels=None, supports=supports)) == "((a,b)80.5/95,(c,d)3);"


BROKEN_ALIGNMENTS = {
    "a run beyond the last site": {"runs": runs.of_single_cells(ints(4), 65)},
    "a run with no such code": {"runs": runs.of_single_cells(ints(3), 256)},
    "a reference with no such code": {"reference": np.full(4, 256, np.uint16)},
    "starts beyond the runs": {"starts": np.array([0, 0, 0, 2])},
    "starts that fall": {"starts": np.array([0, 5, 0, 1])},
    "too few names": {"names": ["a"]},
    "too few weights": {"weights": np.ones(3)},
    "a negative weight": {"weights": np.full(4, -1.0)},
    "too few names of sites": {"site_names": ["x"]},
    "numbers for ordering": {"ordered": np.ones(4)},
}


@pytest.mark.parametrize("fault", BROKEN_ALIGNMENTS)
def test_an_invalid_alignment_is_an_exception(fault):
    with pytest.raises(InvalidModel):
        replace(alignment_of(["ACGT", "ACGT", "ACGA"]), **BROKEN_ALIGNMENTS[fault])


@pytest.mark.parametrize(
    ("model", "arguments"),
    [
        (Alphabet, ("dna", [(0, 2)], ["A", "C"])),
        (Alphabet, ("dna", [(1, 0)], ["A", "C"])),
        (Edges, (["a", "b"], ints(0), ints(2), np.ones(1))),
        (Edges, (["a", "b"], ints(0), ints(1), np.ones(2))),
        (DistanceMatrix, (["a", "b"], np.zeros((2, 3)))),
        (DistanceMatrix, (["a", "b"], np.ones((2, 2)))),
        (Partition, (["a", "b", "c"], ints(0, 2, 2))),
        (Partition, (["a", "b"], ints(0))),
    ],
)
def test_other_models_check_themselves(model, arguments):
    with pytest.raises(InvalidModel):
        model(*arguments)


def test_a_name_is_found_loosely_only_if_just_one_fits():
    names = ["a b", "c d_e", "c_d e", "Mus"]
    assert [NameIndex(names).find(name) for name in ("a_b", "c d_e", "c d e", "mus")] == [
        0,
        1,
        -1,
        -1,
    ]
    folding = NameIndex(names, fold)
    assert [folding.look_up(name) for name in ("MUS", "C D E", "x")] == [
        3,
        NameIndex.AMBIGUOUS,
        NameIndex.ABSENT,
    ]
