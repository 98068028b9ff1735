"""What a frame or a replay was measured with, which the source may have changed since."""

import contextlib
from dataclasses import dataclass, field, replace

from pyengine.capture import codec
from pyengine.capture.contents import Measurement

_KEY = "measured_with"


@dataclass(frozen=True, slots=True)
class Setting:
    """The controls' values, the canvas size and the version of the scene at one moment."""

    parameters: dict[str, float] = field(default_factory=dict)
    #: Of the canvas. 0 if it is not known.
    width: int = 0
    height: int = 0
    #: As in `SceneLoaded`.
    version: int = 0


def with_setting(measurement: Measurement, setting: Setting) -> Measurement:
    """Returns the measurement with a note of what it was measured with."""
    return replace(measurement, data={**measurement.data, _KEY: codec.encode(setting)})


def setting_of(measurement: Measurement) -> Setting | None:
    """Returns what a result was measured with. None if only the conditions are known."""
    if isinstance(measurement.data, dict):
        with contextlib.suppress(codec.DecodeError):
            return codec.decode(Setting, measurement.data.get(_KEY), _KEY)
    return None
