"""What a format cannot hold. The command, which knows the other formats, adds the advice."""

from parstools.errors import DataError


class Unwritable(DataError):
    """The format cannot hold these data."""


class UnwritableName(Unwritable):
    """Or just a sample's name."""


class MixedKinds(Unwritable):
    """It holds one kind of data, and these are of several."""


class UnwritableStates(Unwritable):
    """It has too few symbols for a site's states, or for their order."""


class MixedGaps(Unwritable):
    """It gives gaps one meaning, and they are a state at only some sites."""
