"""The protobuf messages of UShER's mutation-annotated tree, by their published field numbers.

Here a mutation is plain bytes within its branch. Few are distinct, so each is decoded just once.
"""

from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

_Field = descriptor_pb2.FieldDescriptorProto
_SCALARS = {"int": _Field.TYPE_INT32, "text": _Field.TYPE_STRING, "bytes": _Field.TYPE_BYTES}
# Each field's number, name and type. A type in brackets is repeated.
_MESSAGES: dict[str, list[tuple[int, str, str | list[str]]]] = {
    "Mutation": [
        (1, "position", "int"),  # from 1; below 0 if it is masked
        (2, "reference", "int"),  # bases are 0 to 3, for A, C, G and T
        (3, "old", "int"),
        (4, "new", ["int"]),
        (5, "chromosome", "text"),
    ],
    "Branch": [(1, "mutations", ["bytes"])],
    "Condensed": [(1, "leaf", "text"), (2, "samples", ["text"])],
    "Clades": [(1, "names", ["bytes"])],  # a node's, in each nomenclature
    "File": [
        (1, "newick", "bytes"),
        (2, "branches", ["Branch"]),  # by node, in preorder
        (3, "condensed", ["Condensed"]),  # leaves that stand for several equal samples
        (4, "clades", ["bytes"]),  # Clades, by node likewise; or none
        # Our own, which other readers pass over: the whole reference, with N where it is masked.
        (1000, "genome", "bytes"),
    ],
}


def _classes() -> dict[str, Any]:
    schema = descriptor_pb2.FileDescriptorProto(name="usher.proto", syntax="proto3")
    for message_name, fields in _MESSAGES.items():
        message = schema.message_type.add(name=message_name)
        for number, name, kind in fields:
            label = _Field.LABEL_REPEATED if isinstance(kind, list) else _Field.LABEL_OPTIONAL
            kind = kind[0] if isinstance(kind, list) else kind
            field = message.field.add(name=name, number=number, label=label)
            if kind in _SCALARS:
                field.type = _SCALARS[kind]
            else:
                field.type, field.type_name = _Field.TYPE_MESSAGE, f".{kind}"
    pool = descriptor_pool.DescriptorPool()
    pool.Add(schema)
    return {
        name: message_factory.GetMessageClass(pool.FindMessageTypeByName(name))
        for name in _MESSAGES
    }


_CLASSES = _classes()
Mutation, Clades, File = _CLASSES["Mutation"], _CLASSES["Clades"], _CLASSES["File"]
