"""TNT and Hennig86 matrices: xread, with nstates, cnames and ccode."""

import re
from collections.abc import Iterator

import numpy as np

from parstools.errors import DataError
from parstools.formats.alignments.rows import (
    Rows,
    dimensions,
    make_discrete,
    numbered_lines,
    one_row_a_line,
    read_matrix,
    site_count,
    wrong_height,
)
from parstools.formats.alignments.sequences import SequenceBuilder, unhonoured
from parstools.formats.source import Source, decode
from parstools.kernels.text.numbers import from_text
from parstools.model.alphabet import Kind
from parstools.model.names import check_names

_COMMAND = re.compile(rb"[\s;]*+([A-Za-z]*+)(?:\s*+'[^']*+')?")
_SIZES = re.compile(rb"\s*+(\d++)\s++(\d++)")
_BLOCK = re.compile(rb"(?m)^[ \t]*+&[ \t]*+(?:\[([^\]\n]*+)\])?")
_CODE = re.compile(r"[/=]\s*[\d.]*|\d*\.\d*|\d+|\S")
# Each command that matters, with the fewest letters that it may be shortened to.
_SHORTEST = {
    **{"xread": 2, "nstates": 2, "ccode": 2, "cnames": 2, "procedure": 1, "costs": 3},
    **{"smatrix": 2, "ancstates": 3, "taxcode": 4, "piwe": 2, "xinact": 2, "xpiwe": 3},
}
# What makes each of these commands change a length.
_UNHONOURED = {
    "costs": ("step costs", rb"="),
    "smatrix": ("step matrices", rb"\+"),
    "ancstates": ("ancestral states", rb"\d"),
    "taxcode": ("inactive taxa", rb"-"),
    "piwe": ("implied weights", rb"\A\s*[=(\d]"),
    "xpiwe": ("implied weights", rb"\A\s*[=(]"),
    "xinact": ("dropping uninformative characters", rb""),
    "procedure": ("commands in another file", rb""),
}


def _commands(text: bytes, file: str) -> Iterator[tuple[str, bytes, int]]:
    """Each command's full name, its text after any title, and that text's line."""
    at, line = 0, 1
    while (found := _COMMAND.match(text, at)) and (found[1] or found.end() < len(text)):
        word = found[1].decode().lower()
        fits = (name for name, least in _SHORTEST.items() if least <= len(word))
        name = next((name for name in fits if name.startswith(word)), word)
        line += found[0].count(b"\n")
        end = text.find(b";", found.end())
        body = text[found.end() : end if end >= 0 else None]
        if name == "procedure" and body.strip() in (b"/", b"-"):
            return
        if end < 0:
            raise DataError("the last command has no ';'; it may be cut short", f"{file}:{line}")
        yield name, body, line
        line += body.count(b"\n")
        at = end + 1


class _Type:
    """What nstates, or a block's tag, says of the data."""

    def __init__(self) -> None:
        self.kind: Kind | None = None
        self.gap_is_state = False

    def after(self, words: bytes, place: str) -> "_Type":
        changed = _Type()
        changed.kind, changed.gap_is_state = self.kind, self.gap_is_state
        for word in words.decode(errors="replace").lower().split():
            if word == "dna":
                changed.kind = "dna"
            elif word.startswith("prot"):
                changed.kind = "protein"
            elif word.startswith("num") or word.isdigit():
                changed.kind = "discrete"
            elif word in ("gaps", "nogaps"):
                changed.gap_is_state = word == "gaps"
            elif word not in ("*", "stand", "standard"):
                message = f"data marked '{word}' is not read; it must be numeric, dna or proteins"
                raise DataError(message, place)
        return changed


class _Codes:
    """The state that ccode changes. TNT numbers characters from 0."""

    def __init__(self, width: int) -> None:
        self.width = width
        self.values = {
            "weight": np.ones(width),
            "active": np.ones(width, bool),
            "ordered": np.zeros(width, bool),
            "sankoff": np.zeros(width, bool),
        }

    def obey(self, text: str, place: str) -> None:
        switches = {"+-": "ordered", "[]": "active", "()": "sankoff"}
        settings: dict[str, float] = {}
        for word in _CODE.findall(text):
            if pair := next((pair for pair in switches if word in tuple(pair)), None):
                settings[switches[pair]] = word == pair[0]
            elif word == "*":
                settings = {}
            elif word[0] == "/" and (weight := from_text(word[1:].strip().encode())) is not None:
                settings["weight"] = min(weight, np.finfo(float).max)
            elif re.fullmatch(r"[0-9]{0,18}\.?[0-9]{0,18}", word):
                start, dot, stop = word.partition(".")
                first = int(start or 0)
                last = int(stop or self.width - 1) if dot else first
                if not first <= last < self.width:
                    problem = f"ccode names '{word}', but characters run from 0 to {self.width - 1}"
                    raise unhonoured(problem, place)
                for key, value in settings.items():
                    self.values[key][first : last + 1] = value
            elif not re.fullmatch(r"=\s*0", word):
                raise unhonoured(f"'{word}' in ccode cannot be honoured", place)
        self.place = place

    def outcome(self) -> tuple[np.ndarray, np.ndarray]:
        weights = self.values["weight"] * self.values["active"]
        if weights[self.values["sankoff"]].any():
            raise unhonoured("Sankoff characters, '(' in ccode, cannot be honoured", self.place)
        return weights, self.values["ordered"]


def read(source: Source, builder: SequenceBuilder) -> None:
    default, codes = _Type(), None
    types: list[_Type] = []
    labels: dict[str, str] = {}
    previous = ""
    for name, body, line in _commands(b"".join(source.chunks()), source.name):
        place = source.place(line)
        previous = name or previous
        if name == "nstates":
            default = default.after(body, place)
        elif name == "xread":
            if codes:
                raise DataError("a second matrix starts here; give each a file of its own", place)
            width, types = _read_xread(body, source, line, default, builder)
            codes = _Codes(width)
        elif previous == "cnames":  # each entry ends with a ';' of its own
            if entry := re.match(r"\s*\{\s*(\d+)\s+(\S+)", decode(body, place)):
                labels[entry[1]] = entry[2]
        elif not builder.policy.assumptions:
            continue
        elif name == "ccode" and codes:
            codes.obey(body.decode(errors="replace"), place)
        elif name in _UNHONOURED and re.search(_UNHONOURED[name][1], body):
            raise unhonoured(f"{_UNHONOURED[name][0]} ({name}) cannot be honoured", place)
    if not codes:
        raise DataError("holds no xread command", source.name)
    if labels:
        builder.site_names = [labels.get(str(site), str(site + 1)) for site in range(codes.width)]
    if builder.policy.assumptions:
        gaps = {own.gap_is_state for own in types}
        if len(gaps) > 1:
            raise unhonoured("gaps cannot be states in some blocks alone", source.name)
        builder.assume(*codes.outcome(), gaps.pop())


def _read_xread(
    body: bytes, source: Source, line: int, default: _Type, builder: SequenceBuilder
) -> tuple[int, list[_Type]]:
    """Add the matrix. Returns its width, and each block's type."""
    place = source.place(line)
    if not (sizes := _SIZES.match(body)):
        raise DataError("xread needs the numbers of characters and of taxa; add them", place)
    height, width = dimensions(sizes[2].decode(), sizes[1].decode(), place)
    line += sizes[0].count(b"\n")
    body = body[sizes.end() :]
    first, *tagged = _BLOCK.split(body) if b"&" in body else [body]
    blocks: list[tuple[_Type, Rows]] = []
    if not tagged:
        blocks.append((default, read_matrix(first, source.name, line, height, width)))
    for tag, text in zip([None, *tagged[::2]], [first, *tagged[1::2]] if tagged else []):
        rows = one_row_a_line(list(numbered_lines(text, line)), source.name)
        if rows.names:
            rows.check_width(site_count(rows.texts[0]), "the block's first row has")
            blocks.append((default.after(tag or b"", source.place(line)), rows))
        line += text.count(b"\n")
    whole = Rows(source.name)
    row_of: dict[str, int] = {}
    for _, rows in blocks:
        check_names(rows.names, rows.place)
        for name, number in zip(rows.names, rows.lines):
            if row_of.setdefault(name, len(row_of)) == len(whole.names):
                whole.add(name, b"", number)
    if len(row_of) != height:
        raise wrong_height(len(row_of), height, place)
    if (total := sum(site_count(rows.texts[0]) for _, rows in blocks)) != width:
        message = f"the blocks have {total} sites, but the header says {width}"
        raise DataError(f"{message}; mend one of them, or check that the file is whole", place)
    kinds = {own.kind for own, _ in blocks}
    cells = np.full((height, width), ord("?"), np.uint8)  # a block may leave taxa out
    start = 0
    for own, rows in blocks:
        if not builder.policy.literal:
            rows.texts = [text.upper() for text in rows.texts]
        part = rows.coded(builder)
        if len(kinds) > 1:
            make_discrete(part, own.kind or "discrete", rows, builder)
        cells[[row_of[name] for name in rows.names], start : start + part.shape[1]] = part
        start += part.shape[1]
    builder.kind = "discrete" if len(kinds) > 1 else blocks[0][0].kind
    builder.add_block(whole.names, cells, whole.lines)
    return width, [own for own, _ in blocks]
