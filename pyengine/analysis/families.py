"""Passes that are steps of one thing, such as a bloom's, found by their names."""

import itertools
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from pyengine.analysis.stats import Stats
from pyengine.analysis.summary import Level, PassSummary

FEWEST_MEMBERS = 6
#: A pass with this share of the frame is worth a row, whatever its name.
_OWN_ROW_SHARE = 0.25
_ENGINE_PREFIX = re.compile(r"^(render|compute)Pipeline_")
_STEM = re.compile(r"[^\W\d_]+")


@dataclass(frozen=True)
class Family:
    """Passes whose names begin alike, and which a table shows as one row."""

    name: str
    members: list[PassSummary]
    level: Level

    @cached_property
    def stats(self) -> Stats | None:
        """Statistics of the members' costs in a frame, added up."""
        return self.level.together([member.name for member in self.members])

    @property
    def per_frame_ms(self) -> float:
        """The members' mean cost in a frame, added up."""
        return sum(member.per_frame_ms or 0 for member in self.members)

    @property
    def share(self) -> float | None:
        """The members' share of all the passes' cost. None if they have no time."""
        return sum(member.share or 0 for member in self.members) if self.stats else None


def _shared(names: list[str]) -> str:
    """The words that they all begin with."""
    words = zip(*(_STEM.findall(_ENGINE_PREFIX.sub("", name)) for name in names), strict=False)
    return " ".join(each[0] for each in itertools.takewhile(lambda w: len(set(w)) == 1, words))


def families(shares: Mapping[str, float]) -> list[tuple[str, list[str]]]:
    """Returns each family's name and its members' names, from each pass's share of the frame."""
    by_stem = defaultdict(list)
    for name in shares:
        if word := _STEM.match(_ENGINE_PREFIX.sub("", name)):
            by_stem[word[0]].append(name)
    found = []
    for alike in by_stem.values():
        members = [name for name in alike if shares[name] < _OWN_ROW_SHARE]
        # A word that every pass begins with, such as "pass", sets none of them apart.
        if len(members) >= FEWEST_MEMBERS and len(alike) < len(shares):
            found.append((_shared(members), members))
    return found


def folded(level: Level) -> Sequence[PassSummary | Family]:
    """Returns the passes in GPU order, with each family in the place of its first member."""
    by_name = {item.name: item for item in level.passes}
    family_of: dict[str, Family] = {}
    for name, members in families({name: item.share or 0 for name, item in by_name.items()}):
        family_of |= dict.fromkeys(members, Family(name, [by_name[m] for m in members], level))
    rows = (family_of.get(item.name, item) for item in level.passes)
    return list({id(row): row for row in rows}.values())
