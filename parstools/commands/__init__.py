"""One short file per command. Importing this package prepares the process for a short life."""

import ctypes
import gc
import os
import signal
import sys

# No command does linear algebra worth a thread, and OpenBLAS starts its own on import.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
# Imports make many objects and no garbage; the frame turns collection on again.
gc.disable()
# Buffers of a few megabytes come and go by the thousand. Left alone, glibc hands each back to the
# system, and pays for its pages again. These are M_TRIM_THRESHOLD and M_MMAP_THRESHOLD.
if sys.platform == "linux" and (_mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
    _mallopt(-1, 64 << 20)
    _mallopt(-3, 32 << 20)
# xopen would load this optional second gzip library, and multiprocessing with it, at every start.
sys.modules.setdefault("zlib_ng", None)  # type: ignore[arg-type]
# The default action ends the process at once, even inside a kernel or an import.
if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
