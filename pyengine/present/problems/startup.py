"""The problems on the path that decided when the first frame or result came, in one load."""

from collections.abc import Iterator

from pyengine.analysis.recorder import Recorder
from pyengine.analysis.startup.ending import RESULT
from pyengine.analysis.startup.load import Load, by_cause, load_of, waits_of
from pyengine.analysis.startup.path import download_name
from pyengine.analysis.startup.phases import Cause, Phase
from pyengine.capture.loading import WaitKind
from pyengine.present.commands import command_on, target_words
from pyengine.present.problems.problem import Area, Problem
from pyengine.present.units import counted, duration, elided, size

#: A cause is a problem from this much time, and this share of the start.
_LEAST_MS, _LEAST_SHARE = 300, 0.1
#: Every engine builds its shaders and has them compiled in the background, in up to this long.
_USUAL_SHADERS_MS = 1000
_MOST_FUNCTIONS = 3
_LONGEST_NAME = 60
_ADVICE = {
    "download": "Make it smaller, ask for it sooner, or draw a first frame without it.",
    "function": "Do that work ahead of time, in a worker, or after the first frame.",
    "garbage": "Make fewer short-lived objects while loading, such as by using typed arrays.",
    "uploads": "Upload less before the first frame, such as smaller or compressed textures.",
    "compile": "Make pipelines with the Async calls, all at once and early, so that they compile "
    "side by side.",
}
_FEWER_PIPELINES = "Make fewer or simpler pipelines before the first frame, and the rest after it."


def problems(recorder: Recorder) -> Iterator[Problem]:
    """Yields the problems of the area `startup`, if the page was sampled while it loaded."""
    load = load_of(recorder)
    if load is None:
        return
    times_ms, least_ms = by_cause(load.steps), max(_LEAST_MS, _LEAST_SHARE * load.ending.ms)
    first = "result" if load.ending.until == RESULT else "frame"
    command = command_on(target_words(recorder), "startup")

    def problem(kind: str, what: str, causes: list[Cause], advice: str = "") -> Iterator[Problem]:
        """Yields a problem if the causes take long enough. They come with the longest first."""
        ms = sum(times_ms[cause] for cause in causes)
        if ms < max(least_ms, _USUAL_SHADERS_MS * (advice == _FEWER_PIPELINES)):
            return
        lead = next((cause for cause in causes if cause.name), causes[0])
        text = f"Slow start: {what} takes {duration(ms)} of the {duration(load.ending.ms)} "
        text += f"to the first {first}."
        if lead.name and kind != "function":
            text += f" {_named(recorder, lead)} takes {duration(times_ms[lead])} of that."
        yield Problem(
            area=Area.STARTUP,
            kind=kind,
            text=text,
            object=_object(load, lead),
            source=lead.source,
            cost_ms=ms,
            advice=advice or _ADVICE[kind],
            command=command,
        )

    def of(*phases: Phase) -> list[Cause]:
        return [cause for cause in times_ms if cause.phase in phases]

    yield from problem("download", "downloading", of(Phase.DOWNLOAD))
    yield from problem("garbage", "collecting garbage", of(Phase.GARBAGE))
    yield from problem("uploads", "uploading and decoding", of(Phase.UPLOADS))
    early = [each for each in load.pipelines if each.called_ms < load.ending.ended_ms]
    compiling = f"compiling {counted(len(early), 'pipeline')}"
    # An engine makes a few small pipelines of its own with the blocking call, whatever it is told.
    blocking_ms = sum(each.compile_ms or 0 for each in early if each.blocking)
    compiling_ms = sum(times_ms[cause] for cause in of(Phase.COMPILE))
    advice = "" if 2 * blocking_ms >= compiling_ms else _FEWER_PIPELINES
    yield from problem("compile", compiling, of(Phase.COMPILE), advice)
    yield from problem("compile", "building shaders in script", of(Phase.SHADERS), _FEWER_PIPELINES)
    for cause in [each for each in of(Phase.SCRIPT) if each.source][:_MOST_FUNCTIONS]:
        name = elided(cause.name, _LONGEST_NAME).replace("(anonymous)", "code with no name")
        yield from problem("function", name, [cause])


def _named(recorder: Recorder, cause: Cause) -> str:
    name = elided(cause.name, _LONGEST_NAME)
    downloads = waits_of(recorder, WaitKind.DOWNLOAD) if cause.phase is Phase.DOWNLOAD else ()
    sizes = [wait.size_bytes or 0 for _, wait in downloads if download_name(wait) == cause.name]
    return f"{name} ({size(max(sizes))})" if any(sizes) else name


def _object(load: Load, cause: Cause) -> str | None:
    owners = (each.object for each in load.pipelines if each.name == cause.name)
    return next(owners, None) or cause.name or None
