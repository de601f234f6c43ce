from collections import Counter

import pytest

from parstools.methods.criteria import Objective
from parstools.methods.errors import ProofOutOfReach
from parstools.methods.parsimony import Characters
from parstools.methods.search import Settings, enumerate_trees, exact, search
from parstools.workers import Workers

import oracles
from harness import alignment_of, newick_of
from oracles import evolved_rows, neighbours, random_tree, seeds, splits

WORKERS = Workers(2)
TREES = {count: oracles.all_trees(count) for count in (4, 5, 6, 7)}


def characters_of(rows):
    return Characters(alignment_of(rows, kind="dna"))


def collapsed(tree, rows):
    """The splits on which some most parsimonious reconstruction has a change."""
    kept = set()
    for column in set(zip(*rows)):
        options = list(oracles.labellings(tree, [oracles.BASES[s] for s in column], "ACGT"))
        least = min(options)[0]
        for node, side in enumerate(oracles.split_of_each_node(tree)):
            up = tree.parent[node]
            if any(cost == least and chosen[node] != chosen[up] for cost, chosen in options):
                kept.add(side)
    return splits(tree) & kept


def test_enumeration_gives_every_tree_with_its_length():
    characters = characters_of(evolved_rows(seeds(1)[0], 6, 20, 0.5))
    found = {splits(tree): length for length, tree in enumerate_trees(characters)}
    assert found == {splits(tree): characters.length(tree) for tree in TREES[6]}


@pytest.mark.parametrize("part_effort", [1, 1e9])
def test_exact_gives_just_the_shortest_binary_trees(part_effort, monkeypatch):
    monkeypatch.setattr(exact, "_PART_EFFORT", part_effort)
    monkeypatch.setattr(exact, "_MOST_PARTS", 3)
    for rng in seeds(50):
        count = rng.randint(4, 7)
        characters = characters_of(evolved_rows(rng, count, rng.choice([3, 25]), 0.6, 0.25))
        lengths = [characters.length(tree) for tree in TREES[count]]
        found = search(characters, Settings(exact=True, keep=1000, moves="nni"), WORKERS)
        assert (found.length, found.proven, found.more_ties) == (min(lengths), True, False)
        expected = [splits(tree) for tree, n in zip(TREES[count], lengths) if n == min(lengths)]
        assert len(found.trees) == len(expected) and set(map(splits, found.trees)) == set(expected)
        assert search(characters, Settings(exact=True, moves="nni"), WORKERS).length == min(lengths)
        assert search(characters, Settings(), WORKERS).length == min(lengths)


def test_kept_trees_are_the_collapsed_shortest_trees():
    with_ties = 0
    for rng in seeds(70):
        count = rng.randint(4, 6)
        rows = evolved_rows(rng, count, 4, 0.6, 0.08)
        characters = characters_of(rows)
        least = min(map(characters.length, TREES[count]))
        expected = {collapsed(t, rows) for t in TREES[count] if characters.length(t) == least}
        settings = Settings(exact=True, keep=200, collapse=True)
        found = search(characters, settings, WORKERS)
        assert len(found.trees) == len(expected) and set(map(splits, found.trees)) == expected
        swapped = search(characters, settings._replace(exact=False), WORKERS)
        kept = set(map(splits, swapped.trees))
        assert len(kept) == len(swapped.trees) and kept <= expected
        # Swapping keeps a third equal sample with the second, and so has fewer trees to find.
        if max(Counter(Objective(characters).signatures(every_site=True)).values()) < 3:
            assert kept == expected
            with_ties += len(expected) > 1
        assert {characters.length(tree) for tree in found.trees + swapped.trees} == {least}
    assert with_ties >= 10


def test_the_binary_trees_kept_include_every_tie_one_move_away():
    with_ties = 0
    for rng in seeds(15):
        characters = characters_of(evolved_rows(rng, 8, 12, 0.5))
        found = search(characters, Settings(keep=2000), WORKERS)
        kept = set(map(splits, found.trees))
        assert len(kept) == len(found.trees) and not found.more_ties
        for tree in rng.sample(found.trees, min(len(kept), 4)):
            tied = [t for t in neighbours(tree, "tbr") if characters.length(t) <= found.length]
            assert set(map(splits, tied)) <= kept
        few = search(characters, Settings(keep=2), WORKERS)
        assert (len(few.trees), few.more_ties) == (min(len(kept), 2), len(kept) > 2)
        with_ties += len(kept) > 2
    assert with_ties >= 10


def test_exact_refuses_what_it_cannot_finish():
    rng = seeds(1)[0]
    characters = characters_of(["".join(rng.choices("ACGT", k=60)) for _ in range(30)])
    with pytest.raises(ProofOutOfReach):
        search(characters, Settings(exact=True), WORKERS)


@pytest.mark.parametrize("moves", ["nni", "spr", "tbr"])
def test_a_climb_ends_where_no_neighbour_is_shorter(moves):
    for rng in seeds(12):
        count = rng.randint(4, 13)
        characters = characters_of(evolved_rows(rng, count, 30, 0.9))
        start = random_tree(rng, count)
        found = search(characters, Settings(moves=moves, starts=(start,)), WORKERS)
        assert found.length <= characters.length(start)
        assert len(splits(found.trees[0])) == count - 3
        assert min(map(characters.length, neighbours(found.trees[0], moves))) >= found.length


@pytest.mark.parametrize("count", [1, 2, 3, 4, 9])
def test_identical_and_few_samples(count):
    characters = characters_of(["ACGT"] * count)
    for settings in (Settings(), Settings(exact=True), Settings(keep=5, collapse=True)):
        found = search(characters, settings, WORKERS)
        assert (found.length, len(found.trees), len(found.trees[0].leaves)) == (0, 1, count)
    assert not splits(found.trees[0])


def test_threads_do_not_change_the_tree():
    characters = characters_of(evolved_rows(seeds(1)[0], 90, 80, 0.5))
    found = {newick_of(search(characters, Settings(), Workers(n)).trees[0]) for n in (1, 2, 5)}
    assert len(found) == 1
