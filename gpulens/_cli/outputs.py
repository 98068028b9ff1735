"""Turns `-o` and `--force` into a destination, before a browser starts."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import overload

from gpulens._errors import InputError, failing_as
from gpulens._output.destination import Destination, choose_destination
from gpulens._output.formats import Format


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
