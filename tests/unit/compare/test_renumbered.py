"""three.js's ids change when a material is added, and its passes stay the same."""

import json

import pytest

from gpulens._cli.app import run
from pyengine.capture.file import save_capture
from pyengine.compare.renumbered import new_names
from pyengine.compare.rounds import Rounds, Turn
from pyengine.compare.time_sums import TimeSum
from tests.unit.compare.test_compare_captures import capture

OLD, NEW = (f"UnrealBloomPass.h0: renderPipeline_Bloom_comp_{number}" for number in (31, 32))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ([OLD], [NEW]),
        (["computeGroup_1203 #2"], ["computeGroup_1260 #2"]),
        (["renderPipeline_wall_2_7 and others"], ["renderPipeline_wall_2_8 and others"]),
        (
            ["renderPipeline_Blur_9", "renderPipeline_Blur_10"],
            ["renderPipeline_Blur_10", "renderPipeline_Blur_11"],
        ),
    ],
)
def test_names_pair_up_in_the_order_of_their_ids(old, new):
    assert new_names(old, reversed(new)) == dict(zip(old, new, strict=True))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (["layer_3"], ["layer_4"]),
        (["renderPipeline_wall_2_7"], ["renderPipeline_wall_3_7"]),
        (["renderPipeline_Blur_9"], ["renderPipeline_Blur_10", "renderPipeline_Blur_11"]),
    ],
)
def test_other_numbers_and_uncertain_pairs_are_left_alone(old, new):
    assert new_names(old, new) == {}


def test_captures_compare_in_one_row_and_the_old_name_is_still_a_budget(tmp_path, capsys):
    a, b = str(tmp_path / "a.gpulens"), str(tmp_path / "b.gpulens")
    save_capture(capture({"scene": 1, OLD: 1}), a)
    save_capture(capture({"scene": 1, NEW: 2}), b)
    run(["compare", a, b, "--json"])
    rows = json.loads(capsys.readouterr().out)["passes"]
    assert [(row["name"], row["verdict"]) for row in rows] == [("scene", "same"), (NEW, "slower")]
    assert [run(["report", b, f"--budget={OLD}={ms}"]) for ms in (1.5, 2.5)] == [1, 0]


def test_targets_that_take_turns_compare_in_one_row():
    rounds = Rounds(threshold_pct=5)
    for _ in range(5):
        rounds.add(*(Turn({name: TimeSum(10, 10)}, TimeSum(10, 10)) for name in (OLD, NEW)))
    assert [(row.name, row.a_ms, row.b_ms) for row in rounds.result().passes] == [(NEW, 1, 1)]
