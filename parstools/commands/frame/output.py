"""Where a command's data goes. A named file is replaced whole or not at all."""

import io
import os
import re
import stat
import sys
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext, suppress
from itertools import chain
from typing import BinaryIO

from xopen import xopen

from parstools.formats.source import standard_stream, widen_pipe

Chunks = Iterable[bytes | memoryview]
OnInterrupt = Callable[[Callable[[], object]], AbstractContextManager[object]]
_PRIVATE, _BY_UMASK = 0o600, 0o666
_OWN_STREAM = re.compile(r"/dev/(stdout|stderr|fd/\d+)|/proc/self/fd/\d+")


def is_replaceable(path: str) -> bool:
    """Whether `path` is, or would be, an ordinary file."""
    if path == "-" or _OWN_STREAM.fullmatch(path):
        return False
    return os.path.isfile(path) or not os.path.exists(path)


def would_replace(path: str, input_path: str) -> bool:
    """Whether writing to `path` replaces that input, under any of its names."""
    if not is_replaceable(path):
        return False
    try:
        return os.path.samefile(path, "/dev/stdin" if input_path == "-" else input_path)
    except OSError:  # one of them does not exist
        return False


def check_writable(path: str) -> None:
    """Fail now, not after the work."""
    if os.path.isdir(path):
        raise IsADirectoryError(0, "is a folder; name a file", path)
    if is_replaceable(path):
        folder = os.path.dirname(os.path.realpath(path))
        if not os.path.isdir(folder):
            raise FileNotFoundError(0, "its folder does not exist", path)
        if not os.access(folder, os.W_OK) or (
            os.path.exists(path) and not os.access(path, os.W_OK)
        ):
            raise PermissionError(0, "no permission to write here", path)


def write(path: str, chunks: Chunks, on_interrupt: OnInterrupt) -> None:
    """Write to standard output if `path` is '-'. An ending such as .gz compresses a file."""
    remaining = iter(chunks)
    chunks = chain([next(remaining, b"")], remaining)  # most errors come before the first chunk
    try:
        if is_replaceable(path):
            _replace(os.path.realpath(path), chunks, on_interrupt)
            return
        with _standard_output() if path == "-" else open(path, "ab") as file:
            widen_pipe(file)
            file.writelines(chunks)
            file.flush()
    except OSError as error:
        error.filename = "standard output" if path == "-" else path
        raise


def _standard_output() -> AbstractContextManager[BinaryIO]:
    stream = standard_stream(sys.stdout, "standard output")
    if isinstance(stream, io.RawIOBase):  # under python -u; it may take only part of a write
        return open(stream.fileno(), "wb", closefd=False)
    return nullcontext(stream)


def _give_access(path: str, old: os.stat_result) -> None:
    """As the old file did. What its group was allowed is never granted to another group."""
    with suppress(PermissionError):
        os.chown(path, -1, old.st_gid)
    mode = stat.S_IMODE(old.st_mode)
    if os.stat(path).st_gid != old.st_gid:
        mode = (mode & ~stat.S_IRWXG) | ((mode & stat.S_IRWXO) << 3)  # what anyone was allowed
    os.chmod(path, mode)


def _replace(path: str, chunks: Chunks, on_interrupt: OnInterrupt) -> None:
    folder, name = os.path.split(path)
    # The name keeps its ending, which chooses the compression.
    temporary = os.path.join(folder, f".{os.urandom(4).hex()}.{name[-200:]}")

    def discard() -> None:
        with suppress(FileNotFoundError):
            os.unlink(temporary)

    with on_interrupt(discard):
        try:
            old = os.stat(path) if os.path.exists(path) else None
            os.close(os.open(temporary, os.O_CREAT | os.O_EXCL, _PRIVATE if old else _BY_UMASK))
            with xopen(temporary, "wb", threads=0) as file:
                for chunk in chunks:
                    file.write(chunk)
            if old:
                _give_access(temporary, old)
            os.replace(temporary, path)
        finally:
            discard()
