"""Checks the values given for a scene's controls."""

from collections.abc import Mapping, Sequence

from pyengine.protocol import Control, RemediableError


class ParameterError(RemediableError, ValueError):
    """The user asked for a scene, a parameter or a value that does not exist."""


def control_values(
    controls: Sequence[Control], given: Mapping[str, str | float]
) -> dict[str, float]:
    """Returns each control's given value, or else its default. Raises `ParameterError`."""
    names = [control.name for control in controls]
    for name in given:
        if name not in names:
            known = f"It has: {', '.join(names)}." if names else "It has none."
            raise ParameterError(f"The scene has no parameter '{name}'. {known}")
    return {c.name: _checked(c, given.get(c.name, c.default)) for c in controls}


def _checked(control: Control, given: str | float) -> float:
    whole = control.step % 1 == 0 and control.low % 1 == 0
    try:
        value = float(given)
    except ValueError:
        value = float("nan")
    if not control.low <= value <= control.high or (whole and value % 1):
        raise ParameterError(
            f"Parameter '{control.name}' takes a {'whole ' if whole else ''}number from "
            f"{control.low:g} to {control.high:g}, not '{given}'."
        )
    return int(value) if whole else value
