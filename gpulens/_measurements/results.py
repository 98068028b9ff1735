"""The results of measurements: each one's public form, which here can also be shown and saved."""

import functools
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any

from gpulens._capture import Capture
from gpulens._output.destination import Destination
from gpulens._output.difference_map import save_difference_map
from gpulens._output.draw_map import save_draw_map
from gpulens._output.files import write_recording
from gpulens._output.formats import REPLAY_FORMATS, Format
from gpulens._output.heatmap import save_heatmap
from gpulens._output.page.layout import Page, fragment
from gpulens._output.page.results import replay_page, watched_page
from gpulens._output.shader import save_shader, save_tuned
from gpulens._results import Result, named_columns
from pyengine.analysis.recorder import Recorder
from pyengine.measurements.cpu import public as cpu
from pyengine.measurements.draws import public as draws
from pyengine.measurements.edit import public as edit
from pyengine.measurements.kernels import public as kernels
from pyengine.measurements.lines import public as lines
from pyengine.measurements.options import ReplayOptions
from pyengine.measurements.public import Public, as_json
from pyengine.measurements.registry import Entry
from pyengine.measurements.startup import public as startup
from pyengine.measurements.tiles import public as tiles
from pyengine.measurements.tune import public as tune
from pyengine.measurements.why import public as why
from pyengine.present.model import Section

#: By measurement, the formats that it has besides a report and a capture, and what writes each.
_WRITERS: dict[str, dict[Format, Callable[[Any, Destination], None]]] = {
    "draws": {Format.PNG: save_draw_map},
    "tiles": {Format.PNG: save_heatmap},
    "lines": {Format.WGSL: save_shader},
    "try": {Format.PNG: save_difference_map},
    "tune": {Format.WGSL: save_tuned},
}


class Measured(Result, Public):
    """What the result of any measurement has and does, besides its figures."""

    _entry: Entry
    _recorder: Recorder
    _saved: Any
    _options: ReplayOptions
    #: What happened on the way, such as a second load of the page.
    _events: list[str]

    @property
    def notes(self) -> list[str]:
        """What to know before trusting the figures."""
        return [*self._events, *super().notes]

    @functools.cached_property
    def capture(self) -> Capture:
        """The live frames, with this result among its `measurements`."""
        return Capture(self._recorder)

    def __reduce__(self) -> tuple[Any, ...]:
        # A dataclass would pickle and copy only its fields.
        return measured, (self._entry, self._recorder, self._saved, self._options, self._events)

    def _sections(self) -> list[Section]:
        wording = self._entry.module("wording")
        return list(wording.sections(self._recorder, self._saved, **self._options.view()))

    def _markdown(self) -> str:
        return self.capture.markdown()

    def _json(self) -> Any:
        return as_json(self)

    def _headline(self) -> str:
        return str(self._entry.module("wording").one_line(self._recorder, self._saved))

    def _columns(self) -> dict[str, list[Any]]:
        return named_columns(self._COLUMNS, [SimpleNamespace(**row) for row in self._rows()])

    def _page(self, *, live: bool = True) -> Page:
        if not self._entry.replays:
            return watched_page(self._recorder, self._saved, self._sections(), live=live)
        return replay_page(self._recorder, self._saved, self._sections(), live=live)

    def _repr_html_(self) -> str:
        # In a notebook, `capture` shows the live frames.
        return fragment(self._page(live=False))

    def _formats(self) -> Sequence[Format]:
        return formats_of(self._entry)

    def _save_otherwise(self, destination: Destination) -> None:
        if destination.format is Format.CAPTURE:
            write_recording(self._recorder, destination)
        else:
            _WRITERS[self._entry.name][destination.format](self._saved, destination)


class Cpu(Measured, cpu.Cpu):
    """The result of `cpu`: the lanes of a frame or run, its functions and its WebGPU calls."""


class Startup(Measured, startup.Startup):
    """The result of `startup`: the phases, functions and pipelines up to the first frame."""


class Draws(Measured, draws.Draws):
    """The result of `draws`: every pass's draws. The costliest pass is also at the top level."""


class Tiles(Measured, tiles.Tiles):
    """The result of `tiles`: every pass's tiles. The costliest pass is also at the top level."""


class Kernels(Measured, kernels.Kernels):
    """The result of `kernels`: the kernels of one run or frame, costliest first."""


class Why(Measured, why.Why):
    """The result of `why`: what limits the frame, and what each fix would save."""

    def markdown(self) -> str:
        """Returns the limit and the list of problems, for a pull request or an agent."""
        return self.capture.markdown()


class Lines(Measured, lines.Lines):
    """The result of `lines`: the statements of one shader. Saved as .wgsl, it is that shader."""


class Try(Measured, edit.Try):
    """The result of `try_shader`: the edit's time and output, against the original's."""


class Tune(Measured, tune.Tune):
    """The result of `tune`: a kernel's candidates and limit. Saved as .wgsl, it is the fastest."""


def formats_of(entry: Entry) -> Sequence[Format]:
    """Returns the formats in which a measurement's result can be saved."""
    return (*REPLAY_FORMATS, *_WRITERS.get(entry.name, ()))


@functools.cache
def result_type(entry: Entry) -> type[Measured]:
    """Returns the class of a measurement's result: one of those above, or one made like them."""
    form = entry.public_type
    named = (each for each in Measured.__subclasses__() if issubclass(each, form))
    return next(named, None) or type(form.__name__, (Measured, form), {"__doc__": form.__doc__})


def measured(
    entry: Entry,
    recorder: Recorder,
    saved: Any,
    options: ReplayOptions,
    events: Sequence[str] = (),
) -> Measured:
    """Returns the result for users, from the saved result and the live frames before it."""
    result = result_type(entry).of(recorder, saved, options)
    vars(result).update(
        _entry=entry, _recorder=recorder, _saved=saved, _options=options, _events=list(events)
    )
    return result
