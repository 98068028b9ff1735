"""Which commit a capture names."""

import subprocess

import pytest

from gpulens._sources.commit import checked_out_commit
from gpulens._sources.target import parse_target


@pytest.fixture
def project(tmp_path):
    """Gives the folder of a repository with one commit, and that commit's short hash."""
    folder = tmp_path / "game"
    folder.mkdir()
    (folder / "index.html").write_text("")
    git = ["git", "-C", str(folder), "-c", "user.name=A", "-c", "user.email=a@example.com"]
    for words in ("init -q", "commit -q --allow-empty --no-gpg-sign -m first"):
        subprocess.run([*git, *words.split()], check=True)
    return folder, subprocess.check_output([*git, "rev-parse", "HEAD"], text=True)[:7]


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
