"""Read a text as an alignment or as trees, and keep what the reader said."""

from typing import NamedTuple

from parstools.formats import read
from parstools.formats.alignments.symbols import SymbolPolicy
from parstools.formats.trees import newick
from parstools.formats.writers.output import Writer
from parstools.methods.alignments.joining import join
from parstools.model.alignment import Alignment
from parstools.workers import Workers

from harness import source_of


class Reading(NamedTuple):
    alignment: Alignment
    notes: str

    @property
    def cells(self):
        """Each row, spelled with its sets of states."""
        alphabet = self.alignment.alphabet
        spelled = ["".join(sorted(alphabet.states[s] for s in each)) for each in alphabet.sets]
        spelled = [f"{{{each}}}" if len(each) > 1 else each or "?" for each in spelled]
        return {
            name: "".join(spelled[code] for code in self.alignment.row(row))
            for row, name in enumerate(self.alignment.names)
        }

    @property
    def weights(self):
        weights = self.alignment.weights
        return [1] * self.alignment.site_count if weights is None else weights.tolist()

    @property
    def ordered(self):
        ordered = self.alignment.ordered
        return [] if ordered is None else (ordered.nonzero()[0] + 1).tolist()

    @property
    def charsets(self):
        return {name: (sites + 1).tolist() for name, sites in self.alignment.charsets.items()}


def _noting(text):
    source, notes = source_of(text), []
    source.note = notes.append
    return source, notes


def reading(text, **policy):
    source, notes = _noting(text)
    return Reading(read.read_alignment(source, SymbolPolicy(**policy)), "\n".join(notes))


def rewritten(data, form):
    """An alignment or a supermatrix, written as pars-seq does and read again."""
    matrix = join([data], ["only"]) if isinstance(data, Alignment) else data
    chunks = Writer(matrix, Workers(1), False, False).in_format(form).chunks
    return reading(b"".join(chunks).decode())


def trees_and_notes(text):
    source, notes = _noting(text)
    return list(newick.texts(read.read_trees(source))), "\n".join(notes)
