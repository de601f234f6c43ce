"""BCF, which htslib turns into the text of a VCF."""

import os
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import takewhile
from threading import Event
from typing import BinaryIO

import pysam

from parstools.errors import DataError

_CHUNK = 1 << 20


@contextmanager
def _piped(chunks: Iterable[bytes]) -> Iterator[BinaryIO]:
    """htslib reads only from a file descriptor, so a thread pours the chunks into a pipe."""
    outlet, inlet = os.pipe()
    done = Event()

    def pour() -> None:
        with open(inlet, "wb") as pipe:
            pipe.writelines(takewhile(lambda _: not done.is_set(), chunks))

    with ThreadPoolExecutor(1) as pool, open(outlet, "rb") as pipe:
        poured = pool.submit(pour)
        try:
            yield pipe
        finally:
            done.set()
            pipe.read()  # closing it on the thread would end the process by SIGPIPE
            poured.result()


def as_text(chunks: Iterable[bytes], name: str) -> Iterator[bytes]:
    pysam.set_verbosity(0)
    try:
        with _piped(chunks) as pipe, pysam.VariantFile(pipe) as file:
            text = bytearray(str(file.header).encode())
            for record in file:
                text += str(record).encode()
                if len(text) > _CHUNK:
                    yield bytes(text)
                    text.clear()
    except (OSError, ValueError):
        raise DataError("cannot be read as one BCF; it may be cut short or damaged", name) from None
    yield bytes(text)
