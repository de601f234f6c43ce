import random
from pathlib import Path

import networkx as nx
import pytest
from click.testing import CliRunner

from parstools.commands.cut import main

from harness import ROOT, failure, fasta_of, output, real_data, shell, table

TREE = "((b:1,a:1):2,(c:1,(NA:0.5,007:0.5):0.5):2,f:9);"
PAIRS = "id1\tid2\tdistance\tmax\na\tb\t2\t2\na\tc\t2\t2\nd\td\t0\t2\n"
FAULTS = ROOT / "tests" / "faults"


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
        "threshold_0.3\t1\t3\t0.3\tb\tc\t2\t2\ta\td\tNA\ta,b,c",
        "threshold_0.3\t2\t1\tNA\tNA\tNA\t1\t2\td\ta\tNA\td",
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
        ("-k 1 --previous <(echo id,last_id_clusters_1; echo a,x)", TREE, 1, ":2: 'a' has 'x'"),
        ("-k 1 --to changes", TREE, 2, "add --previous"),
        ("-k 1 --metadata sheet.tsv", TREE, 2, "add --to summary"),
        ("-k 1 --to summary --dates dmy", TREE, 2, "add --metadata"),
        ("--depth 1", PAIRS, 1, "has no depths"),
        ("--threshold 3", PAIRS, 1, "only up to 2"),
        ("--threshold 1", ">a\nACGT\n", 1, "through pars-slink"),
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
        "pars-cut: the ids under 'depth_2' in ids.tsv are not carried over\n"
        "pars-cut: depth_1: clusters 1 and 2 merged into 1\n",
    )
    assert day("((a,b),(c,d,e));") == (
        "a5 b5 c1 d1 e1",
        "pars-cut: the input lacks 4 samples of ids.tsv: 'g', 'x', 'y', 'z'\n"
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


def cut(options, text):
    """In this process, which is quicker."""
    result = CliRunner().invoke(main, options.split(), input=text)
    assert result.exit_code == 0, result.stderr
    return result.stdout


def connectors(text, threshold=2):
    return [row["connectors"] for row in table(cut(f"--threshold {threshold} --to summary", text))]


def test_an_outbreak_keeps_its_id_when_an_old_lone_sample_joins_it(tmp_path):
    script = """
        for days in 1 12 123; do
            cat "$FAULTS"/day[$days].fa | pars-mst |
                pars-cut --threshold 2 $(test -f c && echo --previous c) -o c
            grep -w -e case1 -e old c | cut -f2 | xargs
        done
    """
    assert output(script, cwd=tmp_path, FAULTS=FAULTS).splitlines() == ["1", "3 1", "3 3"]


def test_none_of_three_identical_samples_is_a_connector():
    assert connectors(output("pars-dist --max 2 three_identical.fa", cwd=FAULTS)) == [""]


def test_connectors_need_all_the_pairs_within_the_threshold():
    assert connectors(PAIRS) == ["a", ""]
    complete = "id1,id2,distance\na,b,2\na,c,2\nb,c,3\n"
    assert (connectors(complete), connectors(complete, 3)) == (["a"], [""])
    assert connectors("id1,id2,distance\na,b,2\na,c,2\n") == ["NA"]
    # This triangle's spanning tree has the very pairs of PAIRS.
    edges = output("pars-mst --to edges", PAIRS + "b\tc\t2\t2\n")
    assert connectors(edges) == connectors(edges + PAIRS) == ["NA", "NA"]
    as_released = "id1,id2,distance,max\na,b,0,2\nc,d,1,2\na,c,2,2\n"
    assert connectors(as_released) == ["NA"]


def test_a_limit_does_not_pass_a_spanning_tree_off_as_all_the_pairs():
    edges = output("pars-mst --to edges three_identical.fa", cwd=FAULTS)
    assert connectors(output("pars-dist --max 2", edges)) == ["NA"]
    shares = "".join(output(f"pars-dist --max 2 --part {k}/2", edges) for k in (1, 2))
    assert connectors(shares) == ["NA"]
    assert connectors("id1\tid2\tdistance\nb\tx\t1\n" + PAIRS) == ["NA", "NA"]


def test_text_ids_and_their_changes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    earlier = "a cluster_2 b cluster_2 c Ward-7 d Ward-7 e Ward-7 f singleton_9 g singleton_4"
    words = iter(f"id depth_1 {earlier} h '=x i cluster_3 j cluster_3".split())
    Path("old").write_text("".join(f"{name}\t{next(words)}\n" for name in words))
    options, tree = "--depth 1 --previous old", "((a,b,c,d),(f,n),h,i,j,m);"
    assert cut(f"{options} --to changes", tree).splitlines() == [
        "cut\tcluster\tevent\tsize\tprevious_size\tprevious_clusters\tadded\tremoved",
        "depth_1\tWard-7\tmerged\t4\t3\tWard-7,cluster_2\t\te",
        "depth_1\tcluster_3\tsplit\t1\t2\tcluster_3\t\t",
        "depth_1\tcluster_10\tnew\t2\t0\tsingleton_9\tn\t",
        "depth_1\tsingleton_4\tgone\t0\t1\tsingleton_4\t\tg",
        "depth_1\tsingleton_11\tsplit\t1\t0\tcluster_3\t\t",
        "depth_1\tsingleton_12\tnew\t1\t0\t\tm\t",
    ]
    today = cut(options, tree)
    assert "h\t'=x\t12\n" in today
    Path("old").write_text(today)
    assert cut(options, tree) == today and not table(cut(f"{options} --to changes", tree))
    assert table(cut("--depth 1,0 --previous old", tree))[0]["depth_0"] == "cluster_1"


def test_metadata_in_the_summary(tmp_path):
    (tmp_path / "sheet.csv").write_text(
        "Taken;id;cluster;ct;received;comment\n"
        "03/04/2020;a;North;20,5;2020-05-01;late\n"
        "2020;b;north ;31;2020-05-02;\n"
        "2021-XX-XX;c;x,y;NA;;\n"
        "25/12/2019;other;South;20;;\n"
        "never;another;South;20;;\n"
    )
    script = "pars-cut --threshold 2 --to summary --metadata sheet.csv --date-column taken"
    result = shell(script, PAIRS, tmp_path)
    assert [list(row.items())[11:] for row in table(result.stdout)] == [
        list(zip(["members", "first_date", "last_date", "metadata_cluster"], values))
        for values in [("a,b,c", "2020", "2021", 'North=2,"x,y=1"'), ("d", "NA", "NA", "NA=1")]
    ]
    assert result.stderr == (
        "pars-cut: sheet.csv: skipped ct, received, comment; took the names from 'id'; "
        "lacks 1 sample: 'd'; read dates day first, as in '25/12/2019'\n"
    )


def test_reportrees_names_last_unless_they_merge_or_end(tmp_path):
    folder = real_data("outbreaks")
    rows = (folder / "listeria.names.tsv").read_text().split("\n", 1)[1]
    (tmp_path / "old").write_text("id\tthreshold_1\tthreshold_4\tthreshold_7\n" + rows)
    edges = output("pars-mst --to edges listeria.tsv.xz", cwd=folder)
    options = f"--threshold 1,4,7 --previous {tmp_path}/old"
    earlier = {row["id"]: row for row in table((tmp_path / "old").read_text())}
    today = {row["id"]: row for row in table(cut(options, edges))}
    ended = {
        (row["cut"], old)
        for row in table(cut(f"{options} --to changes", edges))
        if row["event"] in ("merged", "gone")
        for old in row["previous_clusters"].split(",")
    }
    for column in ("threshold_1", "threshold_4", "threshold_7"):
        names = {row[column] for row in earlier.values()}
        lost = names - {row[column] for row in today.values()}
        assert len(lost) < 20 and all((column, old) in ended for old in lost)
        for sample in earlier.keys() & today.keys():
            assert (
                today[sample][column] == earlier[sample][column] or earlier[sample][column] in lost
            )


def test_a_category_of_one_letter_has_no_case(tmp_path):
    (tmp_path / "sexes.csv").write_text("id,sex\na,M\nb,m\nc,F\n")
    summary = cut(f"--threshold 2 --to summary --metadata {tmp_path / 'sexes.csv'}", PAIRS)
    assert table(summary)[0]["sex"] == "M=2,F=1"


def test_ids_that_are_not_carried_over_get_a_note(tmp_path):
    (tmp_path / "old").write_text(cut("--threshold 1,2", PAIRS))
    assert "threshold_2" in shell("pars-cut --threshold 1 --previous old", PAIRS, tmp_path).stderr
