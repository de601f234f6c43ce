"""TNT's lists of characters and of taxa, and the groups that xgroup and agroup name."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from parstools.errors import DataError
from parstools.formats.alignments.declarations import Unhonoured
from parstools.formats.alignments.sites import NamedSets
from parstools.formats.tnt.text import Command, without_taxonomy
from parstools.model.names import NameIndex, fold

GROUP = r"\{[^{}]*\}"
_RANGE = re.compile(r"([0-9]{0,18})(\.?)([0-9]{0,18})")
_WORD = re.compile(GROUP + r"|\S+")
# A test such as "len 0 <10" is passed over whole, since it looks like a change to group 10.
_TEST = r"\b(?i:len|homo|score|min|max|links|complex)\s*\d*\s*[=<>]+\s*\d+"
_CHANGE = re.compile(_TEST + r"|([=<>])\s*([0-9]{1,9})\s*(?:\(([^()]*)\))?")


@dataclass
class _Group:
    name: str
    members: np.ndarray = field(default_factory=lambda: np.arange(0))
    error: DataError | None = None  # raised only if the group is used

    def sound_members(self) -> np.ndarray:
        if self.error:
            raise self.error
        return self.members


class Numbering:
    """Characters or taxa, which TNT numbers from 0."""

    def __init__(self, noun: str, count: int, names: list[str]) -> None:
        self.noun = noun
        self.count = count
        self.names = NameIndex(names, fold)
        self._groups: dict[int, _Group] = {}

    def members(self, word: str, place: str) -> np.ndarray:
        """Those of 3, of 3.7, of '.', of a name, or of {group}."""
        if re.fullmatch(GROUP, word):
            wanted = fold(word[1:-1].strip())
            for number, group in self._groups.items():
                if wanted in (str(number), fold(group.name)):
                    return group.sound_members()
            raise Unhonoured(f"no group is named '{word}'", place)
        if span := _RANGE.fullmatch(word):
            start, dot, stop = span.groups()
            first = int(start or 0)
            last = int(stop or self.count - 1) if dot else first
            if not first <= last < self.count or (stop and not dot):
                problem = (
                    f"there is no {self.noun} '{word}', as they run from 0 to {self.count - 1}"
                )
                raise Unhonoured(problem, place)
            return np.arange(first, last + 1)
        for name in (word, without_taxonomy(word)):
            if (found := self.names.find(name)) >= 0:
                return np.array([found])
        raise Unhonoured(f"no {self.noun} is named '{word}'", place)

    def define_groups(self, command: Command) -> None:
        """'=0 (name) 1 2' defines group 0, '>0 3' adds to it, and '<0 1' takes from it."""
        text = command.text()
        changes = [found for found in _CHANGE.finditer(text) if found[1]]
        for change, end in zip(changes, [each.start() for each in changes[1:]] + [len(text)]):
            operator, number, name = change[1], int(change[2]), (change[3] or "").strip()
            old = self._groups.get(number, _Group(f"group{number}"))
            new = _Group(name or old.name, error=None if operator == "=" else old.error)
            is_member = np.zeros(self.count, bool)
            is_member[old.members] = operator != "="
            try:
                for word in _WORD.findall(text, change.end(), end):
                    is_member[self.members(word, command.place)] = operator != "<"
            except Unhonoured as error:
                new.error = error
            new.members = np.flatnonzero(is_member)
            self._groups[number] = new

    def named_groups(self) -> NamedSets:
        sets: dict[str, Callable[[], np.ndarray]] = {
            group.name: group.sound_members for group in self._groups.values()
        }
        return NamedSets(sets)
