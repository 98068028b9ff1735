"""The result of `draws`, as the API returns it and `--json` prints it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from pyengine.analysis.recorder import Recorder
from pyengine.capture.codec import made_from
from pyengine.measurements.draws.options import By, DrawsOptions
from pyengine.measurements.draws.saved import DrawsResult, DrawTime
from pyengine.measurements.draws.wording import listed, live_ms
from pyengine.measurements.public import (
    Identified,
    Replay,
    Timed,
    TimedPass,
    timed,
    totals,
)


@dataclass(frozen=True, kw_only=True)
class Draw(Identified, Timed):
    """A draw or a dispatch, or `count` of them together."""

    name: str
    first: int
    count: int
    pipeline: str
    triangles: int | None
    instances: int | None


@dataclass(frozen=True, kw_only=True)
class Span:
    """Draws that follow one another in their pass."""

    first: int
    count: int


@dataclass(frozen=True, kw_only=True)
class Group(Draw):
    """Draws that share their pipeline and geometry, wherever in the pass they are."""

    members: list[Span]
    #: Its first draws, with the times of those that were timed alone.
    draws: list[Draw]


@dataclass(frozen=True, kw_only=True)
class PassDraws(TimedPass):
    """The draws or dispatches of one pass."""

    #: The pass's mean in the live frames.
    live_ms: float | None
    #: In draw order, unless groups were asked for.
    draws: list[Draw]
    #: Costliest first.
    groups: list[Draw]


@dataclass(frozen=True, kw_only=True)
class Draws(PassDraws, Replay):
    """Every pass that was timed. The costliest is also at the top level."""

    passes: list[PassDraws]

    _COLUMNS = (
        *("pass_name", "name", "first", "count", "pipeline", "triangles", "instances"),
        *("mean_ms", "ci95_ms"),
    )

    @classmethod
    def _figures(
        cls, recorder: Recorder, result: DrawsResult, options: DrawsOptions
    ) -> Mapping[str, Any]:
        live = live_ms(recorder, result)
        passes = [
            PassDraws(
                pass_name=item.name,
                **totals({"pass": item.alone, "fixed": item.fixed, "sum": item.total}),
                live_ms=live.get(item.name),
                draws=[_draw(row) for row in listed(item, options.by or By.DRAW)],
                groups=[_draw(row) for row in item.groups],
            )
            for item in result.passes
        ]
        return {**vars(max(passes, key=lambda item: item.pass_ms or 0)), "passes": passes}

    def _rows(self) -> Iterable[Mapping[str, Any]]:
        return (vars(item) | vars(draw) for item in self.passes for draw in item.draws)


def _draw(row: DrawTime) -> Draw:
    if not row.members:
        return made_from(Draw, row, row.identity, **timed(row.time))
    members = [Span(first=start, count=stop - start) for start, stop in row.members]
    draws = [_draw(draw) for draw in row.draws]
    return made_from(Group, row, row.identity, **timed(row.time), members=members, draws=draws)
