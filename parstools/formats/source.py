"""An input: a file or standard input, decompressed, in chunks with plain line ends."""

import errno
import io
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import Any, BinaryIO, TextIO

from xopen import xopen

from parstools.errors import DataError
from parstools.workers import Workers

CHUNK = 1 << 20
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx and .ods; .xls
# A .pb starts with its tree: the byte 10, the length in groups of 7 bits, and Newick. If the length
# is a single byte, the start is plain text, and only the next field's tag tells.
_USHER_START = re.compile(rb"(?s)\n(?:[\x80-\xff]{1,4}[\x01-\x7f]\(|.{2,128}?;\x12)")
_BCF_START = b"BCF\x02"
# bgzip's blocks are gzip with the extra field BC, which is their size less one. The last is empty.
_BGZIP_BLOCK = re.compile(rb"(?s)\x1f\x8b\x08\x04.{8}BC\x02\x00(..)")
_EMPTY_BLOCK_BYTES, _LARGEST_BLOCK_BYTES = 28, 1 << 16


def standard_stream(stream: TextIO | None, name: str) -> BinaryIO:
    """Python has None for a stream that the shell closed."""
    if stream is None:
        raise OSError(errno.EBADF, os.strerror(errno.EBADF), name)
    return stream.buffer


def widen_pipe(file: BinaryIO) -> None:
    """Let a pipe hold a whole chunk, which saves most of the switches between its two ends."""
    import fcntl

    with suppress(OSError, AttributeError):  # not a pipe, or not Linux
        fcntl.fcntl(file.fileno(), fcntl.F_SETPIPE_SZ, CHUNK)


def decode(text: bytes, place: str) -> str:
    try:
        return text.decode()
    except UnicodeDecodeError as error:
        shown = text[max(error.start - 20, 0) : error.end + 20].decode(errors="replace")
        raise DataError(f"{shown!r} is not UTF-8 text; save the file as UTF-8", place) from None


def _open(path: str, name: str) -> BinaryIO:
    if path == "-":
        stream: Any = standard_stream(sys.stdin, name)
        return io.BufferedReader(stream)  # a caller's own stream may have no peek
    # By descriptor, so that compression is known from the content, not the name.
    return open(os.open(path, os.O_RDONLY), "rb")


class _Bgzip(io.RawIOBase):
    """A killed writer leaves whole blocks of whole lines, so only the end shows what is lost."""

    def __init__(self, packed: BinaryIO) -> None:
        self._packed = packed
        self._tail = b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._packed.read(len(buffer))
        if not data and self._ends_in_full_block():
            raise EOFError("bgzip's last block is absent")
        buffer[: len(data)] = data
        self._tail = (self._tail + data)[-_LARGEST_BLOCK_BYTES:]
        return len(data)

    def _ends_in_full_block(self) -> bool:
        """Plain gzip may have been appended."""
        return any(
            _EMPTY_BLOCK_BYTES
            < int.from_bytes(block[1], "little") + 1
            == len(self._tail) - block.start()
            for block in _BGZIP_BLOCK.finditer(self._tail)
        )


def _with_end_checked(packed: Any) -> BinaryIO:
    is_bgzip = _BGZIP_BLOCK.match(packed.peek(_EMPTY_BLOCK_BYTES))
    return io.BufferedReader(_Bgzip(packed), CHUNK) if is_bgzip else packed


def _read(path: str, name: str) -> Iterator[bytes]:
    with _open(path, name) as packed:
        widen_pipe(packed)
        try:
            with xopen(_with_end_checked(packed), "rb", threads=0) as file:
                yield from iter(lambda: file.read(CHUNK), b"")
        except MemoryError:
            raise
        except Exception as error:  # each decompressor has errors of its own
            message = f"cannot be read to its end ({error}); it may be cut short or damaged"
            raise DataError(message, name) from None


def _with_plain_line_ends(chunks: Iterable[bytes]) -> Iterator[bytes]:
    ended_in_return = False
    for chunk in chunks:
        if ended_in_return:
            chunk = chunk.removeprefix(b"\n")
        ended_in_return = chunk.endswith(b"\r")
        yield chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in chunk else chunk


class Source:
    """Read once, by `chunks`, `pieces` or `text`. `head` shows the start, to tell the format by."""

    def __init__(
        self,
        path: str,
        workers: Workers,
        declared_format: str | None = None,
        note: Callable[[str], None] = lambda message: None,
    ) -> None:
        self.name = "standard input" if path == "-" else path
        self.declared_format = declared_format
        self.workers = workers
        self._note = note
        if os.path.isdir(path):
            raise DataError("is a folder; name a file", self.name)
        chunks = _read(path, self.name)
        first = next(chunks, b"")
        self.is_usher = declared_format == "usher" or bool(_USHER_START.match(first))
        self.is_workbook = first.startswith(_WORKBOOK_STARTS)
        if self.is_usher:
            self.head, self._rest = first, chunks
            return
        if self.is_workbook:
            first = self._first_sheet(b"".join([first, *chunks]))
        if first.startswith(_BCF_START):
            from parstools.formats.genomes import bcf

            chunks = bcf.as_text(chain([first], chunks), self.name)
            first = next(chunks)
        self._rest = _with_plain_line_ends(chain([first], chunks))
        self.head = next(self._rest, b"").removeprefix(b"\xef\xbb\xbf")
        if not self.head or self.head.isspace():
            raise DataError("the input is empty; check the command that made it", self.name)
        if b"\0" in self.head[:4096]:
            raise DataError("is not UTF-8 text; save it as plain text in UTF-8", self.name)

    def _first_sheet(self, content: bytes) -> bytes:
        from parstools.formats.workbook import first_sheet

        text, names = first_sheet(content, self.name)
        if len(names) > 1:
            self.note(f"read '{names[0]}', the first of {len(names)} sheets")
        return text

    def extend_head(self) -> bool:
        """Show more of the start, if there is more."""
        more = next(self._rest, b"")
        self.head += more
        return bool(more)

    def note(self, message: str) -> None:
        """Tell the user of a guess about this input that affects the numbers."""
        self._note(f"{self.name}: {message}")

    def place(self, line: int) -> str:
        return f"{self.name}:{line}"

    def chunks(self) -> Iterator[bytes]:
        if len(self.head) < CHUNK // 2:
            yield from chain([self.head], self._rest)
            return
        chunk: bytes | None = self.head
        while chunk is not None:
            ahead = self.workers.start(next, self._rest, None)
            yield chunk
            chunk = ahead()

    def pieces(self, boundary: bytes) -> Iterator[bytes]:
        """Chunks cut just after the first byte of `boundary`, so that no record is split."""
        held: list[bytes | memoryview] = []
        for chunk in self.chunks():
            cut = chunk.rfind(boundary) + 1
            view = memoryview(chunk)
            if cut:
                yield b"".join([*held, view[:cut]])
                held = []
            held.append(view[cut:])
        if rest := b"".join(held):
            yield rest

    def content(self) -> bytes:
        return b"".join(self.chunks())

    def text(self) -> str:
        return decode(self.content(), self.name)
