"""`bisect` on real repositories and builds. A stand-in for the browser reads each page's draws."""

import json
import os
import re
import signal
import sys
import tempfile
from dataclasses import replace

import pytest

import gpulens
from gpulens._cli.app import run
from gpulens._requests import compare as request
from gpulens._sources.page.location import local_page
from pyengine.analysis.usage.counts import Count
from pyengine.capture.model import AdapterInfo
from pyengine.compare.figures import FigureChange
from pyengine.compare.starts import with_starts
from pyengine.compare.verdicts import Change, Comparison, Outcome, Verdict
from tests.repositories import Checkout

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="The builds are for a POSIX shell")
BUILD = "mkdir dist && cp draws dist/index.html"
FLAGS = ("--build", BUILD, "--page", "dist", "--gate", "draws")


@pytest.fixture(autouse=True)
def counting_draws(monkeypatch):
    def compare_targets(a, b, _setup, rules, **_):
        counts = (Count(int(local_page(str(side))[0].read_text())) for side in (a, b))
        draws = FigureChange("draws", *counts)
        if "draws" in rules.gate_on:
            draws = replace(draws, gate=draws.judged(0))
        found = Comparison([], Change("total", Verdict.SAME, 1, 1), 5, [], [draws], ["draws"])
        return Outcome(found, str(a), str(b), AdapterInfo("none", "none", "", "", False), None)

    monkeypatch.setattr(request, "compare_targets", compare_targets)


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    yield folder
    assert not list(folder.iterdir())


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    made = Checkout(tmp_path / "my game")
    made.commit("Start", {"draws": "1", ".gitignore": "dist\nnode_modules\n"})
    made.git("tag", "v1")
    monkeypatch.chdir(made.top)
    return made


def bisect(commits="v1..", **arguments):
    return gpulens.bisect(commits, **{"page": "dist", "build": BUILD, "gate": "draws"} | arguments)


def test_checkout_and_its_git_folder_are_untouched_by_hooks_and_builds(checkout, monkeypatch):
    culprit = checkout.commit("More", {"draws": "9"})
    checkout.commit("Later")
    (checkout.top / "draws").write_text("edited")
    for hook in ("post-checkout", "post-index-change", "reference-transaction"):
        (path := checkout.top / ".git/hooks" / hook).write_text(f"#!/bin/sh\n: > '{path}.ran'\n")
        path.chmod(0o755)
    before = checkout.snapshot()
    # As when it is run from a hook.
    monkeypatch.setenv("GIT_DIR", str(checkout.top / ".git"))
    meddling = "git config core.hooksPath x && git describe --tags && git diff --quiet HEAD"
    assert bisect(build=f"{meddling} && git tag built && {BUILD}").culprits == [culprit]
    assert checkout.snapshot() == before


def test_all_charts_each_commit_and_names_both_slowdowns(checkout, tmp_path, capsys):
    first = checkout.commit("<b>Trees</b>", {"draws": "10"})
    (checkout.top / "draws").unlink()
    checkout.commit("Break")
    checkout.commit("Mend", {"draws": "5"})
    second = checkout.commit("Grass", {"draws": "20"})
    assert run(["bisect", "v1..HEAD", *FLAGS, "--all", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["culprits"] == [first, second]
    rows = [(row["verdict"], row["value"]) for row in result["commits"]]
    assert rows == [("good", 1), ("bad", 10), ("skipped", None), ("bad", 5), ("bad", 20)]
    assert run(["bisect", "v1..HEAD", *FLAGS, "--all", "-o", str(tmp_path / "r.html")]) == 0
    printed, page = capsys.readouterr().out, (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "draws 5 to 20" in printed and "Its build failed with status 1" in printed
    assert page.count('class="bar"') == 4 and "<b>Trees" not in page


def test_time_in_doubt_is_measured_for_longer_and_charted_with_its_interval(
    checkout, monkeypatch, capsys
):
    def with_startup(outcome, targets, _setup, seconds, _run):
        """A page starts in as many seconds as it has draws. A short look sees too few loads."""
        noise_ms = (-10, 0, 10) if seconds > 1 else (0,)
        starts = (1000 * int(local_page(str(each))[0].read_text()) for each in targets)
        found = replace(outcome.comparison, gate_on=["startup"], notes=["From first visits."])
        loads = ([ms + each for each in noise_ms] for ms in starts)
        return replace(outcome, comparison=with_starts(found, *loads))

    monkeypatch.setattr(request, "with_startup", with_startup)
    monkeypatch.setattr(request, "explain_targets", lambda outcome, *_: outcome)
    checkout.commit("Same")
    checkout.commit("Bake the terrain", {"draws": "2"})
    checkout.commit("Later")
    assert run(["bisect", "v1..", *FLAGS[:4], "--gate=startup", "--seconds=1"]) == 0
    printed = capsys.readouterr().out
    assert "made the page slower: Bake the terrain" in printed and "From first visits." in printed
    assert "FAIL" in printed and re.search(r"culprit .* \+100\.0% +\+9\d\.\d% to \+10", printed)


def test_culprit_is_found_inside_a_merged_branch(checkout):
    checkout.git("switch", "-c", "side")
    checkout.commit("Harmless")
    culprit = checkout.commit("More", {"draws": "9"})
    checkout.commit("Also harmless")
    checkout.git("switch", "main")
    checkout.commit("Meanwhile")
    checkout.git("merge", "side", "--message", "Merge")
    result = bisect()
    assert result.culprits == [culprit] and result.regressions[0].files == ["draws"]
    # GOOD is on the merged branch, and then on a branch that BAD does not hold.
    assert bisect("side~2..main").culprits == [culprit]
    assert bisect("main~1..side").culprits == [culprit]


def test_subfolder_of_a_linked_worktree_is_built_with_its_submodule(checkout, tmp_path):
    library = Checkout(tmp_path / "library")
    library.commit("Few", {"draws": "1"})
    checkout.git("submodule", "add", library.top, "app/lib")
    good = checkout.commit("Add the library")
    library.commit("Many", {"draws": "9"})
    checkout.git("submodule", "update", "--remote")
    culprit = checkout.commit("Update the library")
    checkout.git("worktree", "add", "--detach", linked := tmp_path / "linked")
    checkout.git("-C", linked, "submodule", "update", "--init")
    build = BUILD.replace("draws", "lib/draws")
    for top in (checkout.top, linked):
        result = bisect(f"{good}..", build=build, repo=top / "app", page=f"{top}/app/dist?a=/b")
        assert result.culprits == [culprit]


def test_shallow_clone_is_searched_as_far_as_it_goes(checkout, tmp_path):
    checkout.commit("Same")
    culprit = checkout.commit("More", {"draws": "9"})
    checkout.git("clone", "--depth=2", checkout.top.as_uri(), clone := tmp_path / "clone")
    assert bisect("HEAD~1..", repo=clone, build=f"git log && {BUILD}").culprits == [culprit]
    with pytest.raises(gpulens.InputError, match="git fetch --unshallow"):
        bisect("HEAD~2..", repo=clone)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"commits": "v1"}, "should be GOOD..BAD"),
        ({"commits": "HEAD..v1"}, "older, faster commit first"),
        ({"commits": "--all..v1"}, "no commit '--all'"),
        ({"page": "../dist"}, "that the build makes"),
        ({"page": "http://localhost:5173/"}, "that the build makes"),
        ({"page": "out"}, "has no out after the build"),
        ({"build": "echo no vite; exit 127"}, r"status 127 \(no vite\).*npm ci"),
        ({"build": "sleep 60", "build_timeout": 0.05}, "did not end within"),
        ({"gate": "drawz"}, "should be one of"),
        ({"repo": ".."}, "inside a Git checkout"),
    ],
)
def test_bad_input_gets_its_cause(checkout, arguments, message):
    checkout.commit("More", {"draws": "9"})
    (checkout.top / "node_modules").mkdir()
    with pytest.raises(gpulens.InputError, match=message):
        bisect(**arguments)


def test_ctrl_c_ends_the_build_and_leaves_nothing(checkout, tmp_path, scratch, start_gpulens):
    checkout.commit("More", {"draws": "9"})
    before, pipe = checkout.snapshot(), tmp_path / "pipe"
    os.mkfifo(pipe)
    (tmp_path / ".git").write_text(f"gitdir: {checkout.top}/.git")
    build = f"sleep 600 > {pipe} & wait"
    process = start_gpulens("bisect", "v1..", "--page=dist", "--build", build, TMPDIR=str(scratch))
    with pipe.open() as held_by_the_build:
        os.killpg(process.pid, signal.SIGINT)
        assert held_by_the_build.read() == ""
    assert process.wait() == 130 and checkout.snapshot() == before
