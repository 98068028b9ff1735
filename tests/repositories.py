"""Makes small Git repositories for the tests of `bisect`."""

import os
import subprocess
from pathlib import Path

_SETTINGS = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    **{f"GIT_{who}_NAME": "Test" for who in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{who}_EMAIL": "test@example.com" for who in ("AUTHOR", "COMMITTER")},
}


class Checkout:
    def __init__(self, top: Path) -> None:
        self.top = top
        top.mkdir(exist_ok=True)
        self.git("init", "--initial-branch=main")

    def git(self, *arguments: object) -> str:
        command = ["git", "-c", "protocol.file.allow=always", *map(str, arguments)]
        ran = subprocess.run(
            command, cwd=self.top, env=os.environ | _SETTINGS, capture_output=True, text=True
        )
        assert ran.returncode == 0, ran.stderr
        return ran.stdout.strip()

    def commit(self, subject: str, files: dict[str, str] | None = None) -> str:
        for name, text in (files or {}).items():
            (self.top / name).parent.mkdir(parents=True, exist_ok=True)
            (self.top / name).write_text(text, encoding="utf-8")
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", subject)
        return self.git("rev-parse", "HEAD")

    def snapshot(self) -> dict[Path, bytes]:
        """Returns every file's content, those of `.git` too."""
        return {path: path.read_bytes() for path in self.top.rglob("*") if path.is_file()}
