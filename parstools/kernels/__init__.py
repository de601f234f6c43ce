"""The compiled inner loops: arrays in, arrays out.

Each CPU target has a folder of compiled modules. The best that this processor supports goes
first on the package's path, so module names are the same for all. PARSTOOLS_CPU picks a lower one.
"""

import os

TARGETS = ("baseline", "avx2", "avx512")

_here = os.path.dirname(__file__)
# The sources are left off the path: they run only when compiled.
__path__ = [os.path.join(_here, "baseline")]


def _choose_target() -> str:
    try:
        from parstools.kernels import cpu
    except ImportError:  # built for x86-64 alone
        return "baseline"
    wanted = os.environ.get("PARSTOOLS_CPU") or TARGETS[-1]
    if wanted not in TARGETS:
        raise SystemExit(f"parstools: PARSTOOLS_CPU must be one of {', '.join(TARGETS)}")
    return TARGETS[min(cpu.best_target(), TARGETS.index(wanted))]


target = _choose_target()
__path__.insert(0, os.path.join(_here, target))
