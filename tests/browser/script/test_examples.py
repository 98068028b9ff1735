"""The examples that users copy: a Playwright test in JavaScript, and a GitHub workflow."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import playwright
import pytest
import yaml

from gpulens._browser.launch import find_browser
from pyengine import load_capture
from tests.browser.probe.installed_apps import LEFTOVERS, install_apps
from tools.bootstrap import ROOT

PLAYWRIGHT = ROOT / "examples/playwright"
WORKFLOW = yaml.safe_load((ROOT / "examples/github/gpu-gate.yml").read_text(encoding="utf-8"))


@pytest.fixture
def shell(installed, tmp_path):
    """With the wheel's `gpulens` on the path, and a Node.js that is new enough for Playwright."""
    programs = (installed / "bin", Path(playwright.__file__).with_name("driver"))
    path = os.pathsep.join(map(str, (*programs, *os.get_exec_path())))

    def run(command, **variables):
        environment = os.environ | variables | {"PATH": path, "PYTHONPATH": str(installed)}
        bash = ["bash", "-e", "-c", command]
        return subprocess.run(bash, cwd=tmp_path, env=environment, capture_output=True, text=True)

    return run


def test_the_playwright_example_records_its_page_and_passes(shell, tmp_path):
    shutil.copytree(PLAYWRIGHT, tmp_path, ignore=LEFTOVERS, dirs_exist_ok=True)
    (tmp_path / "node_modules").symlink_to(install_apps(PLAYWRIGHT) / "node_modules")
    command = json.loads((PLAYWRIGHT / "package.json").read_text())["scripts"]["test"]
    browser = str(find_browser())
    done = shell(f"PATH=node_modules/.bin:$PATH; {command}", CHROME_PATH=browser)
    assert done.returncode == 0 and "1 passed" in done.stdout, done.stdout + done.stderr
    (capture,) = tmp_path.glob("test-results/*/tiles.gpulens")
    assert list(load_capture(capture).main.names) == ["tiles"]


@pytest.mark.parametrize(("tiles", "status", "said"), [(8, 0, "PASS"), (12, 1, "draws 8 to 12")])
def test_the_workflow_fails_only_a_change_that_draws_more_and_keeps_the_report(
    shell, tmp_path, tiles, status, said
):
    steps = {step.get("name"): step for step in WORKFLOW["jobs"]["compare"]["steps"]}
    source = (PLAYWRIGHT / "index.html").read_text(encoding="utf-8")
    for side, count in (("base", 8), ("change", tiles)):
        built = tmp_path / side / WORKFLOW["env"]["PAGE"]
        built.mkdir(parents=True)
        (built / "index.html").write_text(source.replace("tiles = 8", f"tiles = {count}"))
    summary = tmp_path / "summary.md"
    variables = WORKFLOW["env"] | {"GITHUB_STEP_SUMMARY": str(summary)}
    done = shell(steps["Compare"]["run"], **variables)
    assert (done.returncode, done.stdout) == (status, ""), done.stderr
    for kept in (summary, tmp_path / steps["Keep the report"]["with"]["path"]):
        assert said in kept.read_text(encoding="utf-8")
