"""TNT's step matrices: costs, smatrix and cstree."""

import re
from dataclasses import dataclass

import numpy as np

from parstools.formats.alignments.declarations import Unhonoured
from parstools.formats.scripts.costs import GAP, Costs, CostTable, along_tree
from parstools.formats.tnt.lists import GROUP, Numbering
from parstools.formats.tnt.text import Command
from parstools.model.names import fold

_STATES = r"(\[[0-9A-Z\s-]+\]|[0-9A-Z?-])"
_RULE = re.compile(rf"\s*{_STATES}\s*([/>])\s*{_STATES}\s*([0-9]{{1,15}}(?:\.[0-9]*)?)[\s,]*")
_DEFINITION = re.compile(r"=\s*([0-9]{1,9})\s*(?:\(([^()]*)\))?(.*)", re.S)
_USE = re.compile(r"\+\s*(\S+)(.*)", re.S)
_ANY = "?"
_BASE_OF = dict(zip("01234U", "ACGT-T"))
# In a drawing of a tree of states, the step in row and column that each line makes.
_LINES = {"-": (0, 1), "|": (1, 0), "\\": (1, 1), "/": (1, -1)}


@dataclass(frozen=True, eq=False)
class _Written:
    name: str
    text: str
    place: str


class _Rules(_Written):
    """Such as 0/1 2 for both ways, and [01]>? 3 for one. Any other change costs 1."""

    def table(self, kind: str, seen: frozenset[str]) -> CostTable:
        text = self.text.upper()
        if rest := _RULE.sub("", text).strip():
            problem = f"'{rest[:20]}' in the step matrix '{self.name}' is no cost such as 0/1 2"
            raise Unhonoured(problem, self.place)

        def members(word: str) -> set[str]:
            symbols = "".join(word.strip("[]").split())
            return {_BASE_OF.get(own, own) if kind == "dna" else own for own in symbols}

        rules = [
            (members(old), way, members(new), cost) for old, way, new, cost in _RULE.findall(text)
        ]
        named = {state for old, _, new, _ in rules for state in old | new} - {_ANY}
        states = sorted(named | seen, key=_gap_last)
        costs = np.ones((len(states), len(states)))
        for old, way, new, cost in rules:
            rows, columns = ([_ANY in own or each in own for each in states] for own in (old, new))
            costs[np.ix_(rows, columns)] = float(cost)
            if way == "/":
                costs[np.ix_(columns, rows)] = float(cost)
        np.fill_diagonal(costs, 0)
        return CostTable(self.name, tuple(states), costs, self.place)


def _gap_last(state: str) -> tuple[bool, str]:
    return state == GAP, state


class _Drawing(_Written):
    """States, joined by lines of - | \\ and /."""

    def table(self, kind: str, seen: frozenset[str]) -> CostTable:
        marks = {
            (row, column): mark
            for row, line in enumerate(self.text.upper().expandtabs().split("\n"))
            for column, mark in enumerate(line)
            if not mark.isspace()
        }
        spots = [spot for spot, mark in marks.items() if mark not in _LINES]
        number_at = {spot: number for number, spot in enumerate(spots)}
        links = []
        for (row, column), number in number_at.items():
            for line, (down, across) in _LINES.items():
                reach = 1
                while marks.get(end := (row + reach * down, column + reach * across)) == line:
                    reach += 1
                if reach > 1 and end in number_at:
                    links.append((number, number_at[end]))
        return along_tree(self.name, [marks[spot] for spot in spots], links, self.place)


class StepCosts:
    """Each character's costs, which count once ccode's '(' has made it a Sankoff character."""

    COMMANDS = ("costs", "smatrix", "cstree")

    def __init__(self, characters: Numbering) -> None:
        self.characters = characters
        self.by_site: dict[int, Costs] = {}
        self._defined: dict[str, _Rules] = {}  # by number, and by name

    def obey(self, command: Command) -> list[int]:
        """Returns the characters that it gives costs. Other forms only show them."""
        text, place = command.text(), command.place
        costs: Costs
        if command.name == "smatrix":
            if found := _DEFINITION.match(text.strip()):
                name = (found[2] or f"matrix{found[1]}").strip()
                self._defined[found[1]] = self._defined[fold(name)] = _Rules(name, found[3], place)
            if not (found := _USE.match(text.strip())):
                return []
            if (key := fold(found[1].strip("()"))) not in self._defined:
                raise Unhonoured(f"no smatrix is named '{found[1]}'", place)
            listed, costs = found[2], self._defined[key]
        elif "=" not in text:
            return []
        else:
            listed, _, rest = text.partition("=")
            name = f"{command.name}{command.line}"
            if command.name == "costs":
                costs = _Rules(name, rest, place)
            else:
                margin = command.column + len(listed) + 1
                margin = len(listed) - listed.rfind("\n") if "\n" in listed else margin
                costs = _Drawing(name, " " * margin + rest, place)
        words = re.findall(GROUP + r"|\S+", listed)
        sites = [site for word in words for site in self.characters.members(word, place).tolist()]
        for site in sites:
            self.by_site[site] = costs
        return sites
