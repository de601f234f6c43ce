"""The FORMAT command of a block of characters, and what it makes of the matrix's symbols."""

import re
from dataclasses import dataclass, field

import numpy as np

from parstools.errors import DataError
from parstools.formats.alignments.blocks import Partition
from parstools.formats.alignments.rows import Rows
from parstools.formats.alignments.sequences import SequenceBuilder
from parstools.formats.alignments.sites import parse_sites
from parstools.formats.alignments.symbols import expand_ranges
from parstools.formats.nexus.text import Command
from parstools.model.alphabet import Kind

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


@dataclass
class Format:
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

    @property
    def _ignores_case(self) -> bool:
        return _KINDS.get(self.datatype, "discrete") != "discrete" or not self.respectcase

    def state_of(self, symbol: str) -> str:
        """A symbol outside the matrix, as its cells are spelled."""
        if symbol == self.gap:
            return "-"
        return symbol.upper() if self._ignores_case else symbol

    def coded(self, rows: Rows, builder: SequenceBuilder) -> np.ndarray:
        """The cells, with this file's own symbols turned into the usual ones."""
        folds = not builder.policy.literal and self._ignores_case
        spelled = bytes(range(256)).upper() if folds else bytes(range(256))

        def spell(text: str) -> str:
            return text.encode().translate(spelled).decode()

        self.symbols, self.matchchar = spell(self.symbols), spell(self.matchchar)
        special = {spell(self.gap): "-", spell(self.missing): "?"}
        if self.matchchar in special:
            self.matchchar = ""
        # '-' and '?' can be states when other symbols have taken their roles.
        states = set(self.symbols) - set(special) - {self.matchchar}
        if clash := states & ({"-", "?", "."} - set(self.equates) - {"-" if "+" in states else ""}):
            message = f"SYMBOLS makes '{min(clash)}' a state; use a digit or a letter for it"
            raise DataError(message, self.place)
        # EQUATE tells upper case from lower, even where the symbols do not.
        table = bytearray(
            special.get(chr(code), chr(code)).encode("latin-1")[0] for code in spelled
        )
        equates = {
            key.swapcase(): value for key, value in self.equates.items() if folds
        } | self.equates
        for key in equates:
            table[ord(key)] = ord(key)
        rows.texts = [text.translate(table) for text in rows.texts]
        cells = rows.coded(builder)
        if equates:
            codes = np.arange(256, dtype=np.uint8)
            for key, value in equates.items():
                members = "".join(special.get(symbol, symbol) for symbol in spell(value))
                codes[ord(key)] = builder.code_of(members.strip("({})").encode(), self.place)
            cells = codes[cells]
        self.symbols = "".join(dict.fromkeys(s for s in self.symbols if s in states - set(equates)))
        return cells

    def partitions(self, width: int) -> list[Partition]:
        if not self.datatype.startswith("mixed"):
            kind = self.kind_of(self.datatype) if self.datatype else None
            if not kind and self.symbols:
                kind = "dna" if set(self.symbols) in (set("ACGT"), set("ACGU")) else "discrete"
            return [Partition(np.arange(width), kind, self.symbols or None)]
        # MrBayes writes mixed(dna:1-900,standard:901-950).
        partitions, is_left = [], np.ones(width, bool)
        for datatype, listed in re.findall(r"([a-z]+)\s*:([^a-z)]*)", self.datatype):
            try:
                sites = parse_sites(listed, width, None)
            except DataError as error:
                raise DataError(str(error), self.place) from None
            partitions.append(Partition(sites, self.kind_of(datatype)))
            is_left[sites] = False
        if is_left.any():
            partitions.append(Partition(np.flatnonzero(is_left), "discrete"))
        return partitions
