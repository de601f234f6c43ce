"""The commands of blocks of assumptions. Any other may be a misspelling that changes a length."""

import re

from parstools.formats.nexus.text import SCRIPT_BLOCKS, Command
from parstools.formats.quoting import QUOTED

K_ABOVE_GK = 1  # PAUP's fit under implied weights is (GK + 1) / (e + GK + 1)
DEFINITIONS = ("charset", "wtset", "exset", "typeset", "ancstates")
SEARCHES = ("hsearch", "bandb", "alltrees", "bootstrap", "jackknife", "mcmc")
ANALYSES = (*SEARCHES, "pscores")
# An abbreviation means the first of these that it fits.
_OBEYED = (
    *("exclude", "include", "weights", "wts", "ctype", "assume", "pset", "delete", "reweight"),
    *ANALYSES,
    *DEFINITIONS,
    *("undelete", "restore", "taxset", "execute", "eliminate", "options", "defaults"),
    "usertype",
)
# These set the terms of a search, and change no character.
SEARCH_TERMS = ("outgroup", "ingroup", "constraints", "constraint", "loadconstr", "prset")
_HARMLESS_IN = {
    "NEXUS, Mesquite and MacClade": """
        begin title link blockid id ids dimensions format matrix taxlabels charlabels statelabels
        charstatelabels stateset changeset treeset charpartition taxpartition
        treepartition codonposset codeset geneticcode probmodelset ratesets rateset loci
        chargrouplabel taxagrouplabel realvalues integervalues scorepartition selection
    """,
    "PAUP": """
        agree automodel autopartition basefreq cd clearlog cleartrees clockchecker condense
        contree cstatus datetrees deroottrees describetrees dos dscores dset edit export filter
        fstatus gammaplot generatetrees gettrees help hompart lakecomp leave log lscores lset
        matrixrep mprsets nj pairdiff permute puzzle qage quartetpuzzle quit randtrees reconstruct
        revfilter roottrees saveassum savedist savetrees set showanc showcharparts showconstr
        showdist showmatrix showratesets showtaxparts showtrees showusertypes sorttrees
        stardecomp svdquartets time tonexus treedist treeinfo treewts tstatus upgma
    """,
    "MrBayes": """
        about acknowledgments calibrate charstat citations compareref comparetree databreaks
        disclaimer manual mcmcp pairs partition plot props propset report showbeagle
        showmcmctrees showmodel showmoves showparams showusertrees speciespartition ss ssp
        startvals sump sumss sumt taxastat unlink usertree version
    """,
}
HARMLESS = tuple(name for names in _HARMLESS_IN.values() for name in names.split())
_KNOWN = (*_OBEYED, *SEARCH_TERMS, *HARMLESS)
_BEFORE_OPTIONS = re.compile(rf"(?:{QUOTED.decode()}|[^/])*+")


def full_name(command: Command) -> str:
    """Scripts may shorten a command's name."""
    if command.name in _KNOWN or command.block not in SCRIPT_BLOCKS:
        return command.name
    known = _KNOWN if len(command.name) > 1 else HARMLESS
    return next((name for name in known if name.startswith(command.name)), command.name)


def is_short_for(word: str, whole: str, least: int = 1) -> bool:
    return len(word) >= least and whole.startswith(word)


def list_and_options(text: str) -> tuple[str, list[str]]:
    """The two parts of PAUP's 'a b / only'."""
    listed = _BEFORE_OPTIONS.match(text)
    assert listed
    return listed[0], re.sub(r"\s*=\s*", "=", text[listed.end() + 1 :].lower()).split()
