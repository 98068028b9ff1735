"""Engines' passes get plain names, and the names that a release gave them keep working."""

import json

import numpy as np
import pytest

from gpulens._cli.app import run
from pyengine.capture.file import save_capture
from pyengine.capture.model import Conditions
from pyengine.probe.pass_names import plain_name, plainly_named
from tests.unit.analysis.synthetic import STREAM, frames_costing, layout, record

MIRROR, MAIN = "renderPipeline_wall_9 and others", "renderPipeline_house_17 and others"


@pytest.mark.parametrize(
    ("label", "name"),
    [
        (MAIN, "scene"),
        ("UnrealBloomPass.h0: renderPipeline_Bloom_comp_31", "UnrealBloomPass.h0: Bloom_comp"),
        ("renderPipeline_NodeMaterial_21", "renderPipeline_NodeMaterial_21"),
        ("[ | ] - MainRenderPass", "scene"),
        ("[ | ] - sun_shadowMap - RenderPass", "sun_shadowMap"),
        ("_l-PassEncoder RT:WebgpuFramebuffer", "scene"),
        ("RenderPassShadowDirectional-PassEncoder RT:Sun", "ShadowDirectional: Sun"),
        ("PIXI Pipeline (blur-filter)", "blur-filter"),
        ("shadow 2 and others", "shadow 2 and others"),
    ],
)
def test_plain_name(label, name):
    assert plain_name(label) == name


def saved(path, passes, costs):
    table = np.random.default_rng(1).normal(1, 0.02, (240, len(costs))) * costs
    frames = frames_costing(table, tuple(passes), 1)
    save_capture(record(frames, stream=STREAM).capture(Conditions(width=64, height=36)), path)
    return str(path)


def test_released_names_still_name_budgets_and_match_across_captures(tmp_path, capsys):
    old = saved(tmp_path / "old.gpulens", layout(MIRROR, MAIN), [1, 2])
    new = saved(tmp_path / "new.gpulens", map(plainly_named, layout(MIRROR, MAIN)), [1, 4])
    for sides, verdict in (((old, new), "slower"), ((new, old), "faster")):
        run(["compare", *sides, "--json"])
        rows = json.loads(capsys.readouterr().out)["passes"]
        assert [row["verdict"] for row in rows] == ["same", verdict]
    for name in (MAIN, MAIN.replace("17", "18"), "scene #2"):
        assert [run(["report", new, f"--budget={name}={ms}"]) for ms in (3, 5)] == [1, 0]
    assert run(["report", old, f"--budget={MAIN}=3"]) == 0
