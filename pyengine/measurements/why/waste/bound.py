"""Which buffers and textures a pass's draws or dispatches have bound."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from pyengine.protocol import DescribeObject
from pyengine.replay.frame import Ref, Resource
from pyengine.replay.frozen import FrozenFrame
from pyengine.replay.outline import Outline


class ViewOf(NamedTuple):
    """What a view shows."""

    texture: Ref
    shape: Resource
    descriptor: dict[str, Any]
    #: Of a canvas, the display's pixels that it takes up.
    shown: tuple[int, int] | None


class Binding(NamedTuple):
    """One entry of a bind group that a draw or dispatch finds."""

    draw: int
    group: Ref
    #: The group's number, and the binding's.
    place: tuple[int, int]
    #: The handle of the buffer, or of the view's texture.
    resource: int
    view: ViewOf | None


async def views_of(frame: FrozenFrame, objects: Iterable[Ref]) -> dict[Ref, ViewOf]:
    """Returns those of the objects that are views. A scene tells of none."""
    refs = list(dict.fromkeys(objects))
    answers = await frame.executor.ask([DescribeObject(ref.handle) for ref in refs])
    return {
        ref: ViewOf(
            each["texture"],
            Resource(**each["resource"]),
            each["descriptor"],
            (shown[0], shown[1]) if (shown := each.get("shown")) else None,
        )
        for ref, each in zip(refs, answers, strict=True)
        if each and "resource" in each
    }


async def bindings(frame: FrozenFrame, outline: Outline, draws: Sequence[int]) -> list[Binding]:
    """Returns what these draws have bound. A group counts once for each pipeline that finds it."""
    users: dict[tuple[int, int, Ref], int] = {}
    for draw in draws:
        state = outline.dispatch(draw)
        for number, handle in state.bind_groups.items():
            users.setdefault((state.pipeline, number, Ref(handle)), draw)
    groups = await frame.pipelines.describe([group for _, _, group in users])
    entries = [
        (draw, group, (number, int(entry["binding"])), entry["resource"])
        for ((_, number, group), draw), described in zip(users.items(), groups, strict=True)
        for entry in described["entries"]
    ]
    views = await views_of(frame, (bound for *_, bound in entries if isinstance(bound, Ref)))
    found = []
    for draw, group, place, bound in entries:
        given = bound if isinstance(bound, Ref) else bound["buffer"]
        view = views.get(given)
        resource = view.texture if view else given
        found.append(Binding(draw, group, place, resource.handle, view))
    return found
