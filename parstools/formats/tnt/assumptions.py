"""Weights, exclusions, ordering and inactive taxa in TNT: ccode, xinact and taxcode."""

import re

import numpy as np

from parstools.formats.alignments.blocks import Assumed, JoinedBlocks
from parstools.formats.alignments.declarations import Unhonoured
from parstools.formats.tnt.lists import GROUP, Numbering
from parstools.formats.tnt.text import Command
from parstools.kernels.text.numbers import from_text
from parstools.model import variation

_CODE = re.compile(GROUP + r"|[/=]\s*[\d.]*|\d*\.\d*|\d+|[A-Za-z]\w*|\S")
_SIGN_OR_WORD = re.compile(GROUP + r"|[+-]|[\d.]++(?![^\s+-])|\S+")
# In ccode, what each mark sets, and to what.
_SWITCHES = {
    **{"+": ("ordered", True), "-": ("ordered", False)},
    **{"[": ("active", True), "]": ("active", False)},
    **{"(": ("sankoff", True), ")": ("sankoff", False)},
}
# What each of these commands sets, and the text that makes it change a length.
_UNHONOURED = {
    "costs": ("step costs", "="),
    "cstree": ("character state trees", "="),
    "smatrix": ("step matrices", r"\+"),
    "piwe": ("implied weights", r"\A\s*[=(\d]"),
    "xpiwe": ("implied weights", r"\A\s*[=(]"),
    "blocks": ("a choice of blocks", r"[=&]\s*\w"),
}
_NOT_APPLIED = {"outgroup": "outgroup", "force": "constraint"}


def refuse_or_note(command: Command, noted: dict[str, int]) -> None:
    """For a command that sets nothing that is honoured. `noted` gains what to say, and its line."""
    name, place = command.name, command.place
    if name in ("procedure", "run"):
        problem = f"'{name}' runs the commands of another file, which is not read"
        raise Unhonoured(problem, place, "put them here in its place")
    if name in _UNHONOURED:
        what, pattern = _UNHONOURED[name]
        if re.search(pattern, command.text()):
            raise Unhonoured(f"{what} ({name}) cannot be honoured", place, "remove that command")
    elif name in _NOT_APPLIED:
        if command.body.strip():
            noted.setdefault(_NOT_APPLIED[name], command.line)
    elif name not in ("constrain", "tread") and not command.is_harmless:
        shown = name or command.text().strip()[:20]
        problem = f"the command {shown!r} is unknown, and might change the characters"
        raise Unhonoured(problem, place, "mend its spelling, or remove it")


class Assumptions:
    """The state that the commands after an xread change."""

    COMMANDS = ("ccode", "xinact", "taxcode", "ancstates", "agroup")

    def __init__(self, data: JoinedBlocks, characters: Numbering, gap_is_state: np.ndarray) -> None:
        self.data = data
        self.characters = characters
        self.taxa = Numbering("taxon", data.height, data.rows.names)
        self.gap_is_state = gap_is_state
        self.codes = {
            "weight": np.ones(data.width),
            "active": np.ones(data.width, bool),
            "ordered": np.zeros(data.width, bool),
            "sankoff": np.zeros(data.width, bool),
        }
        self.has_ancestor = np.zeros(data.width, bool)
        self.is_active_taxon = np.ones(data.height, bool)
        self._sankoff_place = self._ancestor_place = ""

    def obey(self, command: Command) -> None:
        if command.name == "ccode":
            self._set_codes(command)
        elif command.name == "xinact":
            alignment = self.data.preview(self._in_force())
            self.codes["active"][variation.uninformative_sites(alignment)] = False
        elif command.name == "agroup":
            self.taxa.define_groups(command)
        elif command.name == "taxcode":
            _switch(self.is_active_taxon, self.taxa, command)
        elif command.name == "ancstates":
            _switch(self.has_ancestor, self.characters, command)
            self._ancestor_place = command.place

    def _set_codes(self, command: Command) -> None:
        """Marks hold for all the characters that follow them, until a '*'."""
        settings: dict[str, float] = {}
        for word in _CODE.findall(command.text()):
            if word in _SWITCHES:
                settings.update([_SWITCHES[word]])
                if word == "(":
                    self._sankoff_place = command.place
            elif word == "*":
                settings = {}
            elif word[0] == "/" and (weight := from_text(word[1:].strip().encode())) is not None:
                settings["weight"] = min(weight, np.finfo(float).max)
            elif word[0].isalnum() or word[0] in ".{":
                sites = self.characters.members(word, command.place)
                for key, value in settings.items():
                    self.codes[key][sites] = value
            elif not re.fullmatch(r"=\s*0", word):
                problem = f"'{word}' in ccode cannot be honoured"
                raise Unhonoured(problem, command.place, "remove it from that command")

    def _in_force(self) -> Assumed:
        weights = self.codes["weight"] * self.codes["active"]
        return Assumed(weights, self.codes["ordered"], self.gap_is_state, ~self.is_active_taxon)

    def outcome(self) -> Assumed:
        assumed = self._in_force()
        if assumed.weights[self.codes["sankoff"]].any():
            problem = "Sankoff characters cannot be honoured"
            raise Unhonoured(problem, self._sankoff_place, "change each '(' in that ccode to ')'")
        if assumed.weights[self.has_ancestor].any():
            problem = "ancestral states (ancstates) cannot be honoured"
            raise Unhonoured(problem, self._ancestor_place, "remove that command")
        return assumed


def _switch(flags: np.ndarray, numbering: Numbering, command: Command) -> None:
    """A '+' turns on those listed after it, and a '-' turns them off."""
    if not command.body.strip(b" \t\n!*=/"):  # it only shows or saves them
        return
    is_on = True
    for word in _SIGN_OR_WORD.findall(command.text()):
        if word in ("+", "-"):
            is_on = word == "+"
        else:
            flags[numbering.members(word, command.place)] = is_on
