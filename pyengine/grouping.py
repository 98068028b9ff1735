"""Sorts items into groups that share a key, wherever they are in their sequence."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")
Key = TypeVar("Key")


def grouped(items: Iterable[T], key: Callable[[T], Key]) -> defaultdict[Key, list[T]]:
    """Returns the items of each key. Keys and items keep their order, and other keys have none."""
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups
