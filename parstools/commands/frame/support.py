"""The type of --min-support."""

from typing import Any

import click

from parstools.commands.frame.options import Amount
from parstools.methods.trees.supports import LeastSupport


class Support(Amount):
    """A number, which may end in '%'."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return LeastSupport(
            super().convert(value.removesuffix("%"), param, ctx), value.endswith("%")
        )
