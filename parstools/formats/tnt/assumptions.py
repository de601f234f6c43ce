"""Weights, exclusions, ordering and inactive taxa in TNT: ccode, xinact and taxcode."""

import re

import numpy as np

from parstools.formats.alignments.blocks import Assumed, JoinedBlocks
from parstools.formats.alignments.declarations import Unhonoured
from parstools.formats.tnt.costs import StepCosts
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


def check_harmless(command: Command) -> None:
    """For a command that sets nothing that is honoured."""
    name, place = command.name, command.place
    if name in ("procedure", "run"):
        problem = f"'{name}' runs the commands of another file, which is not read"
        raise Unhonoured(problem, place, "put them here in its place")
    if name == "blocks":
        if re.search(r"[=&]\s*\w", command.text()):
            problem = "a choice of blocks (blocks) cannot be honoured"
            raise Unhonoured(problem, place, "remove that command")
    elif name != "tread" and not command.is_harmless:
        shown = name or command.text().strip()[:20]
        problem = f"the command {shown!r} is unknown, and might change the characters"
        raise Unhonoured(problem, place, "mend its spelling, or remove it")


class Assumptions:
    """The state that the commands after an xread change."""

    COMMANDS = ("ccode", "xinact", "taxcode", "ancstates", "agroup", *StepCosts.COMMANDS)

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
        self.costs = StepCosts(characters)
        self._costs_lines: dict[int, int] = {}  # by site
        self._ancestor_place = ""

    def obey(self, command: Command) -> None:
        if command.name == "ccode":
            self._set_codes(command)
        elif command.name == "xinact":
            alignment = self.data.preview(self._in_force())
            self.codes["active"][variation.uninformative_sites(alignment)] = False
        elif command.name in StepCosts.COMMANDS:
            sites = self.costs.obey(command)
            self._costs_lines |= dict.fromkeys(sites, command.line)
            if command.name == "cstree":
                self.codes["sankoff"][sites] = True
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
        ordered, costs = self.codes["ordered"].copy(), np.full(self.data.width, None)
        for site, own in self.costs.by_site.items():
            if weights[site] and self.codes["sankoff"][site]:
                ordered[site], costs[site] = False, own
        by_site = costs.tolist() if self.costs.by_site and costs.any() else None
        return Assumed(weights, ordered, self.gap_is_state, ~self.is_active_taxon, by_site)

    def outcome(self) -> Assumed:
        assumed = self._in_force()
        for site, line in self._costs_lines.items():
            if assumed.weights[site] and not self.codes["sankoff"][site]:
                what = f"the costs on line {line} are not applied to character {site}"
                self.data.builder.note(f"{what}; 'ccode ( {site};' would make them count")
                break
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
