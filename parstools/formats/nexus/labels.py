"""The names of characters and of their states: CHARLABELS, STATELABELS and CHARSTATELABELS."""

import re
from collections.abc import Callable, Iterator

from parstools.formats.nexus.text import Command
from parstools.formats.quoting import QUOTED, unquote

LABEL_COMMANDS = ("charlabels", "statelabels", "charstatelabels")
_WORD = re.compile(QUOTED.decode() + r"|[,/]|[^\s,/]+")
_WORD_WITH_SLASHES = re.compile(QUOTED.decode() + r"|,|[^\s,]+")
_WORD_WITH_COMMAS = re.compile(QUOTED.decode() + r"|\S+")
_NUMBER = re.compile(r"[0-9]{1,18}")


class Labels:
    """By 0-based site of one block. A lone underscore stands for no label."""

    def __init__(self, width: int) -> None:
        self.width = width
        self.sites: dict[int, str] = {}
        self.states: dict[int, list[str]] = {}  # in the order of the block's SYMBOLS

    def read(self, command: Command, note: Callable[[str], None]) -> None:
        text = command.body.decode(errors="replace")
        if text.encode() != command.body:
            what = f"{command.name.upper()} on line {command.line} is not UTF-8 text"
            note(f"{what}, so some labels lose letters; save the file as UTF-8 to keep them")
        if command.name == "charlabels":
            for site, word in zip(range(self.width), _WORD_WITH_COMMAS.findall(text)):
                self._name_site(site, [word])
        elif command.name == "statelabels":
            for site, words in self._entries(_WORD_WITH_SLASHES.findall(text)):
                self.states[site] = list(map(_label, words))
        else:
            for site, words in self._entries(_WORD.findall(text)):
                slash = words.index("/") if "/" in words else len(words)
                self._name_site(site, words[:slash])
                self.states[site] = list(map(_label, _rejoined(words[slash + 1 :])))

    def _name_site(self, site: int, words: list[str]) -> None:
        if (name := " ".join(map(unquote, words))).strip("_ "):
            self.sites[site] = name

    def _entries(self, words: list[str]) -> Iterator[tuple[int, list[str]]]:
        """Each site, with the words between its number and the next comma."""
        entry: list[str] = []
        for word in [*words, ","]:
            if word != ",":
                entry.append(word)
                continue
            if entry and _NUMBER.fullmatch(entry[0]) and 1 <= int(entry[0]) <= self.width:
                yield int(entry[0]) - 1, entry[1:]
            entry = []


def _label(word: str) -> str:
    return label if (label := unquote(word)).strip("_ ") else ""


def _rejoined(words: list[str]) -> list[str]:
    """Among the states, a slash is part of a label, as in and/or."""
    labels: list[str] = []
    for previous, word in zip(["", *words], words):
        if labels and "/" in (previous, word):
            labels[-1] += word
        else:
            labels.append(word)
    return labels
