import pytest
from split_oracles import labelled_splits

from harness import failure, output, real_data, shell, tree_of

TREE = "((a:1,b:2)90:3,(c:4,(d:5,e:6)40:7)80:8,f:9);"


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("[&R] [&W 0.25] [&max=5] (('x y':1,b:inf)0.950:2,((c))n:1)'r s':3;", "", None),
        ("[&U] (a,b);\n(c);\nd;", "", None),
        (TREE, "--drop b,e", "(a:4,(c:4,d:12)80:8,f:9);"),
        (TREE, "--drop c", "((a:1,b:2)90:3,(d:5,e:6)80:15,f:9);"),
        (TREE, "--samples c,d,e", "(c:4,(d:5,e:6)40:7);"),
        (TREE, "--samples a,b,f --drop b", "(a:4,f:9);"),
        (TREE, "--samples e --midpoint", "(e:21);"),
        (TREE, "--outgroup d,e", "((d:5,e:6)40:3.5,(c:4,((a:1,b:2)90:3,f:9)80:8)40:3.5);"),
        (TREE, "--outgroup f --drop f", "((a:1,b:2)90:3,(c:4,(d:5,e:6)40:7)80:8);"),
        (TREE, "--ladderize", "(f:9,(a:1,b:2)90:3,(c:4,(d:5,e:6)40:7)80:8);"),
        (TREE, "--min-support 80", "((a:1,b:2)90:3,(c:4,d:12,e:13)80:8,f:9);"),
        (TREE, "--min-support 0.85", "((a:1,b:2)90:3,c:12,d:20,e:21,f:9);"),
        ("((a,b)0.9,(c,d)0.5,e);", "--min-support 70", "((a,b)0.9,c,d,e);"),
        ("((a,b)80.5/95,(c,d)99/60,e);", "--min-support 70", "((a,b)80.5/95,c,d,e);"),
        (
            "((a,b)0,(c,d)1,(e,f)250,(g,h)inf);",
            "--min-support 1",
            "(a,b,(c,d)1,(e,f)250,(g,h)inf);",
        ),
        ("((a,b)1,(c,d)1,e);", "--min-support 2", "(a,b,c,d,e);"),
        ("((a,b)x,(c,d)5,e);", "--min-support 50", "((a,b)x,c,d,e);"),
        ("((a,b)30,(c,d));", "--min-support 50", "(a,b,c,d);"),
        ("[&R] ((a,b)30,(c,d));", "--min-support 50", "[&R] (a,b,(c,d));"),
        ("((a:1,b:1)5:inf,c:1,d:1);", "--min-support 50", None),
        ("(a:1,b:2);", "--midpoint", "(a:1.5,b:1.5);"),
        ("[&U] (a:1,b:1,c:9);", "--midpoint", "[&R] (c:5,(a:1,b:1):4);"),
        ("((a:0.1,b:1):0.2,c:1);", "--drop b", "(a:0.3,c:1);"),
        ("((a:1,b:1):0,(c:1,d:1):inf);", "--outgroup c,d", "((a:1,b:1):inf,(c:1,d:1):inf);"),
        ("((a,b)x,(c,d)y)root;", "--outgroup a", "(a,(b,(c,d)y)x);"),
        ("(((a,b)90,c)x,d,e);", "--outgroup a", "(a,(b,(c,(d,e))x[&support=90]));"),
        ("((a:0,b:1)a:1,(c:0,d:1)c:2)a;", "--drop a", "(b:2,(c:0,d:1)c:2);"),
        ("('a b',a_b,c);", "--drop a_b", "('a b',c);"),
        ("('a b',c,d);", "--drop a_b", "(c,d);"),
        ("(a,b,c);", "--drop a --rename <(printf 'old\\tnew\\na\\tb\\n')", "(b,c);"),
    ],
)
def test_edits(text, options, expected):
    assert output(f"pars-tree {options}", text) == (expected or text) + "\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("((1:0,2:1)1:1,3:0,4:1)3;", "((one:0,2:1)one:1,three:0,4:1)three;"),
        ("((1,2)1,(3,4)1,5);", "((one,2)1,(three,4)1,5);"),
        ("((1,2)3,(3,4)1,5)1;", "((one,2)3,(three,4)1,5)1;"),
        ("((1,a)a,b,c)node;", "((one,b)b,a,c)node;"),
    ],
)
def test_labels_follow_a_rename_just_if_they_are_samples(text, expected, tmp_path):
    (tmp_path / "map").write_text("old\tnew\n1\tone\n3\tthree\na\tb\nb\ta\nnode\tx\n")
    assert output("pars-tree --rename map", text, tmp_path) == expected + "\n"


@pytest.mark.parametrize("maker", ["pars-mst", "pars-slink"])
def test_a_renamed_tree_is_that_of_the_renamed_alignment(maker, example):
    names = tree_of((example / "tree.nwk").read_text()).leaf_names
    rows = [f"{name}\t{number}\n" for number, name in enumerate(names, 1)]
    (example / "map").write_text("old\tnew\n" + "".join(rows))
    (example / "back").write_text(
        "old\tnew\n" + "".join("\t".join(r.split()[::-1]) + "\n" for r in rows)
    )
    numbered = output(f"pars-seq --rename map seqs.fasta | {maker}", cwd=example)
    assert output(f"{maker} seqs.fasta | pars-tree --rename map", cwd=example) == numbered
    restored = output("pars-tree --rename back", numbered, example)
    assert restored == output(f"{maker} seqs.fasta", cwd=example)
    assert "no inner branch" in failure("pars-tree --min-support 50", numbered)


def test_a_stream_whose_leaves_differ():
    result = shell("pars-tree --drop x,y --outgroup o", "(x,y); (a,b,c,x); ((a,b),o,(c,y));")
    assert result.stdout == "(a,b,c);\n(o,((a,b),c));\n"
    assert "left out 1 tree" in result.stderr and "did not root 1 tree" in result.stderr
    assert "no branch parts" in shell("pars-tree --outgroup a,c", TREE).stderr


@pytest.mark.parametrize("option", ["--samples", "--drop", "--outgroup"])
def test_an_unknown_name_stops_all_output(option):
    result = shell(f"pars-tree {option} a,nobody", TREE * 5)
    assert (result.returncode, result.stdout) == (1, "")
    assert f"'nobody'; check {option}" in result.stderr


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        (TREE, "--rename <(printf 'old\\tnew\\na\\tb\\n')", "'a' and 'b' would both be called 'b'"),
        (TREE, "--rename <(printf 'old\\tnew\\nx\\ta\\n')", "old names"),
        (TREE, "--samples a --drop a", "no tree has a leaf left"),
        (TREE, "--samples @absent", "absent: No such file"),
        ("(a,b,c);", "--midpoint", "no branch lengths"),
        ("(a:1,b,c:1);", "--midpoint", "has no length"),
        ("(a:1,b:inf,c:1);", "--midpoint", "infinite"),
        ("((a,b),c,d);", "--min-support 50", "no inner branch"),
        ("((a,b)90,c,d); ((a,b)0.9,c,d);", "--min-support 50", "one scale"),
        ("(a,A,b);", "--to nexus", "cannot tell 'a' from 'A'"),
    ],
)
def test_failures(text, options, words):
    assert words in failure(f"pars-tree {options}", text)


@pytest.mark.parametrize("options", ["--midpoint --outgroup a", "-o x.pdf", "--drop ,", "--drop @"])
def test_bad_usage(options, tmp_path):
    assert "--help" in failure(f"pars-tree {options}", TREE, tmp_path, status=2)


def test_the_ending_picks_the_format(tmp_path):
    assert output("pars-tree -o t.nex.gz; gzip -dc t.nex.gz", TREE, tmp_path).startswith("#NEXUS")
    assert output("pars-tree -o t.nex --to newick; cat t.nex", TREE, tmp_path) == TREE + "\n"
    assert "= [&R] (" in output("pars-tree --midpoint --to nexus", TREE)


@pytest.mark.parametrize("command", ["pars-tree", "pars-consensus", "pars-nj", "pars-search"])
def test_an_outgroup_from_a_file(command, tmp_path):
    (tmp_path / "names").write_bytes(b"\xef\xbb\xbfa,1\r\n\r\n")
    fasta = ">a,1\nAAAA\n>b\nAAAC\n>c\nAACC\n>d\nACCC\n"
    text = "(b,c,('a,1',d));" if command in ("pars-tree", "pars-consensus") else fasta
    tree = tree_of(output(f"{command} --outgroup @names", text, tmp_path))
    assert "a,1" in map(tree.label, tree.children()[-1])


def test_a_ladder_is_no_limit():
    text = "(" * 99_999 + "t0:1" + "".join(f",t{n}:1){n % 100}:1" for n in range(1, 100_000)) + ";"
    script = "pars-tree --drop t7 --midpoint --min-support 2 --ladderize --to nexus | pars-tree"
    assert len(tree_of(output(script, text)).leaves) == 99_999


def test_real_gene_trees_keep_their_supports():
    genes = real_data("1kp_genetrees.tre").read_text().splitlines()[:40]
    edited = output("pars-tree --midpoint --ladderize --to nexus | pars-tree", "\n".join(genes))
    assert list(map(labelled_splits, edited.splitlines())) == list(map(labelled_splits, genes))


def test_the_scale_of_supports_is_that_of_the_unpruned_tree():
    tree = "((a,b)100,(c,d)1,(e,f)0);"
    assert output("pars-tree --drop a --min-support 50", tree) == "(b,c,d,e,f);\n"


@pytest.mark.parametrize(
    ("options", "tree", "note"),
    [
        ("", "((a,b)[&prob=0.9],c,d);", "[comments] within 1 tree"),
        ("", "[&R] (('a[1]',b),c,d)[0.5];", ""),
        ("--outgroup a", "((a,b)Node1/90,c,d);", "'Node1/90' for names"),
        ("--outgroup a", "((a,b)Node1,c,d);", ""),
        ("--rename <(echo a,x; echo bb,y)", "(a,b,c);", "no sample is called 'bb'"),
        ("--drop b --rename <(echo a,x; echo b,y)", "(a,c,d);(a,b,c);", ""),
    ],
)
def test_what_is_not_kept_or_not_used_is_said(options, tree, note):
    result = shell(f"pars-tree {options}", tree)
    assert result.returncode == 0 and note in result.stderr and bool(result.stderr) == bool(note)


def test_a_percentage_is_not_held_against_bremer_support():
    result = shell("pars-tree --min-support 50", "((a,b)3/100,(c,d)2/40,e);")
    assert result.stdout == "((a,b)3/100,c,d,e);\n" and "count of steps" in result.stderr
