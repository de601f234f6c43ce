"""The commands of blocks of assumptions. Any other may be a misspelling that changes a length."""

from parstools.formats.nexus.text import SCRIPT_BLOCKS, Command

DEFINITIONS = ("charset", "wtset", "exset", "typeset", "ancstates")
ANALYSES = ("hsearch", "bandb", "alltrees", "bootstrap", "jackknife", "pscores", "mcmc")
# An abbreviation means the first of these that it fits.
_OBEYED = (
    *("exclude", "include", "weights", "wts", "ctype", "assume", "pset", "delete", "reweight"),
    *ANALYSES,
    *DEFINITIONS,
    *("undelete", "restore", "taxset", "execute", "eliminate", "options", "defaults"),
)
# Each of these is noted, as what it sets.
NOT_APPLIED = {
    **dict.fromkeys(["outgroup", "ingroup"], "outgroup"),
    **dict.fromkeys(["constraints", "constraint", "loadconstr"], "constraint"),
}
_HARMLESS_IN = {
    "NEXUS, Mesquite and MacClade": """
        begin title link blockid id ids dimensions format matrix taxlabels charlabels statelabels
        charstatelabels usertype stateset changeset treeset charpartition taxpartition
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
        disclaimer manual mcmcp pairs partition plot props propset prset report showbeagle
        showmcmctrees showmodel showmoves showparams showusertrees speciespartition ss ssp
        startvals sump sumss sumt taxastat unlink usertree version
    """,
}
HARMLESS = tuple(name for names in _HARMLESS_IN.values() for name in names.split())
_KNOWN = (*_OBEYED, *NOT_APPLIED, *HARMLESS)


def full_name(command: Command) -> str:
    """Scripts may shorten a command's name."""
    if command.name in _KNOWN or command.block not in SCRIPT_BLOCKS:
        return command.name
    known = _KNOWN if len(command.name) > 1 else HARMLESS
    return next((name for name in known if name.startswith(command.name)), command.name)
