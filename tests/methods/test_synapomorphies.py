"""Synapomorphies against every reconstruction, and the other tables of pars-fitch."""

import random
from itertools import product

import pytest
from split_oracles import clades_by_node, similar_newicks

from parstools.methods.parsimony import Characters
from parstools.methods.parsimony.synapomorphies import find_synapomorphies
from parstools.methods.trees import rooting
from parstools.methods.trees.consensus import count_groups
from parstools.methods.trees.supports import with_supports

from harness import newick_of, output, shell, table, tree_of, trees_of
from readings import reading, trees_and_notes

NAMES = [*"abcdef"]


def certain_changes(tree, cells, is_ordered):
    """Each (side towards which it happens, old, new) that all the best labellings have."""
    tree = rooting.unrooted(tree)
    clades, parents = clades_by_node(tree), tree.parent[:-1].tolist()
    by_length = {}
    for states in product(*(cells.get(tree.label(node), range(3)) for node in range(len(tree)))):
        steps = [abs(states[node] - states[up]) for node, up in enumerate(parents)]
        by_length.setdefault(sum(steps if is_ordered else map(bool, steps)), []).append(states)
    found = set()
    for node, up in enumerate(parents):
        (old, new), *others = {(own[up], own[node]) for own in by_length[min(by_length)]}
        if old != new and not others:
            found |= {(clades[node], old, new), (clades[-1] - clades[node], new, old)}
    return found


def test_against_every_reconstruction():
    total = 0
    for seed in range(60):
        rng = random.Random(seed)
        trees = trees_of("".join(similar_newicks(rng, NAMES, rng.randrange(1, 3), 0.2, 0.1)))
        trees = [rooting.unrooted(tree) for tree in [*trees, trees[0]]]
        trees = [rooting.above(tree, rng.randrange(tree.root)) for tree in trees]
        if seed % 3 == 0:
            trees = trees[:1]
        rows = {name: rng.choices(["0", "1", "2", "012"], [5, 3, 3, 1], k=6) for name in NAMES}
        text = " ".join(f"{name} [{']['.join(row)}]" for name, row in rows.items())
        characters = Characters(reading(f"xread 6 6 {text}; ccode + 0.2;").alignment)
        consensus = count_groups(trees).consensus()
        wanted = {
            clade
            for clade, up in zip(clades_by_node(consensus), consensus.parent[:-1])
            if len(clade) > 1 and (up != consensus.root or consensus.child_counts[up] > 2)
        }
        expected = set()
        for site in range(6):
            cells = {name: list(map(int, row[site])) for name, row in rows.items()}
            common = set.intersection(*(certain_changes(own, cells, site < 3) for own in trees))
            expected |= {(clade, site, old, new) for clade, old, new in common if clade in wanted}
        found = find_synapomorphies(characters, trees)
        members = dict(found.clades(characters))
        changes = zip(*(column.tolist() for column in found.changes[:4]))
        assert {(frozenset(members[node]), *rest) for node, *rest in changes} == expected
        total += len(expected)
    assert total > 30


MATRIX = """#NEXUS
begin data; dimensions ntax=5 nchar=3; charstatelabels 2 tooth / simple cusped, 3 tooth / _ few;
matrix out 000 a 000 b 010 'c,1' 111 d 111; end;
"""


@pytest.fixture
def fitch(tmp_path):
    (tmp_path / "m.nex").write_text(MATRIX)
    tree = "(out,(a,(b,(d,'c,1')95)40/60));"
    return lambda to: output(f"pars-fitch -a m.nex --to {to}", tree, tmp_path)


def test_tables_have_numbers_and_labels(fitch):
    assert fitch("changes").splitlines() == [
        "branch\tsite\tlabel\told\tnew\tcertain",
        "node4\t1\t\t0\t1\tyes",
        "node4\t3\ttooth\t0\tfew\tyes",
        "node3\t2\ttooth\tsimple\tcusped\tyes",
    ]
    assert [(row["site"], row["label"], row["length"]) for row in table(fitch("sites"))] == [
        ("1", "", "1"),
        ("2", "tooth", "1"),
        ("3", "tooth", "1"),
    ]
    assert fitch("synapomorphies").splitlines() == [
        "clade\tsite\tlabel\told\tnew",
        "'c,1',d\t1\t\t0\t1",
        "'c,1',d\t3\ttooth\t0\tfew",
        "b,'c,1',d\t2\ttooth\tsimple\tcusped",
    ]


def test_a_support_survives_the_naming_of_nodes(fitch):
    named = fitch("tree")
    assert "node4[&support=95]:2" in named and "node3[&support=40/60]:1" in named
    collapsed = shell("pars-tree --min-support 50 --outgroup d", named)
    assert "[&support=95]" in collapsed.stdout and "40" not in collapsed.stdout
    assert not collapsed.stderr
    assert "node4 95" in output("pars-draw", named)
    assert with_supports([tree_of(named)])[0].supports[5].tolist()[0] == 95


@pytest.mark.parametrize(
    ("text", "expected", "has_comments"),
    [
        ("((a,b)x[&support=1]:2,c);", "((a,b)x[&support=1]:2,c);", False),
        ("((a,b)[&support=0.5]:2,(c,d):1[&support=3/4]);", "((a,b)0.5:2,(c,d)3/4:1);", False),
        ("((a,b)[&support=7]x,c[&x=1],d);", "((a,b)x[&support=7],c,d);", True),
        ("((a,b)'x)[&support=7]',c[&support=2]);", "((a,b)'x)[&support=7]',c);", False),
        ("((a,b)[&support=high],c);", "((a,b),c);", True),
    ],
)
def test_supports_in_comments(text, expected, has_comments):
    first, second = trees_of(text + "[&support=9] (p,q);")
    assert (newick_of(first), newick_of(second)) == (expected, "(p,q);")
    assert first.has_comments == has_comments
    assert trees_and_notes(f"#NEXUS\nbegin trees; tree t = {text} end;")[0] == [expected]
