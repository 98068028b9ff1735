"""Runs a measurement that a `StartJob` message asks for, on a scene or on a page."""

from typing import Any

from pyengine.capture import codec
from pyengine.measurements import registry
from pyengine.replay.executor import Executor, OptionError
from pyengine.replay.session import Progress


async def run_measurement(name: str, executor: Executor, options: Any, progress: Progress) -> Any:
    """Returns the saved result. `options` is a JSON value, or None for the defaults."""
    entry = registry.find(name)
    if entry is None or not entry.replays:
        raise OptionError(f"There is no measurement named '{name}'.")
    try:
        asked = codec.decode(entry.options_type, {} if options is None else options, "options")
    except codec.DecodeError as error:
        raise OptionError(f"The replay's {error}.") from None
    return await entry.module("plan").run(executor, asked, progress)
