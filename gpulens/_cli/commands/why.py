"""`gpulens why`"""

from pathlib import Path
from typing import Annotated

from gpulens._cli import options
from gpulens._cli.requests import ReplayFlags


def why(
    target: options.TargetArgument,
    output: Annotated[
        Path | None, options.output_file("An .html report, or a capture with the findings.")
    ] = None,
    *,
    force: options.ForceOption = False,
    flags: ReplayFlags,
    as_json: options.JsonOption = False,
) -> None:
    """Say why a scene or a page is slow, and what each fix would save."""
    from gpulens._cli.outputs import input_files, parse_output
    from gpulens._output.deliver import deliver
    from gpulens._output.formats import REPLAY_FORMATS
    from gpulens._output.replay_json import why_json
    from gpulens._tasks.why import find_why
    from pyengine.measurements.why.saved import WhyOptions
    from pyengine.measurements.why.wording import sections

    parsed, setup = flags.parse(target)
    inputs = input_files([parsed], setup.page.steps)
    destination = parse_output(output, REPLAY_FORMATS, force, inputs)
    replayed = find_why(parsed, setup, WhyOptions(flags.seconds))
    deliver(replayed, destination, why_json if as_json else None, sections)
