import json
import math
import random
from fractions import Fraction

import pytest
from split_oracles import clades, random_newick, splits

from harness import ROOT, failure, output, real_data, shell, table, tree_of

EXPECTED = json.loads((ROOT / "tests" / "mrp5_expected.json").read_text())
FIVE = [tree["newick"] for tree in EXPECTED["trees"]]
MISLEADING = "echo '((((a,b):0.05,c):0.02,d):2,e);' | pars-coal"


def scores_of(arguments, genes):
    rows = table(output(f"pars-mrp --to scores {arguments}", genes))
    scores = [float(row["score"]) for row in rows]
    assert scores == sorted(scores)
    return {row["tree"]: score for row, score in zip(rows, scores)}


def naive_length(text, split):
    """The fewest changes, by dynamic programming over both states."""
    tree, costs = tree_of(text), []
    for node, children in enumerate(tree.children()):
        costs.append(
            [
                sum(min(costs[child][state], costs[child][1 - state] + 1) for child in children)
                + (math.inf if tree.label(node) in other else 0)
                for state, other in enumerate(split)
            ]
        )
    return min(costs[-1])


def test_five_taxon_scores_are_the_matrix_times_the_counts():
    counts = [3**index for index in range(15)]
    genes = "".join(f"[&W {count}] {text}" for count, text in zip(counts, FIVE))
    found = {frozenset(splits(text)): score for text, score in scores_of("", genes).items()}
    assert found == {
        frozenset(splits(text)): sum(steps * count for steps, count in zip(row, counts))
        for text, row in zip(FIVE, EXPECTED["M"])
    }


def test_the_misleading_species_tree():
    result = shell(f"{MISLEADING} | pars-mrp")
    assert splits(result.stdout) == splits("((a,b),e,(c,d));")
    assert "contradict 1 of the 2 branches" in result.stderr and "'c', 'd'" in result.stderr
    scores = table(output(f"{MISLEADING} | pars-mrp --to scores"))
    assert float(scores[0]["score"]) == pytest.approx(3.512587836, abs=1e-9)
    rows = {row["branch"]: row for row in table(output(f"{MISLEADING} | pars-mrp --to branches"))}
    assert (rows["c,d"]["flag"], rows["c,d"]["rival"]) == ("contradicted", "d,e")
    assert rows["a,b"]["flag"] == "short"


def test_long_branches_are_recovered_with_their_lengths():
    genes = output("pars-coal", "((((a,b):1,c):0.5,d):1,e);")
    result = shell("pars-mrp", genes)
    assert splits(result.stdout) == splits("((a,b),c,(d,e));") and "warning" not in result.stderr
    rows = table(output("pars-mrp --to branches", genes))
    lengths = {row["branch"]: float(row["length"]) for row in rows}
    assert lengths == pytest.approx({"a,b": 1, "d,e": 0.5})


def test_the_majority_outweighs_a_dissenter():
    assert splits(output("pars-mrp", FIVE[0] + FIVE[6] * 99)) == splits(FIVE[6])


@pytest.mark.parametrize(("size", "rooted"), [(6, False), (5, True)])
def test_scores_and_ties_follow_the_definition(size, rooted):
    rng = random.Random(size)
    names = list("abcdef"[:size])
    texts = [random_newick(rng, rng.sample(names, size - 1), 0.2) for _ in range(5)]
    weights = [rng.choice(["0.1", "0.2", "0.3", "1/3"]) for _ in texts]
    genes = "".join(f"[&W {weight}] {text}" for weight, text in zip(weights, texts))

    def unrooted(text):
        return f"(root,{text.strip()[:-1]});" if rooted else text

    option = "--rooted" if rooted else ""
    scores = scores_of(option, genes)
    assert len(scores) == 105
    for tree, score in scores.items():
        assert score == float(
            sum(
                Fraction(weight) * naive_length(unrooted(tree), split)
                for weight, text in zip(weights, texts)
                for split in splits(unrooted(text))
            )
        )
    best = {tree for tree, score in scores.items() if score == min(scores.values())}
    assert set(output(f"pars-mrp {option}", genes).split()) == best


@pytest.mark.parametrize(
    ("last", "winners"), [("0.3", 2), ("0.300000000001", 1), ("0.29999999999999", 1)]
)
def test_only_equal_sums_tie(last, winners):
    genes = f"[&W 0.1] ((a,b),c,d); [&W 0.2] ((a,b),c,d); [&W {last}] ((a,c),b,d);"
    assert len(output("pars-mrp", genes).split()) == winners


def test_all_ties_of_nine_rooted_taxa():
    genes = "((a,b,c,d),((e,f,g),(h,i)));"
    result = shell("pars-mrp --rooted", genes)
    assert len(set(result.stdout.split())) == 15 * 3 and "proven" in result.stderr
    assert all(clades(tree) > clades(genes) for tree in result.stdout.split())
    result = shell("pars-mrp --rooted --keep 7", genes)
    assert len(result.stdout.split()) == 7 and "raise --keep" in result.stderr


def test_search_joins_overlapping_parts_of_a_tree():
    def ladder(names):
        return "(" * (len(names) - 1) + names[0] + "".join(f",{n})" for n in names[1:]) + ";"

    names = [f"t{index}" for index in range(30)]
    genes = "".join(ladder(names[first : first + 10]) for first in range(0, 21, 5))
    found = output("pars-mrp -j 1 --rooted", genes)
    assert clades(found) == clades(ladder(names))
    assert output("pars-mrp -j 2 --rooted", genes) == found


def test_candidates():
    genes = FIVE[6] * 2 + FIVE[0]
    option = f"--candidates <(echo '(a,b,c,d,e); {FIVE[0]} {FIVE[6]}')"
    assert list(scores_of(option, genes).values()) == [7, 8, 12]
    assert splits(output(f"pars-mrp {option}", genes)) == splits(FIVE[6])
    assert "lacks 'e'" in failure("pars-mrp --candidates <(echo '(a,b,c,d);')", genes)
    script = "pars-mrp -q --to branches --candidates <(echo '(a,b,c,d,e);')"
    assert "polytomy" in failure(script, genes)


def test_matrix():
    genes = "[&W 2] ((a,b),c,(d,e)); (a,(b,c),d);"
    expected = ">a\n11000\n>b\n11001\n>c\n00001\n>d\n00110\n>e\n0011?\n"
    assert output("pars-mrp --to matrix", genes) == expected
    rooted = output("pars-mrp --to matrix --rooted", "((a,b),outgroup);")
    assert rooted == ">outgroup_\n0\n>a\n1\n>b\n1\n>outgroup\n0\n"
    assert "whole number" in failure("pars-mrp --to matrix", "[&W 0.5] ((a,b),c,d);")


def test_min_support_changes_the_winner():
    genes = "((a,b)90,c,d);" + "((a,c)20,b,d);" * 2
    assert splits(output("pars-mrp", genes)) == splits("((a,c),b,d);")
    result = shell("pars-mrp --min-support 70%", genes)
    assert splits(result.stdout) == splits("((a,b),c,d);") and "in 2 trees" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "genes", "words"),
    [
        ("", "((a,b),c,d); ((d,e),f,g);", "('a', 'b', 'c', 'd'), ('d', 'e', 'f', 'g')"),
        ("-q", "((a,b),c,d); (a,b,x);", "nothing places 'x'"),
        ("", "((a,b),c,d);\n((a,b),a,d);", "standard input:2: the leaf 'a' is repeated"),
        ("", "(a,b,c,d);", "no gene tree has an inner branch"),
        ("", "[&W 0] ((a,b),c,d);", "weight 0"),
        ("", "[&W 1e308] ((a,b),c,d);", "too large"),
        ("--to scores", "((a,b),c,d,e,f,g,h,i,j);", "--candidates"),
    ],
)
def test_bad_data(arguments, genes, words):
    assert words in failure(f"pars-mrp {arguments}", genes)


@pytest.mark.parametrize(
    "arguments", ["--min-support 101", "--to matrix --candidates x", "--to scores --time 1"]
)
def test_bad_usage(arguments):
    assert "--help" in failure(f"pars-mrp {arguments}", FIVE[0], status=2)


@pytest.mark.parametrize(
    ("name", "known"), [("song_mammals424.tre", 19263), ("1kp_genetrees.tre", 45608)]
)
def test_real_data_reaches_the_best_known_score(name, known):
    script = 'pars-mrp "$GENES" | pars-mrp --to scores --candidates - "$GENES"'
    rows = table(output(script, GENES=real_data(name)))
    assert max(int(row["score"]) for row in rows) <= known
