"""What the commands that work on distances share: their options, and the notes on missing data."""

from typing import NamedTuple

import click
import numpy as np

from parstools.commands.frame.advice import Advice
from parstools.commands.frame.assumptions import Assumptions, exclusion_options
from parstools.commands.frame.options import Decorator, bundle, given, symbol_options
from parstools.commands.frame.run import Run
from parstools.errors import counted, listing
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
    errors.IncompleteSamples: (
        "filter with pars-seq --min-called 0.5, or use --incomplete drop or --incomplete keep"
    ),
    errors.NothingCalled: "check --type",
}


class Measure(NamedTuple):
    """How an alignment becomes distances."""

    model: Model
    incomplete: bridges.Treatment | None
    policy: SymbolPolicy
    assumed: Assumptions

    def load(self, run: Run, source: Source) -> Distances | Edges:
        if read.holds(source) == "alignment":
            return self.between(run, self.read_alignments([source])[0]).distances
        self.check_unused(run)
        return read.read_distances(source)

    def read_alignments(self, sources: list[Source]) -> tuple[Alignment, list[int]]:
        """A file's outgroup, constraints and implied weights have no bearing on distances."""
        return read.read_alignments(sources, self.policy._replace(analysis=False))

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

    def between(self, run: Run, alignment: Alignment, against: bool = False) -> bridges.Treated:
        """`against` says that some samples are a collection whose distances may be stored."""
        alignment = self.assumed.apply(alignment, run.note)
        distances = AlignmentDistances(alignment, self.model, run.workers)
        treated = bridges.treat(distances, self.incomplete or "mend")
        dropped = np.delete(np.arange(len(alignment)), treated.kept)

        def named(samples: np.ndarray, most: int = 5) -> str:
            return listing((alignment.names[sample] for sample in samples.tolist()), most)

        if len(dropped):
            run.note(f"dropped as incomplete: {named(dropped, len(dropped))}")
        if len(treated.filled) and self.incomplete is None:
            run.note(
                f"filled the unknown sites of {counted(len(treated.filled), 'false bridge')} from "
                f"the nearest sample: {named(treated.filled)}; --incomplete fill, which fills "
                "every sample, comes closer to the true clusters"
            )
        if len(treated.fragments):
            run.note(
                f"filled {named(treated.fragments)} from under half the fullest sample's called "
                "sites, which is a guess; pars-seq --min-called 0.5 leaves such samples out"
            )
        if len(treated.unmended):
            run.note(
                f"missing data may falsely link distant samples through {named(treated.unmended)}; "
                "--incomplete fill would fill it, and --incomplete keep accepts it"
            )
        if against and (len(dropped) or len(treated.filled)):
            run.note(
                f"samples were {'dropped' if len(dropped) else 'filled'}, so these pairs and "
                "stored ones may not add up to a full run, as they do under --incomplete keep"
            )
        return treated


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
            type=click.Choice(["keep", "fill", "drop"]),
            help="Skip unknown sites, fill them all, or drop false bridges (default: fill those).",
        ),
        assumed=exclusion_options,
        policy=symbol_options,
    )
