"""Sample names: what makes a list of them valid, and how two lists are matched."""

from collections.abc import Callable, Sequence

import numpy as np

from parstools.errors import DataError
from parstools.model.alignment import offsets_of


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


class NameIndex:
    """Finds names in a list. Spaces match underscores where only one name can be meant."""

    def __init__(self, names: Sequence[str]) -> None:
        self.exact = {name: index for index, name in enumerate(names)}
        self.loose: dict[str, int] = {}
        self._table: list[str] = []
        self._found = np.empty(0, np.int32)

    def find(self, name: str) -> int:
        """The name's index, or -1."""
        if name in self.exact:
            return self.exact[name]
        if not self.loose:
            for known, index in self.exact.items():
                key = known.replace(" ", "_")
                self.loose[key] = -1 if key in self.loose else index
        return self.loose.get(name.replace(" ", "_"), -1)

    def require(self, name: str, option: str) -> int:
        if (index := self.find(name)) < 0:
            raise DataError(f"no sample is called '{name}'; check {option}")
        return index

    def find_all(self, table: list[str]) -> np.ndarray:
        """`find` for each name. The trees of a stream share one growing table, looked up once."""
        known = self._found if table is self._table else self._found[:0]
        if len(known) < len(table):
            known = np.append(known, [self.find(name) for name in table[len(known) :]])
        self._table, self._found = table, known.astype(np.int32, copy=False)
        return self._found


def packed(spellings: Sequence[str]) -> tuple[bytes, np.ndarray]:
    """For the writing kernels: the texts end to end, and where each starts."""
    encoded = [spelling.encode() for spelling in spellings]
    return b"".join(encoded), offsets_of(np.fromiter(map(len, encoded), int, len(encoded)))
