"""Every command line in the README, the docs, the man pages and --help runs as written."""

import configparser
import importlib
import re
import shutil

import pytest

from harness import ROOT, output, real_data, shell, table

SETUP = configparser.ConfigParser()
SETUP.read(ROOT / "setup.cfg")
COMMANDS = re.findall(r"^pars-(\w+)", SETUP["options.entry_points"]["console_scripts"], re.M)
MAN_PAGES = sorted((ROOT / "man").iterdir())
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def command_named(name):
    return importlib.import_module(f"parstools.commands.{name}").main


@pytest.mark.parametrize("name", COMMANDS)
def test_a_man_page_has_just_its_commands_options(name):
    page = (ROOT / "man" / f"pars-{name}.1").read_text()
    items = re.findall(r"^\.It (Fl .*)", page.split(".Sh OPTIONS")[1].split("\n.Sh")[0], re.M)
    documented = {"-" + flag for item in items for flag in re.findall(r"Fl (\S+)", item)}
    options = {flag for p in command_named(name).params for flag in p.opts + p.secondary_opts}
    assert documented == {flag for flag in options if flag[0] == "-"} | {"-h", "--help"}


@pytest.mark.skipif(not shutil.which("mandoc"), reason="needs mandoc")
def test_man_pages_are_clean():
    result = shell("mandoc -Tlint *", cwd=ROOT / "man")
    assert (result.returncode, result.stdout) == (0, "")


@pytest.mark.parametrize("page", MAN_PAGES, ids=lambda page: page.name)
def test_man_page_and_help_examples(page, example):
    section = page.read_text().split(".Sh EXAMPLES")[1]
    blocks = re.findall(r"\.Bd -literal.*?\n(.*?)\.Ed", section, re.S)
    assert blocks
    if page.suffix == ".1":
        blocks.append(output(f"{page.stem} --help").split("Example:")[1])
    for block in blocks:
        output(block.replace("\\&", "").replace("\\e", "\\"), cwd=example)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_pages_run_and_show_real_output(page, example):
    """An `sh` or `python` block must succeed. A `console` block must also print what it shows."""
    text = page.read_text()
    for kind, block in re.findall(r"```(\w+)\n(.*?)```", text, re.S):
        if kind == "sh":
            output(block, cwd=example, PARSTOOLS=ROOT)
        elif kind == "python":
            output("python", block, cwd=example)
        elif kind == "make":
            output("make -f -", block, cwd=example)
        elif kind == "r" and shutil.which("Rscript"):
            output("Rscript -", block, cwd=example)
        elif kind == "console":
            for line, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
                printed = output(f"set +o pipefail; exec 2>&1; {line}", cwd=example)
                assert printed.split() == shown.split()
    for line in re.findall(r"\| .*\| `(pars-[^`]*\.(?:fasta|nwk|nex))`", text):
        output(line, cwd=example)
    for link in re.findall(r"\]\((?!http|#)([^)#]+)", text):
        assert (page.parent / link).exists()


def test_the_consensus_makefile(example):
    output('make -f "$ROOT/examples/consensus/Makefile" REPLICATES=50', cwd=example, ROOT=ROOT)
    tree = (example / "supported.nwk").read_text()
    assert re.search(r"^\(outgroup[,:]|,outgroup\)[^,]*;", tree) and re.search(r"\)\d+", tree)


def test_the_first_paper(tmp_path):
    flu = real_data("usflu.fasta")
    makefile = ROOT / "examples" / "paper" / "Makefile"
    output(f"make -j2 -f '{makefile}' PARSTOOLS_DATA='{flu.parent}'", cwd=tmp_path)
    rows = table((tmp_path / "lengths.tsv").read_text())
    one, two, *rest = (int(row["length"]) for row in rows)
    assert one <= 544 and two <= 540 and rest == [671, 988, 539]
    assert len(table((tmp_path / "fscores.tsv").read_text())) == 8
    assert len(list(tmp_path.glob("*.svg"))) == 5


def test_the_second_paper(tmp_path):
    printed = output('python "$ROOT/examples/mrp_paper.py" .', cwd=tmp_path, ROOT=ROOT)
    assert "0.934987353" in printed and "true tree for 49 of 49" in printed
