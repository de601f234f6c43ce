"""The options that weight, exclude and order characters, over any that the file declares."""

from dataclasses import replace
from typing import NamedTuple

import click
import numpy as np

from parstools.commands.frame.options import Amount, bundle
from parstools.errors import DataError
from parstools.model.alignment import Alignment


class Assumptions(NamedTuple):
    weights: tuple[tuple[float, str], ...]
    exclude: str | None
    ordered: str | None

    def apply(self, alignment: Alignment) -> Alignment:
        if not any(self):
            return alignment
        from parstools.formats.alignments.sites import parse_sites

        def sites(option: str, text: str) -> np.ndarray:
            try:
                return parse_sites(text, alignment.site_count, alignment.site_names)
            except DataError as error:
                raise DataError(str(error), option) from None

        count = alignment.site_count
        weights = np.ones(count) if alignment.weights is None else alignment.weights.copy()
        ordered = np.zeros(count, bool) if alignment.ordered is None else alignment.ordered.copy()
        included = weights > 0
        for weight, text in self.weights:
            weights[sites("--weight", text)] = weight
        if self.exclude:
            included[sites("--exclude", self.exclude)] = False
        if self.ordered:
            ordered[sites("--ordered", self.ordered)] = True
        if not (weights * included).any():
            raise DataError("every site is excluded; check --exclude and --weight")
        return replace(alignment, weights=weights * included, ordered=ordered)


def _weight(text: str) -> tuple[float, str]:
    weight, _, sites = text.partition(":")
    if not sites:
        raise ValueError(f"'{text}' is not a weight, a colon and sites, such as 2:1-5,9")
    return Amount().convert(weight, None, None), sites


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
    exclude=click.option("--exclude", metavar="SITES", help="Leave these sites out."),
    ordered=click.option(
        "--ordered", metavar="SITES", help="Make these sites (or 'all') ordered: 0 to 2 costs 2."
    ),
)
