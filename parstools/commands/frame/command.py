"""Make a click command, with the options that all share and the one boundary for their errors."""

import os
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, nullcontext
from functools import wraps
from typing import IO, Any

import click

from parstools import __version__
from parstools.commands.frame import output
from parstools.commands.frame.advice import Advice, advising
from parstools.commands.frame.run import Content, Run, one_line
from parstools.errors import DataError
from parstools.memory import has_ulimit

_MOST_THREADS = 1024


class _File(click.ParamType):
    """A path that is checked only by opening it, so that a missing file is an I/O error."""

    name = "file"

    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> Any:
        return click.Path().shell_complete(ctx, param, incomplete)


FILE = _File()


def file_argument(metavar: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """The main input, which the function receives as `file`."""
    return click.argument("file", type=FILE, default="-", metavar=f"[{metavar}]")


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """click keeps only the last of a repeated option. Of a list or an input, that is a loss."""
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for param, count in Counter(given).items():
            is_list = param.metavar in ("NAMES", "SITES")
            is_input = param.type is FILE and param.name != "out"
            if count > 1 and (is_list or is_input) and not ctx.resilient_parsing:
                whole = "one list, with commas" if is_list else "one file"
                raise click.UsageError(f"{param.opts[-1]} is given twice; give it {whole}", ctx)
        return super().parse_args(ctx, args)


class _Failure(click.ClickException):
    """Shown as it is, without click's "Error:"."""

    def show(self, file: IO[Any] | None = None) -> None:
        click.echo(self.message, file, err=True)


@contextmanager
def error_boundary(name: str) -> Iterator[None]:
    try:
        yield
    except DataError as error:
        raise _Failure(one_line(name, str(error))) from None
    except OSError as error:
        message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        raise _Failure(one_line(name, message)) from None
    except (MemoryError, ImportError, SystemError, RuntimeError) as error:
        # Under ulimit, a library that cannot be mapped or a thread with no stack fails otherwise.
        if not (isinstance(error, MemoryError) or has_ulimit()):
            raise
        remedy = "raise the ulimit" if has_ulimit() else "a larger machine"
        message = f"out of memory; use a smaller input or fewer threads, or {remedy}"
        raise _Failure(one_line(name, message)) from None


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _common_options(
    reads: Collection[str], writes: Sequence[str], default_format: str | None, threads: bool
) -> Iterator[click.Option]:
    if writes:
        text = f"What to write (default: {default_format or writes[0]})."
        yield click.Option(["--to"], type=click.Choice(writes), default=writes[0], help=text)
    if reads:
        text = f"The input's format, if its content misleads: {', '.join(reads)}."
        formats = click.Choice(list(reads))
        yield click.Option(["--from", "source"], type=formats, metavar="FORMAT", help=text)
    text = "Write to FILE, which is replaced only when the run succeeds."
    yield click.Option(["-o", "--output", "out"], type=FILE, default="-", help=text)
    if threads:
        text = "Threads to use (default: all usable cores)."
        count = click.IntRange(1, _MOST_THREADS)
        yield click.Option(["-j", "--threads", "jobs"], type=count, metavar="N", help=text)
    yield click.Option(["-q", "--quiet"], is_flag=True, help="No notes or progress.")


def command(
    name: str,
    *,
    example: str,
    reads: Collection[str] = (),
    writes: Sequence[str] = (),
    default_format: str | None = None,
    makes: Content | Mapping[str, Content] | None = None,
    threads: bool = True,
    advice: Advice | None = None,
) -> Callable[[Callable[..., None]], click.Command]:
    """Make a command of a function that takes a Run, then its own options.

    `reads` are the choices of --from. `writes` are those of --to, which the function receives
    as `to`, the first being the default, unless `default_format` tells in words how the command
    chooses. `makes` says what the output holds, by --to if that matters: -o may replace only an
    input that holds the same. `advice` ends the messages of the methods' errors.
    """

    def decorate(function: Callable[..., None]) -> click.Command:
        @wraps(function)
        def with_run(
            out: str, quiet: bool, jobs: int | None = None, source: str | None = None, **own: Any
        ) -> None:
            # Without the launcher, as under CliRunner, an interrupt is Python's exception.
            on_interrupt = click.get_current_context().obj or nullcontext
            jobs = jobs or (_usable_cores() if threads else 1)
            content = makes.get(own["to"]) if isinstance(makes, Mapping) else makes
            run = Run(name, out, content, quiet, jobs, source, on_interrupt)
            with error_boundary(name), advising(advice or {}), closing(run):
                output.check_writable(out)
                function(run, **own)

        made = click.command(
            name,
            cls=_Command,
            epilog="\b\nExample:\n" + "\n".join(f"  {line}" for line in example.splitlines()),
            context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
        )(with_run)
        made.params.extend(_common_options(reads, writes, default_format, threads))
        return click.version_option(__version__, message="%(prog)s %(version)s")(made)

    return decorate
