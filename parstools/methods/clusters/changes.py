"""What has become of each cluster since an earlier run."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from parstools.methods.clusters.ids import Succession
from parstools.model.partition import Partition, split_id

Event = Literal["merged", "split", "new", "gone", "grew", "shrank"]


class Change(NamedTuple):
    cluster: str
    event: Event  # the first that applies
    size: int
    previous_size: int  # under this id
    previous_clusters: list[str]
    added: list[str]  # members that had no id
    removed: list[str]  # samples that have left the collection


def changes(partition: Partition, succession: Succession) -> list[Change]:
    """One for each cluster that changed, in order of id.

    An id that lives on in another cluster has none of its own. So each sample that comes or
    leaves is in just one change; one that leaves is in that of its cluster's heir.
    """
    earlier_sizes, splits = succession.earlier_sizes, _splits(succession)
    found: list[Change] = []
    removed: dict[int, list[str]] = {}
    for old, names in _departures(partition, succession).items():
        if old in succession.heirs:
            removed.setdefault(succession.heirs[old], []).extend(names)
        else:
            found.append(Change(old, "gone", 0, earlier_sizes[old], [old], [], names))
    newcomers, sizes = partition.members(succession.is_newcomer), partition.sizes.tolist()
    for cluster, (new, origins) in enumerate(zip(succession.ids, succession.origins)):
        event: Event
        if len(origins) > 1:
            event = "merged"
        elif origins and origins[0] in splits:
            event = "split"
        elif new not in earlier_sizes:
            event = "new"
        elif newcomers[cluster]:
            event = "grew"
        elif cluster in removed:
            event = "shrank"
        else:
            continue
        added, left = newcomers[cluster], sorted(removed.get(cluster, []))
        found.append(Change(new, event, sizes[cluster], earlier_sizes[new], origins, added, left))
    return sorted(found, key=lambda change: split_id(change.cluster))


def in_words(succession: Succession) -> Iterator[str]:
    """Each split and each merge."""
    splits = _splits(succession)
    for old in sorted(splits, key=split_id):
        yield f"cluster {old} split into {_series(sorted(splits[old], key=split_id))}"
    merges = {new: olds for new, olds in zip(succession.ids, succession.origins) if len(olds) > 1}
    for new in sorted(merges, key=split_id):
        whole = splits.keys().isdisjoint(merges[new])
        yield f"{'' if whole else 'parts of '}clusters {_series(merges[new])} merged into {new}"


def _series(ids: list[str]) -> str:
    return f"{', '.join(ids[:-1])} and {ids[-1]}"


def _splits(succession: Succession) -> dict[str, list[str]]:
    """Each earlier id whose members now have several, with those."""
    ids, heirs = succession.ids, succession.heirs
    parts: dict[str, list[str]] = {}
    for cluster, origins in enumerate(succession.origins):
        for old in origins:
            if heirs[old] != cluster:
                parts.setdefault(old, [ids[heirs[old]]]).append(ids[cluster])
    return parts


def _departures(partition: Partition, succession: Succession) -> dict[str, list[str]]:
    """By earlier id: its members that are absent now."""
    earlier = succession.earlier.ids
    departures: dict[str, list[str]] = {}
    for name in sorted(earlier.keys() - partition.names):
        departures.setdefault(earlier[name], []).append(name)
    return departures
