"""Lasting ids and changes over many random days, against their definitions in sets."""

import random
from collections import Counter

import pytest

from parstools.methods.clusters.changes import changes
from parstools.methods.clusters.ids import succeed
from parstools.model.partition import History, Partition


def number_of(cluster_id):
    return int(cluster_id.rpartition("_")[2])


def days(has_text_ids):
    """Each day's earlier ids, partition and succession."""
    rng, earlier = random.Random(6), History({}, 0, has_text_ids)
    for _ in range(400):
        names = sorted(rng.sample("abcdefghijkl", rng.randint(1, 12)))
        labels = [earlier.ids.get(n) if rng.random() < 0.8 else rng.randint(1, 3) for n in names]
        partition = Partition.from_labels(names, labels).ranked()
        succession = succeed(partition, earlier)
        yield earlier.ids, partition, succession
        ids = {name: succession.ids[cluster] for name, cluster in zip(names, partition.clusters)}
        earlier = History(ids, succession.last_id, has_text_ids)


@pytest.mark.parametrize("has_text_ids", [False, True])
def test_ids(has_text_ids):
    highest = 0
    for earlier, partition, succession in days(has_text_ids):
        groups, sizes = partition.members(), Counter(earlier.values())
        for group, found in zip(groups, succession.ids):
            offered = [
                old
                for old in {earlier[name] for name in group if name in earlier}
                if max(groups, key=lambda part: sum(earlier.get(n) == old for n in part)) is group
                and not (old.startswith("singleton") and len(group) > 1)
            ]
            if offered:
                least = max(map(sizes.get, offered)) if has_text_ids else 2
                strong = [old for old in offered if sizes[old] >= least]
                assert found == min(strong or offered, key=number_of)
            else:
                highest += 1
                stem = "cluster_" if len(group) > 1 else "singleton_"
                assert found == f"{stem * has_text_ids}{highest}"
        assert len(set(succession.ids)) == len(groups) and succession.last_id == highest


@pytest.mark.parametrize("has_text_ids", [False, True])
def test_changes(has_text_ids):
    seen = set()
    for earlier, partition, succession in days(has_text_ids):
        now = dict(zip(succession.ids, map(set, partition.members())))
        then = {old: {name for name in earlier if earlier[name] == old} for old in earlier.values()}
        present = set(partition.names)
        expected = {old: "gone" for old in then if not then[old] & present}
        for new, group in now.items():
            origins = [old for old in then if then[old] & group]
            events = {
                "merged": len(origins) > 1,
                "split": any(then[old] & present - group for old in origins),
                "new": new not in then,
                "grew": group - then.get(new, group),
                "shrank": group != then.get(new),
            }
            if any(events.values()):
                expected[new] = next(filter(events.get, events))
        found = changes(partition, succession)
        assert sorted((each.cluster, each.event) for each in found) == sorted(expected.items())
        assert sorted(n for each in found for n in each.added) == sorted(present - set(earlier))
        assert sorted(n for each in found for n in each.removed) == sorted(set(earlier) - present)
        for each in found:
            assert each.size == len(now.get(each.cluster, ()))
            assert each.previous_size == len(then.get(each.cluster, ()))
            assert set(each.added) <= now.get(each.cluster, set())
            assert {earlier[name] for name in each.removed} <= set(each.previous_clusters)
        seen.update(expected.values())
    assert len(seen) == 6
