"""The one way in which items are sorted into groups."""

from pyengine.grouping import grouped


def test_groups_gather_items_that_are_apart_and_keep_their_order():
    groups = grouped(["bb", "a", "aa", "c"], len)
    assert list(groups.items()) == [(2, ["bb", "aa"]), (1, ["a", "c"])]
    assert groups[3] == []
