"""Compile the kernels: each is translated to C once, then built for every CPU target it serves."""

import os
import subprocess
from pathlib import Path
from typing import NamedTuple

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

PACKAGE = "parstools.kernels"
KERNELS = Path("parstools/kernels")
# A kernel that holds this line is built for every target; the others for the baseline alone.
VECTOR_MARK = "# targets: all"
CHECKED = os.environ.get("PARSTOOLS_CHECKED") == "1"
# The best target to build. At run time the same variable names the best to use.
BEST_TARGET = os.environ.get("PARSTOOLS_CPU")
# For a check of another compiler's vector code, beside kernels that are built already.
VECTOR_ONLY = os.environ.get("PARSTOOLS_VECTOR_ONLY") == "1"
CORES = os.cpu_count() or 1


class Flags(NamedTuple):
    """A compiler takes these flags if it then defines `macro`, and does not complain."""

    words: str
    macro: str = "__STDC__"


# Spelled out, since GCC knows -march=x86-64-v3 only from version 11. cpu.py tests for the same.
AVX2 = "-mavx2 -mbmi -mbmi2 -mfma -mlzcnt -mmovbe"
AVX512 = f"{AVX2} -mavx512f -mavx512bw -mavx512cd -mavx512dq -mavx512vl -mavx512vpopcntdq"
REQUIRED = {
    "baseline": Flags(""),
    "avx2": Flags(AVX2, "__AVX2__"),
    "avx512": Flags(f"{AVX512} -mprefer-vector-width=512", "__AVX512VPOPCNTDQ__"),
}
OPTIONAL = {
    "baseline": Flags("-mpopcnt", "__POPCNT__"),
    # GCC 10 would load each unaligned vector in two halves.
    "avx2": Flags("-mno-avx256-split-unaligned-load -mno-avx256-split-unaligned-store"),
    # GCC would unroll a loop over eight words before it saw that it is one vector instruction.
    "avx512": Flags("--param=max-completely-peel-times=6"),
}

# Fused multiply-adds would round differently by target, and so break ties differently.
COMMON_FLAGS = ["-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math"]
# Kernels read the same memory as words and as vectors.
COMMON_FLAGS += ["-fno-strict-aliasing"]
COMMON_FLAGS += ["-O1", "-g1", "-fsanitize=address"] if CHECKED else ["-O3", "-g0"]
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


def target_of(extension: Extension) -> str:
    return extension.name.removeprefix(f"{PACKAGE}.").partition(".")[0]


class BuildTargets(build_ext):
    """Build in parallel, for those targets that the compiler takes."""

    def finalize_options(self) -> None:
        super().finalize_options()
        self.parallel = CORES

    def takes(self, flags: Flags) -> bool:
        compiler = [word for word in self.compiler.compiler_so if not word.startswith("-W")]
        probe = subprocess.run(
            [*compiler, *flags.words.split(), "-Werror", "-fsyntax-only", "-x", "c", "-"],
            input=f"int defined = {flags.macro};",
            capture_output=True,
            text=True,
        )
        return probe.returncode == 0

    def build_extensions(self) -> None:
        flags = {}
        for target, required in REQUIRED.items():
            if target == "baseline" or self.takes(required):
                optional = OPTIONAL[target].words if self.takes(OPTIONAL[target]) else ""
                flags[target] = [*COMMON_FLAGS, *required.words.split(), *optional.split()]
            else:
                self.warn(f"leaving out the {target} kernels, which this compiler cannot build")
            if target == BEST_TARGET:
                break
        # With one target there is no choice for cpu.py to make, and it compiles only for x86.
        self.extensions[:] = [
            extension
            for extension in self.extensions
            if target_of(extension) in flags and (len(flags) > 1 or extension.name[-4:] != ".cpu")
        ]
        for extension in self.extensions:
            extension.extra_compile_args = flags[target_of(extension)]
        super().build_extensions()

    def build_extension(self, extension: Extension) -> None:
        """Each module gets a folder of its own, so that targets share no object file."""
        output = Path(self.get_ext_fullpath(extension.name))
        folder = Path(self.build_temp, extension.name)
        stamp = folder / "command"
        command = " ".join([*self.compiler.compiler_so, *extension.extra_compile_args])
        if (
            output.exists()
            and output.stat().st_mtime > Path(extension.sources[0]).stat().st_mtime
            and stamp.exists()
            and stamp.read_text() == command
        ):
            return
        objects = self.compiler.compile(
            extension.sources, output_dir=str(folder), extra_postargs=extension.extra_compile_args
        )
        self.compiler.link_shared_object(
            objects, str(output), extra_postargs=["-fsanitize=address"] if CHECKED else []
        )
        stamp.write_text(command)

    def copy_extensions_to_source(self) -> None:
        for extension in self.extensions:
            Path(*extension.name.split(".")).parent.mkdir(parents=True, exist_ok=True)
        super().copy_extensions_to_source()


def extensions() -> list[Extension]:
    sources = {
        ".".join(path.with_suffix("").parts): path
        for path in sorted(KERNELS.rglob("*.py"))
        if path.stem != "__init__"
    }
    vectorised = {name for name, path in sources.items() if VECTOR_MARK in path.read_text()}
    # Memoryview support is most of a kernel's C, so one module holds it for all.
    shared = f"{PACKAGE}.memoryviews"
    translated = cythonize(
        [Extension(name, [str(path)]) for name, path in sources.items()]
        + [Extension(shared, [str(KERNELS / "memoryviews.c")])],
        build_dir="build/c",
        compiler_directives=DIRECTIVES,
        shared_utility_qualified_name=shared,
        nthreads=CORES,
    )
    return [
        Extension(module.name.replace(PACKAGE, f"{PACKAGE}.{target}"), module.sources)
        for module in translated
        for target in REQUIRED
        if module.name in vectorised or (target == "baseline" and not VECTOR_ONLY)
    ]


if __name__ == "__main__":
    setup(ext_modules=extensions(), cmdclass={"build_ext": BuildTargets})
