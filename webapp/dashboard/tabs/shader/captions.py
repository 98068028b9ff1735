"""The Shader tab's lines of text, as markup."""

from collections.abc import Sequence

from pyengine.capture.pictures import Picture
from pyengine.measurements.edit import wording as edit
from pyengine.measurements.edit.saved import TryResult
from pyengine.measurements.lines import wording as lines
from pyengine.measurements.lines.saved import LinesResult
from pyengine.present.conditions import replay_notes
from pyengine.present.html import remarks
from pyengine.present.model import Line, Tone
from webapp.dashboard.shell.advice import with_controls
from webapp.dashboard.tabs.shader.trials import Trial

_INTRODUCTION = "Time lines freezes the frame, and times each statement of its costliest shader."
_NOT_TRIED = "Edit the shader. Try runs it against the original, and changes nothing in the page."
_EDITED_SINCE = "The editor's code has changed since this trial."


def caption(listed: LinesResult | None, tried: TryResult | None, doubt: str) -> str:
    """Returns the headline's HTML: the listing's, or the trial's if there is no listing."""
    told = [Line(_INTRODUCTION)]
    if listed:
        terms = (f"{name}: {value}." for name, value in lines.subject(listed).pairs)
        told = [Line(lines.headline(listed), Tone.STRONG), *map(Line, terms)]
    elif tried:
        told = [*_verdict(tried), Line(f"Shader: {tried.shader}."), _edit(tried)]
        told += replay_notes(tried.quality)
    return remarks([*told, Line(doubt, Tone.DOUBT)])


def note(listed: LinesResult | None) -> str:
    """Returns the HTML of the remarks below a listing."""
    told = [*lines.remarks(listed), *replay_notes(listed.quality)] if listed else []
    return with_controls(remarks(told))


def outcome(trials: Sequence[Trial], *, edited_since: bool) -> str:
    """Returns the HTML of each trial's verdict and edit, latest first, or a hint before any."""
    if not trials:
        return _NOT_TRIED
    (tried, older), *earlier = trials
    key = Line(edit.picture_key(tried) if difference(tried) else "")
    doubt = Line(older or _EDITED_SINCE * edited_since, Tone.DOUBT)
    paragraphs = [[doubt, *_verdict(tried), key, _edit(tried)]]
    for tried, older in earlier:
        verdict = Line(f"Earlier: {edit.verdict(tried).text} {edit.changes(tried).text}")
        paragraphs.append([verdict, _edit(tried), Line(older, Tone.DOUBT)])
    return "".join(f"<p>{remarks(lines)}</p>" for lines in paragraphs)


def difference(tried: TryResult) -> Picture | None:
    """Returns the picture of what the edit changed, or None if its first output is the same."""
    return tried.picture if tried.outputs and tried.outputs[0].changed else None


def _edit(tried: TryResult) -> Line:
    which = edit.which_edit(tried)
    return Line(which and f"Edit: {which}")


def _verdict(tried: TryResult) -> list[Line]:
    return [Line(edit.verdict(tried).text, Tone.STRONG), edit.changes(tried)]
