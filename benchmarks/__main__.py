"""Run the benchmarks whose table and name match PATTERN. --write puts their rows in the docs."""

import argparse
import re

from benchmarks import (
    filling,
    genomes,
    interfaces,
    morphology,
    peers,
    scale,
    species,
    swapping,
    usher,
)
from benchmarks.timing import FOLDER, ROOT, Skipped

PAGE = ROOT / "docs" / "benchmarks.md"
TABLES = {
    "races": (peers.HEADER, peers.RACES),
    "searches": (peers.SEARCH_HEADER, peers.SEARCHES),
    "targets": (peers.TARGET_HEADER, peers.TARGETS),
    "seeds": (morphology.SEED_HEADER, morphology.BY_SEED),
    "bremer": (morphology.BREMER_HEADER, morphology.BREMER),
    "criteria": (morphology.CRITERION_HEADER, morphology.CRITERIA),
    "tbr": (swapping.TBR_HEADER, swapping.TBR),
    "filling": (filling.HEADER, filling.RULES),
    "scale": (scale.SCALE_HEADER, scale.SCALE),
    "ratios": (scale.RATIO_HEADER, scale.RATIOS),
    "readers": (interfaces.READER_HEADER, interfaces.READERS),
    "vcf": (genomes.VCF_HEADER, genomes.VCFS),
    "genomes": (genomes.CHORE_HEADER, genomes.CHORES),
    "usher": (usher.PEER_HEADER, usher.PEERS),
    "sparse": (usher.SCALE_HEADER, usher.SCALE),
    "species": (species.HEADER, species.RACES),
    "supertrees": (species.SCALE_HEADER, species.SCALE),
    "commands": (interfaces.COMMAND_HEADER, interfaces.COMMANDS),
}


def _line(cells: list[str]) -> str:
    return "| " + " | ".join(cells) + " |\n"


def _write(table: str, label: str, row: str) -> None:
    """Replace one row of the table that follows the page's <!-- table --> comment."""
    header, jobs = TABLES[table]
    page = PAGE.read_text()
    found = re.search(rf"<!-- {table} -->\n((?:\|.*\n)*)", page)
    if not found:
        raise SystemExit(f"{PAGE} has no place for the table '{table}'")
    rows = {line.split(" | ")[0][2:]: line for line in found[1].splitlines(keepends=True)}
    rows[label] = row
    lines = [_line(header), "|---" * len(header) + "|\n", *(rows.get(job, "") for job in jobs)]
    PAGE.write_text(page[: found.start(1)] + "".join(lines) + page[found.end(1) :])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="")
    parser.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    FOLDER.mkdir(parents=True, exist_ok=True)
    failures = 0
    for table, (_, jobs) in TABLES.items():
        for label, job in jobs.items():
            if not re.search(arguments.pattern, f"{table}: {label}"):
                continue
            try:
                row = _line([label, *job()])
            except (Skipped, RuntimeError) as reason:
                failures += isinstance(reason, RuntimeError)
                print(f"{table} | {label} | {type(reason).__name__}: {reason}", flush=True)
                continue
            print(table, row, end="", flush=True)
            if arguments.write:
                _write(table, label, row)
    raise SystemExit(1 if failures else 0)


main()
