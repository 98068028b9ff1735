"""`gpulens script`."""

from pathlib import Path
from typing import Annotated

from webapp.host.cli.options import output_file
from webapp.host.output.terminal import note


def script(
    output: Annotated[Path, output_file("The script to write. Its types go beside it.")],
) -> None:
    """Write one script with which a page records itself, in any browser."""
    from webapp.host.tasks.script import write_script

    note(f"Wrote {' and '.join(map(str, write_script(output)))}")
    note("Load it before the page makes its device. Then: gpulens.start(), await gpulens.stop()")
