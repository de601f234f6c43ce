"""Weights, exclusions and ordering in NEXUS: the ASSUMPTIONS block, and PAUP's and MrBayes's."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from parstools.errors import DataError
from parstools.formats.alignments.sequences import SequenceBuilder, unhonoured
from parstools.formats.alignments.sites import parse_sites
from parstools.formats.nexus_text import MATRIX_BLOCKS, Command
from parstools.formats.quoting import unquote
from parstools.kernels.text.numbers import from_text
from parstools.model.names import fold

_WORD = r"'(?:[^']|'')*+'"
_DEFINITION = re.compile(rf"\s*+(\*?)\s*+({_WORD}|[^\s=(]*+)((?:\([^)]*+\)|[^=(])*+)=?(.*)", re.S)
_GROUP = re.compile(rf"({_WORD}|(?<![^\s,])[^\s,:']++)\s*+:|{_WORD}")
_SETS = ("charset", "wtset", "exset", "typeset", "ancstates")
_SCRIPTS = ("paup", "mrbayes")
_ANALYSES = ("hsearch", "bandb", "alltrees", "bootstrap", "jackknife", "pscores", "mcmc")
_SCRIPT_COMMANDS = (
    *("exclude", "include", "weights", "wts", "ctype", "assume", "pset", "delete", "reweight"),
    *_ANALYSES,
)
_DEEPEST_SET = 50


class _Assumptions:
    def __init__(self, site_count: int, site_names: list[str] | None, polymorphic: bool) -> None:
        self.site_count = site_count
        self.site_names = site_names
        self.polymorphic = polymorphic
        self.weights = np.ones(site_count)
        self.excluded = np.zeros(site_count, bool)
        self.eliminated = np.zeros(site_count, bool)
        self.types = np.zeros(site_count, np.int32)  # index into `type_names`; 0 is the default
        self.type_names = [("unord", "")]  # each with the place that named it
        self.gap_is_state = False
        self.defined: dict[tuple[str, str], tuple[str, bool]] = {}  # its text; whether a vector
        self._charsets: dict[str, np.ndarray] = {}
        self._depth = 0

    def sites(self, text: str, vector: bool = False) -> np.ndarray:
        if not vector:
            return parse_sites(text, self.site_count, self.site_names, self._charset)
        marks = self._vector(text)
        if set(marks) - {"0", "1"}:
            raise DataError("a VECTOR of sites may hold only 0 and 1")
        return np.flatnonzero(np.array(marks) == "1")

    def _charset(self, name: str) -> np.ndarray | None:
        """Worked out on first use: a file may define thousands, for other programs."""
        name = fold(name)
        if name not in self._charsets and ("charset", name) in self.defined:
            self._depth += 1
            if self._depth > _DEEPEST_SET:
                raise DataError(f"the CHARSET '{name}' is defined by itself, or too indirectly")
            self._charsets[name] = self.sites(*self.defined["charset", name])
            self._depth -= 1
        return self._charsets.get(name)

    def _vector(self, text: str) -> list[str]:
        words = text.replace(",", " ").split()
        values = words if len(words) == self.site_count else list("".join(words))
        if len(values) != self.site_count:
            raise DataError(f"the VECTOR needs one value for each of {self.site_count} sites")
        return values

    def _groups(self, text: str, vector: bool) -> Iterator[tuple[str, np.ndarray]]:
        """Each value with its sites, from text such as '2: 1-3, 5: 4'."""
        if vector:
            values = np.array(self._vector(text))
            for value in dict.fromkeys(values.tolist()):
                yield unquote(value), np.flatnonzero(values == value)
            return
        heads = [found for found in _GROUP.finditer(text) if found[1]]
        if text[: heads[0].start() if heads else None].strip():
            raise DataError("expected a value, a colon and its sites, as in '2: 1-5'")
        left = np.ones(self.site_count, bool)
        for head, end in zip(heads, [head.start() for head in heads[1:]] + [len(text)]):
            listed = text[head.end() : end].strip(" \t\n,")
            sites = np.flatnonzero(left) if listed.lower() == "remainder" else self.sites(listed)
            left[sites] = False
            yield unquote(head[1]), sites

    def _weigh(self, text: str, vector: bool = False) -> None:
        for value, sites in self._groups(text, vector):
            weight = from_text(value.encode())
            if weight is None or not 0 <= weight < np.inf:
                raise DataError(f"the weight '{value}' is no number from 0 up")
            self.weights[sites] = weight

    def _set_types(self, text: str, place: str, vector: bool = False) -> None:
        for value, sites in self._groups(text, vector):
            self.types[sites] = len(self.type_names)
            self.type_names.append((value.lower(), place))

    def _use(self, kind: str, name: str, place: str) -> None:
        if (kind, fold(name)) not in self.defined:
            raise DataError(f"no {kind.upper()} is named '{name}'")
        text, vector = self.defined[kind, fold(name)]
        if kind == "wtset":
            self.weights[:] = 1
            self._weigh(text, vector)
        elif kind == "exset":
            self.excluded[:] = False
            self.excluded[self.sites(text, vector)] = True
        elif kind == "typeset":
            self.types[:] = 0
            self._set_types(text, place, vector)
        elif kind == "ancstates" and any(value != "?" for value, _ in self._groups(text, vector)):
            raise DataError("ancestral states (ANCSTATES) cannot be honoured")

    def _set_option(self, key: str, value: str, place: str) -> None:
        def is_short_for(word: str, whole: str) -> bool:
            return bool(word) and whole.startswith(word)

        if key == "deftype":
            self.type_names[0] = (value, place)
        elif len(key) > 2 and is_short_for(key, "gapmode"):
            self.gap_is_state = is_short_for(value, "newstate")
            if not self.gap_is_state and not is_short_for(value, "missing"):
                raise DataError(f"GAPMODE={value} cannot be honoured")
        elif (key == "polytcount" and not is_short_for(value, "minsteps")) or (
            len(key) > 2 and is_short_for(key, "mstaxa") and not is_short_for(value, "uncertain")
        ):
            if self.polymorphic or is_short_for(value, "polymorph"):
                raise DataError(f"{key.upper()}={value} cannot be honoured: a set means any one")
        elif len(key) > 2 and is_short_for(key, "goloboff") and not is_short_for(value, "no"):
            raise DataError("implied weights (GOLOBOFF) cannot be honoured")

    def obey(self, name: str, command: Command) -> None:
        if name in _SETS:
            found = _DEFINITION.match(command.text())
            assert found
            star, title, form, text = found.groups()
            vector = "vector" in re.findall(r"\w+", re.sub(_WORD, "", form.lower()))
            self.defined[name, fold(unquote(title))] = (text, vector)
            self._charsets.pop(fold(unquote(title)), None)
            if star:
                self._use(name, unquote(title), command.place)
        elif name in ("options", "pset"):
            for key, value in command.settings():
                self._set_option(key, value.lower(), command.place)
        elif name == "assume":
            for key, value in command.settings():
                if (key, value.lower()) != ("ancstates", "standard"):
                    self._use(key, value, command.place)
        elif name == "eliminate":
            self.eliminated[self.sites(command.text())] = True
        elif name in ("exclude", "include"):
            listed, only = re.subn(r"(?i)/\s*only\s*\Z", "", command.text())
            if only:
                self.excluded[:] = name == "include"
            self.excluded[self.sites(listed)] = name == "exclude"
        elif name in ("weights", "wts"):
            self._weigh(command.text())
        elif name == "ctype":
            self._set_types(command.text(), command.place)
        elif name == "delete" and command.body.strip():
            raise DataError("deleting taxa cannot be honoured")
        elif name == "reweight":
            raise DataError("successive weighting (REWEIGHT) cannot be honoured")

    def outcome(self) -> tuple[np.ndarray, np.ndarray, bool]:
        """The weights, which sites are ordered, and whether a gap is a state."""
        weights = np.where(self.excluded | self.eliminated, 0, self.weights)
        used = np.bincount(self.types[weights > 0], minlength=len(self.type_names))
        ordered = np.array([name in ("ord", "ordered") for name, _ in self.type_names])
        for index, (name, place) in enumerate(self.type_names):
            if used[index] and not ordered[index] and name not in ("unord", "unordered"):
                problem = f"the character type '{name}' cannot be honoured, only ord and unord"
                raise unhonoured(problem, place)
        return weights, ordered[self.types], self.gap_is_state


def _full_name(command: Command) -> str:
    """Scripts may shorten a command's name."""
    if command.block in _SCRIPTS and len(command.name) > 1:
        known = [name for name in _SCRIPT_COMMANDS + _SETS if name.startswith(command.name)]
        return known[0] if known else command.name
    if command.block in (*MATRIX_BLOCKS, "assumptions", "sets"):
        return command.name
    return ""


def apply(
    found: Iterable[Command], site_count: int, polymorphic: bool, builder: SequenceBuilder
) -> None:
    """A set is in force if it has a '*' or a script assumes it. A script's analyses must agree."""
    assumptions = _Assumptions(site_count, builder.site_names, polymorphic)
    analysed = None
    for command in found:
        name = _full_name(command)
        if name in _ANALYSES:
            earlier, analysed = analysed, assumptions.outcome()
            if earlier and not all(map(np.array_equal, earlier, analysed)):
                raise unhonoured("the file's analyses differ in their assumptions", command.place)
            continue
        try:
            assumptions.obey(name, command)
        except DataError as error:
            problem = str(error).removeprefix(f"{command.place}: ").partition("; ")[0]
            raise unhonoured(f"{name.upper()}: {problem}", command.place) from None
    builder.assume(*(analysed or assumptions.outcome()))
