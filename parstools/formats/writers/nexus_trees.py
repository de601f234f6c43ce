"""Trees in NEXUS: a TAXA block, and a TREES block."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from parstools.formats.quoting import quote
from parstools.formats.trees import newick
from parstools.formats.writers.names import nexus_taxa
from parstools.model.names import packed
from parstools.model.tree import NONE, Tree


def write(trees: Iterable[Tree]) -> Iterator[bytes]:
    """The trees share one list of names. They are held, since their taxa must be listed first."""
    trees = list(trees)
    names = trees[0].names
    is_taxon, is_label = np.zeros((2, len(names) + 1), bool)  # the last entry serves the index -1
    for tree in trees:
        is_taxon[tree.samples] = True
        is_label[NONE if tree.labels is None else tree.labels] = True
    taxa, labels = np.flatnonzero(is_taxon[:-1]), np.flatnonzero(is_label[:-1])
    words = nexus_taxa([names[taxon] for taxon in taxa.tolist()])
    lines = ["#NEXUS\n", "BEGIN TAXA;", f"  DIMENSIONS NTAX={len(words)};", "  TAXLABELS"]
    lines += ["    " + "\n    ".join(words), "  ;", "END;\n", "BEGIN TREES;"]
    # ape takes TRANSLATE to mean that every tree has every taxon.
    if all(len(tree.leaves) == len(words) for tree in trees):
        keys = [str(number) for number in range(1, len(words) + 1)]
        lines += ["  TRANSLATE", ",\n".join(map("    {} {}".format, keys, words)), "  ;"]
        words = keys
    yield "\n".join([*lines, ""]).encode()

    # A name may be spelled in two ways: by its key on a leaf, and in full on an inner node.
    texts = [names[label] for label in labels.tolist()]
    words += [quote(text, "'") if newick.NEEDS_QUOTES.search(text) else text for text in texts]
    as_leaf, as_label = np.full((2, len(names) + 1), NONE)
    as_leaf[taxa], as_label[labels] = np.arange(len(taxa)), len(taxa) + np.arange(len(labels))
    spellings, offsets = packed(words)
    for number, tree in enumerate(trees, 1):
        own_labels = None if tree.labels is None else as_label[tree.labels]
        keyed = replace(tree, samples=as_leaf[tree.samples], labels=own_labels, names=words)
        text = newick.line(keyed, spellings, offsets, marks_root=True)
        yield b"  TREE tree_%d = %s" % (number, text)
    yield b"END;\n"
