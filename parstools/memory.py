"""The memory that this process may use, so that a job that cannot fit is refused at once."""

import os
import resource
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePath
from typing import NamedTuple

from parstools.errors import DataError

_SURELY_FITS = 16e6  # bytes; a job this small is not worth reading the limits for
_STATM_FIELDS = {resource.RLIMIT_AS: 0, resource.RLIMIT_DATA: 5}
# What loading each library maps, most of it for OpenBLAS.
_LIBRARY_BYTES = {"NumPy": 95e6, "SciPy": 125e6, "Matplotlib": 110e6}
_OWN_GROUPS = "/proc/self/cgroup"
# By controller, which is empty in cgroup v2: where the groups are, and each one's limit.
_GROUP_LIMITS = {
    "": ("/sys/fs/cgroup", "memory.max"),
    "memory": ("/sys/fs/cgroup/memory", "memory.limit_in_bytes"),
}


class Limit(NamedTuple):
    size: float
    wording: str  # what comes before the size in a message


def _text_of(path: str | PurePath) -> str:
    with suppress(OSError), open(path) as file:
        return file.read().strip()
    return ""


def _group_limits() -> Iterator[int]:
    """Containers and schedulers such as Slurm may set one on any group above the process's own."""
    for line in _text_of(_OWN_GROUPS).splitlines():
        _, controllers, path = line.split(":", 2)
        for controller in _GROUP_LIMITS.keys() & controllers.split(","):
            root, name = _GROUP_LIMITS[controller]
            group = PurePath(path.lstrip("/"))
            sizes = (_text_of(root / each / name) for each in [group, *group.parents])
            yield from map(int, filter(str.isdigit, sizes))


def _ulimits() -> Iterator[Limit]:
    """These count what is merely mapped, so libraries and stacks have taken their share."""
    for kind, field in _STATM_FIELDS.items():
        if (size := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
            pages = _text_of("/proc/self/statm").split()
            used = int(pages[field]) * resource.getpagesize() if pages else 0
            yield Limit(max(size - used, 0), "ulimit leaves")


def has_ulimit() -> bool:
    """Allocates next to nothing, so it can be asked when memory has run out."""
    return any(resource.getrlimit(kind)[0] != resource.RLIM_INFINITY for kind in _STATM_FIELDS)


def _tightest_limit() -> Limit:
    limits = [Limit(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"), "this machine has")]
    limits += (Limit(size, "this job or container may use") for size in _group_limits())
    return min([*limits, *_ulimits()])


def _in_units(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.0f} MB"


def memory_shortfall(size: float, what: str) -> str | None:
    """In words, why a job that needs `size` bytes cannot fit; None if it can."""
    if size <= _SURELY_FITS or size <= (limit := _tightest_limit()).size:
        return None
    needed, allowed = _in_units(size), _in_units(limit.size)
    return f"{what} would need {needed} of memory, and {limit.wording} {allowed}"


def require_memory(size: float, what: str, advice: str, place: str | None = None) -> None:
    """Refuse at once a job that needs `size` bytes and cannot fit."""
    if shortfall := memory_shortfall(size, what):
        raise DataError(f"{shortfall}; {advice}", place)


def require_room_to_load(library: str) -> None:
    """Short of address space, the OpenBLAS in these libraries may try again for ever."""
    if has_ulimit():
        require_memory(_LIBRARY_BYTES[library], f"loading {library}", "raise that limit")
