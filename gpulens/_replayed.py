"""The results of replays, with the figures of each command's `--json`. None was not measured."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

from gpulens._capture import Capture
from gpulens._output import replay_json
from gpulens._output.destination import Destination
from gpulens._output.draw_map import save_draw_map
from gpulens._output.files import write_recording
from gpulens._output.formats import REPLAY_FORMATS, Format
from gpulens._output.heatmap import save_heatmap
from gpulens._output.page.layout import Page, fragment
from gpulens._output.page.results import replay_page
from gpulens._results import Interval, Result, columns, from_json, nested_columns
from pyengine.analysis.recorder import Recorder
from pyengine.capture.estimate import Replayed
from pyengine.measurements.draws import wording as draws
from pyengine.measurements.draws.saved import DrawsResult
from pyengine.measurements.kernels import wording as kernels
from pyengine.measurements.kernels.saved import KernelsResult
from pyengine.measurements.tiles import wording as tiles
from pyengine.measurements.tiles.saved import TilesResult
from pyengine.measurements.why import wording as why
from pyengine.measurements.why.saved import Evidence, WhyResult
from pyengine.present.model import Section
from pyengine.present.units import counted, duration


class _Kept(Result):
    """What a replay keeps besides its figures."""

    _recorder: Recorder
    _result: Replayed
    _sections: Sequence[Section]

    @classmethod
    def _of(
        cls,
        recorder: Recorder,
        result: Replayed,
        notes: Sequence[str],
        data: Mapping[str, Any],
        sections: Iterable[Section],
    ) -> Self:
        noted = {**data, "notes": [*notes, *result.quality.notes]}
        return from_json(cls, noted, _recorder=recorder, _result=result, _sections=list(sections))

    @cached_property
    def capture(self) -> Capture:
        """The live frames before the frozen one, with this result among its `measurements`."""
        return Capture(self._recorder)

    def _page(self) -> Page:
        return replay_page(self._recorder, self._result, self._sections)

    def _repr_html_(self) -> str:
        # In a notebook, `capture` shows the live frames.
        return fragment(replay_page(self._recorder, self._result, self._sections, live=False))

    def _formats(self) -> Sequence[Format]:
        has_picture = isinstance(self._result, DrawsResult | TilesResult)
        return (*REPLAY_FORMATS, Format.PNG) if has_picture else REPLAY_FORMATS

    def _save_otherwise(self, destination: Destination) -> None:
        match destination.format, self._result:
            case Format.PNG, DrawsResult() as result:
                save_draw_map(result, destination)
            case Format.PNG, TilesResult() as result:
                save_heatmap(result, destination)
            case _:
                write_recording(self._recorder, destination)


@dataclass(frozen=True, repr=False)
class Replay(_Kept):
    #: Whether the replayed frame wrote the same bytes as the real one. None if not checked.
    verified: bool | None
    frame: int
    adapter: str
    software: bool
    #: What to know before trusting the figures.
    notes: list[str]


@dataclass(frozen=True)
class Draw:
    """A draw or a dispatch, or `count` of them together."""

    name: str
    first: int
    count: int
    pipeline: str
    triangles: int | None
    instances: int | None
    mean_ms: float | None
    ci95_ms: Interval | None


@dataclass(frozen=True)
class PassDraws:
    pass_name: str
    #: Replayed alone; with no draws; its draws plus that; and in the live frames.
    pass_ms: float | None
    fixed_ms: float | None
    sum_ms: float | None
    live_ms: float | None
    draws: list[Draw]


@dataclass(frozen=True, repr=False)
class Draws(Replay, PassDraws):
    """The costliest pass is also at the top level."""

    passes: list[PassDraws]

    @classmethod
    def _from(cls, recorder: Recorder, result: DrawsResult, notes: Sequence[str], by: str) -> Self:
        data = replay_json.draws_json(recorder, result, by)
        shown = draws.sections(recorder, result, by if by == "group" else None)
        return cls._of(recorder, result, notes, data, shown)

    def _columns(self) -> dict[str, list[Any]]:
        return nested_columns("pass_name", Draw, [(p.pass_name, p.draws) for p in self.passes])

    def _headline(self) -> str:
        return f"The costliest pass is {self.pass_name}, at {duration(self.pass_ms)}."


@dataclass(frozen=True)
class Tile:
    """In pixels from the top left. Its time is net of the pass's fixed cost."""

    x: int
    y: int
    width: int
    height: int
    mean_ms: float | None
    ci95_ms: Interval | None


@dataclass(frozen=True)
class Surface:
    pass_name: str
    #: "graphics", or "compute" or "copy", which have no tiles.
    kind: str
    pass_ms: float | None
    fixed_ms: float | None
    sum_ms: float | None
    #: Row by row.
    tiles: list[Tile]


@dataclass(frozen=True, repr=False, kw_only=True)
class Tiles(Replay):
    #: Every pass, in frame order.
    surfaces: list[Surface]
    #: The costliest render pass, if there is one, and its tiles.
    pass_name: str | None = None
    pass_ms: float | None = None
    tiles: list[Tile] = field(default_factory=list)

    @classmethod
    def _from(cls, recorder: Recorder, result: TilesResult, notes: Sequence[str]) -> Self:
        data = replay_json.tiles_json(recorder, result)
        return cls._of(recorder, result, notes, data, tiles.sections(recorder, result))

    def _columns(self) -> dict[str, list[Any]]:
        return nested_columns("pass_name", Tile, [(s.pass_name, s.tiles) for s in self.surfaces])

    def _headline(self) -> str:
        if self.pass_name is None:
            return "No render pass."
        return f"The costliest render pass is {self.pass_name}, at {duration(self.pass_ms)}."


@dataclass(frozen=True)
class Kernel:
    name: str
    calls: int
    pipelines: int
    #: Of all its calls together.
    mean_ms: float | None
    ci95_ms: Interval | None
    share_pct: float | None
    above_noise: bool


@dataclass(frozen=True, repr=False)
class Kernels(Replay):
    """For one run or frame."""

    gpu_ms: float | None
    wall_ms: float | None
    dispatches: int
    run: str | None
    #: Costliest first.
    kernels: list[Kernel]

    @classmethod
    def _from(cls, recorder: Recorder, result: KernelsResult, notes: Sequence[str]) -> Self:
        data = replay_json.kernels_json(recorder, result)
        return cls._of(recorder, result, notes, data, kernels.sections(recorder, result))

    def _columns(self) -> dict[str, list[Any]]:
        return columns(Kernel, self.kernels)

    def _headline(self) -> str:
        assert isinstance(self._result, KernelsResult)
        return kernels.headline(self._result)


@dataclass(frozen=True)
class Finding:
    """An experiment on the frozen frame, and the time that it saved."""

    pass_name: str
    #: None for the whole pass.
    draw: str | None
    kind: str
    saving_ms: float
    ci95_ms: Interval
    #: Of the frame. Unlike a time, it holds when the GPU changes its speed.
    share_pct: float | None
    advice: str
    evidence: Evidence


@dataclass(frozen=True, repr=False)
class Why(Replay):
    #: "gpu", "cpu", "display", "wait" or "unknown".
    bound: str
    gpu_ms: float
    live_gpu_ms: float | None
    #: What stands out, largest saving first.
    findings: list[Finding]
    #: Savings as large, which are the ordinary price of what the frame shows.
    trade_offs: list[Finding]
    #: The experiments that could not be made or told from noise.
    untold: list[str]

    @classmethod
    def _from(cls, recorder: Recorder, result: WhyResult, notes: Sequence[str]) -> Self:
        data = replay_json.why_json(recorder, result)
        return cls._of(recorder, result, notes, data, why.sections(recorder, result))

    def _columns(self) -> dict[str, list[Any]]:
        return columns(Finding, self.findings, without=["evidence"])

    def _headline(self) -> str:
        return f"{self._sections[0].title} {counted(len(self.findings), 'finding')}."
