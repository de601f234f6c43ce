"""What pars-seq and pars-tree write is read back whole: by us, by DendroPy and by ape."""

import random
import shutil
from itertools import combinations

import dendropy
import pytest
from split_oracles import random_nest

from parstools.formats import read
from parstools.formats.alignments.symbols import SymbolPolicy
from parstools.formats.quoting import quote
from parstools.methods.alignments.sites import only_variable
from parstools.model.names import underscored
from parstools.model.supermatrix import Supermatrix

from harness import alignment_of, output, source_of

PLAIN = ["t1", "t2", "Homo", "x.3", "E5"]
WORDS = [*PLAIN, "7", "2", "A/B|2021-03", "é_ü", "it's", "(x,y):1", "[z]", "#1", "end", "a=b"]
AWKWARD = [*WORDS, "two words", 'say "x"', "semi;colon", "a@b"]
CELLS = {
    "dna": [*"ACGT" * 6, *"RYKB-N?"],
    "protein": [*"ACDEFGHIKLMNPQRSTVWY", *"BZ-X?"],
    "standard": [*"0123" * 3, "?", "-", "{01}", "{123}"],
}
needs_r = pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")


def random_matrix(rng, datatype, names, width=40):
    return {name: rng.choices(CELLS[datatype], k=width) for name in rng.sample(names, len(names))}


def nexus_of(matrix, datatype, labels="", assumptions=""):
    rows = "\n".join(f"{quote(name, chr(39))} {''.join(row)}" for name, row in matrix.items())
    size = f"ntax={len(matrix)} nchar={len(next(iter(matrix.values())))}"
    form = f"datatype={datatype}" + ' symbols="0123"' * (datatype == "standard")
    return (
        f"#NEXUS\nbegin data; dimensions {size}; format {form};\n{labels}\nmatrix\n{rows}\n;end;\n"
        f"begin assumptions; {assumptions} end;\n"
    )


def alignment_in(text):
    return read.read_alignment(source_of(text), SymbolPolicy())


def cells_of(alignment):
    def states(site, code):
        return {alignment.alphabet.states_at(site)[at] for at in alignment.alphabet.sets[code]}

    return [
        (name, [states(*cell) for cell in enumerate(alignment.row(sample).tolist())])
        for sample, name in enumerate(alignment.names)
    ]


@pytest.mark.parametrize("to", ["fasta", "phylip", "nexus", "tnt", "table"])
@pytest.mark.parametrize("datatype", CELLS)
def test_names_and_cells(to, datatype):
    rng = random.Random(to + datatype)
    matrix = random_matrix(rng, datatype, AWKWARD if to in ("nexus", "table") else WORDS)
    original = nexus_of(matrix, datatype)
    kind = "--type protein" * ((to, datatype) == ("table", "protein"))
    again = output(f"pars-seq --to {to} | pars-seq {kind} --to nexus", original)
    assert cells_of(alignment_in(again)) == cells_of(alignment_in(original))
    if (to, datatype) != ("table", "standard"):  # in a table of traits, '-' is read as '?'
        assert again == output("pars-seq", original)
        assert all("".join(row) in again for row in matrix.values())


@pytest.mark.parametrize("to", ["nexus", "tnt"])
@pytest.mark.parametrize("seed", range(4))
def test_assumptions_and_labels(to, seed):
    rng = random.Random(seed)

    def some_sites():
        return " ".join(map(str, rng.sample(range(1, 41), rng.randint(1, 12))))

    def some_words(count):
        words = rng.choices(["long", "two words", "it's", "a/b, c", "5", "é", "_"], k=count)
        return [quote(word, "'") for word in words]

    entries = (
        f"{site} 'site {site}' / {' '.join(some_words(rng.randint(1, 4)))}"
        for site in sorted(rng.sample(range(1, 41), 9))
    )
    assumptions = f"""
        charset head = {some_sites()}; charset 'hind limb' = {some_sites()};
        wtset * w = 2: {some_sites()}, 0.00001: {some_sites()}; exset * x = {some_sites()};
        typeset * t = ord: {some_sites()}; {"options gapmode=newstate;" * (seed % 2)}
    """
    matrix = random_matrix(rng, "standard", WORDS)
    original = nexus_of(matrix, "standard", f"charstatelabels {', '.join(entries)};", assumptions)
    spelled = underscored if to == "tnt" else str

    def content(alignment, spelled=str):
        return (
            cells_of(alignment),
            alignment.weights.tolist(),
            alignment.ordered.tolist(),
            list(map(spelled, alignment.site_names)),
            [list(map(spelled, labels)) for labels in alignment.state_labels],
            {spelled(name): sites.tolist() for name, sites in alignment.charsets.items()},
        )

    written = output(f"pars-seq --to {to}", original)
    assert content(alignment_in(written)) == content(alignment_in(original), spelled)


def test_variable_sites_are_those_with_no_common_state():
    for rng in map(random.Random, range(100)):
        columns = [rng.choices(rng.sample("ACGRMSKBN-", 3), k=5) for _ in range(30)]
        alignment = alignment_of(map("".join, zip(*columns)), kind="dna")
        by_site = list(zip(*(row for _, row in cells_of(alignment))))
        varies = [not set("ACGT").intersection(*filter(None, cells)) for cells in by_site]
        kept = only_variable(Supermatrix.of(alignment)).alignment
        expected = [cells for cells, is_kept in zip(by_site, varies) if is_kept]
        assert list(zip(*(row for _, row in cells_of(kept)))) == expected


def dendropy_rows(matrix):
    def text(state):
        return state.symbol or "{" + "".join(sorted(state.fundamental_symbols)) + "}"

    return {taxon.label: list(map(text, matrix[taxon])) for taxon in matrix}


@pytest.mark.parametrize(
    ("datatype", "to"),
    [(kind, to) for kind in ("dna", "protein") for to in ("fasta", "phylip", "nexus")]
    + [("standard", "nexus")],
)
def test_dendropy_reads_alignments(datatype, to):
    matrix = random_matrix(random.Random(1), datatype, AWKWARD if to == "nexus" else WORDS)
    labels = "charstatelabels 2 'a b' / x y;" * (datatype == "standard")
    assumed = "charset c = 1-3 9; wtset * w = 2: 1; exset * x = 4;" * (to == "nexus")
    written = output(f"pars-seq --to {to}", nexus_of(matrix, datatype, labels, assumed))
    found = getattr(dendropy, f"{datatype.title()}CharacterMatrix").get(data=written, schema=to)
    assert dendropy_rows(found) == matrix
    if to == "nexus":
        assert sorted(found.character_subsets["c"].character_indices) == [0, 1, 2, 8]


def test_dendropy_reads_mixed_data(tmp_path):
    parts = {kind: random_matrix(random.Random(2), kind, PLAIN) for kind in ("dna", "standard")}
    for kind, matrix in parts.items():
        (tmp_path / kind).write_text(nexus_of(matrix, kind))
    written = output("pars-seq dna standard", cwd=tmp_path)
    found = dendropy.StandardCharacterMatrix.get(data=written, schema="nexus")
    assert dendropy_rows(found) == {n: parts["dna"][n] + parts["standard"][n] for n in PLAIN}


@needs_r
def test_ape_reads_alignments(tmp_path):
    dna, shapes = (random_matrix(random.Random(3), kind, PLAIN) for kind in ("dna", "standard"))
    (tmp_path / "dna").write_text(nexus_of(dna, "dna", assumptions="wtset * w = 2: 1;"))
    (tmp_path / "shapes").write_text(nexus_of(shapes, "standard", "charstatelabels 1 a / b c;"))
    output(
        "for e in fa phy nex; do pars-seq dna -o d.$e; done; pars-seq shapes -o s.nex", cwd=tmp_path
    )
    program = """
        show <- function(x) for (name in names(x)) cat(name, toupper(x[[name]]), "\\n")
        show(as.character(ape::read.FASTA("d.fa")))
        show(as.character(as.list(ape::read.dna("d.phy", format = "sequential"))))
        show(ape::read.nexus.data("d.nex"))
        show(ape::read.nexus.data("s.nex"))
    """
    found = [line.split() for line in output("Rscript -", program, tmp_path).splitlines()]
    expected = [
        [name, *("/".join(cell.strip("{}")) for cell in row)]
        for matrix in (dna, dna, dna, shapes)
        for name, row in matrix.items()
    ]
    assert found == expected


def random_stream(rng, names, same_leaves, comments=("",)):
    def text(nest):
        if isinstance(nest, str):
            own = quote(nest, "'")
        else:
            label = rng.choice(["", "95", "0.75", "80.5/95", "clade1"])
            own = f"({','.join(map(text, nest))}){label}"
        return f"{own}:{rng.choice([0, 2, 1e-12, rng.random()])}"

    sizes = (len(names) if same_leaves else rng.randint(3, len(names)) for _ in range(6))
    nests = (random_nest(rng, rng.sample(names, size), 0.3) for size in sizes)
    return "".join(f"{rng.choice(comments)}{text(nest)};\n" for nest in nests)


def described(tree):
    """Its labels, and the path between each two leaves."""
    distances = tree.phylogenetic_distance_matrix()
    leaves = sorted((leaf.taxon for leaf in tree.leaf_node_iter()), key=lambda taxon: taxon.label)
    paths = {(a.label, b.label): distances(a, b) for a, b in combinations(leaves, 2)}
    return [node.label for node in tree.internal_nodes()], paths, tree.weight, tree.is_rooted


@pytest.mark.parametrize("to", ["newick", "nexus"])
@pytest.mark.parametrize("same_leaves", [True, False])
def test_trees(to, same_leaves):
    comments = ["", "[&R] ", "[&U] [&W 0.25] ", "[&W 3] [&max=5] "]
    original = random_stream(random.Random(to), AWKWARD, same_leaves, comments)
    written = output(f"pars-tree --to {to}", original)
    assert output("pars-tree", written) == output("pars-tree", original)
    before, after = (
        dendropy.TreeList.get(data=text, schema=schema, store_tree_weights=True)
        for text, schema in [(original, "newick"), (written, to)]
    )
    assert list(map(described, after)) == list(map(described, before))


@needs_r
@pytest.mark.parametrize("same_leaves", [True, False])
def test_ape_reads_trees(same_leaves, tmp_path):
    stream = random_stream(random.Random(4), [*PLAIN, "a_b", "7"], same_leaves, ["", "[&R] "])
    (tmp_path / "before").write_text(stream.replace("'", "").replace("[&R] ", ""))
    output("tee stream | pars-tree -o t.nwk; pars-tree stream -o t.nex", stream, tmp_path)
    program = """
        before <- ape::write.tree(ape::read.tree("before"))
        cat(length(before), before == ape::write.tree(ape::read.tree("t.nwk")),
            before == ape::write.tree(ape::read.nexus("t.nex")))
    """
    assert output("Rscript -", program, tmp_path).split() == ["6", *["TRUE"] * 12]
