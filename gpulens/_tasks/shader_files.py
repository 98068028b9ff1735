"""A shader on its way back from the user's editor."""

import os
from pathlib import Path
from typing import Any

from gpulens._arguments import optional, refuse, target_text
from gpulens._errors import InputError
from gpulens._listener import option
from gpulens._sources.page import PageOptions
from gpulens._sources.scene.collect import collect
from gpulens._sources.scene.text import source_text
from gpulens._sources.target import SceneTarget, parse_target
from pyengine.measurements.lines.saved import MAX_CODE_BYTES


def take_edit(
    target: object, shader: str, arguments: dict[str, Any]
) -> tuple[dict[str, Any], dict[Path, str]]:
    """Takes what only `try` has out of `arguments`. Returns its options, and the file it read."""
    file = optional("file", arguments.pop("file", None), Path)
    code = optional("code", arguments.pop("code", None), str)
    timeout = optional("timeout", arguments.get("timeout"), float)
    timeout_s = (PageOptions() if timeout is None else PageOptions(timeout_s=timeout)).timeout_s
    # The limit on an edit that hangs holds for a scene too, which takes no other page option.
    if isinstance(parse_target(target_text(target)), SceneTarget):
        arguments.pop("timeout", None)
    if code is not None:
        refuse({"file": file}, f"cannot be given with {option('code')}")
        return {"code": code, "timeout_s": timeout_s}, {}
    if file is None:
        shader, file = name_and_file(shader)
    elif not os.path.isfile(file):  # noqa: PTH113
        raise InputError.about("file", f"is '{file}', and there is no such file.")
    edit = {"shader": shader, "code": read_shader(file), "file": str(file), "timeout_s": timeout_s}
    return edit, {file: "the shader"}


def name_and_file(given: str) -> tuple[str, Path]:
    """Splits NAME=FILE. Either may hold a `=`, and a shell leaves a `~` after one as it is."""
    splits = [
        (given[:at].strip(), os.path.expanduser(given[at + 1 :].strip()))  # noqa: PTH111
        for at, sign in enumerate(given)
        if sign == "=" and given[at + 1 :].strip()
    ]
    if not splits:
        raise InputError.about(
            "shader", f"is '{given}'. Give NAME=FILE.wgsl, with a name from `lines`."
        )
    for name, file in splits:
        if os.path.isfile(file):  # noqa: PTH113
            return name, Path(file)
    raise InputError(f"There is no file {splits[-1][1]}. `gpulens lines -o FILE.wgsl` saves one.")


def read_shader(path: Path) -> str:
    """Returns the code in a WGSL file."""
    files = collect([path], lambda *_: (), MAX_CODE_BYTES, "Give one shader module.")
    return source_text(path, files[path])
