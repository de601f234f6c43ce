import io
import random

import dendropy
import pytest
from Bio import Phylo

from parstools.errors import DataError
from parstools.formats import read
from parstools.formats.trees import newick

from harness import source_of

TAXA = "#NEXUS\nbegin taxa; dimensions ntax=3; taxlabels a 'b; c' d_e; end;\n"


def trees(text):
    found = list(read.read_trees(source_of(text)))
    assert all(tree.names is found[0].names for tree in found)
    return list(newick.texts(found))


def block(text):
    return f"#NEXUS\nbegin trees;\n{text}\nend;\n"


def phyloxml(clades):
    return f'<phyloxml xmlns="http://www.phyloxml.org"><phylogeny>{clades}</phylogeny></phyloxml>'


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (block("translate 1 a, 2 b, 3 c; tree t = ((1,2)1:2,3)3;"), ["((a,b)1:2,c)3;"]),
        (block("translate 1 2, 2 1,; tree 'x=y' = (1:5,2);"), ["(2:5,1);"]),
        (TAXA + "begin trees; tree * t = (3,(2,a)); end", ["('d_e',('b; c',a));"]),
        (
            "#NEXUS begin data; dimensions ntax=2 nchar=1; matrix p 0 q 1; end;"
            + block("utree t = (2,1);"),
            ["(q,p);"],
        ),
        (block("tree t = (007,12);"), ["(007,12);"]),
        (
            block("tree tree_1 [p = 0.25, P = 0.25] = [&W 0.25] (a,b); tree u [&W 1/2] = (a,b);"),
            ["[&W 0.25] (a,b);", "[&W 0.5] (a,b);"],
        ),
        (
            block('translate 1 "it\'s", 2 b; tree S [&lnP=-1] = [&R] (1[&r={1,2}]:[&x]1,2:2);'),
            ["('it''s':1,b:2);"],
        ),
        (
            block("translate 1 a, 2 b; tree t = (1,2);")
            + block("translate 1 c, 2 a; tree t=(1,2);"),
            ["(a,b);", "(c,a);"],
        ),
        (block("tree t = (a,b);") + 'begin figtree; set x="a;b"; end; [done]', ["(a,b);"]),
        ('("a, b",c);\n\ufeff(c,\u00a0d); [x [y] z]', ["('a, b',c);", "(c,d);"]),
        (
            phyloxml(
                '<clade><clade branch_length="2"><confidence type="b">95</confidence>'
                "<clade><name>007</name><branch_length>0</branch_length></clade>"
                "<clade><taxonomy><scientific_name>Rana</scientific_name></taxonomy></clade>"
                "</clade><clade><name>c&amp;d</name></clade></clade>"
            ),
            ["((007:0,Rana)95:2,c&d);"],
        ),
    ],
)
def test_dialects(text, expected):
    assert trees(text) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (block("translate 1 a, 2 b;\ntree t = (1,3);"), ":4: no taxon has the number 3"),
        (block("translate 1 a, 2 b;\ntree t =\n(1,a);"), ":5: the leaf 'a' is repeated"),
        (block("tree t = (a,\nb);\n[x\n]tree u = ((a,b);"), ":6: unclosed"),
        (block("tree t = (a,b)\ntree u = (a,b);"), "unexpected"),
        (block("translate 1 a, 1 b; tree t = (1,2);"), "just one name"),
        (block("(a,b);"), "is no command"),
        (block(""), "no tree"),
        ("(a:0,5,b:1,25);", "decimal comma"),
        (phyloxml("<clade><clade/><clade/></clade>"), "no name"),
        (phyloxml("<clade><name>a</name><branch_length>x</branch_length></clade>"), "not valid"),
        ("<?xml version='1.0'?><svg/>", "no PhyloXML tree"),
    ],
)
def test_errors_name_the_cause(text, message):
    with pytest.raises(DataError, match=message):
        trees(text)


@pytest.mark.parametrize(
    "text",
    [
        block("translate 1 a, 2 b; tree t = (1,2); [c] tree u = (2,1);").removesuffix(";\n"),
        phyloxml("<clade><name>a</name></clade>"),
    ],
)
def test_input_cut_anywhere_is_an_error(text):
    assert trees(text)
    for size in range(len(text)):
        with pytest.raises(DataError):
            trees(text[:size])


def test_what_other_libraries_write():
    rng = random.Random(1)
    parts = [f"'t {leaf}':{rng.randint(1, 99) / 8}" for leaf in range(30)]
    while len(parts) > 1:
        rng.shuffle(parts)
        parts.append(f"({parts.pop()},{parts.pop()}):{rng.randint(1, 99) / 8}")
    text = parts[0] + ";"
    tree = dendropy.Tree.get(data=text, schema="newick")
    written = tree.as_string("nexus", translate_tree_taxa=True, preserve_spaces=True)
    assert trees(written) == trees(text)
    out = io.StringIO()
    Phylo.convert(io.StringIO(text), "newick", out, "phyloxml")
    assert trees(out.getvalue()) == trees(text)


def test_deep_phyloxml():
    ladder = "".join(f"<clade><clade><name>t{leaf}</name></clade>" for leaf in range(3000))
    tree = read.read_tree(source_of(phyloxml(ladder + "</clade>" * 3000)))
    assert len(tree.leaves) == tree.depths().max() == 3000


def test_a_stream_larger_than_a_chunk():
    line = f"tree t = [{'x;' * 500}] (1,(2,3));\n"
    assert trees(block("translate 1 a, 2 b, 3 c;" + line * 2500)) == ["(a,(b,c));"] * 2500
