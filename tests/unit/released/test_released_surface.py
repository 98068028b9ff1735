"""What version 0.1.0 promised still holds. Its file is never edited: only add to the product."""

import json

import pytest

from tests.unit.released.surface import PARTS, SAMPLES

RELEASED = json.loads((SAMPLES / "surface-0.1.0.json").read_bytes())


def broken(released, now):
    """Facts that are gone, and demands that are new. A demand may be dropped."""
    gone = {fact for fact in released - now if " needs " not in fact}
    demands = {fact for fact in now - released if fact.partition(" needs ")[0] in released}
    return sorted(gone | demands)


@pytest.mark.parametrize("part", PARTS, ids=lambda part: part.__name__)
def test_nothing_released_is_removed_or_changed(part):
    assert broken(set(RELEASED[part.__name__]), set(part())) == []


@pytest.mark.parametrize(
    ("now", "faults"),
    [
        ({"f", "f takes a", "f needs a", "f takes b", "g", "g needs a"}, []),
        ({"f", "f takes a"}, []),
        ({"f", "f takes b", "f needs b"}, ["f needs b", "f takes a"]),
    ],
    ids=["additions", "an argument made optional", "an argument renamed"],
)
def test_only_a_change_that_breaks_a_caller_counts(now, faults):
    assert broken({"f", "f takes a", "f needs a"}, now) == faults
