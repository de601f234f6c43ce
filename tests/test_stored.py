"""What users stored with a released version still opens, whole.

stored/v1 was written by format version 1, from seqs.fasta (60 samples) and new.fasta (6 more).
Never edit those files. A new format version gets a folder of its own.
"""

import pytest

from harness import ROOT, failure, output, table, tree_of

V1 = ROOT / "tests" / "stored" / "v1"
CUT = "pars-cut --threshold 0,2,5"


def stored(name):
    return (V1 / name).read_text()


def pairs_in(text):
    return {(row["id1"], row["id2"]): row["distance"] for row in table(text)}


def test_a_cluster_table_hands_on_its_ids():
    script = (
        "cat seqs.fasta new.fasta | pars-mst | pars-cut --threshold 2,5 --previous clusters.tsv"
    )
    assert table(output(script, cwd=V1)) == table(stored("clusters.tsv"))


def test_a_cluster_table_never_issues_an_id_again():
    script = """
        (cat seqs.fasta; echo '>stranger'
         sed -n '2,/>/p' seqs.fasta | grep -v '>' | tr ACGT CGTA)\\
        | pars-mst | pars-cut --threshold 2,5 --previous clusters.tsv
    """
    stranger = table(output(script, cwd=V1))[-1]
    assert (stranger["id"], stranger["threshold_2"], stranger["threshold_5"]) == (
        "stranger",
        "19",
        "4",
    )


def test_a_cluster_table_can_be_compared():
    (row,) = table(output("pars-fscore clusters.tsv", cwd=V1))
    ids = {row["threshold_2"] for row in table(stored("clusters.tsv"))}
    assert (row["a"], row["b"], row["clusters_a"]) == ("threshold_2", "threshold_5", str(len(ids)))


@pytest.mark.parametrize(
    "script",
    [
        "pars-mst edges.tsv",
        "pars-slink limited.tsv",
        "cat part1.tsv part2.tsv | pars-mst",
        "cat limited.nwk",
    ],
)
def test_lists_and_trees_give_the_clusters_of_their_sequences(script):
    expected = output(f"pars-slink seqs.fasta | {CUT}", cwd=V1)
    assert output(f"{script} | {CUT}", cwd=V1) == expected


@pytest.mark.parametrize("name", ["edges.tsv", "limited.tsv"])
def test_no_pair_is_lost(name):
    listed = {
        pair: distance for pair, distance in pairs_in(stored(name)).items() if len({*pair}) > 1
    }
    again = pairs_in(output(f"pars-dist --max 5 {name}", cwd=V1))
    expected = {frozenset(pair): d for pair, d in listed.items() if int(d) <= 5}
    assert {frozenset(pair): d for pair, d in again.items() if len({*pair}) > 1} == expected


@pytest.mark.parametrize("script", ["cat limited.nwk", "pars-slink limited.tsv"])
def test_a_limit_is_remembered(script):
    assert "only up to 5" in failure(f"{script} | pars-cut --threshold 6", cwd=V1)


def test_a_lost_part_is_noticed():
    assert "part 2/2 is missing" in failure("pars-mst part1.tsv", cwd=V1)


def test_an_alias_map_restores_every_name():
    restored = output("pars-nj aliased.dist | pars-alias --restore aliases.tsv", cwd=V1)
    names = [row["id"] for row in table(stored("aliases.tsv"))]
    assert sorted(tree_of(restored).leaf_names) == names and len(names) == 8
