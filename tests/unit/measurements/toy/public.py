"""The result of `toy`, as users get it."""

from dataclasses import dataclass

from pyengine.measurements.public import Replay, Timed, timed


@dataclass(frozen=True, kw_only=True)
class WholePass(Timed):
    pass_name: str


@dataclass(frozen=True, kw_only=True)
class Toy(Replay):
    passes: list[WholePass]

    _COLUMNS = ("pass_name", "mean_ms", "ci95_ms")

    @classmethod
    def _figures(cls, recorder, result, options):
        return {"passes": [WholePass(pass_name=n, **timed(t)) for n, t in result.times.items()]}

    def _rows(self):
        return map(vars, self.passes)
