"""How a command that has a result ends."""

from gpulens._listener import note
from gpulens._output.deliver import save_measurement
from gpulens._output.destination import Destination
from gpulens._output.formats import REPLAY_FORMATS
from gpulens._output.terminal import show, show_json
from gpulens._results import Result


def deliver(
    result: Result, output: Destination | None, *, as_json: bool, markdown: bool = False
) -> None:
    """Saves first, since a pager may hold the printing up, and prints even if the saving fails."""

    def save(destination: Destination) -> None:
        result._write(destination)
        # The writers of pictures and shaders say what they have saved.
        if destination.format in REPLAY_FORMATS:
            note(f"Saved {destination.format.noun} to {destination.path}")

    try:
        if output:
            save_measurement(save, output)
    finally:
        if as_json:
            show_json(result._json())
        elif markdown:
            print(result._markdown())
        else:
            show(result._sections())
