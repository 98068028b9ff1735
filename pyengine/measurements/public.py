"""What the public results of all measurements share, and their JSON form.

A public result is a frozen dataclass of plain figures, in which None is "not measured".
"""

import dataclasses
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from pyengine.analysis.recorder import Recorder
from pyengine.capture import codec
from pyengine.capture.codec import made_from
from pyengine.capture.estimate import Estimate, Replayed, ReplayQuality
from pyengine.capture.identity import Identity
from pyengine.capture.location import CodeLocation
from pyengine.capture.model import Conditions
from pyengine.present.conditions import replayed_stream

Interval = tuple[float, float]


@dataclass(frozen=True, kw_only=True)
class Public:
    """The base of every public result: what was measured, and on what."""

    conditions: Conditions
    adapter: str

    #: The keys of `_rows` that make the columns of a data frame.
    _COLUMNS: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def of(cls, recorder: Recorder, result: Any, options: Any) -> Self:
        """Returns the public form of a saved result. `recorder` has the live frames."""
        adapter = replayed_stream(recorder, result).info.adapter.name
        given = {**cls._shared(result), **cls._figures(recorder, result, options)}
        return made_from(cls, result, conditions=recorder.conditions, adapter=adapter, **given)

    @property
    def notes(self) -> list[str]:
        """What to know before trusting the figures."""
        return []

    @classmethod
    def _shared(cls, result: Any) -> Mapping[str, Any]:
        """Returns the values of the fields that a family of results adds."""
        return {}

    @classmethod
    def _figures(cls, recorder: Recorder, result: Any, options: Any) -> Mapping[str, Any]:
        """Returns the values of the fields that the saved result lacks, or has in another form."""
        raise NotImplementedError

    def _rows(self) -> Iterable[Mapping[str, Any]]:
        """Returns the rows of a data frame."""
        return ()


@dataclass(frozen=True, kw_only=True)
class Replay(Public, ReplayQuality):
    """The base of a replay's public result: which frame was frozen, and how well that went."""

    frame: int

    @property
    def notes(self) -> list[str]:
        """What to know before trusting the figures."""
        return super(Public, self).notes

    @classmethod
    def _shared(cls, result: Replayed) -> Mapping[str, Any]:
        return dict(_items(result.quality))


@dataclass(frozen=True, kw_only=True)
class Timed:
    """The base of a row that has a time."""

    mean_ms: float | None
    ci95_ms: Interval | None
    samples: int


@dataclass(frozen=True, kw_only=True)
class Identified:
    """The base of whatever is about some draws. A field is None where the page does not tell."""

    #: What `draw=` takes. A rebuild keeps it.
    id: str | None
    #: The user's name for the object, or else its kind, parent and line.
    object: str | None
    material: str | None
    #: The line that added the object to its scene, or else the line of the draw.
    source: CodeLocation | None


@dataclass(frozen=True, kw_only=True)
class TimedPass:
    """The base of a pass that was timed both whole and in parts."""

    pass_name: str
    #: The whole pass, replayed alone.
    pass_ms: float | None
    pass_ci95_ms: Interval | None
    #: What it costs with none of its parts.
    fixed_ms: float | None
    fixed_ci95_ms: Interval | None
    #: Its parts plus the fixed cost.
    sum_ms: float | None
    sum_ci95_ms: Interval | None


def timed(time: Estimate | None) -> dict[str, Any]:
    """Returns the fields of `Timed`."""
    return dict(_items(time)) if time else {"mean_ms": None, "ci95_ms": None, "samples": 0}


def identity_fields(identity: Identity) -> dict[str, Any]:
    """Returns the fields of `Identified`."""
    return copied(identity, "id object material source")


def totals(times: Mapping[str, Estimate | None]) -> dict[str, Any]:
    """Returns two fields for each named time, such as `sum_ms` and `sum_ci95_ms`."""
    return {
        f"{name}_{suffix}": timed(time)[key]
        for name, time in times.items()
        for suffix, key in (("ms", "mean_ms"), ("ci95_ms", "ci95_ms"))
    }


def copied(source: object, names: str) -> dict[str, Any]:
    """Returns the attributes that a public form takes as they are. Spaces separate `names`."""
    return {name: getattr(source, name) for name in names.split()}


def share_pct(share: float | None) -> float | None:
    """Returns a share from 0 to 1 as a percentage."""
    return None if share is None else round(100.0 * share, 3)


def as_json(value: Any) -> Any:
    """Returns a public result as `--json` prints it: `pass_name` becomes `pass`, a keyword here."""
    if dataclasses.is_dataclass(value):
        return {"pass" if key == "pass_name" else key: as_json(item) for key, item in _items(value)}
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    return codec.encode(value)


def _items(value: Any) -> list[tuple[str, Any]]:
    return [(field.name, getattr(value, field.name)) for field in dataclasses.fields(value)]
