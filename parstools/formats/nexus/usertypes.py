"""USERTYPE: a step matrix, or a tree of states."""

import re
from collections.abc import Callable

import numpy as np

from parstools.formats.alignments.declarations import Unhonoured
from parstools.formats.nexus.sets import Definition
from parstools.formats.scripts.costs import UNNAMED, CostTable, along_tree
from parstools.kernels.text.numbers import from_text

_NO_CHANGE = (".", "-")
_FORBIDDEN = ("i", "inf")


def read(definition: Definition, spell: Callable[[str], str]) -> CostTable:
    """`spell` turns a symbol of the file into the usual one."""
    if "cstree" in definition.form.lower():
        return _state_tree(definition, spell)
    name, place = definition.name, definition.place
    size, *words = definition.text.split() or [""]
    count = int(size) if re.fullmatch("[0-9]{1,4}", size) else 0
    symbols, values = "".join(words[: -(count**2)]), words[-(count**2) :]
    if not count or len(symbols) != count:
        problem = f"the step matrix '{name}' needs its size, as many symbols, and a square of costs"
        raise Unhonoured(problem, place)
    costs = np.zeros((count, count))
    for at, word in enumerate(values):
        old, new = divmod(at, count)
        if old != new or word not in _NO_CHANGE:
            cost = np.inf if word.lower() in _FORBIDDEN else from_text(word.encode())
            if cost is None:
                raise Unhonoured(f"the step matrix '{name}' has '{word}' for a cost", place)
            costs[old, new] = cost
    return CostTable(name, tuple(map(spell, symbols)), costs, place)


def _state_tree(definition: Definition, spell: Callable[[str], str]) -> CostTable:
    """As in ((2,3)1)0. A fork with no symbol is a state that no taxon has."""
    states: list[str] = []
    links: list[tuple[int, int]] = []
    open_groups: list[list[int]] = [[]]
    for token in re.findall(r"\(|\)[^(),]?|[^(),]", "".join(definition.text.split())):
        if token == "(":
            open_groups.append([])
            continue
        if token[0] == ")" and len(open_groups) > 1:
            links += [(len(states), child) for child in open_groups.pop()]
            token = token[1:]
        open_groups[-1].append(len(states))
        states.append(spell(token) if token else UNNAMED)
    if len(open_groups) > 1 or len(open_groups[0]) != 1:
        problem = f"the brackets of '{definition.name}' do not make one tree of states"
        raise Unhonoured(problem, definition.place)
    return along_tree(definition.name, states, links, definition.place)
