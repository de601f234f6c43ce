"""Advice to glibc's allocator. With another C library these do nothing."""

import ctypes

_LIBC = ctypes.CDLL(None)
_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3


def keep_buffers() -> None:
    """Buffers of a few megabytes come and go by the thousand. Left alone, glibc hands each back
    to the system, and pays for its pages again."""
    if hasattr(_LIBC, "mallopt"):
        _LIBC.mallopt(_TRIM_THRESHOLD, 64 << 20)
        _LIBC.mallopt(_MMAP_THRESHOLD, 32 << 20)


def release_buffers() -> None:
    """Hand back what is free, before work that needs arrays too large to reuse it."""
    if hasattr(_LIBC, "malloc_trim"):
        _LIBC.malloc_trim(0)
