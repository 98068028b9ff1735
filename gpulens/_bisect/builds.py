"""Builds commits, each in a temporary worktree of its own."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Collection
from pathlib import Path

from gpulens._bisect.repository import Commit, GitError, Repository, environment
from gpulens._errors import InputError
from gpulens._listener import option, progress
from gpulens._sources.page.location import local_page
from pyengine.probe.addresses import without_secrets

_LOG_BYTES = 2000
_LOG_LINES = 4


class BuildError(InputError):
    """A commit gave no page."""


class Builds(contextlib.AbstractContextManager["Builds"]):
    """The commits that have been built. All are deleted when the block ends."""

    def __init__(
        self, repository: Repository, folder: Path, command: str | None, page: str, timeout_s: float
    ) -> None:
        """The command runs in `folder`. That and the page are relative to the checkout's top."""
        self._repository, self._folder, self._page = repository, folder, page
        self._command, self._timeout_s = command, timeout_s
        self._parent = tempfile.TemporaryDirectory(
            prefix="gpulens-bisect-", ignore_cleanup_errors=True
        )
        #: The folder that holds the worktrees.
        self.parent = Path(self._parent.name).resolve()
        self._worktrees: dict[Commit, tempfile.TemporaryDirectory[str]] = {}

    def __exit__(self, *_: object) -> None:
        with self._parent:
            self.keep_only(())

    def keep_only(self, commits: Collection[Commit]) -> None:
        """Deletes the other worktrees, since each may hold a whole `node_modules`."""
        for commit in [each for each in self._worktrees if each not in commits]:
            self._worktrees[commit].cleanup()
            del self._worktrees[commit]

    def page_of(self, commit: Commit) -> str:
        """Returns the commit's page as a target, and builds it first if need be."""
        is_new = commit not in self._worktrees
        if is_new:
            self._worktrees[commit] = tempfile.TemporaryDirectory(
                prefix=f"{commit.short}-", dir=self.parent, ignore_cleanup_errors=True
            )
        top = Path(self._worktrees[commit].name)
        page = f"{top}/{self._page}"
        try:
            if is_new:
                with progress(f"Building {commit.short}"):
                    self._build(commit, top)
            if not (file := local_page(page)[0]).is_file():
                raise BuildError(f"It has no {file.relative_to(top)}{self._after_build}.")
        except BuildError:
            self._worktrees.pop(commit).cleanup()
            raise
        return page

    @property
    def _after_build(self) -> str:
        return " after the build" if self._command else f", and {option('build')} was not given"

    def _build(self, commit: Commit, top: Path) -> None:
        try:
            self._repository.check_out(commit.hash, top)
        except GitError as error:
            raise BuildError(f"It cannot be checked out. {error}") from None
        if not (top / self._folder).is_dir():
            raise BuildError(f"It has no folder {self._folder}.")
        if self._command:
            _run(self._command, top / self._folder, self._timeout_s)


def _run(command: str, folder: Path, timeout_s: float) -> None:
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(
            command,
            shell=True,
            cwd=folder,
            env=environment() | {"PWD": str(folder), "NO_COLOR": "1"},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        try:
            status = process.wait(timeout_s)
        except subprocess.TimeoutExpired:
            limit = f"{timeout_s:g} s ({option('build_timeout')})"
            raise BuildError(f"Its build did not end within {limit}.") from None
        finally:
            # Even after a good build: a watcher that it left running would slow the page.
            _end_with_children(process)
        if status:
            log.seek(max(0, log.seek(0, os.SEEK_END) - _LOG_BYTES))
            lines = filter(None, map(str.strip, log.read().decode(errors="replace").splitlines()))
            ending = without_secrets(" / ".join(list(lines)[-_LOG_LINES:])) or "no output"
            raise BuildError(f"Its build failed with status {status} ({ending}).")


def _end_with_children(process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        if process.poll() is None:
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
    else:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
