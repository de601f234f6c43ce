"""Run the installed commands as real subprocesses, and make inputs for them."""

import csv
import io
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from parstools.formats import read
from parstools.formats.alignments.symbols import SymbolPolicy
from parstools.formats.source import Source
from parstools.formats.trees import newick
from parstools.workers import Workers

ROOT = Path(__file__).parent.parent
CASES = ROOT / "tests" / "cases"
ENVIRONMENT = {
    **os.environ,
    "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
    "CASES": str(CASES),
}


def shell(script, stdin="", cwd=None, **variables):
    """Run a bash script with pipefail. Keyword arguments become environment variables."""
    result = subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", script],
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        capture_output=True,
        cwd=cwd,
        env={**ENVIRONMENT, **{name: str(value) for name, value in variables.items()}},
        timeout=300,
    )
    result.stdout = result.stdout.decode(errors="replace")
    result.stderr = result.stderr.decode(errors="replace")
    return result


def output(script, stdin="", cwd=None, **variables):
    """Standard output of a script that must succeed."""
    result = shell(script, stdin, cwd, **variables)
    assert result.returncode == 0 and not re.search(r"parstools/.*Warning", result.stderr), (
        result.stderr
    )
    return result.stdout


def failure(script, stdin="", cwd=None, status=1, **variables):
    """The one line of error from a script that must fail."""
    result = shell(script, stdin, cwd, **variables)
    assert result.returncode == status, result.stderr
    assert result.stderr.startswith("pars-") and result.stderr.count("\n") == 1, result.stderr
    return result.stderr


def table(text):
    """The rows of a TSV table, as dictionaries."""
    return list(csv.DictReader(io.StringIO(text), delimiter="\t"))


def real_data(name):
    """A public data set; the test is skipped without PARSTOOLS_DATA."""
    if not os.environ.get("PARSTOOLS_DATA"):
        pytest.skip("PARSTOOLS_DATA is not set")
    return Path(os.environ["PARSTOOLS_DATA"]).resolve() / name


def source_of(text, declared_format=None):
    with tempfile.NamedTemporaryFile() as file:
        file.write(text.encode() if isinstance(text, str) else text)
        file.flush()
        return Source(file.name, Workers(), declared_format)


def fasta_of(rows):
    """FASTA for a list of sequences, named s0, s1, ..."""
    return "".join(f">s{index}\n{row}\n" for index, row in enumerate(rows))


def alignment_of(rows, **policy):
    return read.read_alignment(source_of(fasta_of(rows)), SymbolPolicy(**policy))


def trees_of(text):
    return list(newick.parse([text.encode()], "test"))


def tree_of(text):
    (tree,) = trees_of(text)
    return tree


def newick_of(tree):
    return next(newick.texts([tree]))
