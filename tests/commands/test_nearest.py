"""pars-dist --nearest."""

from harness import failure, output

FASTA = ">a\nAAAAAA\n>=b\nAAAACN\n>c\nAAATTT\n"
HEADER = "id1\tid2\tdistance\tsites\n"


def test_each_sample_gets_its_closest():
    listed = output("pars-dist --nearest 1", FASTA)
    assert listed == HEADER + "a\t'=b\t1\t5\n'=b\ta\t1\t5\nc\t'=b\t2\t5\n"
    listed = output("pars-dist | pars-dist --nearest 1 --part 3/3", FASTA)
    assert listed == HEADER + "c\t'=b\t2\tNA\n"


def test_a_sample_in_the_collection_is_not_its_own_neighbour(tmp_path):
    (tmp_path / "all.fa").write_text(FASTA)
    listed = output("pars-dist --against all.fa --nearest 9", ">c\nAAATTT\n", tmp_path)
    assert listed == HEADER + "c\t'=b\t2\t5\nc\ta\t3\t6\n"


def test_partial_lists_are_no_distances():
    nearest, edges = HEADER + "a\tb\t1\t5\n", "id1\tid2\tdistance\na\tb\t1\nb\tc\t2\n"
    assert "--nearest lacks most pairs" in failure("pars-mst", nearest)
    assert "--nearest lacks most pairs" in failure("pars-slink", edges + nearest)
    assert "lacks some pairs" in failure("pars-dist --nearest 2", edges)
