"""NEXUS alignments: the DATA or CHARACTERS block (Maddison, Swofford and Maddison 1997)."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from parstools.errors import DataError
from parstools.formats.alignments import nexus_assumptions
from parstools.formats.alignments.rows import (
    Rows,
    dimensions,
    make_discrete,
    numbered_lines,
    read_matrix,
)
from parstools.formats.alignments.sequences import SequenceBuilder
from parstools.formats.alignments.sites import parse_sites
from parstools.formats.alignments.symbols import expand_ranges
from parstools.formats.nexus_text import MATRIX_BLOCKS, Command, commands
from parstools.formats.quoting import unquote
from parstools.formats.source import Source
from parstools.kernels.text.nexus import pass_sites
from parstools.model.alphabet import Kind
from parstools.model.names import NameIndex, fold

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(["dna", "rna", "nucleotide", "nucleotides"], "dna"),
    **dict.fromkeys(["standard", "restriction", "binary"], "discrete"),
    "protein": "protein",
}
_KEYS = (
    *("datatype", "symbols", "missing", "gap", "matchchar", "equate"),
    *("respectcase", "interleave", "transpose", "labels", "nolabels"),
)
_DEFAULTS = {"items": "states", "statesformat": "statespresent", "tokens": "no", "notokens": ""}
_SYMBOL = re.compile(r"(?![][(){}])[!-~]")
_EQUATE = re.compile(r"\s*([^][(){}\s])\s*=\s*(\([^)]*\)|\{[^}]*\}|\S)[\s,]*")
_HIDDEN = re.compile(
    rb"(?i)\n[ \t]*+(format|matrix|eliminate|char(?:state)?labels|options|(?:wt|ex|type)set|"
    rb"ancstates|ctype|exclude|weights|delete)\s++[^=\s]"
)
_LABEL_WORD = re.compile(r"""'(?:[^']|'')*+'|"[^"\n]*+"|[,/]|[^\s,/]+""")


@dataclass
class _Format:
    datatype: str = ""
    symbols: str = ""
    missing: str = "?"
    gap: str = "-"
    matchchar: str = ""
    equates: dict[str, str] = field(default_factory=dict)
    respectcase: bool = False
    interleave: bool = False
    transpose: bool = False
    labels: bool = True
    place: str = ""

    def kind_of(self, datatype: str) -> Kind:
        if datatype not in _KINDS:
            message = f"DATATYPE={datatype} is not read; the data must be discrete, DNA or protein"
            raise DataError(message, self.place)
        return _KINDS[datatype]

    def update(self, command: Command) -> None:
        self.place = command.place
        for word, value in command.settings():
            short = word.removesuffix("d")  # INTERLEAVED; and PAUP lets a key be shortened
            key = next((key for key in _KEYS if short[2:] and key.startswith(short)), word)
            if key in ("respectcase", "interleave", "transpose", "labels"):
                setattr(self, key, value.lower() not in ("no", "false"))
            elif key == "nolabels":
                self.labels = False
            elif key == "datatype":
                self.datatype = value.lower()
                if not self.datatype.startswith("mixed"):
                    self.kind_of(self.datatype)
            elif key in ("missing", "gap", "matchchar") and _SYMBOL.fullmatch(value):
                setattr(self, key, value)
            elif key == "symbols" and re.fullmatch(r"[!-~\s]*", value):
                self.symbols = expand_ranges("".join(value.split()))
            elif key == "equate" and value.isascii() and not _EQUATE.sub("", value).strip():
                self.equates.update(_EQUATE.findall(value))
            elif _DEFAULTS.get(key) != value.lower().strip("( )"):
                setting = f"{key.upper()}={value}" if value else key.upper()
                message = f"FORMAT {setting} is not read; recode the matrix with one symbol a state"
                raise DataError(message, command.place)


def _check_ending(command: Command) -> None:
    """A command that lacks its ';' would hide the next, which may change every length."""
    lists_names = command.name == "matrix" or command.name.endswith("labels")
    watched = command.block in (*MATRIX_BLOCKS, "assumptions", "sets", "paup", "mrbayes")
    if watched and not lists_names and (hidden := _HIDDEN.search(command.body)):
        message = f"{command.name.upper()} has no ';' before {hidden[1].decode().upper()}; add one"
        raise DataError(message, command.place)


class Matrix:
    """The one matrix among a file's commands, with what describes it."""

    def __init__(self, file: str, found: Iterable[Command]) -> None:
        self.file = file
        self.format = _Format()
        self.taxa: list[str] = []
        self.labelling: list[Command] = []
        self.others: list[Command] = []
        sizes: dict[str, str] = {}
        matrix = None
        for command in found:
            own = command.block in MATRIX_BLOCKS
            _check_ending(command)
            if own and command.name == "begin":
                if matrix:
                    message = "a second matrix starts here; give each a file of its own"
                    raise DataError(message, command.place)
                self.taxa = [] if command.block == "data" else self.taxa
            elif (own or command.block == "taxa") and command.name == "dimensions" and not matrix:
                sizes.update(command.settings())
                if "ntax" in sizes:
                    dimensions(sizes["ntax"], sizes.get("nchar", "1"), command.place)
            elif command.name == "taxlabels" and not matrix:
                self.taxa = command.names()
            elif own and command.name == "format":
                self.format.update(command)
            elif own and command.name == "matrix" and not matrix:
                matrix = command
            elif own and command.name in ("charlabels", "charstatelabels"):
                self.labelling.append(command)
            elif command.block != "trees":
                self.others.append(command)
        if not matrix:
            raise DataError("holds no MATRIX in a DATA or CHARACTERS block", file)
        if "nchar" not in sizes or not (self.taxa or "ntax" in sizes):
            message = "the matrix has no size; put 'DIMENSIONS NTAX=... NCHAR=...;' before it"
            raise DataError(message, matrix.place)
        self.command = matrix
        taxon_count = sizes.get("ntax", str(len(self.taxa)))
        self.height, self.width = dimensions(taxon_count, sizes["nchar"], matrix.place)

    def rows(self) -> Rows:
        """As they are written: if the matrix is transposed, these are its sites."""
        form, (_, _, text, _, file, line) = self.format, self.command
        height, width = (self.width, self.height) if form.transpose else (self.height, self.width)
        if (form.transpose or not form.labels) and len(self.taxa) != self.height:
            message = f"this matrix does not name its taxa, so it needs {self.height} TAXLABELS"
            raise DataError(message, self.command.place)
        if form.labels:
            rows = read_matrix(text, file, line, height, width, form.interleave)
            if self.taxa and not form.transpose:
                self._name_as_declared(rows)
            return rows
        rows = Rows(file)
        if form.interleave:
            lines = list(numbered_lines(text, line))
            for row, (number, _) in enumerate(lines[:height]):
                rows.add("", b"".join(part for _, part in lines[row::height]), number)
        else:
            at, last = 0, len(text.rstrip())
            while at < last:
                end = pass_sites(text, at, width)[0]
                line += text.count(b"\n", at, end)
                rows.add("", text[at:end], line)
                at = end
        rows.check_height(height, self.command.place)
        rows.names = [str(site + 1) for site in range(height)] if form.transpose else self.taxa
        rows.check_width(width)
        return rows

    def _name_as_declared(self, rows: Rows) -> None:
        index = NameIndex(self.taxa, fold)
        numbers = {str(taxon + 1): taxon for taxon in range(len(self.taxa))}
        for row, name in enumerate(rows.names):
            if name in index.exact:
                continue
            if (taxon := index.find(name)) < 0 and (taxon := numbers.get(name, -1)) < 0:
                message = f"'{name}' is not among the TAXLABELS; spell it as they do"
                raise DataError(message, rows.place(row))
            rows.names[row] = self.taxa[taxon]

    def site_names(self) -> list[str] | None:
        labels: dict[str, str] = {}
        for command in self.labelling:
            if command.name == "charlabels":
                labels |= {str(site): name for site, name in enumerate(command.names(), 1)}
                continue
            entry: list[str] = []
            for word in [*_LABEL_WORD.findall(command.text()), ","]:
                if word != ",":
                    entry.append(word)
                elif entry:
                    name = entry[1 : entry.index("/") if "/" in entry else None]
                    labels[entry[0]] = " ".join(map(unquote, name))
                    entry = []
        labels = {site: name for site, name in labels.items() if name.strip("_ ")}
        if not labels:
            return None
        return [labels.get(site, site) for site in map(str, range(1, self.width + 1))]


def read(source: Source, builder: SequenceBuilder) -> None:
    matrix = Matrix(source.name, commands(source))
    form, rows = matrix.format, matrix.rows()
    cells = _coded(rows, form, builder)
    builder.site_names = matrix.site_names()
    if form.transpose:
        builder.site_names = builder.site_names or (rows.names if form.labels else None)
        cells = np.ascontiguousarray(cells.T)
        rows = Rows(source.name, matrix.taxa, [], [matrix.command.line] * matrix.height)
    if form.matchchar:
        matching = cells == ord(form.matchchar)
        if matching[0].any():
            message = f"'{rows.names[0]}' has the MATCHCHAR '{form.matchchar}'"
            raise DataError(f"{message}, but no row above it to match; mend it", rows.place(0))
        np.copyto(cells, cells[0].copy(), where=matching)
    _declare_kind(cells, rows, form, builder)
    if builder.policy.assumptions:
        polymorphic = b"(" in matrix.command.body
        nexus_assumptions.apply(matrix.others, matrix.width, polymorphic, builder)
    builder.add_block(rows.names, cells, rows.lines)


def _coded(rows: Rows, form: _Format, builder: SequenceBuilder) -> np.ndarray:
    """The cells, with this file's own symbols turned into the usual ones."""
    molecular = _KINDS.get(form.datatype, "discrete") != "discrete"
    folds = not builder.policy.literal and (molecular or not form.respectcase)
    spelled = bytes(range(256)).upper() if folds else bytes(range(256))

    def spell(text: str) -> str:
        return text.encode().translate(spelled).decode()

    form.symbols, form.matchchar = spell(form.symbols), spell(form.matchchar)
    special = {spell(form.gap): "-", spell(form.missing): "?"}
    if form.matchchar in special:
        form.matchchar = ""
    # '-' and '?' can be states when other symbols have taken their roles.
    states = set(form.symbols) - set(special) - {form.matchchar}
    if clash := states & ({"-", "?", "."} - set(form.equates) - {"-" if "+" in states else ""}):
        message = f"SYMBOLS makes '{min(clash)}' a state; use a digit or a letter for it"
        raise DataError(message, form.place)
    # EQUATE tells upper case from lower, even where the symbols do not.
    table = bytearray(special.get(chr(code), chr(code)).encode("latin-1")[0] for code in spelled)
    equates = {key.swapcase(): value for key, value in form.equates.items() if folds} | form.equates
    for key in equates:
        table[ord(key)] = ord(key)
    rows.texts = [text.translate(table) for text in rows.texts]
    cells = rows.coded(builder)
    if equates:
        codes = np.arange(256, dtype=np.uint8)
        for key, value in equates.items():
            members = "".join(special.get(symbol, symbol) for symbol in spell(value))
            codes[ord(key)] = builder.code_of(members.strip("({})").encode(), form.place)
        cells = codes[cells]
    form.symbols = "".join(dict.fromkeys(s for s in form.symbols if s in states - set(equates)))
    return cells


def _declare_kind(cells: np.ndarray, rows: Rows, form: _Format, builder: SequenceBuilder) -> None:
    if form.datatype.startswith("mixed"):  # MrBayes: mixed(dna:1-900,standard:901-950)
        for datatype, listed in re.findall(r"([a-z]+)\s*:([^a-z)]*)", form.datatype):
            try:
                sites = parse_sites(listed, cells.shape[1], None)
            except DataError as error:
                raise DataError(str(error), form.place) from None
            part = cells[:, sites]
            make_discrete(part, form.kind_of(datatype), rows, builder)
            cells[:, sites] = part
        builder.kind = "discrete"
    elif form.datatype or form.symbols:
        bases = not form.datatype and set(form.symbols) in (set("ACGT"), set("ACGU"))
        builder.kind = "dna" if bases else form.kind_of(form.datatype or "standard")
        builder.declared_states = form.symbols or None
