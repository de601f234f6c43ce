import shutil

import pytest

from harness import ROOT, output


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    output('"$ROOT/examples/demo.sh" "$FOLDER"', ROOT=ROOT, FOLDER=folder)
    return folder


@pytest.fixture
def example(demo, tmp_path):
    """A folder of its own, with the example data that `make demo` writes."""
    return shutil.copytree(demo, tmp_path / "example")
