"""Words each priced fix to the calls as a problem."""

from collections.abc import Iterator, Sequence

from pyengine.measurements.why.calls.saved import Fix, PricedFix, Subject
from pyengine.measurements.why.saved import WhyResult
from pyengine.present.commands import command_on
from pyengine.present.problems.problem import Area, Problem
from pyengine.present.units import counted, duration, elided, size

_KINDS = {
    Fix.MERGED: "writes",
    Fix.UPLOADED_ONCE: "uploads",
    Fix.KEPT: "objects",
    Fix.BUNDLE: "draw-calls",
    Fix.INSTANCES: "draw-calls",
    Fix.STATE_ONCE: "draw-calls",
}
#: Each is the subject of "saves".
_REMEDIES = {
    Fix.MERGED: "Merging them",
    Fix.UPLOADED_ONCE: "Uploading them once",
    Fix.KEPT: "Keeping them",
    Fix.BUNDLE: "A render bundle",
    Fix.INSTANCES: "Instancing",
    Fix.STATE_ONCE: "Leaving out repeated state",
}
_ADVICE = {
    Fix.MERGED: "Gather the data in one array, and write that to one buffer or texture.",
    Fix.UPLOADED_ONCE: "Upload only what has changed.",
    Fix.KEPT: "Make them once, and write new data into them.",
    Fix.BUNDLE: "Record the draws in a render bundle once, and execute that in each frame.",
    Fix.INSTANCES: "Draw each geometry once, with an instance for each object.",
    Fix.STATE_ONCE: "Set a pipeline, bind group or buffer only when it changes.",
}
_NOUNS = {
    "createBuffer": "buffer",
    "createTexture": "texture",
    "createView": "texture view",
    "createSampler": "sampler",
    "createBindGroup": "bind group",
    "createBindGroupLayout": "bind group layout",
    "createPipelineLayout": "pipeline layout",
    "createShaderModule": "shader module",
    "createRenderPipeline": "render pipeline",
    "createComputePipeline": "compute pipeline",
}
# Of a saving. If the GPU leaves less of it than this, the calls are not what limits the frame.
_LEAST_LEFT = 0.2
_NOTABLY_LESS = 0.85
_NAME_LIMIT = 70


def problems(result: WhyResult, target: Sequence[str]) -> Iterator[Problem]:
    """Yields a problem for each kind of fix, with the fix of that kind which saves the most."""
    if not result.calls or not (calls_ms := result.calls.frame_ms):
        return
    # The calls and the GPU work side by side, so no frame gets shorter than the GPU's time.
    fixes, room_ms = result.calls.fixes, calls_ms - result.gpu_ms
    for kind in dict.fromkeys(_KINDS[each.fix] for each in fixes):
        best, *others = (each for each in fixes if _KINDS[each.fix] == kind)
        subject, cost = best.subject, best.saving
        others_too = " and others" if subject.shared else ""
        name = f"{elided(subject.name, _NAME_LIMIT)}{others_too}: " if subject.name else ""
        saving_ms = _in_frame_time(best, room_ms)
        saves = f"{_REMEDIES[best.fix]} saves {duration(saving_ms or cost.mean_ms)}"
        saves += f" of the {duration(calls_ms)} that a frame's calls take"
        if saving_ms is None:
            saves += ", which shows only once the GPU is faster"
        elif _NOTABLY_LESS * cost.mean_ms > saving_ms:
            saves += ", and then the GPU is the limit"
        instead = "".join(
            f" {_REMEDIES[each.fix]} saves {duration(ms)}."
            for each in others
            if (ms := _in_frame_time(each, room_ms))
        )
        share = (saving_ms or cost.mean_ms) / cost.mean_ms
        yield Problem(
            area=Area.SCRIPT if best.in_script else Area.BROWSER,
            kind=kind,
            text=f"{name}{_described(best.fix, subject)}. {saves}.{instead}",
            object=subject.name,
            source=subject.source,
            cost_ms=None if saving_ms == cost.mean_ms else cost.mean_ms,
            saving_ms=saving_ms,
            ci95_ms=(cost.ci95_ms[0] * share, cost.ci95_ms[1] * share),
            advice=_ADVICE[best.fix],
            command=command_on(target, "cpu"),
        )


def _in_frame_time(fix: PricedFix, room_ms: float) -> float | None:
    return min(room_ms, fix.saving.mean_ms) if room_ms >= _LEAST_LEFT * fix.saving.mean_ms else None


def _described(fix: Fix, subject: Subject) -> str:
    count, method = sum(subject.counts.values()), next(iter(subject.counts), "")
    match fix:
        case Fix.MERGED:
            each = size(subject.size_bytes / max(1, count))
            return f"{count:,} small {method} calls in each frame, of {each} on average"
        case Fix.UPLOADED_ONCE:
            calls = counted(count, f"{method} call")
            return f"the same {size(subject.size_bytes)} are uploaded in every frame, in {calls}"
        case Fix.KEPT:
            made = [counted(n, _NOUNS.get(m, "object")) for m, n in subject.counts.items()][:3]
            listed = " and ".join(filter(None, (", ".join(made[:-1]), *made[-1:])))
            return f"{listed} {'is' if count == 1 else 'are'} made anew in every frame"
        case Fix.INSTANCES:
            shapes = "one geometry" if subject.targets == 1 else f"{subject.targets:,} geometries"
            return f"{count:,} draws of {shapes}"
        case Fix.BUNDLE:
            return f"{count:,} draws are encoded anew in every frame"
    return f"{count:,} calls in each frame, such as {method}, set what is set already"
