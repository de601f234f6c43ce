import pytest
from split_oracles import clades, labelled_splits

from harness import failure, output, shell

TREES = "((a,b),c,(d,e));\n" * 3 + "((a,c),b,(d,e));\n"
MAJORITY = "((a,b)75,c,(d,e)100);\n"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "trees.nwk").write_text(TREES)
    return tmp_path


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("trees.nwk", "(a,b,c,(d,e));\n"),
        ("--majority trees.nwk", MAJORITY),
        ("trees.nwk --majority", MAJORITY),
        ("--majority - < trees.nwk", MAJORITY),
        ("--majority -q < trees.nwk", MAJORITY),
        ("--majority 0.75 trees.nwk", MAJORITY),
        ("--majority 76 trees.nwk", "(a,b,c,(d,e)100);\n"),
        ("--onto <(echo '((a,c)x:1,b:2,(e,d));') trees.nwk", "((a,c)25:1,b:2,(e,d)100);\n"),
    ],
)
def test_options(folder, arguments, expected):
    assert output(f"pars-consensus {arguments}", cwd=folder) == expected


@pytest.mark.parametrize("arguments", ["--majority", "--onto <(echo '((a,b),c,(d,e));')"])
def test_outgroup_moves_no_label(arguments):
    rooted = output(f"pars-consensus {arguments} --outgroup a", TREES)
    assert frozenset("bcde") in clades(rooted)
    assert labelled_splits(rooted) == labelled_splits(MAJORITY)


def test_an_outgroup_that_is_no_clade_is_reported():
    assert "no branch parts the outgroup" in shell("pars-consensus --outgroup a,b", TREES).stderr
    assert "'x'" in failure("pars-consensus --outgroup x", TREES)


def test_exactly_half_is_no_majority():
    trees = "[&W 0.1] ((a,b),c,d); [&W 0.2] ((a,b),c,d); [&W 0.3] ((a,c),b,d);"
    assert output("pars-consensus --majority", trees) == "(a,b,c,d);\n"


def test_different_leaves_are_named(folder):
    message = failure("pars-consensus", TREES + "((a,b),c,(d,x));")
    assert "standard input:5" in message and "lacks 'e' and adds 'x'" in message
    assert "adds 'e'" in failure("pars-consensus --onto - trees.nwk", "(a,b,(c,d));", folder)


def test_trees_without_weight_are_refused():
    assert "weight 0" in failure("pars-consensus", "[&W 0] ((a,b),c,d);")


@pytest.mark.parametrize("arguments", ["0.3", "1.5", "nan", "most", "0.5 --onto trees.nwk"])
def test_bad_usage(folder, arguments):
    script = f"pars-consensus --majority {arguments} trees.nwk"
    assert "--majority" in failure(script, cwd=folder, status=2)


CLOCK = "[&R] (((a,b),c),(d,e));\n[&R] ((a,b),(c,(d,e)));\n[&R] (a,(b,(c,(d,e))));\n"
TWO_THIRDS = "66.66666666666667"


def test_trees_marked_as_rooted_are_counted_by_their_clades():
    expected = f"((a,b){TWO_THIRDS},(c,(d,e)100){TWO_THIRDS});\n"
    result = shell("pars-consensus --majority", CLOCK)
    assert result.stdout == expected and "--unrooted" in result.stderr
    assert output("pars-tree --to nexus | pars-consensus --majority", CLOCK) == expected
    assert output("pars-consensus --majority --rooted", CLOCK.replace("[&R]", "")) == expected
    assert output("pars-consensus", CLOCK) == "(a,b,c,(d,e));\n"
    onto = output("pars-consensus --onto <(echo '((a,b):1,(e,(d,c)):2);')", CLOCK)
    assert onto == f"((a,b){TWO_THIRDS}:1,(e,(d,c)0){TWO_THIRDS}:2);\n"


@pytest.mark.parametrize("options", ["--unrooted", "--outgroup a"])
def test_marked_trees_can_be_counted_by_their_splits(options):
    script = f"pars-consensus --majority {options}"
    assert output(script, CLOCK) == output(script, CLOCK.replace("[&R]", ""))
    assert "pars-tree" in failure("pars-consensus --rooted --outgroup a", CLOCK, status=2)


def test_trees_that_lack_leaves_count_only_where_they_could_have_the_split():
    trees = "((a,b),(c,d)); ((a,c),(b,d)); ((a,b),(c,e)); (a,d,e);"
    result = shell("pars-consensus --onto <(echo '((a,b),(c,d),(e,f));')", trees)
    assert result.stdout == f"((a,b){TWO_THIRDS},(c,d)50,(e,f));\n"
    assert "absent from 4 trees" in result.stderr and "no percentage to 1 group" in result.stderr


def test_append_keeps_old_labels():
    script = "pars-consensus --append --onto <(echo '((a,b)3.0,c,(d,e)x[&support=inf])r;')"
    assert output(script, TREES) == "((a,b)3.0/75,c,(d,e)x[&support=inf/100])r;\n"
    script = "pars-consensus --append --outgroup a --onto <(echo '((a,b)3,c,(d,e));')"
    assert list(labelled_splits(output(script, TREES)).values()) == [{"100"}, {"3/75"}]
    assert "--onto" in failure("pars-consensus --append", TREES, status=2)


def test_rogues():
    trees = "((a,x),b,(c,(d,e)));\n(a,b,(c,(d,(e,x))));"
    assert output("pars-consensus --to rogues", trees) == "id\tgain\nx\t2\n"
