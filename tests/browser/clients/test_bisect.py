"""`bisect` with real builds and a real browser. It gates on draws, which are exact."""

import json
import sys
from pathlib import Path

import pytest

from gpulens._cli.app import run
from tests.repositories import Checkout

PAGE = Path(__file__).with_name("water.html").read_text(encoding="utf-8").replace("2000", "1")
BUILD = "import shutil\nshutil.copytree('src', 'dist')\n"


def bisected(checkout, good, capsys, monkeypatch):
    monkeypatch.chdir(checkout.top)
    before = checkout.snapshot()
    flags = ["--build", f'"{sys.executable}" build.py', "--page", "dist", "--gate", "draws"]
    assert run(["bisect", f"{good}..HEAD", *flags, "--gpu", "software", "--json"]) == 0
    assert checkout.snapshot() == before
    return json.loads(capsys.readouterr().out)


def test_planted_commit_is_found_among_16_of_which_one_does_not_build(
    tmp_path, capsys, monkeypatch
):
    checkout, commits = Checkout(tmp_path), []
    for at in range(16):
        page = PAGE.replace("DRAWS = 1", "DRAWS = 3") if at >= 11 else PAGE
        files = {"src/index.html": page, "build.py": "not Python" * (at == 7) + BUILD}
        commits.append(checkout.commit(f"Change {at}", files))
    result = bisected(checkout, commits[0], capsys, monkeypatch)
    assert result["culprits"] == [commits[11]]
    assert [row["commit"] for row in result["commits"]] == commits
    assert result["commits"][7]["verdict"] == "skipped"
    (regression,) = result["regressions"]
    draws = next(row for row in regression["comparison"]["figures"] if row["name"] == "draws")
    assert (draws["a"], draws["b"], regression["files"]) == (1, 3, ["src/index.html"])


@pytest.mark.quick("bisect")
def test_commit_that_leaves_the_draws_alone_is_not_blamed(tmp_path, capsys, monkeypatch):
    checkout = Checkout(tmp_path)
    good = checkout.commit("Start", {"src/index.html": PAGE, "build.py": BUILD})
    checkout.commit("Explain", {"README.md": "Water"})
    result = bisected(checkout, good, capsys, monkeypatch)
    assert result["culprits"] == []
    assert [(row["verdict"], row["value"]) for row in result["commits"]] == [("good", 1)] * 2
