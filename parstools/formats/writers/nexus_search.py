"""An outgroup, constraints and implied weights, for PAUP; or for MrBayes, what PAUP cannot say."""

from collections.abc import Iterable, Iterator, Sequence

from parstools.formats.nexus.vocabulary import K_ABOVE_GK
from parstools.formats.writers import declarations
from parstools.model.alignment import Alignment
from parstools.model.analysis import Constraint


def blocks(alignment: Alignment) -> Iterator[tuple[str, list[str]]]:
    """Each block's name and commands. Taxa go by their numbers."""
    if not any(alignment.analysis):
        return
    outgroup, constraints, concavity = alignment.analysis
    number_of = {name: number for number, name in enumerate(alignment.names, 1)}

    def listed(names: Iterable[str]) -> str:
        return " ".join(map(str, sorted(map(number_of.__getitem__, names))))

    paup, mrbayes = [], []
    if outgroup:
        paup.append(f"OUTGROUP {listed(outgroup)} /ONLY")
    if concavity:
        paup.append(
            f"PSET GOLOBOFF=YES GK={declarations.number(round(concavity - K_ABOVE_GK, 12))}"
        )
    universes = {each.inside | each.outside for each in constraints}
    is_converse = any(each.is_forbidden for each in constraints)
    if len(universes) == 1 and (len(constraints) == 1 or not is_converse):
        form = "MONOPHYLY" if len(*universes) == len(alignment) else "BACKBONE"
        paup.append(f"CONSTRAINTS forced ({form}) = {_tree(constraints, number_of)}")
        converse = " CONVERSE=YES" * is_converse
        paup.append(f"DEFAULTS HSEARCH ENFORCE=YES CONSTRAINTS=forced{converse}")
    elif constraints:
        titles = [f"group{number + 1}" for number in range(len(constraints))]
        for title, (inside, outside, is_forbidden) in zip(titles, constraints):
            if len(inside) + len(outside) < len(alignment):
                mrbayes.append(f"CONSTRAINT {title} PARTIAL = {listed(inside)} : {listed(outside)}")
            else:
                form = "NEGATIVE" if is_forbidden else "HARD"
                mrbayes.append(f"CONSTRAINT {title} {form} = {listed(inside)}")
        mrbayes.append(f"PRSET TOPOLOGYPR=CONSTRAINTS({','.join(titles)})")
    yield "PAUP", paup
    yield "MRBAYES", mrbayes


def _tree(constraints: Sequence[Constraint], number_of: dict[str, int]) -> str:
    """Of compatible splits of the same samples, rooted on the first of those."""
    samples = sorted(constraints[0].inside | constraints[0].outside, key=number_of.__getitem__)
    clades = {each.outside if samples[0] in each.inside else each.inside for each in constraints}
    # Each subtree so far goes by its first sample, and is taken in by the least clade above it.
    subtrees = {name: str(number_of[name]) for name in samples}
    for clade in [*sorted(clades, key=len), frozenset(samples)]:
        heads = sorted(clade & subtrees.keys(), key=number_of.__getitem__)
        subtrees[heads[0]] = f"({','.join([subtrees.pop(head) for head in heads])})"
    return subtrees[samples[0]]
