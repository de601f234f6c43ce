"""What the commands that work on distances share: their options, and the guard on missing data."""

from typing import NamedTuple

import click
import numpy as np

from parstools.commands.frame import Run
from parstools.commands.options import Decorator, bundle, given, symbol_options
from parstools.errors import DataError, listing
from parstools.formats import detect, read
from parstools.formats.source import Source
from parstools.formats.symbols import SymbolPolicy
from parstools.methods.distances import AlignmentDistances
from parstools.methods.distances.bridges import find_incomplete
from parstools.methods.distances.models import Model
from parstools.model.alignment import Alignment
from parstools.model.distances import Distances
from parstools.model.edges import Edges

FORMATS = (*detect.ALIGNMENT_FORMATS, *detect.DISTANCE_FORMATS)


class Measure(NamedTuple):
    """How an alignment becomes distances."""

    model: Model
    incomplete: str | None
    policy: SymbolPolicy

    def load(self, run: Run, source: Source) -> Distances | Edges:
        if read.holds(source) == "alignment":
            return self.between(run, read.read_alignment(source, self.policy))[0]
        self.check_unused(run)
        return read.read_distances(source)

    def load_all_pairs(self, run: Run, source: Source) -> Distances:
        loaded = self.load(run, source)
        return loaded.matrix() if isinstance(loaded, Edges) else loaded

    def check_unused(self, run: Run) -> None:
        """Scripts often give every stage the same symbol options, so those are let pass."""
        if given("model"):
            raise click.UsageError(
                "--model needs an alignment; give it to the command that reads it"
            )
        if given("gaps", "ambiguous", "literal"):
            run.note("the input is no alignment, so the symbol options have no effect here")

    def between(self, run: Run, alignment: Alignment) -> tuple[AlignmentDistances, np.ndarray]:
        """The distances, and the samples that the guard kept."""
        distances = AlignmentDistances(alignment, self.model, run.workers)
        kept = np.arange(len(alignment))
        if self.incomplete == "keep":
            return distances, kept
        # Dropping samples raises the median, which can show up more.
        while faults := find_incomplete(distances):
            names = [distances.names[sample] for sample in faults]
            if self.incomplete is None:
                others = f"; likewise {listing(names[1:])}" if names[1:] else ""
                reason = next(iter(faults.values()))
                raise DataError(f"{reason}{others}; use --incomplete drop or --incomplete keep")
            if len(faults) == len(distances):
                raise DataError("no sample has a called site; check --type")
            run.note(f"dropped as incomplete: {listing(names, len(names))}")
            rest = np.delete(np.arange(len(distances)), list(faults))
            distances, kept = distances.take(rest), kept[rest]
        return distances, kept


def measure_options(model: Model) -> Decorator:
    return bundle(
        "measure",
        Measure,
        model=click.option(
            "--model",
            type=click.Choice(["count", "p", "jc69", "k80"]),
            default=model,
            help=f"The distance between two sequences (default: {model}).",
        ),
        incomplete=click.option(
            "--incomplete",
            type=click.Choice(["drop", "keep"]),
            help="What to do with a sample whose missing data would join distant clusters.",
        ),
        policy=symbol_options,
    )
