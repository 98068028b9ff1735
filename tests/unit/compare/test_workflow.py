"""The example workflow's steps up to the comparison, on a scratch repository."""

import os
import re
import subprocess

import pytest
import yaml

from tools.bootstrap import ROOT

TEXT = (ROOT / "examples/github/gpu-gate.yml").read_text(encoding="utf-8")
WORKFLOW = yaml.safe_load(TEXT)
#: Stand-ins that do what the workflow needs of them, without a network.
PROGRAMS = {
    "npm": 'if [ "$1" = run ]; then mkdir dist && cp *.js dist; fi',
    "pipx": 'echo "$@" > installed',
}
HISTORY = """
git init -q -b main origin && cd origin
commit() { echo > "$1" && git add . && git commit -qm "$1"; }
commit first.js
git checkout -qb fork && commit mine.js && commit mine-too.js
git checkout -q main && commit theirs.js
git checkout -qb merge && git merge -q --no-ff fork -m merge
git checkout -q main && commit after-the-merge.js
"""


@pytest.fixture
def shell(tmp_path):
    (tmp_path / "bin").mkdir()
    for name, body in PROGRAMS.items():
        (tmp_path / "bin" / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / "bin" / name).chmod(0o755)
    environment = {
        "PATH": os.pathsep.join([str(tmp_path / "bin"), *os.get_exec_path()]),
        "HOME": str(tmp_path),
        **{f"GIT_{who}_NAME": "Test" for who in ("AUTHOR", "COMMITTER")},
        **{f"GIT_{who}_EMAIL": "test@example.com" for who in ("AUTHOR", "COMMITTER")},
    }

    def run(script, **variables):
        options = {"cwd": tmp_path, "env": environment | variables, "text": True}
        return subprocess.run(["bash", "-e", "-c", script], capture_output=True, **options)

    return run


def steps_before_comparing(origin):
    """As shell scripts. On a pull request, actions/checkout makes a shallow clone of the merge."""
    for step in WORKFLOW["jobs"]["compare"]["steps"]:
        if step.get("name") == "Compare":
            return
        if step.get("uses", "").startswith("actions/checkout"):
            given = step["with"]
            ref, depth = given.get("ref", "merge"), given.get("fetch-depth", 1)
            yield f"git clone -q --depth {depth} -b '{ref}' {origin.as_uri()} {given['path']}"
        elif "run" in step:
            yield step["run"]


def test_pull_request_from_a_fork_is_charged_only_its_own_commits_after_main_moved_on(
    shell, tmp_path
):
    assert shell(HISTORY).returncode == 0
    assert not re.search(r"\b(vars|secrets)\.\w", TEXT)
    assert "GPULENS_SOURCE" in WORKFLOW["env"]
    for script in steps_before_comparing(tmp_path / "origin"):
        done = shell(script, **WORKFLOW["env"] | {"GPULENS_SOURCE": "gpulens.whl"})
        assert done.returncode == 0, done.stderr
    base, change = (
        {file.name for file in (tmp_path / side / "dist").iterdir()} for side in ("base", "change")
    )
    assert base == {"first.js", "theirs.js"}
    assert change == base | {"mine.js", "mine-too.js"}
    assert (tmp_path / "installed").read_text() == "install gpulens.whl\n"


def test_workflow_that_was_copied_unedited_says_what_to_set(shell, tmp_path):
    *_, install = steps_before_comparing(tmp_path)
    done = shell(install, **WORKFLOW["env"])
    assert done.returncode and "GPULENS_SOURCE: Set it under env" in done.stderr
