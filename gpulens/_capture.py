"""`Capture`, the result that is recorded frames, and `load_capture`."""

import dataclasses
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from gpulens._arguments import required
from gpulens._errors import CaptureError, failing_as
from gpulens._output.destination import Destination
from gpulens._output.files import write_recording
from gpulens._output.formats import RECORDING_FORMATS, Format
from gpulens._output.markdown import sections_markdown
from gpulens._output.page.layout import Page
from gpulens._output.page.results import capture_page
from gpulens._report import Figures, figures_of
from gpulens._results import Result
from gpulens._tasks.report import StreamReport
from pyengine.analysis.arrays import LoadedCapture, as_arrays
from pyengine.analysis.opening import open_file
from pyengine.analysis.recorder import Recorder
from pyengine.analysis.run_summary import summarize_runs
from pyengine.capture.file import StrPath
from pyengine.measurements.why.checkup import checkup_of, limit
from pyengine.measurements.why.wording import brief
from pyengine.present.problems.problem import Problem


class Capture(Result, LoadedCapture, Figures):
    """Recorded frames as arrays, as `pyengine.load_capture` has them, and the report's figures."""

    #: What happened on the way, such as a lost device or a page that stopped early.
    notes: list[str]
    _recorder: Recorder
    _name: str

    __eq__, __hash__ = object.__eq__, object.__hash__

    def __init__(self, recorder: Recorder, notes: Sequence[str] = (), name: str = "") -> None:
        name = name or recorder.conditions.target
        arrays = as_arrays(recorder, name)
        LoadedCapture.__init__(self, *(getattr(arrays, f.name) for f in dataclasses.fields(arrays)))
        notes = list(dict.fromkeys((*recorder.conditions.notes, *notes)))
        vars(self).update(notes=notes, _recorder=recorder, _name=name)
        vars(self).update(vars(_with_float_counts(figures_of(self._report))))

    def __reduce__(self) -> tuple[Any, ...]:
        # The base class would pickle and copy only its own fields.
        return Capture, (self._recorder, self.notes, self._name)

    @cached_property
    def _report(self) -> StreamReport:
        history = self._recorder.main
        assert history
        summary = self.main.summary
        return StreamReport(self._recorder, history, summary, [], summarize_runs(self._recorder))

    @cached_property
    def problems(self) -> list[Problem]:
        """What the frames and a saved `why` show to be wrong, what matters most first."""
        return checkup_of(self._recorder).problems

    def markdown(self) -> str:
        """Returns the limit and the list of problems, for a pull request or an agent."""
        return sections_markdown(brief(self._recorder, checkup_of(self._recorder)))

    def _columns(self) -> dict[str, Any]:
        table = self.main.summary.table
        rows, passes = table.samples.row, table.samples.column
        return {
            "frame": self.main.frame_numbers[rows],
            "name": np.array(table.names, object)[passes],
            "type": np.array([info.type.value for info in table.infos], object)[passes],
            "cost_ms": table.samples.cost_ms,
        }

    def _headline(self) -> str:
        return limit(self._recorder).headline

    def _page(self) -> Page:
        return capture_page(self._recorder)

    def _formats(self) -> Sequence[Format]:
        return RECORDING_FORMATS

    def _save_otherwise(self, destination: Destination) -> None:
        write_recording(self._recorder, destination)


def _with_float_counts(figures: Figures) -> Figures:
    """Makes counts and growth floats, as they are declared. JSON prints whole ones with no `.0`."""
    counts, memory = figures.counts, figures.memory
    floats = {k: float(v) for k, v in msgspec.structs.asdict(counts).items() if isinstance(v, int)}
    if memory:
        objects = [_with_float_growth(each) for each in memory.objects]
        memory = dataclasses.replace(_with_float_growth(memory), objects=objects)
    counts = msgspec.structs.replace(counts, **floats)
    return dataclasses.replace(figures, counts=counts, memory=memory)


def _with_float_growth(held: Any) -> Any:
    growth = held.growth_bytes_per_frame
    growth = None if growth is None else float(growth)
    return dataclasses.replace(held, growth_bytes_per_frame=growth)


def load_capture(path: StrPath) -> Capture:
    """Open a `.gpulens` file. It needs no browser and no GPU."""
    file = required("path", path, Path)
    with failing_as(CaptureError):
        return Capture(open_file(file), name=str(file))
