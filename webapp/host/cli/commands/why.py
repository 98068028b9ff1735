"""`gpulens why`"""

from pathlib import Path
from typing import Annotated

from webapp.host.cli import options
from webapp.host.cli.flags import BrowserFlags, PageFlags, parse_setup


def why(
    target: options.TargetArgument,
    output: Annotated[Path | None, options.output_file("A capture, with the findings.")] = None,
    seconds: options.ReplaySecondsOption = None,
    size: options.SizeOption = None,
    *,
    browser: BrowserFlags,
    page: PageFlags,
    as_json: options.JsonOption = False,
) -> None:
    """Say why a scene or a page is slow, and what each fix would save."""
    from pyengine.capture.why import WhyOptions
    from webapp.host.output.deliver import deliver
    from webapp.host.output.replay_json import why_json
    from webapp.host.sources.target import parse_target
    from webapp.host.tasks.captures import check_output
    from webapp.host.tasks.why import find_why
    from webapp.present.why import sections

    parsed = parse_target(target)
    setup = parse_setup([parsed], browser, size, page)
    options.check_seconds(seconds)
    check_output(output)
    replayed = find_why(parsed, setup, WhyOptions(seconds))
    deliver(replayed, output, why_json if as_json else None, sections)
