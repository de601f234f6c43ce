"""The options that set the terms of an analysis, over any that the file declares."""

import math
from dataclasses import replace
from typing import Any

import click

from parstools.model.alignment import Alignment


class _Concavity(click.ParamType):
    name = "number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        concavity = click.FLOAT.convert(value, param, ctx)
        if not 0 < concavity < math.inf:
            self.fail(f"K must be a number above 0, such as 3 or 12, not {value}", param, ctx)
        return concavity


implied_option = click.option(
    "--implied",
    "concavity",
    type=_Concavity(),
    metavar="K",
    help="Use implied weights: a character with e extra steps costs e / (e + K).",
)


def with_terms(alignment: Alignment, **terms: Any) -> Alignment:
    """`terms` are fields of its Analysis. Those that are None stay as the file has them."""
    given = {name: value for name, value in terms.items() if value is not None}
    return replace(alignment, analysis=alignment.analysis._replace(**given)) if given else alignment
