"""Derive "Species Trees Forcing Parsimony to Fail" (arXiv 1703.05810) with the pars-* commands.

Usage: python examples/mrp_paper.py OUTPUT_FOLDER. docs/mrp-failure.md explains the results.
"""

import csv
import sys
from collections.abc import Iterable, Sequence
from functools import cache
from importlib import import_module
from itertools import combinations, combinations_with_replacement, product
from pathlib import Path
from string import ascii_lowercase

import numpy as np
import sympy
from click.testing import CliRunner
from matplotlib.figure import Figure
from scipy.optimize import brentq

from parstools.formats.tables import tsv
from parstools.formats.trees import newick

SHAPES = {
    "caterpillar": "((((a,b):T1,c):T2,d):T3,e);",
    "pseudo_caterpillar": "(((a,b):T1,(c,d):T2):T3,e);",
    "pseudo_balanced": "(((a,b):T1,c):T2,(d,e):T3);",
}
X, Y, Z = sympy.symbols("X Y Z", positive=True)
# The paper's failing caterpillar from the root down, and a branch in which genes surely meet.
SHORT_PATH, LONG = (2, 0.02, 0.05), 10
SMALL_FAILURES = (
    "(((a,b):0.05,c):0.02,d);",
    "((((a,b):0.05,c):0.02,d):2,e);",
    "(((((a,b):0.08,c):0.08,d):0.08,e):0.08,f);",
)
Shape = tuple  # of two shapes; empty for a leaf


def output(command: Sequence[str], text: str) -> str:
    """Within this process, since there are a hundred short calls."""
    main = import_module(f"parstools.commands.{command[0].removeprefix('pars-')}").main
    done = CliRunner().invoke(main, [*command[1:], "-q"], text, catch_exceptions=False)
    if done.exit_code:
        raise SystemExit(done.output)
    return done.stdout


def run(command: Sequence[str], text: str) -> list[dict[str, str]]:
    return list(csv.DictReader(output(command, text).splitlines(), delimiter="\t"))


def save(path: Path, header: Sequence[str], rows: Iterable[Sequence[tsv.Value]]) -> None:
    path.write_bytes(b"".join(tsv.write(header, rows)))


def cherries(text: str) -> str:
    """A five-taxon topology's name, such as ab|de."""
    tree = next(newick.parse([text.encode()], "a tree", symbolic=True))
    leaves, starts, stops = tree.leaf_order()
    clades = [set(map(tree.label, leaves[start:stop])) for start, stop in zip(starts, stops)]
    sides = [side for clade in clades for side in (clade, clades[-1] - clade) if len(side) == 2]
    return "|".join(sorted({"".join(sorted(side)) for side in sides}))


def polynomial(formula: str) -> sympy.Expr:
    """In the paper's variables: X, Y, Z = exp(-T1), exp(-T2), exp(-T3)."""
    lengths = {f"T{n}": -sympy.log(variable) for n, variable in enumerate([X, Y, Z], 1)}
    return sympy.expand(sympy.sympify(formula, lengths))


def score_vectors(folder: Path) -> dict[str, dict[str, sympy.Expr]]:
    """Each shape's expected scores, by topology. Also writes M, and checks them against M p."""
    tables = {
        shape: {cherries(row["tree"]): row for row in run(["pars-coal", "--to", "formulas"], tree)}
        for shape, tree in SHAPES.items()
    }
    order = sorted(tables["caterpillar"])
    columns = []
    for gene in order:
        rows = run(["pars-mrp", "--to", "scores"], tables["caterpillar"][gene]["tree"])
        lengths = {cherries(row["tree"]): int(row["score"]) for row in rows}
        columns.append([lengths[supertree] for supertree in order])
    save(folder / "mrp_M.tsv", ["id", *order], zip(order, *columns))
    vectors = {}
    for shape, rows in tables.items():
        chances = [polynomial(rows[name]["probability"]) for name in order]
        scores = [polynomial(rows[name]["expected_score"]) for name in order]
        if list((sympy.Matrix(columns).T * sympy.Matrix(chances)).expand()) != scores:
            raise SystemExit(f"the {shape}'s scores are not M times its probabilities")
        header = ["id", "probability", "expected_score"]
        save(folder / f"mrp_{shape}.tsv", header, zip(order, map(str, chances), map(str, scores)))
        vectors[shape] = dict(zip(order, scores))
    return vectors


def winning_rivals(shape: str, scores: dict[str, sympy.Expr]) -> dict[str, sympy.Expr]:
    """The wrong trees that win somewhere on a grid, each with its lead over the true tree."""
    grid = np.meshgrid(*[np.linspace(0.005, 0.995, 60)] * 3)
    values = np.array([sympy.lambdify([X, Y, Z], score)(*grid) for score in scores.values()])
    wins = dict(zip(scores, np.bincount(values.argmin(axis=0).ravel(), minlength=len(scores))))
    true = cherries(SHAPES[shape])
    return {name: scores[true] - scores[name] for name in scores if wins[name] and name != true}


def draw_region(folder: Path, lead: sympy.Expr, cut_off: float) -> None:
    figure = Figure((6, 4), layout="constrained")
    axes = figure.add_subplot(xlabel="T1, coalescent units", ylabel="T2, coalescent units")
    first, second = np.meshgrid(np.linspace(0, 3, 400), np.linspace(0, 0.08, 400))
    for third, colour in [(np.inf, "#CFE0EE"), (0.1, "#88CCEE"), (0.02, "#332288")]:
        leads = sympy.lambdify([X, Y, Z], lead)(np.exp(-first), np.exp(-second), np.exp(-third))
        axes.contourf(first, second, leads, [0, np.inf], colors=[colour])
        axes.fill([], [], color=colour, label=f"fails at T3 = {third:g}".replace("inf", "∞"))
    axes.axhline(cut_off, color="#D55E00", linestyle="--", label=f"T2 = {cut_off:.6f}")
    axes.set(title=f"Where MRP fails for {SHAPES['caterpillar']}", xlim=(0, 3), ylim=(0, 0.08))
    axes.legend(loc="center right")
    figure.savefig(folder / "mrp_region.png", dpi=200)


@cache
def shapes_of(taxa: int) -> list[Shape]:
    """Every rooted binary tree shape."""
    found: list[Shape] = [()] if taxa == 1 else []
    for small in range(1, taxa // 2 + 1):
        if 2 * small == taxa:
            found += combinations_with_replacement(shapes_of(small), 2)
        else:
            found += product(shapes_of(taxa - small), shapes_of(small))
    return found


def height(shape: Shape) -> int:
    return 1 + max(map(height, shape)) if shape else 0


def trapped(shape: Shape, names: list[str], path: Sequence[float] = SHORT_PATH) -> str:
    """Newick in which the deepest path starts with the lengths `path`, and all else is long."""
    if not shape:
        return names.pop(0)
    deep, other = sorted(shape, key=height, reverse=True)
    first = f"{trapped(deep, names, path[1:])}:{path[0] if path else LONG}"
    return f"({first},{trapped(other, names, ())}:{LONG})"


def try_every_shape(folder: Path, trees: list[str], taxa: int) -> str:
    verdicts = [run(["pars-coal", "--to", "verdict"], tree)[0] for tree in trees]
    rows = ([tree, *verdict.values()] for tree, verdict in zip(trees, verdicts))
    save(folder / f"mrp_{taxa}_taxa.tsv", ["species_tree", *verdicts[0]], rows)
    beaten = sum(float(row["best_score"]) < float(row["true_score"]) - 1e-9 for row in verdicts)
    return f"{taxa} taxa: a wrong tree wins for {beaten} of the {len(trees)} rooted shapes"


def expected_quartets(species: str) -> str:
    """Each gene tree of each four taxa, weighted by its probability. That is 1/3 exp(-t) for one
    that disagrees with the species tree, in which the four are parted by a path of length t."""
    tree = next(newick.parse([species.encode()], "a species tree"))
    leaves, starts, stops = tree.leaf_order()
    clades = [set(map(tree.label, leaves[start:stop])) for start, stop in zip(starts, stops)]
    lines = []
    for a, b, c, d in combinations(sorted(tree.leaf_names), 4):
        pairings = (a, b, c, d), (a, c, b, d), (a, d, b, c)
        paths = [
            sum(
                length
                for clade, length in zip(clades, tree.lengths)
                if clade & set(four) in (set(four[:2]), set(four[2:]))
            )
            for four in pairings
        ]
        other = np.exp(-max(paths)) / 3
        for four, path in zip(pairings, paths):
            lines.append("[&W {}] (({},{}),{},{});".format(1 - 2 * other if path else other, *four))
    return "\n".join(lines)


def try_quartets(large_failures: list[str]) -> str:
    cases = [(tree, output(["pars-coal"], tree)) for tree in SMALL_FAILURES]
    cases += [(tree, expected_quartets(tree)) for tree in large_failures]
    distances = [
        run(["pars-dist", "--to", "pairs"], tree + output(["pars-quartet"], genes))[0]["distance"]
        for tree, genes in cases
    ]
    return f"pars-quartet gives the true tree for {distances.count('0')} of {len(cases)} failures"


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    rivals = {name: winning_rivals(name, scores) for name, scores in score_vectors(folder).items()}
    lines = [
        f"{shape}: on a grid of lengths, {', '.join(found) or 'no wrong tree'} wins"
        for shape, found in rivals.items()
    ]
    ((winner, lead),) = rivals["caterpillar"].items()
    # The lead is greatest when T1 is 0 and T3 is infinite.
    root = brentq(sympy.lambdify(Y, lead.subs({X: 1, Z: 0})), 0, 1, xtol=1e-15)
    lines.append(f"{winner} beats the caterpillar when {sympy.expand(18 * lead)} > 0")
    lines.append(f"cut-off: Y = {root:.9f}, T2 = {-np.log(root):.9f}")
    draw_region(folder, lead, -np.log(root))
    trees = [trapped(shape, list(ascii_lowercase)) + ";" for shape in shapes_of(9)]
    lines += [try_every_shape(folder, trees, 9), try_quartets(trees)]
    (folder / "mrp_summary.txt").write_text("\n".join([*lines, ""]))
    print(*lines, sep="\n")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    main(Path(sys.argv[1]))
