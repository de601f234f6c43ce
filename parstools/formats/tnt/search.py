"""TNT's outgroup, constraints (force, constrain) and implied weights (piwe)."""

import re
from collections.abc import Callable
from functools import partial

import numpy as np

from parstools.errors import DataError
from parstools.formats.alignments.declarations import Unhonoured
from parstools.formats.scripts.search import Defined, Script, Terms, concavity_of
from parstools.formats.tnt.lists import GROUP, Numbering
from parstools.formats.tnt.text import Command
from parstools.model.analysis import Constraint

_SEARCHES = ("mult", "xmult", "ienum", "bbreak", "sectsch", "ratchet", "drift", "resample")
_DEFAULT_CONCAVITY = "3"
_WORD = re.compile(GROUP + r"|[][()]|[^][()\s,]+")
_MARKS = ("+", "-", "=", "/")


class TntScript(Script):
    COMMANDS = ("outgroup", "force", "constrain", "piwe", "xpiwe")

    def __init__(self, numbering: Numbering, taxa: list[str], note: Callable[[str], None]) -> None:
        super().__init__(taxa, note)
        self.numbering = numbering
        self.forced: Defined | None = None  # each force replaces the last
        self.enforcing_place = ""  # empty while constraints are off
        self.concavity: float | None = None

    def obey(self, command: Command) -> None:
        """Commands about other things are passed over."""
        name, text = command.name, command.text().strip()
        is_search = len(name) > 1 and any(search.startswith(name) for search in _SEARCHES)
        if name == "outgroup" and text:
            self._set_outgroup(text, command)
        elif name == "force" and text == "!":
            self.forced = None
        elif name == "force" and text.strip("*"):
            self.forced = Defined(command.line, command.place, partial(self._read, command))
            self.definitions.append(self.forced)
        elif name == "constrain" and text:
            self.enforcing_place = "" if text == "-" else command.place
        elif name == "piwe":
            self._set_weighting(text, command.place)
        elif name == "xpiwe" and text.startswith(("=", "(")):
            problem = "extended implied weights (xpiwe) cannot be honoured"
            raise Unhonoured(problem, command.place, "remove that command")
        elif is_search and not text.startswith(":"):  # with a colon, it is only set up
            self.search(command.line)

    def _set_outgroup(self, text: str, command: Command) -> None:
        if text[0] in "[/":
            self.note(f"the outgroup on line {command.line} is a higher taxon, and is not applied")
            return
        self.is_outgroup[:] = False
        for word in _WORD.findall(text.removeprefix("=")):
            self.is_outgroup[self.numbering.members(word, command.place)] = True

    def _set_weighting(self, text: str, place: str) -> None:
        if text == "-":
            self.concavity = None
        elif found := re.fullmatch(r"(?:=|(?=[\d.]))\s*(\S*)", text):
            self.concavity = concavity_of(found[1] or _DEFAULT_CONCAVITY, "piwe", place)
        elif re.match(r"[=(\[\d]", text):
            problem = "this form of implied weights (piwe) cannot be honoured"
            raise Unhonoured(problem, place, "write it as piwe=3")

    def terms(self) -> Terms:
        if not self.enforcing_place:
            return Terms((), False, self.concavity)
        if not self.forced:
            problem = "no constraint is defined"
            raise Unhonoured(problem, self.enforcing_place, "add a force, or remove that command")
        return Terms((self.forced,), False, self.concavity)

    def _read(self, command: Command) -> list[Constraint]:
        """Groups in square brackets, and trees. A mark holds for all that follow it."""
        taxa_of = partial(self.numbering.members, place=command.place)
        constraints: list[Constraint] = []
        item: list[str] = []
        mark, depth = "+", 0
        for word in _WORD.findall(command.text()):
            if not item and word in _MARKS:
                mark = word
                continue
            item.append(word)
            depth += (word in ("[", "(")) - (word in ("]", ")"))
            if depth > 0:
                continue
            if (item[0], word) == ("[", "]") and mark != "/":
                group = self._of_list(item[1:-1], taxa_of)
                constraints.append(group._replace(is_forbidden=mark == "-"))
            elif item[0] == "(" and mark != "-":
                constraints += self._of_tree(item, taxa_of, is_skeleton=mark == "/")
            else:
                shown = " ".join(item if len(item) == 1 else [mark, item[0]])
                raise DataError(f"'{shown}' cannot be honoured, but only +[a b], -[a b] or a tree")
            item = []
        if item:
            raise DataError("a bracket is not closed")
        return constraints

    def _of_list(self, words: list[str], taxa_of: Callable[[str], np.ndarray]) -> Constraint:
        """Taxa in parentheses float."""
        inside, floating, floats = set[int](), set[int](), False
        for word in words:
            if word in ("(", ")"):
                floats = word == "("
            else:
                (floating if floats else inside).update(taxa_of(word).tolist())
        return self.group(sorted(inside - floating), set(range(len(self.taxa))) - floating)

    def _of_tree(
        self, words: list[str], taxa_of: Callable[[str], np.ndarray], is_skeleton: bool
    ) -> list[Constraint]:
        """Taxa that a skeleton lacks float; but not the outgroup, on which TNT roots all trees."""
        groups, listed = self.groups_of_tree(words, taxa_of)
        if not is_skeleton:
            return list(map(self.group, groups))
        root = int(self.is_outgroup.argmax())
        return [self.group(group, [root, *listed]) for group in [*groups, listed]]
