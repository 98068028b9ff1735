"""Checks an edit for `try` that is given as replacements in a shader, and makes it."""

from collections.abc import Mapping
from pathlib import Path

from gpulens._arguments import required
from gpulens._errors import InputError
from gpulens._tasks.shader_files import read_shader


def edited_code(code: object, file: Path | None, replace: Mapping[str, object]) -> str:
    """Returns the code in `file`, or else `code`, with the replacements made."""
    edited = read_shader(file) if file else required("code", code, str)
    for old, new in replace.items():
        if (count := edited.count(old)) != 1:
            complaint = f"has {old!r:.80}, which is in the shader {count} times, and not once."
            raise InputError.about("replace", complaint)
        edited = edited.replace(old, required("replace", new, str))
    return edited
