"""The commands of a TNT file, and which of them matter."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from parstools.errors import DataError
from parstools.formats.signatures import NO_BREAK_SPACE
from parstools.formats.source import Source

_START = re.compile(rb"[\s;]*+([A-Za-z]*+)(?:\s*+'[^']*+')?")
# Each command that matters, with the fewest letters that it may be shortened to.
_SHORTEST = {
    **{"xread": 2, "nstates": 2, "ccode": 2, "cnames": 2, "procedure": 1, "costs": 3},
    **{"smatrix": 2, "ancstates": 3, "taxcode": 4, "piwe": 2, "xinact": 2, "xpiwe": 3},
    **{"tread": 2, "xgroup": 2, "agroup": 2, "outgroup": 1, "force": 2, "constrain": 4},
    **{"blocks": 3, "cstree": 3, "run": 3},
}
# These search, show or save, or set how that is done. The last are Hennig86's, NONA's and scripts.
_HARMLESS = """
    absincl alltrees apo background bbreak beep best bground blength break bsupport cdir change
    chkmoves chomo ckeep clbuffer cls collapse comcomp comments condense cscores dcomp drift echo
    edit export fillsank fit freqdifs help hold hybrid ienum incltax info keep length lintrees
    lmbox log lquote macfloat macreport macro macseed majority map matchtax minmax mono mult mxproc
    mxram naked nelsen pause pcrprune pfijo prunbsupp prunmajor prunnelsen pruntax prupdn qcollapse
    qnelsen quit quote randtrees ratchet rcompl rdir rebuild recons report reroot resample resols
    rfreqs rseed save scores screen sectsch shortread shpcomp silent slaveproc sort sprdiff subopt
    svtxt system tables tagset taxlabels taxname taxonomy tchoose tcomp tequal tfuse tgroup thanks
    timeout tnodes tplot tsave tshrink tsize ttags txtsize tzert unique unshared usminmax view
    vversion warn watch xcomp xmult zzz
    ambiguous batch bytes display hennig max mhennig mswap optcode steps sv tlist txascii xsteps
    yama aquickie bremer stats
"""
_HARMLESS_NAMES = _HARMLESS.split()
_HAVE_ENTRIES = ("cnames", "comments")  # each of which ends with a ';' of its own


class Command(NamedTuple):
    name: str  # in lower case, and in full if the command matters
    body: bytes  # after any title
    file: str
    line: int
    column: int  # of a cstree, whose body is a drawing: where that starts, from 0

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"

    def text(self) -> str:
        """For commands that hold no name to be kept."""
        return self.body.decode(errors="replace")

    @property
    def is_harmless(self) -> bool:
        return bool(self.name) and any(name.startswith(self.name) for name in _HARMLESS_NAMES)


def commands(source: Source) -> Iterator[Command]:
    """Those before 'proc /' or 'mrp'. Each entry of cnames comes as a command of that name."""
    text = b"".join(source.chunks()).rstrip(b"\x1a")  # DOS's end of file
    if NO_BREAK_SPACE[:1] in text:  # one byte is found much faster than two
        text = text.replace(NO_BREAK_SPACE, b" ")
    at, line, name = 0, 1, ""
    while (found := _START.match(text, at)) and (found[1] or found.end() < len(text)):
        word = found[1].decode().lower()
        if word or name not in _HAVE_ENTRIES:
            fits = (name for name, least in _SHORTEST.items() if least <= len(word))
            name = next((name for name in fits if name.startswith(word)), word)
        line += found[0].count(b"\n")
        end = text.find(b";", found.end())
        body = text[found.end() : end if end >= 0 else None]
        if name == "procedure" and body.strip() in (b"/", b"-"):
            return
        if name == "mrp":  # it swaps the matrix for another, to which the rest applies
            return
        if end < 0:
            raise DataError("the last command has no ';'; it may be cut short", source.place(line))
        margin = (
            text[text.rfind(b"\n", 0, found.end()) + 1 : found.end()] if name == "cstree" else b""
        )
        yield Command(name, body, source.name, line, len(margin.expandtabs()))
        line += body.count(b"\n")
        at = end + 1


def without_taxonomy(name: str) -> str:
    """What follows the '@' of a@Family_Genus classifies the taxon, and is no part of its name."""
    return name.partition("@")[0] or name
