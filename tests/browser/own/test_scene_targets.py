"""A scene's file as the TARGET of the headless commands."""

import pytest

from gpulens._errors import Error
from gpulens._sources.scene import source as scene_source
from gpulens._sources.scene.source import open_scene
from gpulens._sources.target import parse_target
from gpulens._tasks.jobs import run_job
from pyengine.protocol import Frames, Problem, SetControl, SetTiming
from tests.conftest import ROOT
from tests.unit.wheels import build_wheel

EXAMPLES = ROOT / "examples/scenes"
NAMED = """\
# /// script
# dependencies = ["lens_outer @ {wheel}", "numpy"]
# ///
from pyengine import *
from pyengine import TimingManager
import lens_outer

class Named(Scene):
    def build(self):
        return [ComputePass(lens_outer.NAME, [])]
"""
LATER = """\
from pyengine import Control, Scene

class Later(Scene):
    def controls(self):
        return [Control("more", 0, 0, 1)]

    def build(self):
        self.shader(*["good.wgsl", "bad.wgsl"][: 1 + self.values["more"]])
        return []
"""


@pytest.fixture(scope="module")
def source(browser, site_url):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scene_source, "HANG_LIMIT_S", 5)
        target = parse_target(f"{EXAMPLES / 'roots.py'}?groups=16")
        with open_scene(browser, site_url, target, (64, 64)) as opened:
            opened.send(SetTiming(True))
            yield opened


def wait_for_pass(source, name):
    for _ in range(300):
        for report in source.poll(0.2):
            if isinstance(report, Frames) and report.frames[-1].passes[0].name == name:
                return
    pytest.fail(f"no frame had a pass named {name}")


def test_the_guides_kernel_gets_numpy_and_can_be_replayed(source):
    assert source.scene.values == {"groups": 16}
    wait_for_pass(source, "roots")
    result = run_job(source, "draws", {"seconds": 0.01})
    assert [entry["name"] for entry in result["passes"]] == ["roots"]


def test_packages_install_with_their_dependencies_and_a_new_build_replaces_the_old(
    source, tmp_path, monkeypatch
):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    build_wheel(tmp_path, "lens_inner", "from numpy import arange", requires=["numpy>=2"])
    for count in (4, 5):
        code = f"import lens_inner\nNAME = f'sum {{lens_inner.arange({count}).sum()}}'"
        wheel = build_wheel(tmp_path, "lens_outer", code, requires=["lens_inner"])
        (tmp_path / "named.py").write_text(NAMED.format(wheel=wheel.as_uri()))
        source.load(parse_target(str(tmp_path / "named.py")))
        wait_for_pass(source, f"sum {sum(range(count))}")


def test_two_files_of_one_name_stay_apart(source, tmp_path):
    for side in ("old", "néw one"):
        (tmp_path / side).mkdir()
        python = (EXAMPLES / "rings.py").read_text().replace('Pass("rings"', f'Pass("{side}"')
        (tmp_path / side / "rings.py").write_text(python, encoding="utf-8-sig")
        (tmp_path / side / "rings.wgsl").write_bytes((EXAMPLES / "rings.wgsl").read_bytes())
        source.load(parse_target(f"{tmp_path / side / 'rings.py'}?waves=2"))
        wait_for_pass(source, side)
        assert source.stream.target == str(tmp_path / side / "rings.py")


def test_a_shader_that_a_control_brings_in_later_names_its_line(source, tmp_path):
    (tmp_path / "later.py").write_text(LATER)
    (tmp_path / "good.wgsl").write_text("const a = 1;\nconst b = 2;\n")
    (tmp_path / "bad.wgsl").write_text("const c = 3;\nconst d = e;\n")
    source.load(parse_target(str(tmp_path / "later.py")))
    source.send(SetControl("more", 1))
    reports = (report for _ in range(300) for report in source.poll(0.2))
    problem = next(report for report in reports if isinstance(report, Problem))
    assert problem.message.startswith("bad.wgsl, line 2: unresolved")


def test_an_endless_loop_ends_the_command_with_a_clear_error(source, tmp_path):
    (tmp_path / "spin.py").write_text("while True: pass\n")
    with pytest.raises(Error, match="has not returned for 5 s"):
        source.load(parse_target(str(tmp_path / "spin.py")))
