"""Random trees as nested lists, and their splits by definition."""

from harness import tree_of


def random_nest(rng, names, polytomies=0.0, unary=0.0):
    parts = list(names)
    while len(parts) > 1:
        rng.shuffle(parts)
        size = 3 if rng.random() < polytomies else 2
        joined, parts = parts[:size], parts[size:]
        parts.append([joined] if rng.random() < unary else joined)
    return parts[0]


def text_of(nest):
    return nest if isinstance(nest, str) else "(" + ",".join(map(text_of, nest)) + ")"


def random_newick(rng, names, polytomies=0.0, unary=0.0):
    return text_of(random_nest(rng, names, polytomies, unary)) + ";\n"


def similar_newicks(rng, names, count, polytomies=0.0, unary=0.0):
    """Copies of one tree, each with a few leaves exchanged."""
    shape = random_newick(rng, ["{}"] * len(names), polytomies, unary)
    texts = []
    for _ in range(count):
        order = list(names)
        for _ in range(rng.randrange(3)):
            one, other = rng.randrange(len(order)), rng.randrange(len(order))
            order[one], order[other] = order[other], order[one]
        texts.append(shape.format(*order))
    return texts


def clades_by_node(tree):
    clades = []
    for node, children in enumerate(tree.children()):
        below = [clades[child] for child in children] or [[tree.label(node)]]
        clades.append(frozenset().union(*below))
    return clades


def clades(text):
    *found, everyone = clades_by_node(tree_of(text))
    return {clade for clade in found if 1 < len(clade) < len(everyone)}


def labelled_splits(text):
    """Each inner split, as the set of its two sides, with the labels that its edges carry."""
    tree = tree_of(text)
    *found, everyone = clades_by_node(tree)
    labels = {}
    for node, clade in enumerate(found):
        if 1 < len(clade) < len(everyone) - 1:
            labels.setdefault(frozenset([clade, everyone - clade]), set()).add(tree.label(node))
    return labels


def splits(text):
    return set(labelled_splits(text))
