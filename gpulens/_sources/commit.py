"""Finds the Git commit of the user's project, for a report to name."""

import os
import subprocess
from pathlib import Path

from gpulens._sources.page.location import is_on_another_machine, is_remote, local_page
from gpulens._sources.target import SceneTarget, Target, has_own_scheme

_PATIENCE_S = 5


def checked_out_commit(target: Target) -> str:
    """Returns the short hash that the target's folder has checked out, or "" if it is not known.

    A server on this machine is taken to serve the working directory. Git is not asked for changes
    since the commit, because it may then run programs that the folder's own settings name.
    """
    folder = _folder(target)
    if folder is None:
        return ""
    # Inside a hook, these would point Git at the hook's repository.
    variables = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    command = ["git", "-C", str(folder), "rev-parse", "--short", "--verify", "HEAD"]
    try:
        ran = subprocess.run(
            command, env=variables, capture_output=True, timeout=_PATIENCE_S, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return ""
    return ran.stdout.decode().strip()


def _folder(target: Target) -> Path | None:
    if isinstance(target, SceneTarget):
        return Path(target.name).parent if target.files else None
    if has_own_scheme(target.location) or is_on_another_machine(target.location):
        return None
    return Path() if is_remote(target.location) else local_page(target.location)[0].parent
