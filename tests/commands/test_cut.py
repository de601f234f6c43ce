import random

import networkx as nx
import pytest

from harness import failure, fasta_of, output, shell, table

TREE = "((b:1,a:1):2,(c:1,(NA:0.5,007:0.5):0.5):2,f:9);"


def test_one_column_for_each_value():
    assert output("pars-cut --threshold 1,2.0 --depth 1 -k 2 --threshold 2", TREE) == (
        "id\tdepth_1\tthreshold_1\tthreshold_2\tclusters_2\n"
        "007\t1\t1\t1\t1\n"
        "NA\t1\t1\t1\t1\n"
        "a\t2\t2\t2\t1\n"
        "b\t2\t3\t2\t1\n"
        "c\t1\t4\t1\t1\n"
        "f\t3\t5\t3\t2\n"
    )


def test_the_summary_of_a_dendrogram_names_the_closest_pairs():
    tree = "(((a:0.05,b:0.05)b:0.1,c:0.15)a:0.85,d:1)a;"
    rows = output("pars-cut --threshold 0.3 --to summary", tree).splitlines()
    assert rows[1:] == [
        "threshold_0.3\t1\t3\t0.3\tb\tc\t2\t2\ta\td\tb",
        "threshold_0.3\t2\t1\tNA\tNA\tNA\t1\t2\td\ta\t",
    ]


@pytest.mark.parametrize(
    ("options", "tree", "status", "message"),
    [
        ("", TREE, 2, "say where to cut"),
        ("--threshold -1", TREE, 2, "--threshold"),
        ("--threshold 1", "(a,b);", 1, "no branch lengths"),
        ("--threshold 1", "(a:1,b);", 1, "the first above 'b'"),
        ("--depth 1", "(a,b);(a,b);", 1, "pars-consensus"),
        ("-k 1 --previous <(printf 'id,depth_1\\na,1\\n')", TREE, 1, "it has 'depth_1'"),
        ("--depth 1 --previous <(printf 'id,depth_1\\na,x\\n')", TREE, 1, ":2: 'a' has 'x'"),
    ],
)
def test_errors(options, tree, status, message, tmp_path):
    assert message in failure(f"pars-cut {options}", tree, tmp_path, status)


def test_ids_last_through_merges_splits_and_departures(tmp_path):
    def day(tree, cuts="--depth 1"):
        result = shell(f"pars-cut {cuts} --previous ids.tsv -o ids.tsv", tree, tmp_path)
        rows = table((tmp_path / "ids.tsv").read_text())
        return " ".join(row["id"] + row.get("depth_1", "") for row in rows), result.stderr

    output("pars-cut --depth 1,2 -o ids.tsv", "((a,b,c),(d,e),f);", tmp_path)
    assert day("((a,b,c),(d,e,x,y,z));", "--depth 1,2")[0] == "a1 b1 c1 d2 e2 x2 y2 z2"
    assert day("((a,b,c,d,e,x,y,z),g);") == (
        "a1 b1 c1 d1 e1 g4 x1 y1 z1",
        "pars-cut: depth_1: clusters 1 and 2 merged into 1\n",
    )
    assert day("((a,b),(c,d,e));") == (
        "a5 b5 c1 d1 e1",
        "pars-cut: depth_1: cluster 1 split into 1 and 5\n",
    )
    summary = table(
        output("pars-cut --depth 1,2 --previous ids.tsv --to summary", "((a,c,n));", tmp_path)
    )
    found = [(row["cluster"], row["previous_clusters"], row["new_samples"]) for row in summary]
    assert found == [("1", "1,5", "1"), ("10", "", "1"), ("11", "", "1"), ("12", "", "1")]
    assert len(table(output("pars-fscore ids.tsv ids.tsv", cwd=tmp_path))) == 1


@pytest.mark.parametrize(("shape", "length"), [("ladder", 1), ("star", 1), ("ladder", -0.25)])
def test_a_hundred_thousand_leaves(shape, length):
    count = 100_000
    if shape == "star":
        tree = "(" + ",".join(f"s{leaf}:1" for leaf in range(count)) + ");"
    else:
        rungs = "".join(f",s{leaf}:{length}):1" for leaf in range(1, count))
        tree = "(" * (count - 1) + "s0:1" + rungs + ";"
    rows = table(output("pars-cut --threshold 3 --depth 1", tree))
    assert len(rows) == count
    assert {row["threshold_3"] for row in rows} == {"1"}
    assert len({row["depth_1"] for row in rows}) == (count if shape == "star" else 2)


@pytest.mark.parametrize("builder", ["pars-mst", "pars-slink"])
@pytest.mark.parametrize("limit", [4, 60])
def test_summaries_from_the_pipeline_name_pairs_at_their_true_distance(builder, limit):
    rng = random.Random(1)
    rows = ["A" * 60]
    for _ in range(39):
        row = list(rng.choice(rows))
        for site in rng.sample(range(60), rng.choice([0, 1, 2, 4, 9])):
            row[site] = rng.choice("CGT")
        rows.append("".join(row))

    def distance(one, other):
        return sum(a != b for a, b in zip(rows[int(one[1:])], rows[int(other[1:])]))

    script = f"pars-dist --max {limit} --to pairs | {builder} | pars-cut --threshold 2 --to summary"
    summaries = table(output(script, fasta_of(rows)))
    names = [f"s{sample}" for sample in range(len(rows))]
    near = nx.Graph((a, b) for a in names for b in names if distance(a, b) <= 2)
    groups = sorted(nx.connected_components(near), key=lambda group: (-len(group), min(group)))
    for row, group in zip(summaries, groups, strict=True):
        assert row["size"] == str(len(group))
        if len(group) > 1:
            assert row["longest_link"] == str(distance(row["longest_id1"], row["longest_id2"]))
        gap = min(distance(a, b) for a in group for b in names if b not in group)
        assert row["nearest_distance"] == (str(gap) if gap <= limit else "NA")
        assert gap > limit or distance(row["nearest_id1"], row["nearest_id2"]) == gap
