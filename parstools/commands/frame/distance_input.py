"""What the commands that work on distances share: their options, and the guard on missing data."""

from typing import NamedTuple

import click
import numpy as np

from parstools.commands.frame.advice import Advice
from parstools.commands.frame.assumptions import Assumptions, exclusion_options
from parstools.commands.frame.options import Decorator, bundle, given, symbol_options
from parstools.commands.frame.run import Run
from parstools.errors import listing
from parstools.formats import read, registry
from parstools.formats.alignments.symbols import SymbolPolicy
from parstools.formats.source import Source
from parstools.methods import errors
from parstools.methods.distances import AlignmentDistances, bridges
from parstools.methods.distances.models import Model
from parstools.model.alignment import Alignment
from parstools.model.distances import Distances
from parstools.model.edges import Edges

FORMATS = (*registry.ALIGNMENTS, *registry.DISTANCES)
ADVICE: Advice = {
    errors.UnsuitableModel: "use --model p",
    errors.WeightedCharacters: "use --no-assumptions to accept that",
    errors.NoSites: "use --no-assumptions to include them",
    errors.IncompleteSamples: "use --incomplete drop or --incomplete keep",
    errors.NothingCalled: "check --type",
}


class Measure(NamedTuple):
    """How an alignment becomes distances."""

    model: Model
    incomplete: str | None
    policy: SymbolPolicy
    assumed: Assumptions

    def load(self, run: Run, source: Source) -> Distances | Edges:
        if read.holds(source) == "alignment":
            return self.between(run, read.read_alignment(source, self.policy)).distances
        self.check_unused(run)
        return read.read_distances(source)

    def load_all_pairs(self, run: Run, source: Source) -> Distances:
        loaded = self.load(run, source)
        return loaded.matrix() if isinstance(loaded, Edges) else loaded

    def check_unused(self, run: Run) -> None:
        """Scripts often give every stage the same symbol options, so those are let pass."""
        for option in filter(given, ["model", "mask", "exclude"]):
            raise click.UsageError(
                f"--{option} needs an alignment; give it to the command that reads it"
            )
        if given("gaps", "ambiguous", "literal", "reference"):
            run.note("the input is no alignment, so the symbol options have no effect here")

    def between(self, run: Run, alignment: Alignment) -> bridges.Guarded:
        alignment = self.assumed.apply(alignment, run.note)
        distances = AlignmentDistances(alignment, self.model, run.workers)
        if self.incomplete == "drop":
            return bridges.drop_incomplete(
                distances,
                lambda names: run.note(f"dropped as incomplete: {listing(names, len(names))}"),
            )
        if self.incomplete is None:
            bridges.refuse_incomplete(distances)
        return bridges.Guarded(distances, np.arange(len(distances)))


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
        assumed=exclusion_options,
        policy=symbol_options,
    )
