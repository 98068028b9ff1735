"""Points advice that all clients share at the dashboard's own control."""

from pyengine.measurements.why.saved import MORE_SECONDS


def with_controls(markup: str) -> str:
    """Returns a result's HTML, with the control named wherever it asks for more time."""
    return markup.replace(MORE_SECONDS, "Raise <b>Replay seconds</b>.")
