"""The outgroup, constraints and implied weights of PAUP's and MrBayes's blocks."""

import os
import re
from collections.abc import Callable
from functools import partial

import numpy as np

from parstools.errors import DataError
from parstools.formats.alignments.declarations import Unhonoured
from parstools.formats.nexus.sets import Definition, TaxonSets
from parstools.formats.nexus.text import Command, commands
from parstools.formats.nexus.vocabulary import K_ABOVE_GK, SEARCHES, is_short_for, list_and_options
from parstools.formats.quoting import QUOTED, quote, unquote
from parstools.formats.scripts.search import Defined, Script, Terms, concavity_of
from parstools.formats.source import Source
from parstools.model.analysis import Constraint
from parstools.model.names import fold
from parstools.workers import Workers

_QUOTED = QUOTED.decode()
# A bracket, or a list of taxa; and after it, any label or length.
_NODE = re.compile(rf"(\()|(\))(?:{_QUOTED}|[^(),])*+|((?:{_QUOTED}|[^(),:])++)(?::[^(),]*+)?")
_PARTIAL = re.compile(rf"((?:{_QUOTED}|[^:])*+):(.*)", re.S)
_DEFAULT_GK = "2"


class NexusScript(Script):
    def __init__(self, taxsets: TaxonSets, note: Callable[[str], None]) -> None:
        super().__init__(taxsets.names, note)
        self.taxsets = taxsets
        self.named: dict[str, Defined] = {}
        self.loads: list[Command] = []
        self.switches = dict.fromkeys(["enforce", "converse", "goloboff"], False)
        self.chosen = ""  # PAUP's current constraint; if empty, the last of a file that it loaded
        self.enforcing_place = ""
        self.priors: list[str] = []  # MrBayes's enforced constraints
        self.gk, self.gk_place = _DEFAULT_GK, ""
        self._unread: list[Defined] = []  # one for each of `loads`, for the note if it is idle
        self._loaded: dict[tuple[int, str], Defined] = {}

    def obey(self, name: str, command: Command) -> None:
        """Commands about other things are passed over."""
        if name in ("outgroup", "ingroup"):
            self._set_outgroup(command, name == "outgroup")
        elif name in ("constraints", "constraint"):
            definition = Definition.of(command)
            defined = Defined(command.line, command.place, partial(self._read, definition))
            self.definitions.append(defined)
            self.named[fold(definition.name)], self.chosen = defined, definition.name
        elif name == "loadconstr":
            self.loads.append(command)
            self._unread.append(Defined(command.line, command.place, list))
            self.definitions.append(self._unread[-1])
            self.chosen = ""
        elif name == "prset":
            self._set_prior(command)
        elif name in ("pset", "defaults", *SEARCHES):
            if name in ("bootstrap", "jackknife"):  # a slash leads to the options of their search
                command = command._replace(body=command.body.replace(b"/", b" "))
            self._set_options(command)
            if name in SEARCHES:
                self.search(command.line)

    def _set_outgroup(self, command: Command, is_outgroup: bool) -> None:
        """PAUP adds to the outgroup, unless told /ONLY."""
        listed, options = list_and_options(command.text())
        if command.block == "mrbayes" or any(is_short_for(own, "only") for own in options):
            self.is_outgroup[:] = not is_outgroup
        self.is_outgroup[self.taxsets.taxa(listed)] = is_outgroup

    def _set_options(self, command: Command) -> None:
        for key, value in command.settings():
            for switch in self.switches:
                if is_short_for(key.removeprefix("no"), switch, 4 if switch == "converse" else 3):
                    is_off = key.startswith("no") or is_short_for(value.lower(), "no")
                    self.switches[switch] = not is_off
                    if switch == "enforce":
                        self.enforcing_place = command.place
            if is_short_for(key, "constraints", 4) and value:
                self.chosen = value
            elif key == "gk":
                self.gk, self.gk_place = value, command.place

    def _set_prior(self, command: Command) -> None:
        for key, value in command.settings():
            if is_short_for(key, "topologypr", 3):
                prior, _, listed = value.lower().removesuffix(")").partition("(")
                if is_short_for(prior.strip(), "fixed"):
                    raise DataError("a fixed topology cannot be honoured")
                self.priors = list(map(unquote, re.findall(rf"{_QUOTED}|[^\s,]+", listed)))
                self.enforcing_place = command.place

    def terms(self) -> Terms:
        enforced = [self._find(name) for name in self.priors]
        if self.switches["enforce"]:
            enforced.append(self._find(self.chosen))
        concavity = None
        if self.switches["goloboff"]:
            concavity = concavity_of(self.gk, "GK", self.gk_place, K_ABOVE_GK)
        is_converse = self.switches["enforce"] and self.switches["converse"]
        return Terms(tuple(dict.fromkeys(enforced)), is_converse, concavity)

    def _find(self, name: str) -> Defined:
        if name and fold(name) in self.named:
            return self.named[fold(name)]
        if self.loads:
            return self._from_file(fold(name))
        numbered = {str(number): each for number, each in enumerate(self.definitions, 1)}
        if name in numbered:
            return numbered[name]
        problem = f"no constraint is named '{name}'" if name else "no constraint is defined"
        raise Unhonoured(problem, self.enforcing_place, "define it before that line")

    def _from_file(self, name: str) -> Defined:
        """It stands for its LOADCONSTR, which is then no longer idle."""
        last = self.loads[-1]
        if (len(self.loads), name) not in self._loaded:
            read = partial(self._load, list(self.loads), name)
            self._loaded[len(self.loads), name] = Defined(last.line, last.place, read)
            self.definitions = [each for each in self.definitions if each not in self._unread]
        return self._loaded[len(self.loads), name]

    def _load(self, loads: list[Command], name: str) -> list[Constraint]:
        from parstools.formats.nexus.trees import read_table

        for load in reversed(loads):
            settings = load.settings()
            is_backbone = any(
                is_short_for(key, "asbackbone", 2) and not is_short_for(value.lower(), "no")
                for key, value in settings
            )
            file = next((value for key, value in settings if is_short_for(key, "file")), "")
            path = os.path.join(os.path.dirname(load.file), file)
            if not os.path.isfile(path):
                problem = f"LOADCONSTR names '{file}', which is not there"
                raise Unhonoured(problem, load.place, "put it beside this file")
            table: dict[str, str] = {}
            found = []
            for command in commands(Source(path, Workers(1))):
                if command.name == "translate":
                    table = read_table(command)
                elif command.name in ("tree", "utree"):
                    found.append((Definition.of(command), table))
            found = [pair for pair in found if name in ("", fold(pair[0].name))]
            if len(found) > 1:
                problem = f"'{file}' holds several constraints"
                raise Unhonoured(problem, load.place, "choose one with CONSTRAINTS=name")
            if found:
                return self._of_tree(found[0][0].text, is_backbone, found[0][1])
        raise DataError(f"no tree is named '{name}'")

    def _read(self, definition: Definition) -> list[Constraint]:
        """PAUP's is a tree. MrBayes's is a list; or two, around a colon, if the rest float."""
        form, text = re.findall("[a-z]+", definition.form.lower()), definition.text

        def is_marked(word: str) -> bool:
            return any(is_short_for(own, word) for own in form)

        if text.lstrip().startswith("("):
            return self._of_tree(text, is_marked("backbone"), {})
        if not is_marked("partial"):
            group = self.group(self.taxsets.taxa(text))
            return [group._replace(is_forbidden=is_marked("negative"))]
        if not (sides := _PARTIAL.match(text)):
            raise DataError("PARTIAL needs two lists of taxa, with a colon between them")
        inside, outside = map(self.taxsets.taxa, sides.groups())
        if len(shared := np.intersect1d(inside, outside)):
            raise DataError(f"'{self.taxa[shared[0]]}' is on both sides")
        return [self.group(inside, outside)]

    def _of_tree(self, text: str, is_backbone: bool, table: dict[str, str]) -> list[Constraint]:
        """Taxa that the tree lacks float in a backbone, and otherwise join its root."""

        def taxa_of(word: str) -> np.ndarray:
            name = table.get(unquote(word))
            return self.taxsets.taxa(word if name is None else quote(name, "'"))

        tokens = [word for found in _NODE.findall(text) if (word := "".join(found).strip())]
        groups, listed = self.groups_of_tree(tokens, taxa_of)
        return [self.group(group, listed if is_backbone else None) for group in groups]
