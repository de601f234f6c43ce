"""One run of a command: its inputs, threads, notes and output."""

import os
import sys
import time
from typing import Literal

import click

from parstools.commands.frame import output
from parstools.formats.source import Source
from parstools.workers import Workers

_BAR_DELAY, _BAR_INTERVAL = 1.0, 0.1  # in seconds
_BAR_WIDTH = 30
_CLEAR_LINE = "\r\033[K"
Content = Literal["alignment", "distances", "trees", "clusters", "names", "genome", "usher"]


def one_line(command: str, message: str) -> str:
    return f"{command}: " + message.replace("\n", "\\n").replace("\r", "\\r")


class Run:
    """`makes` is what the output holds, if that is anything that an input may hold.

    `on_interrupt` comes from the launcher. It arranges a last act, for the length of a block.
    """

    def __init__(
        self,
        name: str,
        out: str,
        makes: Content | None,
        quiet: bool,
        threads: int,
        declared_format: str | None,
        on_interrupt: output.OnInterrupt,
    ) -> None:
        self.name = name
        self.out = out
        self.makes = makes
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

    def side_input(
        self, path: str, declared_format: str | None = None, holds: Content | None = None
    ) -> Source:
        """`holds` is for a table whose content does not show what it is for."""
        if path == "-":
            if self._has_read_stdin:
                raise click.UsageError("only one input can be standard input")
            self._has_read_stdin = True
        source = Source(path, self.workers, declared_format, self.note)
        if output.would_replace(self.out, path):
            self._check_same_kind(source, holds)
        return source

    def _check_same_kind(self, source: Source, holds: Content | None) -> None:
        """An input may be updated in place, but not lost under something else."""
        from parstools.formats import read

        holds = "usher" if source.is_usher else holds or read.holds(source)
        if self.makes != holds:
            raise click.UsageError(
                f"-o would replace the input {self.out} with another kind of data: name a new file"
            )

    def write(self, chunks: output.Chunks, path: str | None = None) -> None:
        """To where -o says, unless `path` is given."""
        output.write(path or self.out, chunks, self.on_interrupt)

    def write_interrupted(self, chunks: output.Chunks) -> str:
        """A result that is unfinished, and so replaces no file of -o. Tells where it went."""
        path = self.out
        if output.is_replaceable(path):
            stem, ending = os.path.splitext(path)
            path = f"{stem}.interrupted{ending}"
        self.write(chunks, path)
        return "standard output" if path == "-" else path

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
