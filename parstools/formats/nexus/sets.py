"""Lists and named sets of characters and of taxa, over all the blocks of a file."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import NamedTuple

import numpy as np

from parstools.errors import DataError
from parstools.formats.alignments.sites import NamedSets, parse_sites, union
from parstools.formats.nexus.text import Command, linked_title
from parstools.formats.quoting import QUOTED, unquote
from parstools.model.names import fold

# PAUP's own sets, which depend on the data.
DATA_SETS = ("uninf", "uninformative", "constant", "gapped", "missambig")
_QUOTED = QUOTED.decode()
_DEFINITION = re.compile(
    rf"\s*+(\*?)\s*+({_QUOTED}|[^\s=(]*+)((?:\((?:{_QUOTED}|[^)])*+\)|[^=(])*+)=?(.*)", re.S
)
_GROUP = re.compile(rf"({_QUOTED}|(?<![^\s,])[^\s,:']++)\s*+:|{_QUOTED}")
_NAMES_DATA_SET = re.compile("|".join(DATA_SETS), re.IGNORECASE)
_DEEPEST_SET = 50


class Scope(NamedTuple):
    """One block's place among the joined sites. Its commands number them from its own start."""

    title: str
    first: int
    width: int

    @property
    def sites(self) -> slice:
        return slice(self.first, self.first + self.width)


class Definition(NamedTuple):
    """As in WTSET * name (VECTOR CHARACTERS = title) = text."""

    name: str
    text: str
    is_starred: bool
    is_vector: bool
    linked_title: str
    place: str
    form: str  # what stands between the name and the '='

    @classmethod
    def of(cls, command: Command) -> "Definition":
        # A set that cannot be read is an error only once it is used.
        found = _DEFINITION.match(command.body.decode(errors="replace"))
        assert found
        star, name, form, text = found.groups()
        is_vector, title = False, ""
        if form := form.strip():
            is_vector = "vector" in re.findall(r"\w+", re.sub(_QUOTED, "", form.lower()))
            title = linked_title(form.removesuffix(")").encode(), "characters")
        return cls(unquote(name), text, bool(star), is_vector, title, command.place, form)


def _vector(text: str, count: int) -> np.ndarray:
    words = text.replace(",", " ").split()
    values = words if len(words) == count else list("".join(words))
    if len(values) != count:
        raise DataError(f"the VECTOR has {len(values)} values, and needs {count}")
    return np.array(values)


def _marked(text: str, count: int) -> np.ndarray:
    marks = _vector(text, count)
    if set(marks) - {"0", "1"}:
        raise DataError("the VECTOR of a set may hold only 0 and 1")
    return np.flatnonzero(marks == "1")


class _Nesting:
    """Stops a set that is defined by itself."""

    depth = 0

    @contextmanager
    def within(self, name: str) -> Iterator[None]:
        if self.depth >= _DEEPEST_SET:
            raise DataError(f"the set '{name}' is defined by itself, or too indirectly")
        self.depth += 1
        try:
            yield
        finally:
            self.depth -= 1


class CharacterSets:
    """All sites are 0-based, among the joined sites."""

    def __init__(self, site_names: dict[Scope, list[str] | None]) -> None:
        self.scopes = list(site_names)
        self.by_data: Callable[[str], np.ndarray] | None = None  # gives one of the DATA_SETS
        self._site_names = site_names
        self._defined: dict[str, dict[Scope, Definition]] = {}
        self._known: dict[tuple[str, Scope], np.ndarray] = {}
        self._nesting = _Nesting()

    def define(self, definition: Definition, scope: Scope) -> None:
        key = fold(definition.name)
        self._defined.setdefault(key, {})[scope] = definition
        self._known.pop((key, scope), None)
        if _NAMES_DATA_SET.search(definition.text):
            with suppress(DataError):  # now, since the taxa or the ordering may yet change
                self._members(key, scope)

    def sites(self, text: str, scope: Scope, is_vector: bool = False) -> np.ndarray:
        if is_vector:
            return scope.first + _marked(text, scope.width)
        find_set = partial(self._find, scope=scope)
        return parse_sites(text, scope.width, self._site_names[scope], find_set, offset=scope.first)

    def groups(self, text: str, scope: Scope, is_vector: bool) -> Iterator[tuple[str, np.ndarray]]:
        """Each value with its sites, from text such as '2: 1-3, 5: 4'."""
        if is_vector:
            values = _vector(text, scope.width)
            for value in dict.fromkeys(values.tolist()):
                yield unquote(value), scope.first + np.flatnonzero(values == value)
            return
        heads = [found for found in _GROUP.finditer(text) if found[1]]
        if text[: heads[0].start() if heads else None].strip():
            raise DataError("expected a value, a colon and its sites, as in '2: 1-5'")
        is_left = np.zeros(self.scopes[-1].sites.stop, bool)
        is_left[scope.sites] = True
        for head, end in zip(heads, [head.start() for head in heads[1:]] + [len(text)]):
            listed = text[head.end() : end].strip(" \t\n,")
            is_remainder = listed.lower() == "remainder"
            sites = np.flatnonzero(is_left) if is_remainder else self.sites(listed, scope)
            is_left[sites] = False
            yield unquote(head[1]), sites

    def _find(self, name: str, scope: Scope) -> np.ndarray | None:
        """A block's own set comes first, then its characters' names, then the sets of others."""
        key = fold(name)
        owners = self._defined.get(key, {})
        if scope in owners:
            return self._members(key, scope)
        is_known = owners or key in DATA_SETS
        if not is_known or key in map(fold, self._site_names[scope] or ()):
            return None
        if owners:
            return self._in_all_blocks(key)
        if not self.by_data:
            return None
        sites = self.by_data(key)
        return sites[(scope.first <= sites) & (sites < scope.sites.stop)]

    def _members(self, key: str, scope: Scope) -> np.ndarray:
        if (key, scope) not in self._known:
            definition = self._defined[key][scope]
            with self._nesting.within(definition.name):
                self._known[key, scope] = self.sites(definition.text, scope, definition.is_vector)
        return self._known[key, scope]

    def _in_all_blocks(self, key: str) -> np.ndarray:
        return union([self._members(key, scope) for scope in self._defined[key]])

    def named(self) -> NamedSets:
        """Joined blocks by their titles, and each CHARSET. Sets of one name are united."""

        def charset(key: str, first: Definition) -> np.ndarray:
            try:
                return self._in_all_blocks(key)
            except DataError as error:
                raise DataError(f"CHARSET {first.name}: {error}", first.place) from None

        sets: dict[str, Callable[[], np.ndarray]] = {}
        for scope in self.scopes if len(self.scopes) > 1 else []:
            if fold(scope.title) not in self._defined:
                sets[scope.title] = partial(np.arange, scope.first, scope.sites.stop)
        for key, definitions in self._defined.items():
            first = next(iter(definitions.values()))
            sets[first.name] = partial(charset, key, first)
        return NamedSets(sets)


class TaxonSets:
    """Taxa are 0-based, in the order of `names`."""

    def __init__(self, names: list[str]) -> None:
        self.names = names
        self._defined: dict[str, Definition] = {}
        self._known: dict[str, np.ndarray] = {}
        self._nesting = _Nesting()

    def define(self, definition: Definition) -> None:
        self._defined[fold(definition.name)] = definition
        self._known.pop(fold(definition.name), None)

    def taxa(self, text: str, is_vector: bool = False) -> np.ndarray:
        if is_vector:
            return _marked(text, len(self.names))
        return parse_sites(text, len(self.names), self.names, self._find, noun="taxon")

    def _find(self, name: str) -> np.ndarray | None:
        key = fold(name)
        if key not in self._known and (definition := self._defined.get(key)):
            with self._nesting.within(name):
                self._known[key] = self.taxa(definition.text, definition.is_vector)
        return self._known.get(key)
