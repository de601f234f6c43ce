"""Sample names: what makes a list of them valid, and how two lists are matched."""

from collections.abc import Callable, Mapping, Sequence
from itertools import count, islice, repeat

import numpy as np

from parstools.errors import DataError, UnknownName
from parstools.model.arrays import offsets_of


def check_names(names: Sequence[str], place_of: Callable[[int], str]) -> None:
    """Refuse an empty or repeated name. `place_of` says where the name at an index was read."""
    distinct = set(names)
    if len(distinct) == len(names) and "" not in distinct:
        return
    first: dict[str, int] = {}
    for index, name in enumerate(names):
        if not name:
            raise DataError("a sample has no name; give it one", place_of(index))
        if first.setdefault(name, index) != index:
            raise DataError(
                f"the name '{name}' is repeated (first at {place_of(first[name])}); "
                "give each sample its own name",
                place_of(index),
            )


def underscored(name: str) -> str:
    """Programs write one name as a_b or as 'a b'."""
    return name.replace(" ", "_")


def fold(name: str) -> str:
    """The name as NEXUS compares it: case is ignored too."""
    return underscored(name).lower()


def free_name(name: str, taken: set[str]) -> str:
    """The name, with a number if need be. `taken` has folded names, and gains this one."""
    numbered = (name if number == 1 else f"{name}_{number}" for number in count(1))
    name = next(each for each in numbered if fold(each) not in taken)
    taken.add(fold(name))
    return name


class NameList:
    """Distinct names, numbered as they first come."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self._ids: dict[str, int] = {}

    def id_of(self, name: str) -> int:
        name_id = self._ids.setdefault(name, len(self.names))
        if name_id == len(self.names):
            self.names.append(name)
        return name_id

    def ids_of(self, names: Sequence[str]) -> np.ndarray:
        ids = self._ids
        found = np.array([ids.setdefault(name, len(ids)) for name in names], np.int32)
        self.names += reversed(list(islice(reversed(ids), len(ids) - len(self.names))))
        return found


class NameIndex:
    """Finds a name in a list: as it is spelled, or else by its `key`, if just one name has that."""

    ABSENT, AMBIGUOUS = -1, -2

    def __init__(
        self,
        names: Sequence[str],
        key: Callable[[str], str] = underscored,
        synonyms: Mapping[str, str] | None = None,
    ) -> None:
        self._synonyms = synonyms or {}
        self._names = names
        self._key = key
        self.exact = self._places(names)
        self._loose: dict[str, int] | None = None
        self._table: list[str] = []
        self._found = np.empty(0, np.int32)

    def _places(self, words: Sequence[str]) -> dict[str, int]:
        places = dict(zip(words, count()))
        if len(places) < len(words):
            places |= {word: self.AMBIGUOUS for at, word in enumerate(words) if places[word] != at}
        return places

    def look_up(self, name: str) -> int:
        """The name's index, or ABSENT, or AMBIGUOUS."""
        if name in self.exact:
            return self.exact[name]
        name = self._synonyms.get(name, name)
        if name in self.exact:
            return self.exact[name]
        if self._loose is None:
            self._loose = self._places(list(map(self._key, self._names)))
        return self._loose.get(self._key(name), self.ABSENT)

    def find(self, name: str) -> int:
        """The name's index, or -1."""
        return max(self.look_up(name), self.ABSENT)

    def require(self, name: str) -> int:
        if (index := self.find(name)) < 0:
            raise UnknownName(f"no sample is called '{name}'")
        return index

    def find_all(self, table: list[str]) -> np.ndarray:
        """`find` for each name. The trees of a stream share one growing table, looked up once."""
        known = self._found if table is self._table else self._found[:0]
        if len(known) < len(table):
            new = table[len(known) :]
            found = np.array(list(map(self.exact.get, new, repeat(self.ABSENT))))
            for at in np.flatnonzero(found < 0).tolist():
                found[at] = self.find(new[at])
            known = np.append(known, found)
        self._table, self._found = table, known.astype(np.int32, copy=False)
        return self._found


def packed(spellings: Sequence[str]) -> tuple[bytes, np.ndarray]:
    """For the writing kernels: the texts end to end, and where each starts."""
    encoded = [spelling.encode() for spelling in spellings]
    return b"".join(encoded), offsets_of(np.fromiter(map(len, encoded), int, len(encoded)))
