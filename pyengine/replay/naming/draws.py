"""Gives each draw of a pass its object, its name and its ids."""

import functools
import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace

from pyengine.capture.location import CodeLocation
from pyengine.replay.naming.facts import Facts, Ids
from pyengine.replay.naming.owners import Owner

_COPY_NUMBER = re.compile(r"(?<=[^\W\d_])[\s_.#:-]*\(?\d+\)?$")
_ID_BYTES = 4


def named(
    bare: Sequence[Facts], names: Sequence[str], owners: Sequence[Owner], pass_name: str
) -> list[Facts]:
    """Returns the facts with all their names. In `bare`, a draw's name is its label, or empty.

    `names` are a scene's own, and `owners` are a page's. Either may be empty.
    """
    labels = list(names) or [each.name for each in bare]
    owners = _with_sources_of_copies(bare, owners) if owners else [Owner()] * len(bare)
    objects = [owner.description or label for owner, label in zip(owners, labels, strict=True)]
    turns: dict[Hashable, int] = {}
    stems, families, places = [], [], []
    for each, owner, text in zip(bare, owners, objects, strict=True):
        turn = turns.setdefault(each.pipeline_key, len(turns))
        stems.append(text if owner.kind and not owner.name else stem_of(text))
        own = stem_of(owner.name) or owner.kind or stems[-1] or f"{pass_name}/{turn}"
        families.append("/".join([own, *map(stem_of, owner.parents)]))
        places.append(owner.place or families[-1])
    pipelines: dict[Hashable, str] = {}
    for each, place in zip(bare, places, strict=True):
        pipelines[each.pipeline_key] = min(place, pipelines.get(each.pipeline_key, place))
    # The parts of one object may have a pipeline each.
    pipeline_ids = dict(zip(pipelines, _ids("pipeline", list(pipelines.values())), strict=True))
    shown, labelled = (_distinct(bare, texts, keep=bool(names)) for texts in (objects, labels))
    namesakes = {**Counter(stems), **Counter(objects)}
    return [
        each._replace(
            name=shown[at],
            object=objects[at],
            stem=stems[at],
            owner=owners[at],
            ids=Ids(own, make_id("family", families[at]), pipeline_ids[each.pipeline_key]),
            labelled=labelled[at],
            namesakes=(namesakes[objects[at]], namesakes[stems[at]]),
        )
        for at, (each, own) in enumerate(zip(bare, _ids("draw", places), strict=True))
    ]


@functools.lru_cache(4096)
def make_id(*parts: str) -> str:
    """Returns a short id that depends on these texts alone."""
    text = "\0".join(parts).encode(errors="replace")
    return hashlib.blake2s(text, digest_size=_ID_BYTES).hexdigest()


def _ids(kind: str, keys: Sequence[str]) -> list[str]:
    seen: Counter[str] = Counter()
    ids = []
    for key in keys:
        seen[key] += 1
        ids.append(make_id(kind, key, str(seen[key])))
    return ids


@functools.lru_cache(4096)
def stem_of(name: str) -> str:
    """Returns a name without the number that tells one copy from the next."""
    return _COPY_NUMBER.sub("", name)


def _distinct(bare: Sequence[Facts], texts: Sequence[str], *, keep: bool) -> list[str]:
    counts = Counter(texts)
    return [
        f"{text} ({each.word} {at})"
        if text and counts[text] > 1 and not keep
        else text or f"{each.word} {at}"
        for at, (each, text) in enumerate(zip(bare, texts, strict=True))
    ]


def _with_sources_of_copies(bare: Sequence[Facts], owners: Sequence[Owner]) -> list[Owner]:
    """Returns the owners, with a line for the copies that have none.

    The probe takes no stack for the last of very many copies. They get the others' one line.
    """
    keys = [
        (each.geometry_key, stem_of(owner.name), owner.kind, owner.parents)
        for each, owner in zip(bare, owners, strict=True)
    ]
    lines: defaultdict[Hashable, set[CodeLocation | None]] = defaultdict(set)
    for key, owner in zip(keys, owners, strict=True):
        if owner.stacks:
            lines[key].add(owner.source)
    sole = {key: own.pop() for key, own in lines.items() if len(own) == 1}
    return [
        owner if owner.stacks else replace(owner, source=sole.get(key))
        for key, owner in zip(keys, owners, strict=True)
    ]
