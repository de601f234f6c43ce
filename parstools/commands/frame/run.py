"""One run of a command: its inputs, threads, notes and output."""

import sys
import time

import click

from parstools.commands.frame import output
from parstools.formats.source import Source
from parstools.workers import Workers

_BAR_DELAY, _BAR_INTERVAL = 1.0, 0.1  # in seconds
_BAR_WIDTH = 30
_CLEAR_LINE = "\r\033[K"


def one_line(command: str, message: str) -> str:
    return f"{command}: " + message.replace("\n", "\\n").replace("\r", "\\r")


class Run:
    """`on_interrupt` comes from the launcher. It arranges a last act, for the length of a block."""

    def __init__(
        self,
        name: str,
        out: str,
        quiet: bool,
        threads: int,
        declared_format: str | None,
        on_interrupt: output.OnInterrupt,
    ) -> None:
        self.name = name
        self.out = out
        self.quiet = quiet
        self.workers = Workers(threads, self._show_progress)
        self.on_interrupt = on_interrupt
        self._declared_format = declared_format
        self._has_read_stdin = False
        self._has_bar = False
        shows_bar = not quiet and sys.stderr is not None and sys.stderr.isatty()
        self._next_bar = time.monotonic() + _BAR_DELAY if shows_bar else float("inf")

    def input(self, path: str) -> Source:
        """The main input, to which --from applies."""
        return self.side_input(path, self._declared_format)

    def side_input(self, path: str, declared_format: str | None = None) -> Source:
        if path == "-":
            if self._has_read_stdin:
                raise click.UsageError("only one input can be standard input")
            self._has_read_stdin = True
        return Source(path, self.workers, declared_format, self.note)

    def write(self, chunks: output.Chunks, path: str | None = None) -> None:
        """To where -o says, unless `path` is given."""
        output.write(path or self.out, chunks, self.on_interrupt)

    def note(self, message: str) -> None:
        if not self.quiet:
            self.say(message)

    def say(self, message: str) -> None:
        """A line on standard error that -q does not silence."""
        self._clear_progress()
        click.echo(one_line(self.name, message), err=True)

    def close(self) -> None:
        self._clear_progress()
        self.workers.close()

    def _show_progress(self, label: str, share: float) -> None:
        """The share can fall, when a search finds a shorter tree, so click's bar will not do."""
        if time.monotonic() < self._next_bar:
            return
        self._next_bar = time.monotonic() + _BAR_INTERVAL
        self._has_bar = True
        bar = ("#" * int(share * _BAR_WIDTH)).ljust(_BAR_WIDTH, "-")
        click.echo(f"{_CLEAR_LINE}{self.name}: {label}  [{bar}] {share:4.0%}", err=True, nl=False)

    def _clear_progress(self) -> None:
        if self._has_bar:
            self._has_bar = False
            click.echo(_CLEAR_LINE, err=True, nl=False)
