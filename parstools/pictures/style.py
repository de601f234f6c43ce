"""What all pictures share: the colours of samples, and how names and numbers are shown."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

# Paul Tol's "muted" scheme, made for colour-blind readers, with its most distinct colours first.
PALETTE = "#332288 #CC6677 #88CCEE #117733 #DDCC77 #882255 #44AA99 #999933 #AA4499".split()  # noqa: SIM905
OTHER, UNKNOWN, PLAIN = "#BBBBBB", "#FFFFFF", "#CFE0EE"
INK, FAINT, CUT = "#222222", "#666666", "#D55E00"
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")


class Colours:
    """A colour for each value of a column. Past the palette's end, the rarest values share grey."""

    def __init__(self, title: str, names: Sequence[str], values: Sequence[str | None]) -> None:
        self.title = title
        self.value_of = dict(zip(names, values))
        counts = Counter(value for value in values if value is not None)
        ranked = sorted(sorted(counts, key=_naturally), key=counts.__getitem__, reverse=True)
        self._colours = dict(zip(sorted(ranked[: len(PALETTE)], key=_naturally), PALETTE))
        self.legend = list(self._colours.items())
        if rest := ranked[len(PALETTE) :]:
            self.legend.append((f"{len(rest)} others" if rest[1:] else rest[0], OTHER))
        if None in values:
            self.legend.append(("no value", UNKNOWN))

    def of(self, name: str) -> str:
        value = self.value_of[name]
        return UNKNOWN if value is None else self._colours.get(value, OTHER)


def _naturally(text: str) -> list[tuple[int, str]]:
    """A key that puts 'ward 2' before 'ward 10'."""
    return [(len(part) if part.isdigit() else 0, part) for part in re.split(r"(\d+)", text)]


@dataclass
class Style:
    """The choices that apply to every kind of picture."""

    colours: Colours | None
    most_names: float  # a picture of more samples is an overview, without names
    note: Callable[[str], None]

    def shows_names(self, count: int) -> bool:
        if 0 < self.most_names < count:
            self.note(f"the {count} names are left out, to fit a page; --names writes them")
        return count <= self.most_names


def printable(text: str) -> str:
    """Control characters would break XML and terminals, so they are spelled out."""
    return _UNPRINTABLE.sub(lambda found: repr(found[0])[1:-1], text)


def short(number: float) -> str:
    """Whole numbers in full, and others to three or more digits."""
    return f"{number:.0f}" if 1000 <= abs(number) < 1e15 else f"{number + 0.0:.3g}"


def round_steps(low: float, high: float, most: int, whole: bool = False) -> list[float]:
    """Up to about `most` multiples of 1, 2 or 5 times a power of ten, for a scale."""
    least = (high - low) / most
    if not least > 1e-300:
        return [low]
    power = 10.0 ** math.floor(math.log10(least))
    step = max(next(n * power for n in (1, 2, 5, 10, 20) if n * power >= least), int(whole))
    return [n * step for n in range(math.ceil(low / step), math.floor(high / step + 1e-9) + 1)]
