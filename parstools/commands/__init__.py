"""One short file per command. Importing this package prepares the process for a short life."""

import gc
import os
import signal
import sys

from parstools import allocator

# No command does linear algebra worth a thread, and OpenBLAS starts its own on import.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
# Imports make many objects and no garbage; the frame turns collection on again.
gc.disable()
allocator.keep_buffers()
# xopen would load this optional second gzip library, and multiprocessing with it, at every start.
sys.modules.setdefault("zlib_ng", None)  # type: ignore[arg-type]
# The default action ends the process at once, even inside a kernel or an import.
if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
