"""BCF, which htslib turns into the text of a VCF."""

import os
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from parstools.errors import DataError

_CHUNK = 1 << 20


def as_text(chunks: Iterable[bytes], name: str) -> Iterator[bytes]:
    """htslib reads only from a file descriptor, so a thread pours the chunks into a pipe."""
    import pysam

    pysam.set_verbosity(0)
    outlet, inlet = os.pipe()

    def pour() -> None:
        with suppress(BrokenPipeError), open(inlet, "wb") as pipe:
            pipe.writelines(chunks)

    with ThreadPoolExecutor(1) as pool, open(outlet, "rb") as pipe:
        poured = pool.submit(pour)
        try:
            with pysam.VariantFile(pipe) as file:
                text = bytearray(str(file.header).encode())
                for record in file:
                    text += str(record).encode()
                    if len(text) > _CHUNK:
                        yield bytes(text)
                        text.clear()
        except (OSError, ValueError) as error:
            pipe.close()
            poured.result()
            message = f"cannot be read as BCF ({error}); it may be cut short or damaged"
            raise DataError(message, name) from None
        poured.result()
        yield bytes(text)
