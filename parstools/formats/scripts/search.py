"""The terms of a file's search: its outgroup, its constraints and its implied weights."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from parstools.errors import DataError
from parstools.formats.alignments.declarations import Unhonoured
from parstools.kernels.text.numbers import from_text
from parstools.model.analysis import Analysis, Constraint, contradiction
from parstools.model.names import NameIndex, fold


@dataclass(frozen=True, eq=False)
class Defined:
    """A command that defines constraints. It is read only if it is enforced."""

    line: int
    place: str
    read: Callable[[], list[Constraint]]


class Terms(NamedTuple):
    enforced: tuple[Defined, ...]
    is_converse: bool  # whether a tree must break the constraint, not keep it
    concavity: float | None


class Script:
    """A script may run many searches. Ours is its first; without one, its last settings hold."""

    def __init__(self, taxa: list[str], note: Callable[[str], None]) -> None:
        """`taxa` are in the order of their numbers."""
        self.taxa = taxa
        self.note = note
        self.is_outgroup = np.zeros(len(taxa), bool)
        self.definitions: list[Defined] = []
        self._first: tuple[int, Terms] | None = None  # a line, and the terms there
        self._first_outgroup = self.is_outgroup.copy()
        self._line_that_differs = 0

    def terms(self) -> Terms:
        """Those now in force."""
        raise NotImplementedError

    def search(self, line: int) -> None:
        if not self._first:
            self._first, self._first_outgroup = (line, self.terms()), self.is_outgroup.copy()
        elif not self._line_that_differs and self.terms() != self._first[1]:
            self._line_that_differs = line

    def outcome(self, samples: list[str]) -> Analysis:
        """For the taxa that are not deleted."""
        line, terms = self._first or (0, self.terms())
        if self._line_that_differs:
            self.note(
                f"followed the first search, on line {line}; that on line "
                f"{self._line_that_differs} has other constraints or implied weights"
            )
        elif idle := [each.line for each in self.definitions if each not in terms.enforced]:
            others = f", nor are {len(idle) - 1} more" if len(idle) > 1 else ""
            self.note(f"the constraint on line {idle[0]} is not enforced{others}")
        # An outgroup is often named only after the search, to root what it found.
        is_outgroup = self._first_outgroup if self._first_outgroup.any() else self.is_outgroup
        if not is_outgroup.any() and not terms.enforced:
            return Analysis(concavity=terms.concavity)
        index = NameIndex(samples, fold)
        names = {name: samples[at] for name in self.taxa if (at := index.find(name)) >= 0}
        outgroup = tuple(self.taxa[taxon] for taxon in np.flatnonzero(is_outgroup))
        analysis = Analysis(outgroup, concavity=terms.concavity).renamed(names)
        if outgroup and not analysis.outgroup:
            self.note("the outgroup is not applied, since it has none of the samples, or all")
        return analysis._replace(constraints=self._constraints(terms, names))

    def _constraints(self, terms: Terms, names: dict[str, str]) -> tuple[Constraint, ...]:
        kept: dict[object, Constraint] = {}  # a root of two groups gives one split twice
        for defined in terms.enforced:
            own = [each.renamed(names) for each in _read(defined)]
            if terms.is_converse:
                own = [_converse(own, defined.place)]
            for each in own:
                if each.is_forbidden and each.is_trivial:
                    raise Unhonoured("every tree has the group that this forbids", defined.place)
                if each.is_forbidden and len(each.inside) + len(each.outside) < len(names):
                    problem = "a forbidden group cannot be honoured if some taxa float"
                    raise Unhonoured(problem, defined.place, "put each taxon in it or outside it")
            kept |= {(each.sides, each.is_forbidden): each for each in own if not each.is_trivial}
            if fault := contradiction(list(kept.values())):
                raise Unhonoured(fault, defined.place, "enforce only one of them")
        if terms.enforced and not kept:
            line = terms.enforced[0].line
            self.note(f"the constraint on line {line} rules out no unrooted tree of these samples")
        return tuple(kept.values())

    def group(self, inside: Iterable[int], universe: Iterable[int] | None = None) -> Constraint:
        """These taxa against the rest of `universe`, which is all of them by default."""
        members = frozenset(self.taxa[taxon] for taxon in inside)
        others = self.taxa if universe is None else (self.taxa[taxon] for taxon in universe)
        return Constraint(members, frozenset(others) - members)

    def groups_of_tree(
        self, tokens: Sequence[str], taxa_of: Callable[[str], np.ndarray]
    ) -> tuple[list[list[int]], list[int]]:
        """The groups within a tree's outermost brackets, and all its taxa."""
        listed: list[int] = []
        starts: list[int] = []
        groups = []
        for at, token in enumerate(tokens):
            if not starts and (at or token != "("):
                raise DataError("its brackets do not make one tree")
            if token == "(":
                starts.append(len(listed))
            elif token == ")":
                groups.append(listed[starts.pop() :])
            else:
                listed += taxa_of(token).tolist()
        if starts or not listed:
            raise DataError("its brackets do not make one tree")
        if len(set(listed)) < len(listed):
            raise DataError(f"it has '{self.taxa[np.bincount(listed).argmax()]}' twice")
        if len(groups) == 1:
            raise DataError("its tree has no group, which takes brackets of its own, as in ((a,b))")
        return groups[:-1], listed


def _read(defined: Defined) -> list[Constraint]:
    try:
        return defined.read()
    except Unhonoured:
        raise
    except DataError as error:
        problem = str(error).partition("; ")[0]
        raise Unhonoured(f"in the constraint, {problem}", defined.place) from None


def _converse(constraints: list[Constraint], place: str) -> Constraint:
    """To break a tree is to lack any one of its splits, which the model cannot say of several."""
    splits = {each.sides: each for each in constraints if not each.is_trivial}
    if len(splits) > 1:
        problem = f"the converse of a constraint with {len(splits)} groups cannot be honoured"
        raise Unhonoured(problem, place, "search against one group at a time")
    return next(iter(splits.values()), constraints[0])._replace(is_forbidden=True)


def concavity_of(text: str, setting: str, place: str, added: int = 0) -> float:
    """K, from a number that is `added` less."""
    number = from_text(text.encode())
    if number is None or not 0 < number + added < np.inf:
        problem = f"{setting}={text} gives implied weights no constant K above 0"
        raise Unhonoured(problem, place, f"write a number above {-added}")
    return float(Decimal(repr(number)) + added)  # so that -0.9 + 1 is 0.1
