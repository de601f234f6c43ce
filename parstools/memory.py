"""The memory that this process may use, so that a job that cannot fit is refused at once."""

import os
import resource
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePath
from typing import NamedTuple

from parstools.errors import DataError

_SURELY_FITS = 16e6  # bytes; a job this small is not worth reading the limits for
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


def tightest_limit() -> Limit:
    limits = [Limit(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"), "this machine has")]
    limits += (Limit(size, "this job or container may use") for size in _group_limits())
    for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA):
        if (size := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
            limits.append(Limit(size, "ulimit allows"))
    return min(limits)


def _in_units(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.0f} MB"


def memory_shortfall(size: float, what: str) -> str | None:
    """In words, why a job that needs `size` bytes cannot fit; None if it can."""
    if size <= _SURELY_FITS or size <= (limit := tightest_limit()).size:
        return None
    needed, allowed = _in_units(size), _in_units(limit.size)
    return f"{what} would need {needed} of memory, and {limit.wording} {allowed}"


def require_memory(size: float, what: str, advice: str, place: str | None = None) -> None:
    """Refuse at once a job that needs `size` bytes and cannot fit."""
    if shortfall := memory_shortfall(size, what):
        raise DataError(f"{shortfall}; {advice}", place)
