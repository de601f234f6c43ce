"""Trees of genomes: beside UShER and matOptimize, and up to a million samples."""

from collections.abc import Callable
from functools import partial

from benchmarks import files, inputs
from benchmarks.timing import Timing, data, once, require, side_by_side

Row = list[str]

PEER_HEADER = [
    "Data", "Their length", "CPU s", "Ours to that length, CPU s", "Ratio",
    "Our default's length", "CPU s", "Ratio",
]  # fmt: skip
SCALE_HEADER = ["Job", "Length", "Wall s", "CPU s", "Peak MB"]
_USHER = "usher-sampled -T 1 --optimization_radius 0 -d usher --diff {}.diff --ref {}.ref"
_PLACED = 1000


def _unpacked(name: str, packer: str) -> str:
    return files.derived(name, f"{packer} -dc {data(f'genomes/{name}')}.{packer[:2]}")


def _for_peers(maple: str) -> str:
    """They take the reference and the differences apart."""
    files.derived(f"{maple}.ref", f"awk '/^>/ {{n++}} n == 1' {maple}")
    files.derived(f"{maple}.diff", f"awk '/^>/ {{n++}} n > 1' {maple}")
    return maple


def _clade() -> str:
    return _for_peers(_unpacked("clade20C.maple", "xz"))


def _length(maple: str, tree: str) -> int:
    return int(once(f"pars-fitch -a {maple} {tree}").output)


def _optimise(maple: str, tree: str) -> str:
    return f"matOptimize -T 1 -n -t {tree} -D {maple}.diff -R {maple}.ref -o theirs.pb"


def _beside(maple: str, peers: str, ours_to_length: str, ours: str | None) -> Row:
    """In `ours_to_length`, {} stands for the peers' length."""
    require("usher-sampled", "matOptimize")
    theirs = once(peers)
    length = _length(maple, "theirs.pb")
    (quick,) = side_by_side(ours_to_length.format(length))
    if (own := _length(maple, "ours.out")) > length:
        raise RuntimeError(f"our length is {own}, and theirs {length}")
    row = [str(length), f"{theirs.cpu:.1f}", f"{quick.cpu:.2f}", f"{theirs.cpu / quick.cpu:.0f}"]
    if ours is None:
        return [*row, str(own), "", ""]
    whole = once(ours)
    return [
        *row,
        str(_length(maple, "ours.out")),
        f"{whole.cpu:.1f}",
        f"{theirs.cpu / whole.cpu:.1f}",
    ]


def _search_beside(maple: str, peers: str) -> Row:
    ours = f"pars-search -j1 {maple} > ours.out"
    return _beside(maple, peers, ours.replace("-j1", "-j1 --target {}"), ours)


def _from_nothing(name: str) -> Row:
    maple = _for_peers(_unpacked(f"{name}.maple", "gzip"))
    first = files.derived(f"{name}.first", f"sed -n '1s/>\\(.*\\)/(\\1);/p' {maple}.diff")
    usher = f"{_USHER.format(maple, maple)} -t {first} -o placed.pb"
    return _search_beside(maple, f"{usher}; {_optimise(maple, 'usher/final-tree.nh')}")


def _from_given_tree() -> Row:
    return _search_beside(_clade(), _optimise(_clade(), _unpacked("clade20C.nwk", "xz")))


def _placing() -> Row:
    rest = _unpacked("clade20C.less1000.nwk", "xz")
    stored = files.derived("rest.pb", f"pars-fitch -a {_clade()} --subset --to usher {rest}")
    new = files.derived("first.maple", f"awk '/^>/ {{n++}} n <= {_PLACED + 1}' {_clade()}")
    usher = f"{_USHER.format(_for_peers(new), new)} -i {stored} -o theirs.pb"
    return _beside(_clade(), usher, f"pars-place -j1 -a {new} --to usher {stored} > ours.out", None)


PEERS: dict[str, Callable[[], Row]] = {
    "AY.4.2.2, 11,003 genomes": partial(_from_nothing, "AY.4.2.2"),
    "B.1.429, 8,284 genomes": partial(_from_nothing, "B.1.429"),
    "clade20C, 78,097; matOptimize alone, from UShER's tree": _from_given_tree,
    "Placing its first 1,000, from .pb to .pb": _placing,
}


def _row(length: object, run: Timing) -> Row:
    return [str(length), f"{run.wall:.1f}", f"{run.cpu:.1f}", f"{run.megabytes:.0f}"]


def _on_clade(command: str) -> Row:
    maple, tree = _clade(), _unpacked("clade20C.nwk", "xz")
    (run,) = side_by_side(command.replace("MAPLE", maple).replace("TREE", tree) + " > ours.out")
    return _row(
        once("grep -xE '[0-9]+' ours.out || pars-fitch -a " + maple + " ours.out").output.strip(),
        run,
    )


def _simulated(count: int, missing: float) -> Row:
    records, sources = inputs.epidemic(count, missing)
    maple = files.made(f"epidemic{count}-{missing}.maple", lambda: records)
    truth = files.made(f"epidemic{count}-{missing}.nwk", lambda: [inputs.tree_of_copies(sources)])
    run = once(f"pars-search {maple} > ours.out")
    return _row(f"{_length(maple, 'ours.out')} (true tree: {_length(maple, truth)})", run)


SCALE: dict[str, Callable[[], Row]] = {
    "clade20C: scoring UShER's tree": partial(_on_clade, "pars-fitch -a MAPLE TREE"),
    "clade20C: `pars-search --time 3`": partial(_on_clade, "pars-search --time 3 MAPLE"),
    "clade20C: `pars-search`": partial(_on_clade, "pars-search MAPLE"),
    "20,000 simulated, a quarter missing": partial(_simulated, 20_000, 0.25),
    "100,000 simulated, 2% missing": partial(_simulated, 100_000, 0.02),
    "1,000,000 simulated, 2% missing": partial(_simulated, 1_000_000, 0.02),
}
