"""What every command shares: its common options, its one error boundary, its notes and output."""

import gc
import os
import signal
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import click

from parstools import __version__
from parstools.commands import output
from parstools.errors import DataError
from parstools.formats.source import Source
from parstools.workers import Workers

_BAR_DELAY = 1.0
_BAR_STEPS = 1000


class Run:
    """One run of a command: its inputs, threads, notes and output."""

    def __init__(
        self, name: str, out: str, quiet: bool, threads: int, declared_format: str | None
    ) -> None:
        self.name = name
        self.out = out
        self.quiet = quiet
        self.workers = Workers(threads, self._show_progress)
        self._declared_format = declared_format
        self._read_stdin = False
        self._bar: Any = None
        shows_bar = not quiet and sys.stderr.isatty()
        self._next_bar = time.monotonic() + _BAR_DELAY if shows_bar else float("inf")

    def input(self, path: str) -> Source:
        """The main input, to which --from applies."""
        return self.side_input(path, self._declared_format)

    def side_input(self, path: str, declared_format: str | None = None) -> Source:
        if path == "-":
            if self._read_stdin:
                raise click.UsageError("only one input can be standard input")
            self._read_stdin = True
        return Source(path, self.workers, declared_format)

    def write(self, chunks: output.Chunks) -> None:
        output.write(self.out, chunks)

    def note(self, message: str) -> None:
        if not self.quiet:
            self.say(message)

    def say(self, message: str) -> None:
        """A line on standard error that -q does not silence."""
        self.clear_progress()
        _say(self.name, message)

    def _show_progress(self, label: str, share: float) -> None:
        if time.monotonic() < self._next_bar:
            return
        self._next_bar = time.monotonic() + 0.1
        if self._bar is None:
            self._bar = click.progressbar(length=_BAR_STEPS, file=sys.stderr, show_eta=False)
        self._bar.label = f"{self.name}: {label}"
        self._bar.pos = int(share * _BAR_STEPS)
        self._bar.render_progress()

    def clear_progress(self) -> None:
        if self._bar is not None:
            self._bar = None
            click.echo("\r\033[K\033[?25h", err=True, nl=False)


def _say(name: str, message: str) -> None:
    line = message.replace("\n", "\\n").replace("\r", "\\r")
    click.echo(f"{name}: {line}", err=True)


class _Command(click.Command):
    def main(self, *arguments: Any, **settings: Any) -> NoReturn:
        name = str(self.name)
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        gc.freeze()
        gc.enable()
        status, message = 1, None
        try:
            super().main(prog_name=name, standalone_mode=False)
            status = 0
        except click.UsageError as error:
            status = 2
            message = f"{' '.join(error.format_message().split()).rstrip('.')}; see {name} --help"
        except DataError as error:
            message = str(error)
        except OSError as error:
            message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        except MemoryError:
            message = "out of memory; use a smaller input or a larger machine"
        if message:
            _say(name, message)
        # Tearing NumPy down would add a tenth to a short run, and threads may be mid-kernel.
        os._exit(status)


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def command(
    name: str,
    *,
    example: str,
    reads: Sequence[str] = (),
    writes: Sequence[str] = (),
    threads: bool = True,
) -> Callable[[Callable[..., None]], click.Command]:
    """Make a command of a function that takes a Run, then its own options.

    `reads` are the choices of --from. `writes` are those of --to, which the function receives
    as `to`, the first being the default.
    """

    def decorate(function: Callable[..., None]) -> click.Command:
        def run_it(
            out: str, quiet: bool, jobs: int | None = None, source: str | None = None, **own: Any
        ) -> None:
            output.check_writable(out)
            run = Run(name, out, quiet, jobs or (_usable_cores() if threads else 1), source)
            try:
                function(run, **own)
            finally:
                run.clear_progress()

        options: list[click.Parameter] = getattr(function, "__click_params__", [])[::-1]
        if writes:
            text = f"What to write (default: {writes[0]})."
            choice = click.Choice(writes)
            options.append(click.Option(["--to"], type=choice, default=writes[0], help=text))
        if reads:
            text = f"The input's format, if its content misleads: {', '.join(reads)}."
            choice = click.Choice(reads)
            options.append(
                click.Option(["--from", "source"], type=choice, metavar="FORMAT", help=text)
            )
        text = "Write to FILE, which is replaced only when the run succeeds."
        options.append(click.Option(["-o", "--output", "out"], type=FILE, default="-", help=text))
        if threads:
            text = "Threads to use (default: all usable cores)."
            count = click.IntRange(1, 1024)
            options.append(
                click.Option(["-j", "--threads", "jobs"], type=count, metavar="N", help=text)
            )
        options.append(click.Option(["-q", "--quiet"], is_flag=True, help="No notes or progress."))
        made = _Command(
            name,
            callback=run_it,
            params=options,
            help=function.__doc__,
            epilog="\b\nExample:\n" + "\n".join(f"  {line}" for line in example.splitlines()),
            context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
        )
        return click.version_option(__version__, message="%(prog)s %(version)s")(made)

    return decorate


class _File(click.ParamType):
    """A path that is checked only by opening it, so that a missing file is an I/O error."""

    name = "file"

    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> Any:
        return click.Path().shell_complete(ctx, param, incomplete)


FILE = _File()


def file_argument(metavar: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """The main input, which the function receives as `file`."""
    return click.argument("file", type=FILE, default="-", metavar=f"[{metavar}]")
