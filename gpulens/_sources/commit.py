"""Finds the Git commit of the user's project, for a report to name."""

import os
import subprocess
from pathlib import Path
from typing import NamedTuple

from gpulens._sources.page.location import is_on_another_machine, is_remote, local_page
from gpulens._sources.target import SceneTarget, Target, has_own_scheme

_PATIENCE_S = 5
#: The name of an empty variable in Git's environment.
_EMPTY = "GPULENS_EMPTY"
#: A new file is left out: it is usually an output, and code needs a tracked file to import it.
_STATUS = ("status", "--porcelain", "-uno", "--no-renames", "--ignore-submodules=dirty")
#: With its filter switched off, a file of Git LFS seems changed as soon as its date is new.
_FILES_WITH_NO_FILTER = ":(top,attr:!filter)"


class Checkout(NamedTuple):
    """The state of a project's working tree."""

    #: The short hash, or "" if it is not known.
    commit: str = ""
    has_changes: bool = False


def checkout_of(target: Target) -> Checkout:
    """Returns what the target's folder has checked out.

    A server on this machine is taken to serve the working directory. If Git cannot tell whether
    there are changes, the commit is left out too, since it could mislead.
    """
    folder = _folder(target)
    if folder is None:
        return Checkout()
    try:
        commit = _git(folder, "rev-parse", "--short", "--verify", "HEAD").strip()
        status = (*_without_programs(folder), *_STATUS)
        if not _git(folder, *status):
            return Checkout(commit)
        is_sure = _git(folder, *status, "--", _FILES_WITH_NO_FILTER)
    except (OSError, subprocess.SubprocessError):
        return Checkout()
    return Checkout(commit, has_changes=True) if is_sure else Checkout()


def _without_programs(folder: Path) -> list[str]:
    """Returns Git's options that switch off the programs which `status` would run.

    The folder's own settings name them, and the folder may be a stranger's.
    """
    keys = _git(folder, "config", "--list", "--name-only", "-z").split("\0")
    filters = (key for key in keys if key.startswith("filter."))
    # With no lock the index is not written, so its hook does not run.
    return [
        "--no-optional-locks",
        *(f"--config-env={key}={_EMPTY}" for key in ("core.fsmonitor", *filters)),
    ]


def _git(folder: Path, *arguments: str) -> str:
    # Inside a hook, these would point Git at the hook's repository.
    variables = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    # With no protocol allowed, a partial clone fetches nothing.
    variables |= {_EMPTY: "", "GIT_ALLOW_PROTOCOL": ""}
    command = ["git", "-C", str(folder), *arguments]
    ran = subprocess.run(
        command, env=variables, capture_output=True, timeout=_PATIENCE_S, check=True
    )
    return os.fsdecode(ran.stdout)


def _folder(target: Target) -> Path | None:
    if isinstance(target, SceneTarget):
        return Path(target.name).parent if target.files else None
    if has_own_scheme(target.location) or is_on_another_machine(target.location):
        return None
    return Path() if is_remote(target.location) else local_page(target.location)[0].parent
