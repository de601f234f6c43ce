"""Compile the kernels: each is translated to C once, then built for every CPU target it serves."""

import os
import platform
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

KERNELS = Path("parstools/kernels")
# A kernel that holds this line is built for every target; the others for the baseline alone.
VECTOR_MARK = "# targets: all"
X86 = platform.machine().lower() in ("x86_64", "amd64")
CHECKED = os.environ.get("PARSTOOLS_CHECKED") == "1"
CORES = os.cpu_count() or 1

TARGETS = {"baseline": ["-mpopcnt"] if X86 else []}
if X86 and not CHECKED:
    TARGETS["avx2"] = ["-march=x86-64-v3"]
    TARGETS["avx512"] = ["-march=x86-64-v4", "-mavx512vpopcntdq", "-mprefer-vector-width=512"]
    # GCC would unroll a loop over eight words before it saw that it is one vector instruction.
    TARGETS["avx512"] += ["--param=max-completely-peel-times=6"]

# Fused multiply-adds would round differently by target, and so break ties differently.
FLAGS = ["-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math"]
# Kernels read the same memory as words and as vectors.
FLAGS += ["-fno-strict-aliasing"]
FLAGS += ["-O1", "-g1", "-fsanitize=address"] if CHECKED else ["-O3", "-g0"]
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": CHECKED,
    "initializedcheck": CHECKED,
    "wraparound": False,
    "cdivision": True,
    "infer_types": True,
    "auto_pickle": False,
    "binding": False,
    "show_performance_hints": not CHECKED,
}


class BuildTargets(build_ext):
    """Build in parallel, with a folder per module so that targets share no object file."""

    def finalize_options(self) -> None:
        super().finalize_options()
        self.parallel = CORES

    def build_extension(self, extension: Extension) -> None:
        output = Path(self.get_ext_fullpath(extension.name))
        source = Path(extension.sources[0])
        if output.exists() and output.stat().st_mtime > source.stat().st_mtime:
            return
        objects = self.compiler.compile(
            extension.sources,
            output_dir=os.path.join(self.build_temp, extension.name),
            extra_postargs=extension.extra_compile_args,
        )
        self.compiler.link_shared_object(
            objects, str(output), extra_postargs=extension.extra_link_args
        )


def extensions() -> list[Extension]:
    skipped = {"__init__"} if X86 else {"__init__", "cpu"}
    sources = sorted(path for path in KERNELS.glob("*.py") if path.stem not in skipped)
    vectorised = {path.stem for path in sources if VECTOR_MARK in path.read_text()}
    # Memoryview support is most of a kernel's C, so one module holds it for all.
    shared = "parstools.kernels.memoryviews"
    translated = cythonize(
        [Extension(f"parstools.kernels.{path.stem}", [str(path)]) for path in sources]
        + [Extension(shared, [str(KERNELS / "memoryviews.c")])],
        build_dir="build/c",
        compiler_directives=DIRECTIVES,
        shared_utility_qualified_name=shared,
        nthreads=CORES,
    )
    return [
        Extension(
            f"parstools.kernels.{target}.{name}",
            module.sources,
            extra_compile_args=FLAGS + flags,
            extra_link_args=["-fsanitize=address"] if CHECKED else [],
        )
        for module in translated
        for name in [module.name.rpartition(".")[2]]
        for target, flags in TARGETS.items()
        if target == "baseline" or name in vectorised
    ]


if __name__ == "__main__":
    for folder in TARGETS:
        (KERNELS / folder).mkdir(exist_ok=True)
    setup(ext_modules=extensions(), cmdclass={"build_ext": BuildTargets})
