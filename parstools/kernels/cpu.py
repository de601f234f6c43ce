"""What this x86-64 processor can run."""

from cython.cimports.parstools.kernels import features


def supports(target: str) -> bool:
    """Whether it has the instructions that setup.py allows the "avx2" or "avx512" kernels."""
    has_avx2 = features.avx2 and features.bmi2 and features.fma
    has_avx512 = (
        features.avx512vl and features.avx512bw and features.avx512dq and features.avx512vpopcntdq
    )
    return bool(has_avx2 and (target == "avx2" or has_avx512))
