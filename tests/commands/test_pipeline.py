"""From alignment to clusters, through the commands."""

import io
import shutil

import networkx as nx
import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from parstools.formats import read

from harness import failure, fasta_of, output, real_data, source_of, table, tree_of
from oracles import evolved_rows, seeds


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--literal", [189747, 671, 988, 630]),
        ("", [177756, 531, 821, 494]),
        ("--gaps state", [189273, 662, 997, 624]),
    ],
)
def test_the_papers_weights(options, expected):
    script = """
        pars-dist $O $F --to pairs | awk '{sum += $3} END {print sum}'
        pars-mst $O $F | pars-fitch $O --labelled -a $F
        pars-slink $O $F | pars-fitch $O --labelled -a $F
        pars-dist $O $F | pars-slink | pars-fitch $O -a $F
    """
    assert list(map(int, output(script, O=options, F=real_data("usflu.fasta")).split())) == expected


@pytest.mark.parametrize(
    ("options", "clusters", "ties"),
    [("", [77, 35, 17, 3], (126, 52)), ("--literal", [78, 39, 18, 5], (124, 54))],
)
def test_flu_clusters_and_ties(options, clusters, ties):
    names = {"O": options, "F": real_data("usflu.fasta"), "CUT": "pars-cut --threshold 0,5,10,20"}
    text = output("pars-dist $O $F | pars-slink | $CUT", **names)
    assert text == output("pars-mst $O $F | $CUT", **names)
    assert [len({row[f"threshold_{t}"] for row in table(text)}) for t in (0, 5, 10, 20)] == clusters
    marks = [row["in_all"] for row in table(output("pars-mst $O --all-ties $F", **names))]
    assert (len(marks), marks.count("yes")) == ties


def test_the_larger_real_sets():
    script = """
        for options in '' '--ambiguous missing'; do
            pars-dist $options zilla500.fasta --to pairs | awk '{s += $3} END {printf "%.0f\\n", s}'
            pars-mst $options zilla500.fasta --to bounds | tail -n 1 | cut -f1
        done
        pars-mst sars2_20D.fasta.xz --to bounds | tail -n 1 | cut -f1
        pars-fitch -a sars2_20D.fasta.xz sars2_20D.usher.nwk
    """
    found = output(script, cwd=real_data("")).split()
    assert found == ["15589582", "20500", "15586129", "20488", "13007", "11155"]


def test_a_false_bridge_is_an_error_with_ways_on(tmp_path):
    flu = real_data("usflu.fasta").read_text()
    fragment = "".join(flu.split(">")[40].splitlines()[1:])[:170].ljust(1701, "N")
    (tmp_path / "new.fa").write_text(f">scrap\n{fragment}\n")
    (tmp_path / "all.fa").write_text(f"{flu}>scrap\n{fragment}\n")
    variables = {"cwd": tmp_path, "F": real_data("usflu.fasta")}
    for call in ("pars-dist all.fa", "pars-mst all.fa", "pars-dist new.fa --against $F"):
        message = failure(call, **variables)
        assert "'scrap'" in message and "--incomplete drop" in message
    assert output("pars-slink --incomplete drop all.fa", **variables) == output(
        "pars-slink $F", **variables
    )
    assert "scrap" in output("pars-slink --incomplete keep all.fa", **variables)


def test_a_pair_with_no_common_site_is_no_edge_and_no_number():
    fasta = ">a\nAAAANNNN\n>b\nNNNNCCCC\n>c\nAAATCCGG\n"
    assert "'a' and 'b' have no called site in common" in failure("pars-dist", fasta)
    assert [row["distance"] for row in table(output("pars-mst --to edges", fasta))] == ["1", "2"]
    assert len(table(output("pars-dist --max 9", fasta))) == 2


def test_a_limit_reaches_the_cut_and_no_sample_is_lost():
    fasta = fasta_of(["AAAAAAAA", "AAAAAAAC", "GGGGGGGG"])
    assert (
        output("pars-dist --max 2", fasta)
        == "id1\tid2\tdistance\tmax\ns0\ts1\t1\t2\ns2\ts2\t0\t2\n"
    )
    for builder in ("pars-mst", "pars-slink", "pars-mst --to edges | pars-slink"):
        tree = output(f"pars-dist --max 2 | {builder}", fasta)
        assert tree.startswith("[&max=2] ") and ":inf" in tree
        assert [row["threshold_2"] for row in table(output("pars-cut --threshold 2", tree))] == [
            "1",
            "1",
            "2",
        ]
        assert "2" in failure("pars-cut --threshold 3", tree)


@pytest.mark.parametrize("rng", seeds(3))
def test_updated_sharded_and_one_shot_agree(rng, tmp_path):
    records = fasta_of(evolved_rows(rng, 60, 200, 0.02, 0.01)).splitlines(keepends=True)
    (tmp_path / "old").write_text("".join(records[:100]))
    (tmp_path / "new").write_text("".join(records[100:]))
    (tmp_path / "all").write_text("".join(records))
    ways = [
        "pars-mst --to edges all",
        "pars-mst --to edges old; pars-dist new --against all",
        "pars-mst --to edges old; pars-dist new --against old; pars-dist new --to pairs",
        "for k in 3 1 2; do pars-mst --part $k/3 all; done",
        "for k in 2 1; do pars-dist --part $k/2 all; done",
        "for k in 1 2; do pars-dist --part $k/2 --to lower all; done",
    ]
    thresholds = ",".join(map(str, range(12)))
    results = set()
    for way in ways:
        tree = output(f"({way}) | pars-mst", cwd=tmp_path)
        results.add(
            (np.nansum(tree_of(tree).lengths), output(f"pars-cut --threshold {thresholds}", tree))
        )
    assert len(results) == 1


def test_parts_join_to_the_whole_and_a_lost_one_is_an_error(example):
    for options in ("--to phylip", "--to tsv --against new.fasta"):
        parts = f"for k in 1 2 3; do pars-dist {options} --part $k/3 seqs.fasta; done"
        assert output(parts, cwd=example) == output(f"pars-dist {options} seqs.fasta", cwd=example)
    output("for k in 1 2 3; do pars-mst --part $k/3 seqs.fasta > $k; done", cwd=example)
    assert "part 2/3 is missing" in failure("cat 1 3 | pars-mst", cwd=example)
    assert "did not finish" in failure("(cat 1; head -n 5 2; cat 3) | pars-mst", cwd=example)


def test_against_refuses_one_name_for_two_sequences(example):
    changed = ">case01\n" + "A" * 600
    assert "'case01' is in both" in failure("pars-dist --against seqs.fasta", changed, cwd=example)


def test_path_root_and_graphml():
    fasta = ">a<&\nAAAA\n>b\nAAAC\n>c\nAACC\n>d\nGGCC\n"
    rows = table(output("pars-mst --path 'd,a<&'", fasta))
    assert [tuple(row.values()) for row in rows] == [
        ("d", "c", "2"),
        ("c", "b", "1"),
        ("b", "a<&", "1"),
    ]
    assert output("pars-mst --root d", fasta).endswith(")d;\n")
    graph = nx.read_graphml(io.StringIO(output("pars-mst --to graphml", fasta)))
    assert list(graph) == ["a<&", "b", "c", "d"] and graph.size("weight") == 4
    assert "no sample is called 'e'" in failure("pars-mst --root e", fasta)


@pytest.mark.parametrize("method", ["single", "complete", "average", "weighted"])
def test_linkages_are_scipys(method, example):
    matrix = read.read_distances(source_of(output("pars-dist seqs.fasta", cwd=example)))
    text = output(f"pars-slink --linkage {method} --to linkage seqs.fasta", cwd=example)
    found = np.loadtxt(io.StringIO(text), skiprows=1)
    assert (found == hierarchy.linkage(squareform(matrix.values), method)).all()


def test_a_ladder_of_100000_leaves(tmp_path):
    count = 100_000
    (tmp_path / "a.fa").write_text(
        fasta_of("AC"[2 * n // count] + "GT"[n % 2] for n in range(count))
    )
    ladder = "(" * (count - 1) + "s0:1" + "".join(f",s{n}:1):1" for n in range(1, count)) + ";"
    assert output("pars-fitch -a a.fa", ladder, cwd=tmp_path) == "50001\n"
    scored = "pars-fitch -a a.fa --to tree | pars-cut --threshold 0"
    assert len(table(output(scored, ladder, cwd=tmp_path))) == count


@pytest.mark.parametrize(
    ("program", "script"),
    [
        ("quicktree", "pars-dist seqs.fasta > m; quicktree -in m m"),
        ("phylip", "pars-dist seqs.fasta > infile; echo Y | phylip neighbor > log; cat outtree"),
        (
            "phylip",
            "pars-dist --to lower seqs.fasta > infile;"
            " printf 'L\\nY\\n' | phylip neighbor > log; cat outtree",
        ),
    ],
)
def test_other_programs_read_our_matrices(program, script, example):
    if not shutil.which(program):
        pytest.skip(f"needs {program}")
    theirs = output(f"({script}) | pars-fitch -a seqs.fasta", cwd=example)
    assert theirs == output(
        "pars-nj --model count seqs.fasta | pars-fitch -a seqs.fasta", cwd=example
    )
