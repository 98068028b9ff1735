"""A shader on its way to the user's editor, and back."""

import os
import shlex
from pathlib import Path

from pyengine.capture.file import write_atomically
from pyengine.capture.lines import MAX_CODE_BYTES, LinesResult
from webapp.host.errors import HostError, InputError
from webapp.host.listener import note
from webapp.host.sources.scene.collect import collect
from webapp.host.sources.scene.text import decode_source
from webapp.host.tasks.captures import failing_as


def save_shader(result: LinesResult, path: Path) -> None:
    with failing_as(HostError):
        write_atomically(path, result.code.encode())
    argument = shlex.quote(f"{result.shader}={path}")
    note(f"Saved the shader to {path}. Edit it, and give `try` --shader {argument}")


def name_and_file(given: str, output: Path | None) -> tuple[str, Path]:
    """Either may hold a `=`. A shell leaves a `~` after one as it is."""
    splits = [
        (given[:at].strip(), os.path.expanduser(given[at + 1 :].strip()))  # noqa: PTH111
        for at, sign in enumerate(given)
        if sign == "=" and given[at + 1 :].strip()
    ]
    if not splits:
        raise InputError(f"--shader is '{given}'. Give NAME=FILE.wgsl, with a name from `lines`.")
    for name, file in splits:
        if os.path.isfile(file):  # noqa: PTH113
            if output and output.exists() and output.samefile(file):
                raise InputError(f"{output} is the shader itself. Choose another name.")
            return name, Path(file)
    raise InputError(f"There is no file {splits[-1][1]}. `gpulens lines -o FILE.wgsl` saves one.")


def read_shader(path: Path) -> str:
    # In UTF-16 it is twice the size.
    files = collect([path], lambda *_: (), 2 * MAX_CODE_BYTES + 2, "Give one shader module.")
    return decode_source(path, files[path])
