"""Runs each measurement on a scene of known costs, and says whether its figures hold."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from gpulens._browser.launch import BrowserOptions
from gpulens._errors import Error
from gpulens._sources.opener import Setup, start_opener
from gpulens._sources.scene.files import SceneReader
from gpulens._sources.scene.source import SceneSource
from gpulens._sources.target import SceneTarget
from gpulens._tasks.accuracy import figures
from gpulens._tasks.accuracy.figures import Figure
from gpulens._tasks.doctor import Finding, Verdict
from gpulens._tasks.jobs import run_job
from gpulens._tasks.record import record_source
from gpulens._tasks.recording import Length
from pyengine.analysis.summary import summarize
from pyengine.capture import codec
from pyengine.capture.estimate import ReplayQuality
from pyengine.measurements import registry
from pyengine.replay.rewrites.limits import Limit

#: For each measurement. Together with their set-up, they take about a minute.
SECONDS = 3
#: By whether the adapter is software: the percentage points by which a figure may be off.
POINTS = {False: 3, True: 10}

_SCENE = Path(__file__).with_name("scene") / "known_costs.py"
_WARMUP_FRAMES = 10
_NOISY = "Close other programs that use the GPU or the CPU, plug the machine in, and check again."
_WRONG = "Do not rely on its figures on this GPU, if a second check agrees. `compare` tests a fix."


def check_accuracy(options: BrowserOptions) -> Iterator[Finding]:
    """Yields a finding for each measurement. It stops if one of them cannot be run."""
    try:
        with start_opener(Setup(options)) as opener:
            target = SceneTarget("calibration")
            source = opener.open(target)
            assert isinstance(source, SceneSource)
            length = Length(seconds=SECONDS, warmup_frames=_WARMUP_FRAMES)
            stream = record_source(source, length, opener.conditions(target, source)).checked().main
            assert stream
            level = summarize(stream.frames, stream.clock_step_ns, longest=True).headline
            live = ReplayQuality(source.stream.adapter.software)
            yield judged("record", figures.of_passes(level), live)
            yield from _replays(source)
    except Error as error:
        yield Finding("Accuracy", Verdict.FAILED, str(error))


def _replays(source: SceneSource) -> Iterator[Finding]:
    files = SceneReader(_SCENE).read()

    def load(control: str) -> None:
        # Under the running scene's name, it would keep that one's values.
        source.load(SceneTarget(control, {control: "1"}, files))

    def run(name: str, **values: Any) -> Any:
        entry = registry.named(name)
        options = entry.options_type(**values, seconds=SECONDS).for_output(None)
        data = run_job(source, name, codec.encode(options), f"Checking {name}")
        return codec.decode(entry.saved_type, data, name)

    result = run("draws", pass_name="draws")
    yield judged("draws", figures.of_draws(result), result.quality)
    result = run("tiles", pass_name="hot-corner")
    yield judged("tiles", figures.of_hot_corner(result), result.quality)
    load("hidden")
    result = run("draws")
    yield judged("draws, hidden", figures.of_hidden_draw(result), result.quality)
    load("statements")
    result = run("lines", pass_name="statements")
    yield judged("lines", figures.of_lines(result), result.quality)
    shorter = result.code.replace("var round = 0u", "var round = count / 4u")
    edits = [
        figures.of_edit(what, true_pct, run("try", shader=result.shader, code=code))
        for what, true_pct, code in (("no edit", 0, result.code), ("shorter loops", -25, shorter))
    ]
    yield judged("try", edits, replace(result.quality, left_out=()))
    result = run("why")
    yield judged("why", figures.of_saving(result), result.quality)
    load("kernels")
    result = run("kernels")
    yield judged("kernels", figures.of_kernels(result), result.quality)
    loop = run("tune", kernel="large").limits.limit
    load("copy")
    yield judged_limits(loop, run("tune").limits.limit)


def judged(subject: str, found: Sequence[Figure], quality: ReplayQuality) -> Finding:
    """Returns whether the figures hold, are wrong by more than their intervals, or are noise."""
    points = POINTS[quality.software]
    errors = {f: abs(f.pct - f.true_pct) for f in found if f.pct is not None}
    wrong = [f for f, error in errors.items() if error - f.margin_pct > points]
    unsure = [f for f in found if f not in errors or max(errors[f], f.margin_pct) > points]
    shown = max(wrong or unsure or found, key=lambda f: errors.get(f, math.inf))
    if shown.pct is None:
        text = f"{shown.what} got no time"
    else:
        read = f"{shown.pct:z.1f}% +/- {shown.margin_pct:.1f}"
        text = f"{shown.what} reads {read}, expected {shown.true_pct:z.1f}%"
    if quality.left_out:
        text += f". Not measured on this GPU: {'; '.join(quality.left_out)}"
    if quality.differences:
        return Finding(subject, Verdict.FAILED, str(quality.differences[0]), _WRONG)
    return _finding(subject, text, wrong=bool(wrong), unsure=bool(unsure))


def judged_limits(loop: Limit, copy: Limit) -> Finding:
    """Returns whether `tune` told what limits a long loop, and a copy."""
    found = {Limit.ARITHMETIC: loop, Limit.MEMORY: copy}
    missed = {limit for true, limit in found.items() if limit is not true}
    text = f"a loop's limit reads {loop}, and a copy's {copy}"
    return _finding("tune", text, wrong=bool(missed - {Limit.UNKNOWN}), unsure=bool(missed))


def _finding(subject: str, text: str, *, wrong: bool, unsure: bool) -> Finding:
    if wrong:
        return Finding(subject, Verdict.FAILED, text, _WRONG)
    if unsure:
        return Finding(subject, Verdict.WARNING, text, f"Noise leaves it open. {_NOISY}")
    return Finding(subject, Verdict.OK, text)
