"""UShER's .pb, written and read back, whole and damaged."""

import pytest

from parstools.errors import DataError
from parstools.formats import read
from parstools.formats.alignments.symbols import SymbolPolicy
from parstools.formats.genomes import reference, usher_schema, usher_writer
from parstools.methods.parsimony import Characters
from parstools.methods.parsimony.ancestors import Reconstruction

from harness import alignment_of, newick_of, source_of
from oracles import BASES, random_tree, seeds
from sparse_cases import genome_rows


def written(rng, count):
    *rows, bases = genome_rows(rng, count + 1, 30)
    genome = reference.read(source_of(f">ref\n{bases}\n"))
    alignment, tree = alignment_of(rows, kind="dna", reference=genome), random_tree(rng, count)
    states = usher_writer.reference_states(alignment)
    found = Reconstruction(Characters(alignment), tree, acctran=False, root_prefers=states)
    content = b"".join(usher_writer.write(alignment, tree, found.changes, found.root_row(), states))
    return content, found, rows, genome


def test_a_tree_and_its_sequences_come_back():
    for rng in seeds(40):
        content, found, rows, genome = written(rng, rng.randint(2, 20))
        source = source_of(content)
        tree = read.read_tree(source)
        assert newick_of(tree) == newick_of(found.with_lengths())
        back = read.read_alignment(source, SymbolPolicy(reference=genome))
        assert Characters(back).length(tree) == found.length
        for sample, name in enumerate(back.names):
            symbols = map(chr, back.row(sample).tolist())
            assert all(
                BASES[own] & BASES[given] for own, given in zip(symbols, rows[int(name[1:])])
            )


def test_a_file_that_is_cut_short_is_an_error_or_has_lost_nothing():
    content = written(seeds(1)[0], 8)[0]
    file = usher_schema.File.FromString(content)
    file.newick = file.newick.replace(b"s0", b"node_1_condensed_2_leaves")
    file.condensed.add(leaf="node_1_condensed_2_leaves", samples=["p", "q"])
    content = file.SerializeToString()
    whole, readable = newick_of(read.read_tree(source_of(content))), 0
    for size in range(1, len(content)):
        try:
            tree = read.read_tree(source_of(content[:size]))
        except DataError:
            continue
        readable += 1
        assert newick_of(tree) == whole
    assert readable == 2  # just before the names of clades, and just before the reference


@pytest.mark.parametrize("rng", seeds(3))
def test_damage_is_an_error_and_never_a_crash(rng):
    content, errors = written(rng, 6)[0], 0
    for _ in range(100):
        damaged = bytearray(content)
        damaged[rng.randrange(len(content))] = rng.randrange(256)
        try:
            source = source_of(bytes(damaged), "usher")
            tree, alignment = read.read_tree(source), read.read_alignment(source, SymbolPolicy())
            assert Characters(alignment).length(tree) >= 0
        except DataError:
            errors += 1
    assert errors > 30
