"""The flags that every replay takes."""

import dataclasses
from typing import TYPE_CHECKING

from gpulens import _arguments
from gpulens._cli.options import ReplaySecondsOption
from gpulens._options import Options

if TYPE_CHECKING:
    from gpulens._sources.opener import Setup
    from gpulens._sources.target import Target


@dataclasses.dataclass(frozen=True, kw_only=True)
class ReplayFlags:
    """What every replay takes."""

    seconds: ReplaySecondsOption = None
    options: Options

    def parse(self, target: str, run: str | None = None) -> tuple["Target", "Setup"]:
        from gpulens._tasks.setup import prepare

        _arguments.seconds(self.seconds)
        return prepare(target, self.options, run)


def parse_grid(text: str) -> tuple[int, int]:
    from pyengine.measurements.tiles.saved import MAX_GRID_SIDE

    return _arguments.pair("grid", text, what="columns and rows", most=MAX_GRID_SIDE, example="4x4")
