"""What was run, and on what."""

from dataclasses import replace
from datetime import datetime

from pyengine.analysis.recorder import Recorder
from pyengine.analysis.stream_history import StreamHistory
from pyengine.analysis.summary import Level, summarize
from pyengine.analysis.targets import target_sizes
from pyengine.capture.estimate import NO_FRAME, Replayed, ReplayQuality
from pyengine.capture.model import Conditions, StreamInfo
from pyengine.capture.setting import Setting
from pyengine.present.model import Line, Section, Terms, Tone

VERIFIED = "Verified: the replay wrote the same bytes as the real frame."


def adapter(name: str, software: bool) -> str:
    """Returns an adapter's name, with a caveat if it is software."""
    caveat = " (software: these times say little about a real GPU)" if software else ""
    return name[:200] + caveat


def exact_step(step_ns: int | None) -> str:
    """Returns a clock's step in whole nanoseconds."""
    return f"{step_ns:,} ns" if step_ns else "not known"


def what_ran(conditions: Conditions, target: str = "") -> str:
    """Returns the target and the values of its parameters."""
    values = (f"{name}={value:g}" for name, value in conditions.parameters.items())
    return ", ".join(filter(None, [(target or conditions.target)[:200], *values]))


def stream_target(conditions: Conditions, stream: StreamInfo) -> str:
    """Returns a stream's address, or the user's own path if GPU Lens served that for a while."""
    is_path = conditions.target and not conditions.target.lower().startswith(("http:", "https:"))
    was_served = is_path and stream.target.startswith("http://127.0.0.1:")
    return conditions.target if was_served else stream.target


def when(conditions: Conditions) -> str:
    """Returns the date of a recording and its project's commit, as far as they are known."""
    try:
        moment = datetime.fromisoformat(conditions.recorded_at)
        date = f"{moment.day} {moment:%B %Y, %H:%M %Z}".strip()
    except ValueError:
        date = ""
    commit = conditions.commit and f"commit {conditions.commit[:40]}"
    commit += " with uncommitted changes" if conditions.uncommitted_changes else ""
    return ", ".join(filter(None, (date, commit)))


def title(conditions: Conditions, frames: str, target: str = "") -> str:
    """Returns a report's title: target, size, frames and browser."""
    size = f"{conditions.width}x{conditions.height}" if conditions.width else ""
    parts = (what_ran(conditions, target), size, frames, conditions.browser[:200])
    return ", ".join(filter(None, parts))


def setting(used: Setting) -> str:
    """Returns the parameters and the size that a result was measured with."""
    conditions = Conditions("", used.parameters, used.width, used.height)
    return title(conditions, "")


def notes(conditions: Conditions) -> list[str]:
    """Returns the first few notes that were saved with a recording."""
    return [note[:300] for note in conditions.notes[:5]]


def as_drawn(conditions: Conditions, history: StreamHistory, level: Level) -> Conditions:
    """Returns the conditions with the size that a page draws at, in place of its window's."""
    if history.info.context == "engine":
        return conditions
    width, height, _ = next(iter(target_sizes(level)), (0, 0, False))
    return replace(conditions, width=width, height=height)


def replayed_stream(recorder: Recorder, result: Replayed) -> StreamHistory:
    """Returns the stream that a result's frame is of, or else the last one."""
    named = (stream for stream in recorder.streams if stream.info.id == result.stream)
    return next(named, recorder.streams[-1])


def replay_notes(quality: ReplayQuality) -> list[Line]:
    """Returns whether the replay was verified, and then any doubts about it."""
    notes = [Line(note, Tone.DOUBT) for note in quality.notes]
    return [Line(VERIFIED, Tone.GOOD), *notes] if quality.verified else notes


def of_replay(recorder: Recorder, result: Replayed) -> Section:
    """Returns the section that says what was replayed, on what, and how well that went."""
    history = replayed_stream(recorder, result)
    info, quality = history.info.adapter, result.quality
    terms = {"Adapter": adapter(info.name, info.software)}
    frame = "" if result.frame == NO_FRAME else f"frame {result.frame}"
    if frame:
        terms["Clock step"] = (
            f"{exact_step(quality.clock_step_ns)}. {quality.samples:,} replays count, "
            f"and {quality.set_aside:,} were set aside as disturbed."
        )
    # The adapter's line has already said what `software` would.
    notes = replay_notes(replace(quality, software=False))
    level = summarize(history.frames, history.clock_step_ns).headline
    shown = as_drawn(recorder.conditions, history, level)
    return Section(title(shown, frame), [Terms(terms.items()), *notes])


def of_watching(recorder: Recorder, length: str) -> Section:
    """Returns what was watched, for how long, and on which adapter."""
    info = recorder.streams[-1].info.adapter
    terms = Terms([("Adapter", adapter(info.name, info.software))])
    return Section(title(recorder.conditions, length), [terms])
