"""Damaged input gives a sound result or a DataError, and harmless changes change nothing.

PARSTOOLS_FUZZ sets the number of mutants of each sample. Run long in the checked build.
"""

import gzip
import os
import random
import re

import numpy as np
import pytest

from parstools.errors import DataError
from parstools.formats import detect, read
from parstools.formats.alignments.symbols import SymbolPolicy
from parstools.formats.trees import newick
from parstools.model.edges import Edges

from harness import CASES, source_of

MUTANTS = int(os.environ.get("PARSTOOLS_FUZZ", 100))
SAMPLES = {path.name: path.read_bytes() for path in sorted(CASES.glob("?[0-9][0-9]_*"))} | {
    "assumptions": b"""#NEXUS
begin data; dimensions ntax=2 nchar=4;
format interleave symbols="0~3" equate="a=(01)" matchchar=. gap=- respectcase;
charlabels w x 'y y' z; eliminate 4;
matrix
'a b' 0a [x]
c .{12}
'a b' 3-
c 1?
; end;
begin sets; charset odd = 1-.\\2; end;
begin assumptions; options deftype=ord gapmode=newstate; wtset * w (vector) = 1 2 3 4;
typeset * t = unord: odd, ord: x; exset * e = 2; end;
begin paup; weights 2: 1; exclude 3 /only; hs; end;
""",
    "transposed": b"""#NEXUS
begin taxa; dimensions ntax=2; taxlabels a b; end;
begin characters; dimensions nchar=3; format transpose nolabels datatype=mixed(dna:1-2,standard:3);
matrix AR CC 01; end;
""",
    "nexus trees": b"""#NEXUS
begin taxa; dimensions ntax=3; taxlabels a 'b c' d; end;
begin trees; translate 1 a, 2 'b c'; tree * t [&p=1] = [&W 1/2] ((1:1,2[&r={1}]:2)9,3); end;
""",
    "tnt blocks": b"""nstates 32; xread 'x' 4 2
&[dna]
a AR
b AN
&[num]
b 0[01]
;
cnames {0 lip thin thick;; ccode + 2.3 /2 0 ] 1; proc /;
""",
    "joined blocks": b"""#NEXUS
begin taxa; dimensions ntax=4; taxlabels a b[x]b c d; end;
begin characters; title m; dimensions nchar=2; format symbols="012";
charstatelabels 1 eye / no yes, 2 / p q r; matrix a 00 bb 0(01) c 12 d 11; end;
begin characters; title g; dimensions ntax=3 nchar=2; format datatype=dna;
matrix a AN c R- d CC; end;
begin characters; dimensions nchar=2; link characters=g; charlabels u v; end;
begin sets; link characters=m; charset s = eye uninf; taxset t = 1 BB; end;
begin paup; delete t; restore a; ctype ord: s; exclude constant; outgroup a; hs; end;
""",
    "tnt dump": b"""xread 'x' 3 4
a@X_Y 000
b 011
c 1[01]2
d 112
;
ancstates -0 -1; xgroup =0 (g) 0.1 >0 2; agroup =0 (t) a; taxcode +0 -1 +{t}; xinact;
ccode /2 {g}; blocks 0; tread (0 (1 (2 3))); proc/;
""",
    "paup search": b"""#NEXUS
begin data; dimensions ntax=5 nchar=2; matrix a 00 b 01 c 12 d 2? e {01}1; end;
begin paup; usertype m = 3 012 . 1 2 1 . 1 2 1 .; usertype t (cstree) = ((1,2))0; ctype m: 1, t: 2;
outgroup a; constraints x (backbone) = (1,(b,(c,4))); pset gol gk=2; hs enforce constr=x; end;
""",
    "tnt search": b"""piwe=5; xread 3 5 a 000 b 011 c 122 d 2?1 e [01]10;
ccode ( .; costs 0 = 0/2 2; smatrix =0 (m) [01]/2 3; smatrix +m 1; cstree 2 = 1-0-2;
outgroup a; force +[b c (d)] -[1 4] / (0 (3 (1 2))); constrain =; mult;
""",
    "support comments": b"((a,b)x[&support=9/8]:1,(c,d)[&support=1],e)r;\n",
    "tnt trees": b"tread 'x'\n(a@X (b (c d )=95))*\n(a (c (b d )));\nproc-;\n",
    "counted trees": "2\n((a[x]b,c\u00a0):1\u00a0,d);\n(ab,(c,d));\n".encode(),
    "positions": b"2 8\nalpha     1 ACGT ACGT\nbeta      1 ACGT ACGA\n",
    "sequential": b"2 8\nalpha     ACGT\nACGT\nbeta      ACGA\nACGT\n",
    "clustal": b"CLUSTAL W\n\na AC 2\nb AC 2\n  **\n\na GT 4\nb GA 4\n  *\n",
    "stockholm": b"# STOCKHOLM 1.0\n#=GF ID x\na AC.T\nb ACGa\n//\n",
    "phyloxml": b'<phyloxml><phylogeny><clade branch_length="1"><confidence>9</confidence>'
    b"<clade><name>a</name></clade><clade><name>b</name></clade></clade></phylogeny></phyloxml>",
    "maple": b">ref\nacgtac\ngtac\n>a\nt\t2\nn\t4\t3\n>b\n>ref\nacgtacgtaa\n>c\n-\t1\t2\nr\t10\n",
    "vcf": b"""##fileformat=VCFv4.2
##contig=<ID=one,length=90>
#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT a b c d e
one 2 . A C,<DEL> . PASS END=9 GT 0 0 0 0 2
one 4 . ACG ATT,A . . . GT:DP 0/1:3 2/2:1 ./.:0 1|1:8 0/0:9
one 5 . C G,* . PASS . GT 0/0 0/0 1/1 1/2 1/1
one 7 . T <NON_REF> . . END=20 GT:DP 0:0 .:1 0:5 0:5 0:5
one 8 . T A . low . GT 1 1 0 0 0
two 3 . g y . PASS . GT 1 0 . 0 1
#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT f
one 3 . T C . PASS . GT 1
""".replace(b" ", b"\t"),
    "weights": b"[&W 1/4][&max=5] (a:1,(b:T1,'c''d':inf)x);(a,b)[0.5000];\n",
    "pairs": b"id1\tid2\tdistance\tmax\tpart\na\tb\t1\t5\t\nc\tc\t0\t5\t1/1\n",
    "molten": b"a\ta\t0\na\tb\t2\nb\ta\t2\nb\tb\t0\n",
    "csv matrix": b'"","a","b"\n"a",0,1.5\n"b",1.5,0\n',
    "alleles": b"FILE\tl1.fasta\tl2.fasta\na\tINF-12\tLNF\nb\t12\t3\nc\t0\tPLOT3\n",
}
INVALID = {name for name in SAMPLES if name[:3] in ("a05", "a06", "p04", "m03", "t10", "t11")}
BYTE_ORDER_MARK = b"\xef\xbb\xbf"
SPLINTERS = [
    *(bytes([mark]) for mark in b"()[]{}'\";:,=-.*/\\&>#~?+ \t\n\r\v\x1c\x1a\x00\xff\xc2019AX"),
    *(word.encode() for word in ["", "é", "²", "\u00a0", "\ufeff", "\u2028", "1e999", "nan", "-1"]),
    *(b"9" * digits for digits in (5, 10, 20, 5000)),
]
POLICIES = [
    SymbolPolicy(),
    SymbolPolicy(),
    SymbolPolicy(literal=True),
    SymbolPolicy(gaps="state", dots="match"),
    SymbolPolicy(kind="discrete", ambiguous="missing", assumptions=False),
    SymbolPolicy(kind="alleles"),
]


def mutant(text, rng):
    for _ in range(rng.choice([1, 1, 1, 2, 4])):
        parts = re.findall(rng.choice([rb"(?s).", rb"(?s)\w+|.", rb".*\n|.+"]), text) or [b""]
        at = rng.randrange(len(parts))
        match rng.randrange(7):
            case 0:
                del parts[at:]
            case 1:
                del parts[at : at + rng.randint(1, 3)]
            case 2:
                parts[at] = rng.choice(parts)
            case 3:
                parts.insert(at, rng.choice(parts))
            case 4:
                parts.insert(at, rng.choice(SPLINTERS))
            case _:
                parts[at] = rng.choice(SPLINTERS)
        text = b"".join(parts)
    return text


def check_names(names):
    assert names and all(names) and len(set(names)) == len(names)


def check_trees(source, rng):
    for tree in read.read_trees(source, symbolic=rng.random() < 0.5):
        assert tree.parent[-1] == -1 and (tree.parent[:-1] > np.arange(len(tree) - 1)).all()
        assert (tree.samples[tree.leaves] >= 0).all()
        check_names(tree.leaf_names)
        (again,) = newick.parse(newick.write([tree]), "written")
        assert again.leaf_names == tree.leaf_names


def check_alignment(source, rng):
    found = read.read_alignment(source, rng.choice(POLICIES))
    check_names(found.names)
    assert found.columns(np.arange(found.site_count)).max() < len(found.alphabet.sets)
    for by_site in (found.site_names, found.weights, found.ordered, found.state_labels):
        assert by_site is None or len(by_site) == found.site_count
    for sites in found.charsets.values():
        assert (np.diff([-1, *sites, found.site_count]) > 0).all()
    assert found.weights is None or (np.isfinite(found.weights) & (found.weights >= 0)).all()


def check_distances(source, rng):
    found = read.read_distances(source)
    check_names(found.names)
    if isinstance(found, Edges):
        assert (found.lengths >= 0).all()
        assert max([*found.first, *found.second], default=0) < len(found.names)
    else:
        assert found.values.shape == (len(found), len(found))
        assert (found.values >= 0).all() and (found.values == found.values.T).all()


CHECKS = {"trees": check_trees, "alignment": check_alignment, "distances": check_distances}


def content_of(text):
    """All that is read from a text, in a form that can be compared."""
    source = source_of(text)
    match read.holds(source):
        case "trees":
            return list(newick.texts(read.read_trees(source, symbolic=True)))
        case "alignment":
            found = read.read_alignment(source, SymbolPolicy(dots="gap"))
            sets = found.alphabet.sets
            cells = [[sets[code] for code in found.row(row)] for row in range(len(found))]
            return found.names, cells, str(found.weights), str(found.ordered)
    found = read.read_distances(source)
    return found.names, (found.matrix() if isinstance(found, Edges) else found).values.tolist()


@pytest.mark.parametrize("name", sorted(set(SAMPLES) - INVALID))
def test_harmless_changes(name):
    text = SAMPLES[name].replace(b"\r\n", b"\n").removeprefix(BYTE_ORDER_MARK)
    expected = content_of(SAMPLES[name])
    assert expected[0]
    for changed in (
        text.replace(b"\n", b"\r\n"),
        text.replace(b"\n", b"\r"),
        text.rstrip(b"\n"),
        text + b"\n\n",
        BYTE_ORDER_MARK + text,
        gzip.compress(text),
    ):
        assert content_of(changed) == expected


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", SAMPLES)
def test_mutants(name):
    own_format = detect.format_of(source_of(SAMPLES[name]))
    refused = 0
    for seed in range(MUTANTS):
        rng = random.Random(f"{name} {seed}")
        text = mutant(SAMPLES[name], rng)
        try:
            source = source_of(text, rng.choice([None, own_format]))
            CHECKS[read.holds(source)](source, rng)
        except DataError:
            refused += 1
        except Exception as error:
            error.add_note(f"mutant {seed}: {text[:2000]!r}")
            raise
    # Some mutants are valid and some are not, so a reader must take some and refuse some.
    assert refused > 0 and (name in INVALID or refused < MUTANTS)
