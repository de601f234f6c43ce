"""The options that weight, exclude and order characters, over any that the file declares."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import click
import numpy as np

from parstools.commands.frame.command import FILE
from parstools.commands.frame.options import Amount, bundle, loaded
from parstools.commands.frame.run import Run
from parstools.errors import DataError
from parstools.formats.alignments.symbols import NEVER_ORDERED
from parstools.model.alignment import Alignment
from parstools.model.names import NameIndex, fold

if TYPE_CHECKING:
    from parstools.formats.genomes.masks import Mask

Note = Callable[[str], None]


class Assumptions(NamedTuple):
    weights: tuple[tuple[float, str], ...] = ()
    exclude: str | None = None
    ordered: str | None = None
    mask: "Mask | None" = None

    def apply(self, alignment: Alignment, note: Note = lambda message: None) -> Alignment:
        if not any(self):
            return alignment
        count = alignment.site_count
        ordered = np.zeros(count, bool) if alignment.ordered is None else alignment.ordered.copy()
        if self.ordered:  # first, since an order can make a site informative
            ordered[_sites("--ordered", self.ordered, alignment, note)] = True
            if (ordered & ~alignment.can_be_ordered()).any():
                note(f"--ordered: {NEVER_ORDERED}")
            ordered &= alignment.can_be_ordered()
        alignment = alignment.with_ordering(ordered)
        weights = np.ones(count) if alignment.weights is None else alignment.weights.copy()
        included = weights > 0
        for weight, text in self.weights:
            weights[_sites("--weight", text, alignment, note)] = weight
        if self.exclude:
            included[_sites("--exclude", self.exclude, alignment, note)] = False
        if self.mask:
            included &= ~self.mask.covers(alignment)
        if not (weights * included).any():
            given = {"--exclude": self.exclude, "--mask": self.mask, "--weight": self.weights}
            options = " and ".join(filter(given.get, given)) or "the file"
            raise DataError(f"every site is excluded; check {options}")
        return replace(alignment, weights=weights * included)


def _sites(option: str, text: str, alignment: Alignment, note: Note) -> np.ndarray:
    """A word is a site's name; or else a set of the file's; or else one that the data give."""
    from parstools.formats.alignments.sites import parse_positions, parse_sites
    from parstools.model import variation

    by_data = {
        "constant": variation.constant_sites,
        **dict.fromkeys(["uninformative", "uninf"], variation.uninformative_sites),
    }
    site_names = NameIndex(alignment.site_names or (), fold)

    def find_set(name: str) -> np.ndarray | None:
        if site_names.look_up(name) != NameIndex.ABSENT:
            if fold(name) in (*by_data, *map(fold, alignment.charsets)):
                note(f"{option}: '{name}' names both a site and a set, and is taken for the site")
            return None
        if (sites := alignment.charsets.get(name)) is not None:
            return sites
        set_names = list(alignment.charsets)
        if (found := NameIndex(set_names, fold).find(name)) >= 0:
            return alignment.charsets[set_names[found]]
        return by_data[fold(name)](alignment) if fold(name) in by_data else None

    try:
        if alignment.coordinates is not None and alignment.site_names is None:
            return parse_positions(text, alignment.coordinates, find_set)
        return parse_sites(text, alignment.site_count, alignment.site_names, find_set)
    except DataError as error:
        raise DataError(str(error), option) from None


def _weight(text: str) -> tuple[float, str]:
    weight, _, sites = text.partition(":")
    if not sites:
        raise ValueError(f"'{text}' is not a weight, a colon and sites, such as 2:1-5,9")
    return Amount().convert(weight, None, None), sites


def _mask(run: Run, path: str) -> "Mask":
    from parstools.formats.genomes import masks

    return masks.read(run.side_input(path, holds="genome"))


_EXCLUSIONS = {
    "exclude": click.option(
        "--exclude",
        metavar="SITES",
        help="Leave out these sites, a named set, or those that are 'uninformative' or 'constant'.",
    ),
    "mask": loaded(
        "mask",
        _mask,
        click.option("--mask", type=FILE, help="Leave out the sites in this BED or VCF file."),
    ),
}
# For distances, which count every difference once.
exclusion_options = bundle("assumed", Assumptions, **_EXCLUSIONS)
assumption_options = bundle(
    "assumed",
    Assumptions,
    weights=click.option(
        "--weight",
        "weights",
        type=_weight,
        multiple=True,
        metavar="W:SITES",
        help="Give these sites the weight W, as in 2:1-5,9. May be repeated.",
    ),
    **_EXCLUSIONS,
    ordered=click.option(
        "--ordered", metavar="SITES", help="Make these sites (or 'all') ordered: 0 to 2 costs 2."
    ),
)
