"""A shader's source, saved for the user to edit."""

import shlex

from gpulens._listener import note
from gpulens._output.destination import Destination
from pyengine.measurements.lines.saved import LinesResult


def save_shader(result: LinesResult, destination: Destination) -> None:
    destination.write(result.code.encode())
    argument = shlex.quote(f"{result.shader}={destination.path}")
    note(f"Saved the shader to {destination.path}. Edit it, and give `try` --shader {argument}")
