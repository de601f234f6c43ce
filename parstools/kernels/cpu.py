"""What this x86-64 processor can run."""

from cython.cimports.parstools.kernels import features


def best_target() -> int:
    """An index into TARGETS."""
    if not (features.avx2 and features.bmi2 and features.fma):
        return 0
    if not (features.avx512vl and features.avx512bw and features.avx512dq):
        return 1
    return 2 if features.avx512vpopcntdq else 1
