"""Weights, exclusions, types and deleted taxa: the ASSUMPTIONS block, PAUP's and MrBayes's."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from parstools.errors import DataError
from parstools.formats.alignments.blocks import Assumed, JoinedBlocks
from parstools.formats.alignments.declarations import Unhonoured
from parstools.formats.nexus import usertypes, vocabulary
from parstools.formats.nexus.format import Format
from parstools.formats.nexus.search import NexusScript
from parstools.formats.nexus.sets import CharacterSets, Definition, Scope, TaxonSets
from parstools.formats.nexus.text import MATRIX_BLOCKS, Command
from parstools.formats.nexus.vocabulary import is_short_for, list_and_options
from parstools.formats.scripts.costs import Costs
from parstools.kernels.text.numbers import from_text
from parstools.model import variation
from parstools.model.names import NameIndex, fold

# Gives the block that a command is about, from the title that the command names, if any.
ScopeFinder = Callable[[str], Scope]
_ORDERED, _UNORDERED = ("ord", "ordered"), ("unord", "unordered")
_DEFAULT_TYPE = -1
_CHANGE_NO_CHARACTER = {*vocabulary.ANALYSES, *vocabulary.SEARCH_TERMS, *vocabulary.HARMLESS}


class _Setting(NamedTuple):
    value: str
    place: str


class Assumptions:
    """A set is in force if it has a '*' or a script assumes it. A script's analyses must agree."""

    def __init__(
        self,
        data: JoinedBlocks,
        charsets: CharacterSets,
        taxa: list[str],
        formats: dict[Scope, Format],
        has_parentheses: bool,
    ) -> None:
        """`taxa` are in the order of their numbers. A set in parentheses is a polymorphism."""
        self.data = data
        self.charsets = charsets
        self.taxsets = TaxonSets(taxa)
        self.has_parentheses = has_parentheses
        self.formats = formats
        self.script = NexusScript(self.taxsets, data.builder.note)
        self.weights, _, self.gap_is_state, *_ = data.defaults()
        self.excluded, self.eliminated = np.zeros((2, data.width), bool)
        self.deleted = np.zeros(len(taxa), bool)
        self.type_names = [_Setting("unord", "")]
        self.types = np.full(data.width, _DEFAULT_TYPE, np.int32)  # index into `type_names`
        self.default_types = np.zeros(data.width, np.int32)
        self.multistate = _Setting("uncertain", "")
        self.usertypes: dict[str, Definition] = {}
        self.defined: dict[tuple[str, str], dict[Scope, Definition]] = {}  # by kind and name
        self.analysed: Assumed | None = None
        self._tables: dict[tuple[Definition, Scope], Costs] = {}

    def obey(self, command: Command, scope_of: ScopeFinder) -> None:
        name = vocabulary.full_name(command)
        if name in vocabulary.ANALYSES:
            earlier, self.analysed = self.analysed, self._honoured()
            if earlier and not earlier.agrees_with(self.analysed):
                problem = "this analysis has other assumptions than the one before it"
                raise Unhonoured(problem, command.place, "remove those that are not wanted")
        try:
            if self.data.builder.policy.analysis:
                self.script.obey(name, command)
            if name not in _CHANGE_NO_CHARACTER:
                self._change(name, command, scope_of)
        except DataError as error:
            # One with a place has its own advice, and may be about the matrix.
            if str(error).startswith(f"{command.file}:"):
                raise
            problem = str(error).partition("; ")[0]
            raise Unhonoured(f"{name.upper()}: {problem}", command.place) from None

    def outcome(self) -> Assumed:
        return self.analysed or self._honoured()

    def data_set(self, name: str) -> np.ndarray:
        """One of PAUP's own sets, for the taxa and the ordering now in force."""
        assumed = self._in_force()
        alignment = self.data.preview(assumed)
        if name == "constant":
            return variation.constant_sites(alignment)
        if name in ("uninf", "uninformative"):
            return variation.uninformative_sites(alignment)
        cells = self.data.cells[~assumed.deleted]
        is_marked = cells == ord("-") if name == "gapped" else alignment.alphabet.sizes[cells] != 1
        return np.flatnonzero(is_marked.any(axis=0))

    def _change(self, name: str, command: Command, scope_of: ScopeFinder) -> None:
        place = command.place
        if name in vocabulary.DEFINITIONS:
            self._define(name, Definition.of(command), scope_of)
        elif name == "usertype":
            definition = Definition.of(command)
            self.usertypes[fold(definition.name)] = definition
        elif name == "taxset":
            self.taxsets.define(Definition.of(command))
        elif name in ("options", "pset", "defaults"):
            for key, value in command.settings():
                self._set_option(key, _Setting(value.lower(), place), name, scope_of)
        elif name == "assume":
            for key, value in command.settings():
                if (key, value.lower()) != ("ancstates", "standard"):
                    self._assume(key, value)
        elif name == "eliminate":
            self.eliminated[self.charsets.sites(command.text(), scope_of(""))] = True
        elif name in ("exclude", "include"):
            self._exclude(command.text(), name == "exclude", scope_of(""))
        elif name in ("weights", "wts"):
            self._weigh(command.text(), scope_of(""))
        elif name == "ctype":
            self._set_types(command.text(), scope_of(""), place)
        elif name in ("delete", "undelete", "restore"):
            self._delete(command.text(), name == "delete")
        elif name == "reweight":
            problem = "successive weighting (REWEIGHT) cannot be honoured"
            raise Unhonoured(problem, place, "remove that command")
        elif name == "execute":
            problem = "'execute' runs the commands of another file, which is not read"
            raise Unhonoured(problem, place, "put them here in its place")
        elif command.block in MATRIX_BLOCKS:
            self.data.builder.note(f"skipped the unknown command '{name}' on line {command.line}")
        else:
            problem = f"the command '{name}' is unknown, and might change the characters"
            raise Unhonoured(problem, place, "mend its spelling, or remove it")

    def _define(self, kind: str, definition: Definition, scope_of: ScopeFinder) -> None:
        scope = scope_of(definition.linked_title)
        if kind == "charset":
            self.charsets.define(definition, scope)
            return
        self.defined.setdefault((kind, fold(definition.name)), {})[scope] = definition
        if definition.is_starred:
            self._use(kind, definition, scope)

    def _assume(self, kind: str, name: str) -> None:
        if (kind, fold(name)) not in self.defined:
            raise DataError(f"no {kind.upper()} is named '{name}'")
        for scope, definition in self.defined[kind, fold(name)].items():
            self._use(kind, definition, scope)

    def _use(self, kind: str, definition: Definition, scope: Scope) -> None:
        text, is_vector = definition.text, definition.is_vector
        if kind == "wtset":
            self.weights[scope.sites] = 1
            self._weigh(text, scope, is_vector)
        elif kind == "exset":
            self.excluded[scope.sites] = False
            self.excluded[self.charsets.sites(text, scope, is_vector)] = True
        elif kind == "typeset":
            self.types[scope.sites] = _DEFAULT_TYPE
            self._set_types(text, scope, definition.place, is_vector)
        elif any(value != "?" for value, _ in self.charsets.groups(text, scope, is_vector)):
            raise DataError("ancestral states (ANCSTATES) cannot be honoured")

    def _exclude(self, text: str, excludes: bool, scope: Scope) -> None:
        listed, options = list_and_options(text)
        if not all(is_short_for(option, "only") for option in options):
            raise DataError(f"the option '{' '.join(options)}' is unknown")
        if options:
            self.excluded[scope.sites] = not excludes
        self.excluded[self.charsets.sites(listed, scope)] = excludes

    def _delete(self, text: str, deletes: bool) -> None:
        """The other options say what to do with the trees in PAUP's memory."""
        listed, options = list_and_options(text)
        if any(is_short_for(option.removesuffix("=yes"), "only") for option in options):
            self.deleted[:] = not deletes
        self.deleted[self.taxsets.taxa(listed)] = deletes

    def _weigh(self, text: str, scope: Scope, is_vector: bool = False) -> None:
        for value, sites in self.charsets.groups(text, scope, is_vector):
            weight = from_text(value.encode())
            if weight is None or not 0 <= weight < np.inf:
                raise DataError(f"the weight '{value}' is no number from 0 up")
            self.weights[sites] = weight

    def _set_types(self, text: str, scope: Scope, place: str, is_vector: bool = False) -> None:
        for value, sites in self.charsets.groups(text, scope, is_vector):
            self.types[sites] = len(self.type_names)
            self.type_names.append(_Setting(value.lower(), place))

    def _set_option(self, key: str, setting: _Setting, command: str, scope_of: ScopeFinder) -> None:
        """POLYTCOUNT is about polytomies, which are always hard here, and so is not read."""
        if key == "deftype":
            if setting.value not in _UNORDERED or self.default_types.any():
                self.default_types[scope_of("").sites] = len(self.type_names)
                self.type_names.append(setting)
        elif is_short_for(key, "gapmode", 3):
            is_state = is_short_for(setting.value, "newstate")
            if not is_state and not is_short_for(setting.value, "missing"):
                raise DataError(f"GAPMODE={setting.value} cannot be honoured")
            sites = scope_of("").sites if command == "options" else slice(None)
            self.gap_is_state[sites] = is_state
        elif is_short_for(key, "mstaxa", 3):
            self.multistate = setting

    def _type_of_sites(self) -> np.ndarray:
        return np.where(self.types == _DEFAULT_TYPE, self.default_types, self.types)

    def _in_force(self) -> Assumed:
        is_ordered = np.array(
            [name in _ORDERED and name not in self.usertypes for name, _ in self.type_names]
        )
        deleted = np.zeros(self.data.height, bool)
        if self.deleted.any():
            index = NameIndex(self.taxsets.names, fold)
            deleted = self.deleted[[index.find(name) for name in self.data.rows.names]]
        weights = np.where(self.excluded | self.eliminated, 0, self.weights)
        return Assumed(
            weights=weights,
            ordered=is_ordered[self._type_of_sites()],
            gap_is_state=self.gap_is_state.copy(),
            deleted=deleted,
            costs=self._costs(weights > 0) if self.usertypes else None,
        )

    def _costs(self, is_included: np.ndarray) -> list[Costs | None] | None:
        """Only the types that are in use are read."""
        types, costs = self._type_of_sites(), np.full(self.data.width, None)
        for scope, form in self.formats.items():
            sites = scope.first + np.flatnonzero(is_included[scope.sites])
            for number in np.unique(types[sites]).tolist():
                if definition := self.usertypes.get(fold(self.type_names[number].value)):
                    if (definition, scope) not in self._tables:
                        self._tables[definition, scope] = usertypes.read(definition, form.state_of)
                    costs[sites[types[sites] == number]] = self._tables[definition, scope]
        return costs.tolist() if costs.any() else None

    def _honoured(self) -> Assumed:
        """What is in force, if all of it can be applied."""
        assumed = self._in_force()
        for number in np.flatnonzero(np.bincount(self._type_of_sites()[assumed.weights > 0])):
            name, place = self.type_names[number]
            if name not in _ORDERED + _UNORDERED and fold(name) not in self.usertypes:
                problem = f"the character type '{name}' cannot be honoured"
                raise Unhonoured(problem, place, "change it to ord or unord in that command")
        if self._has_polymorphism(assumed):
            value, place = self.multistate
            problem = f"MSTAXA={value} cannot be honoured, since a set means any one of its states"
            raise Unhonoured(problem, place, "change it to MSTAXA=uncertain to accept that")
        return assumed

    def _has_polymorphism(self, assumed: Assumed) -> bool:
        """Whether some cell that counts is said to have all the states of its set."""
        value = self.multistate.value
        if is_short_for(value, "uncertain"):
            return False
        if not self.has_parentheses and not is_short_for(value, "polymorph"):
            return False
        alignment = self.data.preview(assumed)
        cells = alignment.columns(np.flatnonzero(assumed.weights))
        return bool((alignment.alphabet.sizes > 1)[cells].any())
