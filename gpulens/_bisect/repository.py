"""Reads a Git repository's history, and copies commits out of it, without changing it.

A copy is a repository of its own that borrows the objects. With `git worktree`, a build that
installs hooks or changes the configuration, as Husky does, would do so in the user's repository.
"""

import os
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, Self

from gpulens._errors import InputError
from gpulens._listener import note

#: Inside a hook, Git sets these to the user's checkout.
_CHECKOUT_VARIABLES = {
    *("GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES"),
}
_SETTINGS = [
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    "core.sparseCheckout=false",
    "core.splitIndex=false",
    "submodule.recurse=false",
    "log.showSignature=false",
]


class Commit(NamedTuple):
    """One commit, with its full hash."""

    hash: str
    subject: str = ""
    parents: tuple[str, ...] = ()

    @property
    def short(self) -> str:
        """The start of its hash."""
        return self.hash[:8]


class GitError(InputError):
    """Git refused a command."""


def environment() -> dict[str, str]:
    """Returns this process's environment, without what would point Git at the user's checkout."""
    return {name: value for name, value in os.environ.items() if name not in _CHECKOUT_VARIABLES}


def _git(folder: Path, *arguments: str, **variables: str) -> str:
    command = ["git", *(word for each in _SETTINGS for word in ("-c", each)), *arguments]
    try:
        ran = subprocess.run(
            command,
            cwd=folder,
            env=environment() | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
    except OSError as error:
        raise InputError(f"Cannot run Git in {folder}: {error.strerror}.") from None
    if ran.returncode:
        raise GitError(f"Git said: {ran.stderr.decode(errors='replace').strip()}")
    return ran.stdout.decode(errors="surrogateescape").removesuffix("\n")


class Repository(NamedTuple):
    """A repository, or a submodule's."""

    #: Its `.git` folder.
    git_folder: Path
    #: The top of the user's checkout.
    top: Path

    @classmethod
    def around(cls, folder: Path) -> Self:
        """Returns the repository whose checkout holds the folder."""
        try:
            found = _git(folder, "rev-parse", "--absolute-git-dir", "--show-toplevel")
        except GitError as error:
            raise InputError(f"Run `bisect` inside a Git checkout. {error}") from None
        return cls(*(Path(line).resolve() for line in found.split("\n")))

    def history(self, commits: str) -> list[Commit]:
        """Returns the commits of "GOOD..BAD", from GOOD to BAD."""
        good_name, dots, bad_name = commits.replace("...", "..").partition("..")
        if not (good_name and dots):
            raise InputError(f"'{commits}' should be GOOD..BAD, as in v1.2..HEAD.")
        good, bad = self._named(good_name), self._named(bad_name or "HEAD")
        base = self._merge_base(good.hash, bad.hash)
        if base is None:
            raise InputError(f"The two ends of {commits} share no history.{self._if_shallow()}")
        if base.hash == bad.hash:
            raise InputError(f"{commits} holds no commit. Name the older, faster commit first.")
        if base.hash != good.hash:
            note(f"{good_name} is on another branch, so the search begins at {base.short}.")
        return self._line(base, bad.hash)

    def merged_branch(self, before: Commit, merge: Commit) -> list[Commit]:
        """Returns the one branch that a merge brought in after `before`, from where it forked."""
        others = [parent for parent in merge.parents if parent != before.hash]
        if len(merge.parents) != 2 or len(others) != 1:
            return []
        base = self._merge_base(before.hash, others[0])
        return self._line(base, others[0]) if base and base.hash != others[0] else []

    def changed_files(self, before: Commit, after: Commit) -> list[str]:
        """Returns the paths that differ between two commits."""
        names = self._run("diff-tree", "-r", "-z", "--name-only", before.hash, after.hash)
        return names.split("\0")[:-1]

    def check_out(self, commit: str, folder: Path) -> None:
        """Makes an empty folder a checkout of the commit, with its tags and its submodules."""
        hashing = self._run("rev-parse", "--show-object-format")
        _git(folder, "init", "--quiet", "--template=", f"--object-format={hashing}")
        own = folder / ".git"
        (own / "objects/info/alternates").write_bytes(bytes(self._path("objects")) + b"\n")
        if (shallow := self._path("shallow")).exists():
            shutil.copy(shallow, own)
        # The user's repository writes the files, since it has the filters, such as Git LFS.
        reading = f"--git-dir={self.git_folder}", "--work-tree=.", "read-tree", "--reset", "-u"
        _git(folder, *reading, commit, GIT_INDEX_FILE=str(own / "index"))
        _git(folder, "update-ref", "--no-deref", "HEAD", commit)
        # A build may take its version from `git describe`.
        tags = self._run("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
        (own / "packed-refs").write_bytes(os.fsencode(f"{tags}\n" if tags else ""))
        for path, pinned, submodule in self._submodules(commit):
            if submodule.git_folder.is_dir() and submodule._commit(pinned):
                submodule.check_out(pinned, folder / path)
            else:
                note(
                    f"The submodule {path} is left empty, as your checkout lacks its commit "
                    f"{pinned[:8]}. Run `git submodule update --init`, and fetch inside it."
                )

    def _submodules(self, commit: str) -> Iterator[tuple[str, str, "Repository"]]:
        """Yields each one's path, its commit, and where the user would have it."""
        try:
            blob = f"--blob={commit}:.gitmodules"
            listed = self._run("config", "-z", blob, "--get-regexp", r"^submodule\..*\.path$")
        except GitError:
            return
        for entry in listed.split("\0")[:-1]:
            key, _, path = entry.partition("\n")
            name = key.removeprefix("submodule.").removesuffix(".path")
            match self._run("ls-tree", commit, "--", path).split():
                case [_, "commit", pinned, *_] if (self.top / path / ".git").exists():
                    yield path, pinned, Repository.around(self.top / path)
                case [_, "commit", pinned, *_]:
                    yield path, pinned, Repository(self._path(f"modules/{name}"), self.top / path)

    def _line(self, first: Commit, last: str) -> list[Commit]:
        """Follows first parents back from `last`, leaving them only where they miss `first`."""
        between = self._log("--ancestry-path", f"{first.hash}..{last}")
        by_hash = {commit.hash: commit for commit in (first, *between)}
        line = [by_hash[last]]
        while line[-1] is not first:
            line.append(next(by_hash[each] for each in line[-1].parents if each in by_hash))
        return line[::-1]

    def _named(self, name: str) -> Commit:
        if found := self._commit(name):
            return found
        raise InputError(f"This repository has no commit '{name}'.{self._if_shallow()}")

    def _commit(self, name: str) -> Commit | None:
        try:
            found = self._run("rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")
        except GitError:
            return None
        return next(iter(self._log("-1", found)), None)

    def _merge_base(self, one: str, other: str) -> Commit | None:
        try:
            return self._commit(self._run("merge-base", one, other))
        except GitError:
            return None

    def _log(self, *arguments: str) -> list[Commit]:
        text = self._run("log", "-z", "--encoding=UTF-8", "--format=%H%n%P%n%s", *arguments, "--")
        rows = (entry.split("\n", 2) for entry in text.split("\0")[:-1])
        return [Commit(hash, subject, tuple(parents.split())) for hash, parents, subject in rows]

    def _if_shallow(self) -> str:
        shallow = self._path("shallow").exists()
        return " The clone is shallow: run `git fetch --unshallow`." if shallow else ""

    def _path(self, name: str) -> Path:
        return (self.git_folder / self._run("rev-parse", "--git-path", name)).resolve()

    def _run(self, *arguments: str) -> str:
        # A submodule that was removed still names its old checkout, which Git would enter.
        return _git(self.git_folder, "--git-dir=.", "--work-tree=.", *arguments)
