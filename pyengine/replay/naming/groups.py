"""Names several draws together, and never after one object if they are of more."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TypeVar

from pyengine.capture.identity import Identity
from pyengine.replay.naming.draws import make_id
from pyengine.replay.naming.facts import Facts

T = TypeVar("T")

_MOST_LISTED = 2


def group_name(facts: Sequence[Facts], draws: Sequence[int]) -> str:
    """Returns a name for these draws together, such as "Tree (1,322 draws)"."""
    own = [facts[draw] for draw in draws]
    first = own[0]
    if len(own) == 1:
        return first.name
    count = f"{len(own):,} {'draws' if first.word == 'draw' else 'dispatches'}"
    if objects := _objects(own):
        return f"{objects} ({count})"
    if _sole(each.pipeline_key for each in own) is None:
        return count
    alike = _sole(each.geometry_key for each in own) is not None
    return f"{first.name} and {len(own) - 1:,} {'like it' if alike else 'with its pipeline'}"


def identity_of(facts: Sequence[Facts], draws: Sequence[int]) -> Identity:
    """Returns what these draws of a pass have in common.

    No draws stand for the whole pass, which has a line if all of its draws have the same one.
    """
    own = [facts[draw] for draw in draws]
    if not own:
        return Identity(source=_sole(each.owner.source for each in facts))
    shared_id = next(filter(None, map(_sole, zip(*(each.ids for each in own), strict=True))), None)
    objects, first = _objects(own), own[0]
    namesakes = dict(zip((first.object, first.stem), first.namesakes, strict=True))
    # A description has a line's number in it, which the next edit changes.
    described = first.owner.kind and not first.owner.name
    by_name = objects and not described and namesakes.get(objects) == len(own)
    return Identity(
        shared_id or make_id(*sorted({each.ids.family for each in own})),
        objects,
        _sole(each.owner.material for each in own) or None,
        _sole(each.owner.source for each in own),
        objects if by_name else shared_id,
    )


def _objects(own: Sequence[Facts]) -> str | None:
    """Lists the objects, most triangles first. None for a mixture of objects and pipelines."""
    if sole := _sole(each.object for each in own) or _sole(each.stem for each in own):
        return sole
    if not all(each.stem for each in own) or _sole(each.pipeline_key for each in own) is None:
        return None
    triangles: Counter[str] = Counter()
    for each in own:
        triangles[each.stem] += each.triangles or 0
    stems = [stem for stem, _ in triangles.most_common()]
    if len(stems) > _MOST_LISTED + 1:
        stems[_MOST_LISTED:] = [f"{len(stems) - _MOST_LISTED:,} more"]
    return f"{', '.join(stems[:-1])} and {stems[-1]}"


def _sole(values: Iterable[T]) -> T | None:
    distinct = set(values)
    return distinct.pop() if len(distinct) == 1 else None
