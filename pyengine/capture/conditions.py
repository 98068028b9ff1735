"""The conditions of a capture that is being made now."""

from datetime import UTC, datetime

import pyengine
from pyengine.capture.model import Conditions


def conditions_now(
    target: str, browser: str, size: tuple[int, int], parameters: dict[str, float] | None = None
) -> Conditions:
    """Returns these conditions, with this GPU Lens's version and the present time."""
    return Conditions(
        target=target,
        parameters=dict(parameters or {}),
        width=size[0],
        height=size[1],
        browser=browser,
        gpulens_version=pyengine.__version__,
        recorded_at=datetime.now(UTC).isoformat(timespec="seconds"),
    )
