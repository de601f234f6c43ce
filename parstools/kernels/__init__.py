"""The compiled inner loops: arrays in, arrays out.

Each CPU target has a folder of compiled modules, laid out like the sources. The best that was
built and that this processor supports goes first on the package's path, so module names are the
same for all. PARSTOOLS_CPU picks a lower one.
"""

import os

from parstools.errors import DataError

TARGETS = ("baseline", "avx2", "avx512")

_here = os.path.dirname(__file__)
# The sources are left off the path: they run only when compiled.
__path__ = [os.path.join(_here, "baseline")]


def _choose_target() -> str:
    wanted = os.environ.get("PARSTOOLS_CPU") or TARGETS[-1]
    if wanted not in TARGETS:
        raise DataError(f"PARSTOOLS_CPU must be one of {', '.join(TARGETS)}")
    for target in reversed(TARGETS[1 : TARGETS.index(wanted) + 1]):
        if os.path.isdir(os.path.join(_here, target)):
            from parstools.kernels import cpu

            if cpu.supports(target):
                __path__.insert(0, os.path.join(_here, target))
                return target
    return "baseline"


target = _choose_target()
