"""A shader on its way back from the user's editor."""

import os
from pathlib import Path

from gpulens._errors import InputError
from gpulens._sources.scene.collect import collect
from gpulens._sources.scene.text import source_text
from pyengine.measurements.lines.saved import MAX_CODE_BYTES


def name_and_file(given: str) -> tuple[str, Path]:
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
            return name, Path(file)
    raise InputError(f"There is no file {splits[-1][1]}. `gpulens lines -o FILE.wgsl` saves one.")


def read_shader(path: Path) -> str:
    files = collect([path], lambda *_: (), MAX_CODE_BYTES, "Give one shader module.")
    return source_text(path, files[path])
