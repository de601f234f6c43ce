import pytest

from harness import failure, output, shell, table


@pytest.fixture
def folder(tmp_path):
    tables = {
        "truth.csv": "Wards\n\nname;ward\na;north\nb;North\nc;north \nd;y\n",
        "found.tsv": "id\tfine\tward\nd\t2\t1\nc\t2.0\t1\nb\t1\t1\na\t1\t1\n",
        "treecluster.tsv": "SequenceName\tClusterNumber\na\t1\nb\t1\nc\t-1\nd\t-1\n",
        "short.tsv": "id\tpart\na\t1\nb\t1\nc\tNA\ne\t2\n",
    }
    for name, text in tables.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def test_every_pair_is_compared_and_namesakes_are_told_apart(folder):
    assert output("pars-fscore truth.csv found.tsv --measure f,recall", cwd=folder) == (
        "a\tb\tclusters_a\tclusters_b\tf\trecall\n"
        "truth.csv:ward\tfine\t2\t2\t0.4\t0.3333333333333333\n"
        "truth.csv:ward\tfound.tsv:ward\t2\t1\t0.6666666666666666\t1\n"
        "fine\tfound.tsv:ward\t2\t1\t0.5\t1\n"
    )


def test_a_matrix_has_the_reference_in_its_rows(folder):
    script = "pars-fscore --to matrix --measure precision --columns fine,truth.csv:ward truth.csv -"
    assert output(f"{script} < found.tsv", cwd=folder) == (
        "id\tfine\ttruth.csv:ward\nfine\t1\t0.3333333333333333\ntruth.csv:ward\t0.5\t1\n"
    )


def test_minus_one_marks_singletons(folder):
    (row,) = table(output("pars-fscore truth.csv treecluster.tsv", cwd=folder))
    assert (row["clusters_b"], row["f"]) == ("3", "0.5")


def test_common_leaves_out_absent_and_unlabelled_samples(folder):
    result = shell("pars-fscore --common truth.csv short.tsv", cwd=folder)
    assert result.stdout.endswith("ward\tpart\t1\t1\t1\n")
    assert "2 samples that some table lacks" in result.stderr
    assert "1 sample with no label" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("-q truth.csv short.tsv", 1, "truth.csv: has no row for 'e'; --common"),
        ("short.tsv short.tsv", 1, "empty or NA for 'c'"),
        ("-q truth.csv", 1, "only 'ward'"),
        ("found.tsv --columns fine,coarse", 1, "no column is named 'coarse'"),
        ("found.tsv <(echo '(a,b,c);')", 1, "pars-cut"),
        ("found.tsv --to matrix --measure f,ari", 2, "one measure"),
    ],
)
def test_errors(folder, arguments, status, message):
    assert message in failure(f"pars-fscore {arguments}", cwd=folder, status=status)
