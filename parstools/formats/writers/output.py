"""The formats of pars-seq: what each can hold, and which one loses nothing."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from parstools.formats.genomes import maple_writer, vcf_writer
from parstools.formats.writers import fasta, nexus, phylip, table, tnt
from parstools.formats.writers.coding import GAP, extra_states, written_kind
from parstools.formats.writers.errors import Unwritable
from parstools.formats.writers.request import Request
from parstools.formats.writers.rows import Chunks
from parstools.model.supermatrix import Supermatrix
from parstools.workers import Workers

_GAP_STATE = "gaps as a state"
_ASSUMPTIONS = ("exclusions", "weights", "ordering", "step matrices", _GAP_STATE)
_ANALYSIS = ("an outgroup", "constraints", "implied weights")  # as in the model
_EVERYTHING = (*_ASSUMPTIONS, *_ANALYSIS, "character sets", "site labels", "state labels")
_UNKNOWN_IN_MAPLE = "the excluded sites ({}) are unknown in the reference, and so in every sample"


class Format(NamedTuple):
    title: str
    write: Callable[[Request], Chunks]
    holds: tuple[str, ...] = ()


FORMATS = {
    "fasta": Format("FASTA", fasta.write),
    "phylip": Format("PHYLIP", phylip.write),
    "nexus": Format("NEXUS", nexus.write, _EVERYTHING),
    "tnt": Format("TNT", tnt.write, _EVERYTHING),
    "maple": Format("MAPLE", maple_writer.write, ("positions",)),
    "vcf": Format("VCF", vcf_writer.write, ("positions", "chromosomes")),
    "table": Format("a table", table.write, ("site labels",)),
}


class Output(NamedTuple):
    chunks: Chunks
    notes: list[str]
    loss: str | None  # in words, what the format cannot hold


class Writer(NamedTuple):
    matrix: Supermatrix
    workers: Workers
    literal: bool
    gaps_by_option: bool  # if so, their meaning is the user's to give again, and is not lost
    whole_length: int | None = None  # see Request

    def in_format(self, name: str) -> Output:
        """Excluded sites are left out, if the format cannot mark them."""
        form, matrix = FORMATS[name], self.matrix
        notes = []
        if "exclusions" not in form.holds:
            matrix = matrix.without_excluded_sites()
            if count := self.matrix.alignment.site_count - matrix.alignment.site_count:
                note = f"left out the excluded sites ({count}): {form.title} cannot mark them"
                notes.append(_UNKNOWN_IN_MAPLE.format(count) if name == "maple" else note)
        if "site labels" in form.holds and self.whole_length is None:
            matrix = _with_positions_as_labels(matrix)
        is_mixed = len(set(map(written_kind, matrix.parts()))) > 1
        if (name != "nexus" or is_mixed) and not self.literal:
            matrix = _without_extra_states(matrix, notes)
        lost = [thing for thing in self._contents(matrix) if thing not in form.holds]
        chunks = form.write(
            Request(
                matrix, self.workers, self.literal, notes.append, lost.append, self.whole_length
            )
        )
        if not lost:
            return Output(chunks, notes, None)
        *others, last = dict.fromkeys(lost)
        things = f"{', '.join(others)} or {last}" if others else last
        return Output(chunks, notes, f"{form.title} cannot hold {things}")

    def without_loss(self, own_format: str) -> Output:
        """In the input's format if that loses nothing, or else in NEXUS, or else as a table."""
        first = own_format if own_format in FORMATS else "fasta"
        lossy: list[Output] = []
        faults: list[str] = []
        for name in dict.fromkeys([first, "nexus", "table"]):
            try:
                output = self.in_format(name)
            except Unwritable as error:
                faults.append(str(error))
                continue
            if faults:
                output.notes.insert(0, f"wrote {FORMATS[name].title}, since {faults[0]}")
            if output.loss is None:
                return output
            lossy.append(output)
            faults.append(output.loss)
        return lossy[0]  # a table refuses nothing

    def _contents(self, matrix: Supermatrix) -> Iterator[str]:
        """What the data have besides names and cells."""
        alignment = matrix.alignment
        if alignment.weights is not None and (alignment.weights[alignment.weights > 0] != 1).any():
            yield "weights"
        if alignment.ordered is not None and alignment.ordered.any():
            yield "ordering"
        if alignment.step_matrices:
            yield "step matrices"
        yield from (thing for thing, value in zip(_ANALYSIS, alignment.analysis) if value)
        states = [part.states for part in matrix.parts() if part.states]
        if not self.gaps_by_option and any(GAP in own and "+" not in own for own in states):
            yield _GAP_STATE
        if alignment.charsets:
            yield "character sets"
        if matrix.site_labels():
            yield "site labels"
        if any(map(any, alignment.state_labels or ())):
            yield "state labels"
        if alignment.coordinates is not None:
            if self.whole_length is None:
                yield "positions"
            if len(alignment.coordinates.chromosomes) > 1:
                yield "chromosomes"


def _with_positions_as_labels(matrix: Supermatrix) -> Supermatrix:
    alignment = matrix.alignment
    if alignment.coordinates is None:
        return matrix
    labels = list(map(alignment.site_name, range(alignment.site_count)))
    return replace(matrix, alignment=replace(alignment, site_names=labels, coordinates=None))


def _without_extra_states(matrix: Supermatrix, notes: list[str]) -> Supermatrix:
    """Only NEXUS can add states to DNA or protein, and only where that is all it holds."""
    alphabets = list(matrix.alphabets)
    for at, alphabet in enumerate(alphabets):
        if extra := extra_states(alphabet.kind, alphabet.states):
            alphabets[at] = replace(alphabet, kind="discrete")
            notes.append(
                f"wrote sequences as discrete data, since they have the state '{extra[0]}'"
            )
    return replace(matrix, alphabets=alphabets)
