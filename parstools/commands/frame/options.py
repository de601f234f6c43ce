"""Options that several commands take."""

import math
import os
import re
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any, get_args

import click

from parstools.commands.frame.command import FILE, error_boundary
from parstools.commands.frame.run import Run
from parstools.formats.alignments.symbols import SymbolPolicy
from parstools.formats.source import Source
from parstools.model.alphabet import Kind
from parstools.model.coordinates import Coordinates
from parstools.workers import Workers

Function = Callable[..., None]
Decorator = Callable[[Function], Function]


def bundle(name: str, make: Callable[..., object], **options: Decorator) -> Decorator:
    """Several options that reach the command as one value: name=make(**options)."""

    def decorate(function: Function) -> Function:
        @wraps(function)
        def bundled(*arguments: Any, **values: Any) -> None:
            made = make(**{key: values.pop(key) for key in options})
            function(*arguments, **values, **{name: made})

        result: Function = bundled
        for option in reversed(options.values()):
            result = option(result)
        return result

    return decorate


def loaded(name: str, load: Callable[[Run, str], object], option: Decorator) -> Decorator:
    """An option that names a file, and whose value is what `load` reads from it, or None."""

    def decorate(function: Function) -> Function:
        @wraps(function)
        def loading(run: Run, **values: Any) -> None:
            if values[name] is not None:
                values[name] = load(run, values[name])
            function(run, **values)

        return option(loading)

    return decorate


def given(*names: str) -> bool:
    """Whether the user typed any of these parameters."""
    source_of = click.get_current_context().get_parameter_source
    return any(source_of(name) is click.core.ParameterSource.COMMANDLINE for name in names)


def _policy(**values: Any) -> SymbolPolicy:
    if values["literal"] and given("gaps", "ambiguous"):
        raise click.UsageError("--literal makes every symbol a state: drop --gaps and --ambiguous")
    return SymbolPolicy(**values)


def _reference(run: Run, path: str) -> Coordinates:
    from parstools.formats.genomes import reference

    return reference.read(run.side_input(path, holds="genome"))


symbol_options = bundle(
    "policy",
    _policy,
    kind=click.option(
        "--type",
        "kind",
        type=click.Choice(get_args(Kind)),
        help="The kind of data (default: from the content).",
    ),
    gaps=click.option(
        "--gaps",
        type=click.Choice(["missing", "state"]),
        default="missing",
        help="What '-' is (default: missing).",
    ),
    ambiguous=click.option(
        "--ambiguous",
        type=click.Choice(["sets", "missing"]),
        default="sets",
        help="What IUPAC codes and {01} are (default: sets).",
    ),
    dots=click.option(
        "--dots",
        type=click.Choice(["match", "gap"]),
        help="Whether '.' repeats the first row or is a gap.",
    ),
    literal=click.option("--literal", is_flag=True, help="Make each symbol a state of its own."),
    assumptions=click.option(
        "--no-assumptions",
        "assumptions",
        flag_value=False,
        default=True,
        help="Ignore the file's weights, exclusions and ordering.",
    ),
    reference=loaded(
        "reference",
        _reference,
        click.option(
            "--reference",
            type=FILE,
            metavar="FASTA",
            help="The genome that the samples are aligned to, with the bases that a VCF omits.",
        ),
    ),
)

seed_option = click.option(
    "--seed", type=click.IntRange(0), default=1, metavar="N", help="Random seed (default: 1)."
)


class Amount(click.FloatRange):
    """A finite number from 0 up."""

    def __init__(self, most: float | None = None) -> None:
        super().__init__(0, most)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if not math.isfinite(number):
            self.fail(f"{value} is not a finite number", param, ctx)
        return number


class CommaList(click.ParamType):
    """Values of one type, separated by commas."""

    name = "list"

    def __init__(self, item: click.ParamType = click.STRING) -> None:
        self.item = item

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if not isinstance(value, str):
            return value
        return [self.item.convert(part.strip(), param, ctx) for part in value.split(",")]


class _Names(click.ParamType):
    """Names between commas, or @FILE with one name a line."""

    name = "names"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if not isinstance(value, str):
            return value
        if value in ("@", "@-"):
            self.fail("'@' needs a file after it, such as @names.txt", param, ctx)
        if value.startswith("@"):
            with error_boundary(str(ctx and ctx.command.name)):
                listed = Source(value[1:], Workers()).text().split("\n")
        else:
            listed = value.split(",")
        names = list(dict.fromkeys(filter(None, map(str.strip, listed))))
        return names or self.fail("the list has no name", param, ctx)


NAMES = _Names()


def ending_of(path: str) -> str:
    """In lower case, without its dot. An ending for compression is passed over."""
    name = re.sub(r"\.(gz|bz2|xz|zst)$", "", path.lower())
    return os.path.splitext(name)[1][1:]


def format_by_ending(path: str, formats: Mapping[str, str], verb: str = "write") -> str | None:
    """The format that the ending of -o asks for, or None if it says nothing, as .txt does.

    `formats` has the endings that the command knows.
    """
    ending = ending_of(path)
    if ending not in ("", "txt", "text", *formats):
        known = ", ".join(f".{each}" for each in formats)
        raise click.UsageError(f"cannot {verb} .{ending}: use {known} or .txt, or give --to")
    return formats.get(ending)


def _part(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d{1,9})/(\d{1,9})", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise ValueError(f"'{text}' is not K/N with K from 1 to N, such as 2/8")
    return int(found[1]), int(found[2])


part_option = click.option(
    "--part", type=_part, metavar="K/N", help="Do the Kth of N shares of the work."
)
