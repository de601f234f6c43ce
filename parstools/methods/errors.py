"""What the methods refuse, where the remedy is an option. Each command adds its own advice."""

from parstools.errors import DataError


class UnsuitableModel(DataError):
    """A model of substitution does not fit this kind of data, or saturates on it."""


class WeightedCharacters(DataError):
    """Distances count every difference once, but the characters are weighted or ordered."""


class NoSites(DataError):
    """Every site is excluded."""


class IncompleteSamples(DataError):
    """Some samples' missing data would give wrong clusters."""


class NothingCalled(DataError):
    """No sample has a called site."""


class NoBranchLengths(DataError):
    """A tree has none."""


class AbsentBranchLength(DataError):
    """A tree has lengths on only some of its branches."""


class InfiniteBranch(DataError):
    """A tree has groups with no distance between them, where all distances are needed."""


class BeyondLimit(DataError):
    """A threshold lies above the distances that a tree knows."""


class UnlinkedGroups(DataError):
    """A tree has more groups with no distance between them than there are to be clusters."""

    def __init__(self, message: str, place: str | None, groups: int, is_limited: bool) -> None:
        super().__init__(message, place)
        self.groups = groups
        self.is_limited = is_limited  # whether the distances were cut off at a limit


class SamplesNotInTree(DataError):
    """An alignment has samples that a tree lacks."""


class InnerNodeWithoutSample(DataError):
    """A tree is to be scored under its own labels, and one is absent or names no leaf."""


class BeyondPlacement(DataError):
    """The characters are of a kind that the sparse engine cannot score."""


class ProofOutOfReach(DataError):
    """Branch and bound would take too long."""


class NoInnerBranches(DataError):
    """No gene tree gives a character."""


class FractionalWeights(DataError):
    """A matrix cannot repeat a column a fraction of a time."""


class UnreadableSupports(DataError):
    """Inner labels are absent, or are no support values."""


class AmbiguousSupport(DataError):
    """A least support of 1 may be 1% or 100%."""


class TooManyTaxa(DataError):
    """For a job that lists all trees, or all splits."""


class NamedLength(DataError):
    """A branch length is a name, where a number is needed."""


class EqualNames(DataError):
    """Renaming gives two samples one name."""

    def __init__(self, first: str, second: str, name: str, place: str | None) -> None:
        super().__init__(f"'{first}' and '{second}' would both be called '{name}'", place)
