"""The problems that hitches show. Those with one cause are one problem."""

from collections import defaultdict
from collections.abc import Iterator

from pyengine.analysis.hitches.detector import FRAMES_NEEDED
from pyengine.analysis.recorder import Recorder
from pyengine.analysis.runs import is_animated
from pyengine.analysis.startup.pipelines import pipelines_of
from pyengine.capture.contents import CauseKind, Hitch, HitchCause
from pyengine.present.commands import command_on, target_words
from pyengine.present.problems.problem import Area, Problem
from pyengine.present.units import counted, duration, elided

_MOST_NAMED, _LONGEST_NAME = 4, 70
#: Half of a usual display's refresh.
_LEAST_COMPILE_MS = 8
_ADVICE: dict[str, str] = {
    CauseKind.COMPILE: "Make each pipeline while the page loads, with createRenderPipelineAsync "
    "or your engine's own call (compileAsync in three.js), and draw with it once.",
    CauseKind.FUNCTION: "Spread that work over several frames, or move it to a worker.",
    CauseKind.GARBAGE: "Make objects and arrays once, and use them again.",
    CauseKind.LAYOUT: "Change fewer elements at once, and read no size in between.",
    CauseKind.UPLOADS: "Upload it while the page loads, or in parts over several frames.",
    CauseKind.READBACK: "Do not await it in the frame. Use the result in a later one.",
    CauseKind.WAIT: "Ask for the next frame before you await anything.",
    CauseKind.PASS: "Spread that work over several frames.",
    CauseKind.BROWSER: "Make and fill large buffers and textures early, or a few in each frame.",
}
_COMMANDS: dict[str, tuple[str, ...]] = {
    CauseKind.COMPILE: ("startup", "--repeats=1", "--seconds=10"),
    CauseKind.GARBAGE: ("cpu",),
}


def problems(recorder: Recorder) -> Iterator[Problem]:
    """Yields a problem for each largest cause. All compiles are one, since one fix serves them."""
    groups: defaultdict[object, list[Hitch]] = defaultdict(list)
    for hitch in recorder.main.hitches if recorder.main else ():
        for cause in hitch.causes[:1]:
            is_compile = cause.kind == CauseKind.COMPILE
            groups[cause.kind if is_compile else (cause.kind, cause.name, cause.source)] += [hitch]
    for hitches in groups.values():
        yield _problem(hitches, recorder)
    if CauseKind.COMPILE not in groups:
        yield from _compiles_in_play(recorder)


def _compiles_in_play(recorder: Recorder) -> Iterator[Problem]:
    """Yields a problem for the pipelines that were compiled after the start.

    On a page that is slow anyway, a compile may not double its frame, and so be no hitch.
    """
    main = recorder.main
    if not (main and main.frames[FRAMES_NEEDED:] and is_animated(main.frames)):
        return
    first_ms, last_ms = (main.frames[at].raw.cpu_start_ms for at in (FRAMES_NEEDED, -1))
    late = [
        (each.compile_ms, each)
        for each in pipelines_of(recorder.lanes)
        if each.blocking and each.compile_ms and each.compile_ms >= _LEAST_COMPILE_MS
        if first_ms <= each.called_ms - main.info.cpu_origin_ms < last_ms
    ]
    if late:
        worst_ms, worst = max(late, key=lambda pair: pair[0])
        name = elided(worst.name, _LONGEST_NAME)
        yield Problem(
            area=Area.HITCH,
            kind=str(CauseKind.COMPILE),
            text=f"Stutter: {counted(len(late), 'pipeline')} compiled in play. "
            f"{f'The longest, {name},' if late[1:] else name} took {duration(worst_ms)}.",
            object=worst.object or worst.label or None,
            source=worst.source,
            cost_ms=sum(ms for ms, _ in late),
            advice=_ADVICE[CauseKind.COMPILE],
            command=command_on(target_words(recorder), *_COMMANDS[CauseKind.COMPILE]),
        )


def _problem(hitches: list[Hitch], recorder: Recorder) -> Problem:
    worst = max(hitches, key=lambda hitch: hitch.time_ms)
    cause = worst.causes[0]
    alike = [each for hitch in hitches for each in hitch.causes if _is_alike(each, cause)]
    names = [elided(name, _LONGEST_NAME) for name in dict.fromkeys(each.name for each in alike)]
    others = f" and {counted(len(names) - _MOST_NAMED, 'other')}" if names[_MOST_NAMED:] else ""
    words = HitchCause(cause.kind, ", ".join(names[:_MOST_NAMED]) + others, 0).words
    length = f"{'up to ' * (len(hitches) > 1)}{duration(worst.time_ms)}"
    closer = _COMMANDS.get(cause.kind, ("record", "-o", "stutter.html"))
    return Problem(
        area=Area.HITCH,
        kind=str(cause.kind),
        text=f"Stutter: {counted(len(hitches), 'freeze')} of {length}: {words}.",
        object=cause.object or (cause.name if cause.kind == CauseKind.FUNCTION else None),
        source=cause.source,
        cost_ms=sum(each.ms for each in alike),
        advice=_ADVICE.get(cause.kind, _ADVICE[CauseKind.PASS]),
        command=command_on(target_words(recorder), *closer),
    )


def _is_alike(one: HitchCause, other: HitchCause) -> bool:
    return one.kind == other.kind and (one.kind == CauseKind.COMPILE or one.name == other.name)
