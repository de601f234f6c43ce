"""Alignments for TNT: xread, with a block for each kind of data; then what it declares."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, combinations

import numpy as np

from parstools.formats.writers import declarations, names
from parstools.formats.writers.coding import SCALE, Dialect, Stretch, stretches
from parstools.formats.writers.request import Request
from parstools.formats.writers.rows import Chunks, Rows, in_margin
from parstools.model.names import underscored

_TYPES = {"dna": "dna", "protein": "prot", "discrete": "num"}
_MOST_STATES, _HIGHEST_WEIGHT = 32, 1000
_DIALECT = Dialect(
    "TNT",
    _MOST_STATES,
    declares_scale=True,
    respelled={
        ("dna", "U"): "T",
        ("dna", "X"): "N",
        ("protein", "*"): "?",
        ("protein", "J"): "[IL]",
    },
    brackets="[]",
)
# '@' starts a taxonomy, and '&' a block.
_UNSAFE_NAME = r"""[\s\x00-\x1f;@]|^['"&]"""
_UNSAFE_GROUP = re.compile(r"[();]")
_UNSAFE_LABEL = re.compile(r"[\s;]")


def write(request: Request) -> Chunks:
    matrix, alignment = request.matrix, request.matrix.alignment
    names.refuse(alignment.names, _UNSAFE_NAME, "TNT")
    coded = list(stretches(matrix, _DIALECT))
    blocks = declarations.blocks(coded)
    # Left to itself, TNT takes a gap in DNA for a fifth state.
    gaps = "gaps" if declarations.gap_is_state(matrix, coded, "TNT") else "nogaps"
    concavity = alignment.analysis.concavity
    opening = [
        *([f"piwe={declarations.number(concavity)};"] if concavity else []),  # before the data
        f"nstates {_nstates(blocks, coded)};",
        f"nstates {gaps};",
        "xread",
        f"{alignment.site_count} {len(alignment)}\n",
    ]
    ending = [
        ";",
        *_ccode(request),
        *_costs(request, coded),
        *_xgroups(request),
        *_cnames(request, coded),
        *_search_terms(request),
        "proc /;\n",
    ]
    lines = _matrix(request, blocks)
    return chain(["\n".join(opening).encode()], lines, ["\n".join(ending).encode()])


def _nstates(blocks: list[declarations.Block], coded: list[Stretch]) -> str:
    if len(blocks) > 1:
        return str(_MOST_STATES)
    if blocks[0].kind != "discrete":
        return _TYPES[blocks[0].kind]
    needed = max((SCALE.find(own) + 1 for each in coded for own in each.symbols), default=0)
    return f"num {next(size for size in (8, 16, _MOST_STATES) if size >= needed)}"


def _matrix(request: Request, blocks: list[declarations.Block]) -> Chunks:
    matrix = request.matrix
    heads, sites = in_margin(matrix.alignment.names), np.arange(matrix.alignment.site_count)
    for kind, start, stop in blocks:
        if len(blocks) > 1:
            yield f"&[{_TYPES[kind]}]\n".encode()
        own = matrix.with_sites((start <= sites) & (sites < stop))
        yield from Rows.of_symbols(own, _DIALECT).lines(heads, request.workers)


def _listed(sites: np.ndarray) -> str:
    return declarations.site_list(sites, first_number=0, dash=".")


def _ccode(request: Request) -> Iterator[str]:
    matrix = request.matrix
    yield "ccode - .;"  # Hennig86 starts with every character ordered
    if len(ordered := declarations.ordered_sites(matrix)):
        yield f"ccode + {_listed(ordered)};"
    groups = list(declarations.weight_groups(matrix))
    if any(not weight.isdigit() or int(weight) > _HIGHEST_WEIGHT for weight, _ in groups):
        request.note(f"TNT itself takes only whole weights up to {_HIGHEST_WEIGHT}; see --weight")
    for weight, sites in groups:
        yield f"ccode /{weight} {_listed(sites)};"
    if len(excluded := declarations.excluded_sites(matrix)):
        yield f"ccode ] {_listed(excluded)};"


def _costs(request: Request, coded: list[Stretch]) -> Iterator[str]:
    matrices = list(declarations.step_matrices(request.matrix, coded))
    if not all(cost.isdigit() for each in matrices for row in each.rows for cost in row):
        request.note("TNT itself takes only whole costs in a step matrix")
    for _, symbols, rows, sites in matrices:
        pairs = combinations(range(len(symbols)), 2)
        rules = (f"{symbols[old]}/{symbols[new]} {rows[old][new]}" for old, new in pairs)
        yield f"ccode ( {_listed(sites)};"
        yield f"costs {_listed(sites)} = {' '.join(rules)};"


def _search_terms(request: Request) -> Iterator[str]:
    alignment = request.matrix.alignment
    if not any(analysis := alignment.analysis):
        return
    number_of = {name: number for number, name in enumerate(alignment.names)}
    root = (analysis.outgroup or alignment.names)[0]
    if analysis.outgroup:
        yield f"outgroup {number_of[root]};"
    if len(analysis.outgroup) > 1:
        request.lose("an outgroup of several samples")

    def listed(samples: Iterable[str]) -> str:
        return " ".join(map(str, sorted(map(number_of.__getitem__, samples))))

    groups = []
    for inside, outside, is_forbidden in analysis.constraints:
        floating = listed(number_of.keys() - inside - outside)
        members = listed(outside if root in inside else inside)  # TNT's groups are rooted
        groups.append(f"{'-' if is_forbidden else '+'}[{members}{floating and f' ({floating})'}]")
    if groups:
        yield "force " + "\n  ".join(groups) + ";"
        yield "constrain =;"


def _xgroups(request: Request) -> Iterator[str]:
    charsets = [pair for pair in request.matrix.alignment.charsets.items() if len(pair[1])]
    for number, (name, sites) in enumerate(charsets):
        if _UNSAFE_GROUP.search(name):
            request.lose("the punctuation in the names of character sets")
        word = _UNSAFE_GROUP.sub("_", underscored(name))
        yield f"xgroup ={number} ({word}) {_listed(sites)};"


def _cnames(request: Request, coded: list[Stretch]) -> list[str]:
    """A label is one word, so its blanks become underscores. A lone one stands for no label."""
    entries = []
    for site, name, states in declarations.labels(request.matrix, coded, request.lose):
        if any(";" in label for label in [name, *states]):
            request.lose("the ';' in labels")
        words = (_UNSAFE_LABEL.sub("_", label) or "_" for label in [name, *states])
        entries.append(f"{{{site} {' '.join(words)};")
    return ["cnames", *entries, ";"] if entries else []
