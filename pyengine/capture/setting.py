"""What a frame or a replay was measured with, which the source may have changed since."""

import contextlib
from dataclasses import dataclass, field, replace

from pyengine.capture import codec
from pyengine.capture.contents import Measurement

_KEY = "measured_with"


@dataclass(frozen=True, slots=True)
class Setting:
    parameters: dict[str, float] = field(default_factory=dict)
    #: Of the canvas. 0 if it is not known.
    width: int = 0
    height: int = 0
    #: As in `SceneLoaded`.
    version: int = 0


def with_setting(measurement: Measurement, setting: Setting) -> Measurement:
    return replace(measurement, data={**measurement.data, _KEY: codec.encode(setting)})


def setting_of(measurement: Measurement) -> Setting | None:
    """None if the capture's own conditions are all that is known."""
    if isinstance(measurement.data, dict):
        with contextlib.suppress(codec.DecodeError):
            return codec.decode(Setting, measurement.data.get(_KEY), _KEY)
    return None
