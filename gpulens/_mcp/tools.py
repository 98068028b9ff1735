"""The tools: one for each registered measurement, and `record`, `report` and `compare`."""

import functools
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image

from gpulens._compare import compare
from gpulens._errors import InputError
from gpulens._mcp import parameters
from gpulens._mcp.parameters import Parameter, target
from gpulens._mcp.text import short_text
from gpulens._mcp.workspace import Workspace, is_demo
from gpulens._measurements.functions import function_for
from gpulens._measurements.results import Why
from gpulens._options import DEFAULT_FRAMES, OptionsForGate, OptionsForPage, declared
from gpulens._output.page.frame import marked_image
from gpulens._record import record
from gpulens._report import report_of
from gpulens._requests.edit import edited_code
from gpulens._requests.report import read_report
from gpulens._results import Result
from gpulens._sources.page.location import is_remote
from gpulens._sources.target import is_capture
from pyengine.capture import codec
from pyengine.measurements import public
from pyengine.measurements.edit.saved import TRY
from pyengine.measurements.registry import MEASUREMENTS
from pyengine.present import comparison, report
from pyengine.present.problems.wording import shown


class Found(NamedTuple):
    """What a tool found."""

    text: str
    #: What the command's `--json` prints.
    as_json: Any
    #: What is saved in each of its formats.
    result: Result | None = None
    notes: Sequence[str] = ()
    #: The frame with its problems marked, for a result that has no picture among its formats.
    frame: Image.Image | None = None


class Tool(NamedTuple):
    """One tool. Its function takes the parameters as keywords."""

    summary: str
    parameters: Mapping[str, Parameter]
    function: Callable[..., Found]


_EDIT = {
    "shader": Parameter(str, "The shader's name, as `lines` gives it.", is_required=True),
    "code": Parameter(str, "The whole edited WGSL module. Give this or `file`."),
    "file": Parameter(Path, "A .wgsl file, such as the one that `lines` saved."),
    "replace": Parameter(
        dict[str, str],
        "Edits to make in it first: each key is text that occurs once, and its value the new text.",
    ),
}
_RECORD = {
    "frames": Parameter(int, f"Frames to record. By default {DEFAULT_FRAMES}."),
    "seconds": Parameter(float, "Record for this long instead."),
    "runs": Parameter(int, "Record this many runs of a page with no animation."),
    "warmup": Parameter(int, "Frames to leave out first."),
    "sample": Parameter(bool, "Sample the page's JavaScript too."),
}
_REPORT = {
    "capture": Parameter(Path, "A .gpulens file.", is_required=True),
    "budgets": Parameter(
        dict[str, float | str],
        'Limits by pass or figure, as in {"total": 8, "draws": 500, "memory": "200MB"}.',
    ),
    "stream": Parameter(str, "Report on this stream, not the one with most frames."),
}
_COMPARE = {
    "a": target("Before: a URL, an .html file, a folder or a capture."),
    "b": target("After: a capture only if `a` is one."),
    "why": Parameter(bool, "Name the draws, kernels, functions, calls or loading that grew."),
    "force": Parameter(bool, "Compare captures even if their conditions differ."),
}


class Tools:
    """The tools of one server."""

    def __init__(self, workspace: Workspace, fixed: Mapping[str, object]) -> None:
        """`fixed` are the options with which the server was started. Every call gets them."""
        self._workspace, self._fixed = workspace, fixed
        shared, judging = parameters.for_callers(fixed), parameters.of_group(OptionsForGate)
        page, run = {"target": target()}, {"run": judging["run"]}
        self.by_name = {
            entry.name: Tool(
                entry.summary,
                page
                | parameters.of_measurement(entry)
                | (_EDIT if entry.name == TRY else {})
                | shared,
                _try if entry.name == TRY else functools.partial(_measure, entry.name),
            )
            for entry in MEASUREMENTS
        } | {
            "record": Tool(
                "Record a page into a capture, for `report` or for `compare` after a change.",
                page | _RECORD | run | shared,
                _record,
            ),
            "report": Tool(
                "Say what limits a capture's frames, and hold them against budgets.",
                _REPORT | run,
                _report,
            ),
            "compare": Tool(
                "Say whether B is slower or faster than A: two pages, or two captures.",
                _COMPARE | judging | shared,
                _compare,
            ),
        }

    def call(self, name: str, given: Mapping[str, object]) -> Found:
        """Checks a caller's arguments, and runs the tool."""
        tool = self.by_name[name]
        # A suggested command repeats the server's options, and so may its caller.
        arguments = {k: v for k, v in given.items() if v not in (None, self._fixed.get(k))}
        for key in arguments:
            if key not in tool.parameters:
                raise InputError.about(
                    key[:80],
                    f"is no argument of this tool, which takes: {', '.join(tool.parameters)}. "
                    "The browser, its profile and steps are set where `gpulens mcp` is started.",
                )
        targets = []
        for key, parameter in tool.parameters.items():
            if key not in arguments:
                if parameter.is_required:
                    raise InputError.about(key, f"is missing. {parameter.help}")
            elif parameter.is_target:
                targets.append(self._workspace.target(key, arguments[key]))
            elif parameter.kind is Path:
                arguments[key] = self._workspace.path(key, arguments[key])
        return tool.function(**arguments, **self._fixed_for(targets))

    def _fixed_for(self, targets: Sequence[str]) -> dict[str, object]:
        """Returns those of the server's options that apply to these targets."""
        if all(map(is_capture, targets)):
            return {}
        unfit = set(declared(OptionsForPage)) if all(map(is_demo, targets)) else {"size"}
        unfit |= {"root"} if any(map(is_remote, targets)) else set()
        return {name: value for name, value in self._fixed.items() if name not in unfit}


def _measure(name: str, /, **arguments: Any) -> Found:
    result = function_for(name)(**arguments)
    if isinstance(result, Why):
        text, picture = result.markdown(), result._saved.picture
        frame = picture and marked_image(picture, shown(result.problems))
    else:
        text, frame = short_text(result._sections()), None
    return Found(text, public.as_json(result), result, result._events, frame)


def _try(
    code: object = None, file: Path | None = None, replace: Any = None, **others: Any
) -> Found:
    if (code is None) == (file is None):
        raise InputError("Give the edited shader as either `code` or `file`.")
    edited = edited_code(code, file, _mapping("replace", replace))
    return _measure(TRY, code=edited, **others)


def _record(**arguments: Any) -> Found:
    capture = record(**arguments)
    figures = codec.encode(report_of(capture._report))
    text = short_text(report.of_main_stream(capture._recorder))
    return Found(text, figures, capture, capture.notes)


def _report(capture: Path, budgets: Any = None, stream: Any = None, run: Any = None) -> Found:
    limits = [(name, str(amount)) for name, amount in _mapping("budgets", budgets).items()]
    found = read_report(capture, stream, limits, run)
    text = short_text(report.sections(*found, file=str(capture)))
    return Found(text, codec.encode(report_of(found)))


def _compare(**arguments: Any) -> Found:
    result = compare(**arguments)
    sections = comparison.sections(result._outcome, gating=result.gate is not None)
    return Found(short_text(sections), codec.encode(result), result)


def _mapping(name: str, value: object) -> dict[str, Any]:
    if not isinstance(value, dict | None):
        raise InputError.about(name, f"is {value!r:.80}. Give a JSON object.")
    return value or {}
