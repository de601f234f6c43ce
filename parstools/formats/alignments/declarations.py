"""What a file says about its sequences, beyond their symbols."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from parstools.errors import DataError
from parstools.model.alphabet import Kind
from parstools.model.analysis import Analysis, StepMatrix, sites_by_matrix

# What two files must agree in, and how a message names that.
_COMPARED = {
    "kind": "kinds of data",
    "states": "SYMBOLS",
    "site_names": "names for their sites",
    "weights": "weights or exclusions",
    "ordered": "ordered characters",
    "gap_is_state": "meanings of a gap",
    "analysis": "outgroups, constraints or implied weights",
}
_ASSUMED = ("weights", "ordered", "gap_is_state")


class Unhonoured(DataError):
    """An assumption that would change a length, and that we cannot apply.

    The remedy is always about that one assumption, so that the file's others stay in force.
    """

    def __init__(
        self, problem: str, place: str, remedy: str = "mend or remove that command"
    ) -> None:
        super().__init__(f"{problem}; {remedy}", place)


@dataclass
class Declarations:
    """None means "not said", and agrees with anything; but for assumptions it is the default."""

    kind: Kind | None = None
    states: str | None = None  # the symbols of the states, in their order
    site_names: list[str] | None = None
    weights: np.ndarray | None = None
    ordered: np.ndarray | None = None
    gap_is_state: bool | None = None
    molecular: np.ndarray | None = None
    state_labels: dict[int, dict[str, str]] = field(default_factory=dict)  # by site and symbol
    charsets: Mapping[str, np.ndarray] | None = None
    synonyms: dict[str, str] = field(default_factory=dict)
    step_matrices: list[StepMatrix | None] | None = None
    analysis: Analysis | None = None

    def join(self, other: "Declarations", own_file: str, other_file: str) -> None:
        """Take in those of a later file. Of two lists of states, one may go on from the other."""

        def disagreement(what: str) -> DataError:
            problem = f"this file and {own_file} have different {what}"
            return DataError(f"{problem}; make them agree", other_file)

        for key, what in _COMPARED.items():
            own, theirs = getattr(self, key), getattr(other, key)
            if key not in _ASSUMED and (own is None or theirs is None):
                setattr(self, key, theirs if own is None else own)
            elif key == "states" and (own.startswith(theirs) or theirs.startswith(own)):
                self.states = max(own, theirs, key=len)
            elif not (own == theirs if key == "analysis" else np.array_equal(own, theirs)):
                raise disagreement(what)
        if self._costs_by_site() != other._costs_by_site():
            raise disagreement("step matrices")
        self.molecular = other.molecular if self.molecular is None else self.molecular
        self.charsets = other.charsets if self.charsets is None else self.charsets
        self.state_labels = other.state_labels | self.state_labels
        self.synonyms = other.synonyms | self.synonyms

    def _costs_by_site(self) -> list[object]:
        return [matrix and matrix.key for matrix in self.step_matrices or ()]

    def costed_states(self) -> set[str]:
        return {state for matrix in sites_by_matrix(self.step_matrices) for state in matrix.states}

    def labelled_states(self) -> set[str]:
        return {symbol for labels in self.state_labels.values() for symbol in labels}

    def labels_by_state(self, site_count: int, states: list[str]) -> list[list[str]] | None:
        if self.labelled_states().isdisjoint(states):
            return None
        by_site = (self.state_labels.get(site, {}) for site in range(site_count))
        return [[labels.get(state, "") for state in states] for labels in by_site]
