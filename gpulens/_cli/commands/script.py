"""`gpulens script`."""

from pathlib import Path
from typing import Annotated

from gpulens._cli.options import ForceOption, output_file
from gpulens._errors import InputError, failing_as
from gpulens._output.terminal import note


def script(
    output: Annotated[Path, output_file("The script to write. Its types go beside it.")],
    force: ForceOption = False,
) -> None:
    """Write one script with which a page records itself, in any browser."""
    from gpulens._output.destination import choose_destination
    from gpulens._output.formats import Format
    from gpulens._output.script import write_script

    with failing_as(InputError):
        written = write_script(choose_destination(output, [Format.SCRIPT], force))
    note(f"Wrote {' and '.join(map(str, written))}")
    note("Load it before the page makes its device. Then: gpulens.start(), await gpulens.stop()")
