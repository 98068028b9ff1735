"""A shader's source, saved for the user to edit."""

import shlex

from gpulens._listener import note
from gpulens._output.destination import Destination
from pyengine.measurements.lines.saved import LinesResult
from pyengine.measurements.tune import wording as tune
from pyengine.measurements.tune.saved import TuneResult


def save_shader(result: LinesResult, destination: Destination) -> None:
    """Saves a listed shader's code, and tells the user how to try an edit of it."""
    destination.write(result.code.encode())
    argument = shlex.quote(f"{result.shader}={destination.path}")
    note(f"Saved the shader to {destination.path}. Edit it, and give `try` --shader {argument}")


def save_tuned(result: TuneResult, destination: Destination) -> None:
    """Saves the fastest version of a tuned kernel."""
    destination.write(tune.source(result).encode())
    if result.best:
        note(f"Saved the faster kernel to {destination.path}. Its first line has the new dispatch.")
    else:
        note(f"Saved the kernel to {destination.path} unchanged, since no version was faster.")
