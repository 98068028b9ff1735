"""Where a result is saved. Every file that a command or the API names is written through here.

An output replaces only an earlier, unedited output of its own format, unless it is forced.
"""

import contextlib
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from gpulens._errors import CaptureError, InputError, WouldReplaceError, failing_as
from gpulens._listener import note
from gpulens._output.checksums import is_unedited_output, with_checksum
from gpulens._output.formats import Format, format_named_by
from gpulens._tasks.captures import unused_path
from pyengine.capture import file


@dataclass(frozen=True)
class Destination:
    """A file to write, with its format and what it may replace."""

    path: Path
    format: Format
    force: bool = False
    #: What only `force` may replace is first copied to a name that is not in use.
    keep_replaced: bool = False

    def write(self, data: bytes | Iterable[bytes]) -> None:
        """Raises `CaptureError` or `WouldReplaceError`, and then leaves the path as it was."""

        def chunks() -> Iterator[bytes]:
            yield from with_checksum([data] if isinstance(data, bytes) else data, self.format)
            # Last of all, since the user may have edited the file while this result was made.
            self.check_replaceable()
            if self.keep_replaced and self._holds_other_work():
                kept = unused_path(self.path.with_stem(f"{self.path.stem}-old"))
                shutil.copy2(self.path, kept)
                note(f"{self.path} was not an earlier, unedited output, so it is kept as {kept}.")

        file.write_atomically(self.path, chunks())

    def check_replaceable(self) -> None:
        """Raises `WouldReplaceError` if the path holds a user's work, unless `force` is set."""
        if not self.force and self._holds_other_work():
            raise WouldReplaceError(self.path, self.format.noun)

    def _holds_other_work(self) -> bool:
        try:
            # An empty file, as `mktemp` makes, holds nothing to lose.
            return self.path.stat().st_size > 0 and not is_unedited_output(self.path, self.format)
        except FileNotFoundError:
            return False


@failing_as(CaptureError)
def choose_destination(
    path: Path, offered: Sequence[Format], force: bool, inputs: Mapping[Path, str] | None = None
) -> Destination:
    """Makes every check that can be made before there is a result.

    `inputs` are the files that are read, each with what to call it. Not even `force` replaces one.
    """
    for source, role in (inputs or {}).items():
        with contextlib.suppress(OSError):
            if source.samefile(path):
                raise InputError(f"{path} is {role} itself. Choose another name.")
    destination = Destination(path, format_named_by(path, offered), force)
    file.check_writable(path)
    for descriptor, stream in ((1, "stdout"), (2, "stderr")):
        with contextlib.suppress(OSError):
            if os.path.samestat(os.fstat(descriptor), path.stat()):
                raise InputError(f"{path} is also where {stream} goes. Choose another name.")
    destination.check_replaceable()
    return destination


def input_files(targets: Iterable[object], steps: Path | None) -> dict[Path, str]:
    """Returns the files that measuring these targets begins with, and what to call each."""
    # It loads Playwright, which `export` does not need.
    from gpulens._sources.page.location import is_remote, local_page

    local = (text for text in map(str, targets) if not is_remote(text))
    files = {local_page(text)[0]: "the target" for text in local}
    return files | ({steps: "the file of --steps"} if steps else {})
