"""A file's outgroup, constraints and implied weights: read, carried along, and written."""

import random

import pytest

from parstools.errors import DataError
from parstools.methods.alignments.joining import join
from parstools.model.analysis import Analysis, Constraint

from harness import output
from readings import reading, rewritten

ROWS = "a 00 b 01 c 10 d 11 e 11 f 00"
DATA = f"#NEXUS\nbegin data; dimensions ntax=6 nchar=2; matrix {ROWS}; end;\n"
XREAD = f"xread 2 6 {ROWS};\n"


def paup(text, block="paup"):
    return f"{DATA}begin {block};\n{text}\nend;\n"


def mrbayes(text):
    return paup(text, "mrbayes")


def splits(analysis):
    """Such as ab|cd, or !ab|cdef for one that is forbidden."""
    return sorted(
        "!" * each.is_forbidden + "|".join(sorted("".join(sorted(side)) for side in each.sides))
        for each in analysis.constraints
    )


@pytest.mark.parametrize(
    ("text", "outgroup"),
    [
        (paup("hsearch;"), ""),
        (paup("outgroup 2 F; outgroup a;"), "abf"),
        (paup("outgroup a; outg b-c/only;"), "bc"),
        (paup("taxset far = 4-.; outgroup far; ingroup e;"), "df"),
        (paup("ingroup 1-4 /only;"), "ef"),
        (paup("outgroup a b; delete a;"), "b"),
        (paup("outgroup a; hsearch; outgroup b/only;"), "a"),
        (paup("hsearch; outgroup b; savetrees;"), "b"),
        (mrbayes("outgroup a; outgroup 3;"), "c"),
        (XREAD + "mult;", ""),
        (XREAD + "outgroup 1; outgroup;", "b"),
        (XREAD + "outgroup a; out C;", "c"),
    ],
)
def test_outgroups(text, outgroup):
    assert "".join(reading(text).alignment.analysis.outgroup) == outgroup
    assert reading(text, assumptions=False).alignment.analysis == Analysis()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (paup("constraints x = ((a,c)); hsearch enforce=yes constraints=x;"), "ac|bdef"),
        (paup("constr x (monophyly) = ((1,2),3); constr y = ((2,3)); hs enf cons=X;"), "ab|cdef"),
        (paup("constraint x = (((a:1,b:2)90:1,c)); bandb enforce;"), "abc|def ab|cdef"),
        (paup("taxset t = a b; constraints x = ((t),(4-.)); hs enforce;"), "abc|def ab|cdef"),
        (paup("constraints x (backbone) = (a,(b,(c,d))); defaults hs enforce=yes;"), "ab|cd"),
        (paup("constraints x backbone = ((a,b),c,d); bootstrap conlevel=5/enforce;"), "ab|cd"),
        (paup("constraints x = ((a,b),(3-6)); hsearch enforce converse;"), "!ab|cdef"),
        (paup("constraints x = ((a,b,c)); delete c; hsearch enforce;"), "ab|def"),
        (mrbayes("constraint x -1 = a b; prset topologypr=constraints(x);"), "ab|cdef"),
        (
            mrbayes(
                "constraint x partial = a b : 3-4; constraint y negative = a c; constraint r = 1-.;"
                "prset topol = constraints(1, Y, r); mcmc;"
            ),
            "!ac|bdef ab|cd",
        ),
        (XREAD + "force +[a c]; constrain =;", "ac|bdef"),
        (XREAD + "force [1 2 (3)] -[4.5]; const=; mult; const-;", "!abcd|ef aef|bc"),
        (XREAD + "agroup =0 (g) b c; force +[{g}]; constrain=;", "adef|bc"),
        (XREAD + "force = (a (b (c d))); constrain=;", "abef|cd aef|bcd"),
        (XREAD + "force / (b (c d)); constrain=;", "ab|cd"),
        (XREAD + "outgroup f; force / ((c d) b); constrain=;", "bf|cd"),
    ],
)
def test_constraints(text, expected):
    found = reading(text)
    assert splits(found.alignment.analysis) == expected.split()
    assert reading(text, analysis=False).alignment.analysis == Analysis()


@pytest.mark.parametrize(
    ("text", "note"),
    [
        (paup("constraints x = ((a,nobody)); hsearch;"), "constraint on line 4 is not enforced"),
        (paup("constraints x = ((a,b)); defaults hs enforce; hs noenforce;"), "not enforced"),
        (paup("loadconstr file=gone.tre;"), "not enforced"),
        (paup("hsearch;\nconstraints x = ((a,b)); hs enforce;"), "first search, on line 4; that"),
        (paup("constraints x backbone = ((a,b),c); hs enforce;"), "rules out no unrooted tree"),
        (mrbayes("constraint x = a b; prset topologypr=uniform;"), "not enforced"),
        (XREAD + "force +[a b];", "constraint on line 2 is not enforced"),
        (XREAD + "force +[a b]; constrain=; constrain-; mult;", "not enforced"),
        (XREAD + "outgroup a; taxcode -a;", "outgroup is not applied"),
    ],
)
def test_what_is_not_in_force_is_noted(text, note):
    found = reading(text)
    assert found.alignment.analysis == Analysis() and note in found.notes


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (paup("outgroup z;"), "4: OUTGROUP: no taxon or set is named 'z'"),
        (paup("constraints x = ((a,z));\nhs enforce;"), "4: in the constraint, no taxon .* 'z'"),
        (paup("constraints x = ((a,b),a); hs enforce;"), "'a' twice"),
        (paup("constraints x = ((a,b); hs enforce;"), "do not make one tree"),
        (paup("constraints x = (a,b); hs enforce;"), "has no group"),
        (paup("constraints x = ((a,b));\nhs enforce constraints=y;"), "5: no constraint is named"),
        (paup("hsearch enforce=yes;"), "no constraint is defined"),
        (paup("constraints x = ((a,b),(c,d)); hs enforce converse;"), "with 2 groups"),
        (paup("constraints x backbone = ((a,b),c,d); hs enforce converse;"), "some taxa float"),
        (paup("loadconstr file=gone.tre; hs enforce;"), "'gone.tre', which is not there"),
        (paup("pset goloboff=yes gk=-1;"), "no constant K above 0"),
        (mrbayes("constraint x partial = a b : b c; prset topologypr=constraints(x);"), "both"),
        (mrbayes("prset topologypr=fixed(t);"), "fixed topology"),
        (XREAD + "force +[a z]; constrain=;", "2: no taxon is named 'z'"),
        (XREAD + "force [a b] [b c]; constrain=;", "no tree has both the group of 'a', 'b' and"),
        (XREAD + "force +[a b] -[2.5]; constrain=;", "both forced and forbidden"),
        (XREAD + "force -[a]; constrain=;", "every tree has the group"),
        (XREAD + "force -[a b (c)]; constrain=;", "some taxa float"),
        (XREAD + "force &0; constrain=;", "'&0' cannot be honoured"),
        (XREAD + "force [a b; constrain=;", "not closed"),
        (XREAD + "piwe=0;", "2: piwe=0 gives implied weights no constant K above 0"),
        (XREAD + "piwe=-2;", "no constant K above 0"),
        (XREAD + "piwe [ 1 0.5;", "this form"),
    ],
)
def test_bad_terms(text, message):
    with pytest.raises(DataError, match=f"{message}.*; "):
        reading(text)
    assert not reading(text, analysis=False).notes


@pytest.mark.parametrize(
    ("text", "concavity"),
    [
        (paup("pset goloboff=yes;"), 3),
        (paup("pset gk=9 gol; hsearch; pset gk=1;"), 10),
        (paup("pset goloboff=no gk=4;"), None),
        ("piwe=;" + XREAD, 3),
        ("piwe=;" + XREAD + "mult: hold 5; piwe = 7.5; xmult=hits 2; piwe-;", 7.5),
        ("piwe=4;" + XREAD + "piwe-;", None),
    ],
)
def test_implied_weights(text, concavity):
    assert reading(text).alignment.analysis.concavity == concavity


def test_constraints_are_loaded_from_beside_the_file(tmp_path):
    trees = "translate 1 f, 2 e, 3 d, 4 c; tree x = [&U] ((1,2),3,4); tree y = ((1,3),2,4);"
    (tmp_path / "c.tre").write_text(f"#NEXUS\nbegin trees; {trees} end;")
    script = "loadconstr file=c.tre asbackbone=yes; hsearch enforce constraints=y;"
    (tmp_path / "m.nex").write_text(paup(script))
    text = output("pars-seq $FILE --to tnt", FILE=tmp_path / "m.nex")
    assert splits(reading(text).alignment.analysis) == ["ce|df"]


def test_dropped_and_renamed_samples(tmp_path):
    (tmp_path / "map.tsv").write_text("old\tnew\nf\tb\n")
    text = paup("outgroup b f; constraints x = (((a,b),c)); hs enforce;")
    text = output("pars-seq --drop b --rename map.tsv", text, tmp_path)
    analysis = reading(text).alignment.analysis
    assert analysis.outgroup == ("b",) and splits(analysis) == ["ac|bde"]


def test_joining():
    def joined(*texts):
        return join([reading(text).alignment for text in texts], ["x", "y"]).alignment.analysis

    other = "xread 1 4 c 0 d 0 e 1 g 1; outgroup e;"
    found = joined(
        other + "force [c d]; const=; piwe=5;", XREAD + "outgroup a; force [e f];const=;"
    )
    assert (found.outgroup, found.concavity) == (("a",), 5)
    assert splits(found) == ["abcd|ef", "cd|eg"]
    for first, second, message in [
        ("outgroup a;", "outgroup b;", "another's ingroup"),
        ("piwe=3;", "piwe=4;", "different constants"),
        ("force [a b]; const=;", "force [a c]; const=;", "no tree has both"),
    ]:
        with pytest.raises(DataError, match=message):
            joined(XREAD + first, XREAD + second)
    with pytest.raises(DataError, match="lacks some of the samples"):
        joined(XREAD + "force -[a b]; const=;", "xread 1 2 a 0 g 1;")


@pytest.mark.parametrize("form", ["nexus", "tnt"])
def test_terms_read_back_the_same(form):
    for seed in range(60):
        rng, alignment = random.Random(seed), reading(XREAD).alignment
        order = rng.sample(alignment.names, 6)
        floats = rng.choice([set(), {rng.choice(order)}, None])
        constraints = []
        for cut in rng.sample([2, 3, 4], rng.randrange(4)):
            floating = set(rng.sample(order, rng.randrange(2))) if floats is None else floats
            inside, outside = frozenset(order[:cut]) - floating, frozenset(order[cut:]) - floating
            constraints.append(Constraint(inside, outside, not floating and rng.random() < 0.3))
        whole = Analysis(tuple(order[: seed % 2]), tuple(constraints), rng.choice([None, 0.1, 12]))
        alignment.analysis = wanted = whole.renamed(dict(zip(order, order)))
        back = rewritten(alignment, form)
        found = back.alignment.analysis
        assert (found.outgroup, found.concavity) == (wanted.outgroup, wanted.concavity)
        assert set(splits(found)) == set(splits(wanted)) and not back.notes
