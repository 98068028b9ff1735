"""Which commit a capture names."""

import os
import subprocess

import pytest

from gpulens._sources.commit import checkout_of
from gpulens._sources.target import parse_target


def checked_out_commit(target):
    return checkout_of(target).commit


def git(folder, *words):
    user = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
    return subprocess.check_output(["git", "-C", str(folder), *user, *words], text=True)


@pytest.fixture
def project(tmp_path):
    """Gives the folder of a repository with one commit, and that commit's short hash."""
    folder = tmp_path / "game"
    folder.mkdir()
    (folder / "index.html").write_text("")
    for words in ("init -q", "add .", "commit -q --no-gpg-sign -m first"):
        git(folder, *words.split())
    return folder, git(folder, "rev-parse", "HEAD")[:7]


def test_page_has_the_commit_of_its_own_folder(project, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert checked_out_commit(parse_target("game?level=2")) == project[1]
    assert checked_out_commit(parse_target("localhost:5173")) == ""


def test_only_a_local_server_has_the_commit_of_the_working_directory(project, monkeypatch):
    monkeypatch.chdir(project[0])
    targets = ("localhost:5173", "https://example.com/", "raymarch")
    assert [checked_out_commit(parse_target(each)) for each in targets] == [project[1], "", ""]


def test_commit_is_left_out_where_git_is_not_installed(project, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert checked_out_commit(parse_target(str(project[0]))) == ""


def test_an_edit_is_an_uncommitted_change_staged_or_not_and_a_new_report_is_none(project):
    folder, commit = project
    target = parse_target(str(folder))
    (folder / "report.html").write_text("")
    os.utime(folder / "index.html", (0, 0))
    assert checkout_of(target) == (commit, False)
    (folder / "index.html").write_text("edited")
    assert checkout_of(target) == (commit, True)
    git(folder, "add", "index.html")
    assert checkout_of(target) == (commit, True)


def test_a_filtered_file_with_a_new_date_is_not_called_a_change(project):
    folder, _ = project
    git(folder, "config", "filter.large.clean", "git hash-object --stdin")
    (folder / ".gitattributes").write_text("*.glb filter=large")
    (folder / "dist").mkdir()
    (folder / "dist/index.html").write_text("")
    (folder / "ship.glb").write_text("model")
    git(folder, "add", ".")
    git(folder, "commit", "-q", "--no-gpg-sign", "-m", "second")
    os.utime(folder / "ship.glb", (0, 0))
    target = parse_target(str(folder / "dist"))
    assert checkout_of(target) == ("", False)
    (folder / "index.html").write_text("edited")
    assert checkout_of(target) == (git(folder, "rev-parse", "HEAD")[:7], True)


@pytest.mark.parametrize("key", ["core.fsmonitor", "filter.a=b.clean", "filter.a=b.process"])
def test_no_program_that_the_folders_settings_name_is_run(project, key):
    folder, commit = project
    (folder / ".gitattributes").write_text("* filter=a=b")
    git(folder, "config", key, "touch ran #")
    os.utime(folder / "index.html", (0, 0))
    assert checkout_of(parse_target(str(folder))) == (commit, False)
    assert not (folder / "ran").exists()
    subprocess.run(["git", "status"], cwd=folder, capture_output=True, check=False)
    assert (folder / "ran").exists()
