"""GraphML, for Cytoscape and Gephi."""

import re
from collections.abc import Iterator

import numpy as np

from parstools.errors import DataError
from parstools.model.edges import Edges


def write(edges: Edges, in_all: np.ndarray | None = None) -> Iterator[bytes]:
    import io

    import networkx as nx

    for name in edges.names:
        if re.search("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", name):
            raise DataError(f"XML cannot hold the name {name!r}; use --to edges")
    graph = nx.Graph() if edges.limit is None else nx.Graph(max=edges.limit)
    graph.add_nodes_from(edges.names)
    for at, (one, other) in enumerate(zip(edges.first.tolist(), edges.second.tolist())):
        marks = {} if in_all is None else {"in_all": bool(in_all[at])}
        length = float(edges.lengths[at])
        graph.add_edge(edges.names[one], edges.names[other], weight=length, **marks)
    text = io.BytesIO()
    nx.write_graphml_xml(graph, text, named_key_ids=True)
    yield text.getvalue()
