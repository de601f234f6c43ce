"""The names that a format can hold, and how NEXUS spells them."""

import re
from collections.abc import Sequence

from parstools.formats.quoting import quote_names
from parstools.formats.writers.errors import UnwritableName
from parstools.model.names import fold

# Blanks and NEXUS's punctuation; and what would start a FASTA record or a NEXUS file.
_NEXUS_UNSAFE = re.compile(r"""[\s\x00-\x1f()\[\]{}/\\,;:=*'"`+<>#\ufeff-]""")


def refuse(names: Sequence[str], unsafe: str, title: str) -> None:
    """Raise an error for the first name in which the pattern `unsafe` is found."""
    pattern = re.compile(unsafe)
    if name := next(filter(pattern.search, names), None):
        culprit = pattern.findall(name)[0]
        shown = "blank" if culprit == " " else repr(culprit)
        raise UnwritableName(f"{title} cannot hold the {shown} in the name '{name}'")


def nexus_words(texts: Sequence[str]) -> list[str]:
    """As in Newick, underscores are quoted only if some text needs quotes anyway."""
    if _NEXUS_UNSAFE.search("".join(texts)):
        return quote_names(texts, _NEXUS_UNSAFE)
    return list(texts)


def nexus_taxa(names: Sequence[str]) -> list[str]:
    refuse(names, r"[\n\r]", "NEXUS")
    if len(set(map(fold, names))) < len(names):
        first: dict[str, str] = {}
        other = next(name for name in names if first.setdefault(fold(name), name) != name)
        raise UnwritableName(f"NEXUS cannot tell '{first[fold(other)]}' from '{other}'")
    return nexus_words(names)
