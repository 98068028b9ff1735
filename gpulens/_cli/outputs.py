"""Turns `-o` and `--force` into a destination, before a browser starts."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import overload

from gpulens._errors import InputError
from gpulens._output.destination import Destination, choose_destination
from gpulens._output.formats import Format
from gpulens._tasks.captures import failing_as


@overload
def parse_output(
    output: Path, offered: Sequence[Format], force: bool, inputs: Mapping[Path, str]
) -> Destination: ...
@overload
def parse_output(
    output: Path | None, offered: Sequence[Format], force: bool, inputs: Mapping[Path, str]
) -> Destination | None: ...
def parse_output(
    output: Path | None, offered: Sequence[Format], force: bool, inputs: Mapping[Path, str]
) -> Destination | None:
    """Returns the destination that `-o` names, if any. Raises `InputError` if it is unusable."""
    if output is None:
        return None
    with failing_as(InputError):
        return choose_destination(output, offered, force=force, inputs=inputs)


def input_files(targets: Iterable[object], steps: Path | None) -> dict[Path, str]:
    """The files that measuring these targets begins with, and what a message calls each."""
    # It loads Playwright, which `export` does not need.
    from gpulens._sources.page.location import is_remote, local_page

    local = (text for text in map(str, targets) if not is_remote(text))
    files = {local_page(text)[0]: "the target" for text in local}
    return files | ({steps: "the file of --steps"} if steps else {})
