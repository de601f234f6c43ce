"""The rules of docs/architecture.md that the import linter cannot see."""

import ast
import re

import pytest

from harness import ROOT, output

PACKAGE = ROOT / "parstools"
SOURCES = sorted(PACKAGE.rglob("*.py"))
IMPORT_EVERYTHING = """
import gc, importlib, os, signal, sys, threading

def state():
    return {
        "collector": (gc.isenabled(), gc.get_freeze_count(), gc.get_threshold()),
        "signals": [signal.getsignal(number) for number in sorted(signal.valid_signals())],
        "environment": dict(os.environ),
        "blocked modules": {name for name, module in sys.modules.items() if module is None},
        "threads": threading.active_count(),
        "streams": (sys.stdin, sys.stdout, sys.stderr),
    }

looked_up = []
sys.addaudithook(lambda event, what: event == "ctypes.dlsym" and looked_up.append(what[1]))
before = state()
for name in sys.argv[1:]:
    importlib.import_module(name)
print([what for what, now in state().items() if now != before[what]], "mallopt" in looked_up)
"""


def module_name(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


def test_importing_changes_nothing_in_the_process():
    modules = " ".join(module_name(path) for path in SOURCES if path.stem != "cpu")  # x86 alone
    script = f"unset OPENBLAS_NUM_THREADS; python - {modules}"
    assert output(script, IMPORT_EVERYTHING) == "[] False\n"


@pytest.mark.parametrize("layer", ["methods", "model", "kernels"])
def test_only_the_layers_that_face_users_name_options(layer):
    texts = [
        (path.name, node.value)
        for path in (PACKAGE / layer).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    ]
    assert texts and [pair for pair in texts if re.search(r"--[a-z]", pair[1])] == []
