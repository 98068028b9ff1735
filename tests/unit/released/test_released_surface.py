"""What the released manual shows still holds. Its file changes only at a release."""

import json

import pytest

from tests.unit.released.manual import shown_in_manual
from tests.unit.released.surface import PARTS, SAMPLES

RELEASED = json.loads((SAMPLES / "surface.json").read_bytes())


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


def test_only_names_that_the_manual_shows_are_promised():
    shown = ["gpulens.Why.findings", "gpulens.why", "gpulens.why takes seconds"]
    hidden = ["gpulens.Why.unheard_of", "gpulens.Why.unheard_of.draw", "gpulens.why takes unheard"]
    assert shown_in_manual("gpulens_names", {*shown, *hidden}) == shown
