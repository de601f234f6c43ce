"""Write the small example data set into a folder: python examples/simulate.py FOLDER

An outbreak spreads through three wards. Each case copies an earlier one with a few changes.
"""

import random
import sys
from datetime import date, timedelta
from pathlib import Path

WARDS = ("north", "east", "south")
FIRST_DAY = date(2026, 3, 1)
SPECIES = "((((ant:1,bee:1):0.8,cricket:1.8):0.6,dragonfly:2.4):1.2,earwig:3.6);\n"
TRAITS = """\
volcano,shape,magma,crater lake,glacier,vents
Ash Peak,cone,andesite,no,yes,1
Black Shield,shield,basalt,no,no,3
Cinder Hill,cone,basalt,no,no,1
Deep Bowl,caldera,rhyolite,yes,no,2
Ember Dome,dome,rhyolite,no,no,1
Frost Cone,cone,andesite,yes,yes,1
Great Flat,shield,basalt,,no,3
Hollow Ring,caldera,rhyolite,yes,yes,2
"""


def mutated(rng: random.Random, sequence: str, changes: int, states: str) -> str:
    cells = list(sequence)
    for site in rng.sample(range(len(cells)), changes):
        cells[site] = rng.choice(states.replace(cells[site], ""))
    return "".join(cells)


def outbreak(rng: random.Random, source: str, count: int) -> list[tuple[str, str, str]]:
    """Each case's name, ward and genome."""
    cases = [(ward, mutated(rng, source, 7, "ACGT")) for ward in WARDS]
    while len(cases) < count:
        ward, genome = rng.choice(cases)
        cases.append((ward, mutated(rng, genome, rng.choice([0, 1, 1, 2, 2, 3, 4]), "ACGT")))
    return [(f"case{number:02}", *case) for number, case in enumerate(cases, 1)]


def morphology(rng: random.Random) -> str:
    rows = [mutated(rng, "0" * 40, 5, "012")]
    while len(rows) < 11:
        parent = rows.pop(rng.randrange(len(rows)))
        rows += [mutated(rng, parent, 4, "012") for _ in range(2)]
    names = ["outgroup", *(f"taxon{letter}" for letter in "ABCDEFGHIJK")]
    matrix = "".join(f"  {name:10}{row}\n" for name, row in zip(names, ["0" * 40, *rows]))
    return (
        "#NEXUS\nBEGIN DATA;\n  DIMENSIONS NTAX=12 NCHAR=40;\n"
        f'  FORMAT DATATYPE=STANDARD SYMBOLS="012" MISSING=?;\n  MATRIX\n{matrix}  ;\nEND;\n'
    )


def fasta(cases: list[tuple[str, str, str]]) -> str:
    return "".join(f">{name}\n{genome}\n" for name, _, genome in cases)


def case_sheet(cases: list[tuple[str, str, str]]) -> str:
    """One case is found each day."""
    return "id\tdate\tward\n" + "".join(
        f"{name}\t{FIRST_DAY + timedelta(days)}\t{ward}\n"
        for days, (name, ward, _) in enumerate(cases)
    )


def main(folder: Path) -> None:
    rng = random.Random(7)
    source = "".join(rng.choices("ACGT", k=600))
    cases = outbreak(rng, source, 66)
    files = {
        "reference.fasta": f">genome\n{source}\n",
        "seqs.fasta": fasta(cases[:60]),
        "new.fasta": fasta(cases[60:]),
        "places.tsv": "id\tward\n" + "".join(f"{name}\t{ward}\n" for name, ward, _ in cases[:60]),
        "cases.tsv": case_sheet(cases),
        "mask.bed": "genome\t0\t20\ngenome\t580\t600\n",
        "species.nwk": SPECIES,
        "traits.csv": TRAITS,
        "matrix.nex": morphology(rng),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
