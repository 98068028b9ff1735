"""`tune` on real kernels: which candidates write the same, and that its rewrites compile.

Which candidate wins, and what limits a kernel, is tested in tests/unit/replay/simulated.
"""

import json
from pathlib import Path

import pytest

from pyengine.measurements.tune import plan, search
from pyengine.measurements.tune.options import TuneOptions
from pyengine.measurements.tune.saved import TUNE, TuneResult
from pyengine.replay.rewrites.limits import stripped
from pyengine.replay.session import hold_frame
from tests.browser.replay.conftest import INDEX, QUICK, arm  # noqa: F401
from tests.unit.released.stand_ins import run_command

PAGE = Path(__file__).with_name("page") / "index.html"


@pytest.fixture
def tuned(arm, monkeypatch):  # noqa: F811
    """Gives the function that tunes a page's kernel, and tries 12 candidates whatever the time."""
    monkeypatch.setattr(search, "_AT_ONCE", 12)

    def run(query, **options):
        opened = arm(PAGE.with_name(f"index.html?side=32&{query}"))
        result = opened.result(TuneResult, TUNE, TuneOptions(seconds=QUICK, **options))
        opened.goes_on()
        assert (result.remarks, result.quality.verified, opened.errors) == ((), True, [])
        return result

    return run


@pytest.mark.parametrize("kernel", ["reverse", "strided"])
def test_size_that_breaks_a_kernel_is_rejected_and_one_past_the_limit_is_invalid(tuned, kernel):
    result = tuned(f"kernel={kernel}")
    fates = {each.workgroup_size[0]: each.same_output for each in result.tried}
    assert fates == {32: False, 128: False, 256: False, 512: None, 1024: None}
    assert all(("differ" in each.error) == (each.same_output is False) for each in result.tried)
    assert result.best is None


def test_constant_that_changes_the_output_counts_only_within_a_tolerance(tuned):
    for tolerance, counting in ((None, [2]), (1, [2, 3])):
        result = tuned("kernel=churn", constant=["UNROLL=2,3"], tolerance=tolerance)
        own = [each for each in result.tried if each.workgroup_size == (64, 1, 1)]
        assert sorted(each.constants["UNROLL"] for each in own if each.same_output) == counting


def test_every_kernel_of_a_page_compiles_without_its_memory_traffic(arm):  # noqa: F811
    async def build(executor):
        async with hold_frame(executor) as frame:
            originals = [await frame.pipelines.read(handle) for handle in frame.recorded.pipelines]
            return [await stripped(frame.pipelines, each) for each in originals]

    model = INDEX.parents[4] / "examples" / "model" / "index.html"
    assert len(arm(model).with_executor(build)) > 1


@pytest.mark.quick("tune")
def test_command_rescales_a_square_dispatch_and_saves_the_kernel(tmp_path):
    file = tmp_path / "blur.wgsl"
    target = f"{PAGE}?kernel=blur&group=1,1&side=24"
    status, text = run_command("tune", target, "--seconds", str(QUICK), "--json", "-o", file)
    result = json.loads(text)
    assert (status, result["kernel"], result["bound_bytes"]) == (0, "blur", 2 * 4 * 24 * 24)
    tried = {tuple(each["workgroup_size"]): each for each in result["tried"]}
    assert (tried[16, 8, 1]["workgroups"], tried[16, 8, 1]["same_output"]) == ([2, 3, 1], True)
    x, y, _ = (result["best"] or result)["workgroup_size"]
    assert f"@workgroup_size({x}, {y})\nfn blur" in file.read_text(encoding="utf-8")


@pytest.mark.parametrize(("query", "is_doubted"), [("", False), ("&zeros", True)])
def test_winner_is_doubted_if_an_empty_kernel_passes(arm, monkeypatch, query, is_doubted):  # noqa: F811
    async def first(session, kernel, entrants, tolerance):
        return entrants[0]

    async def confirmed(dispatch, winner, weight):
        return winner.candidate

    monkeypatch.setattr(plan, "_first_that_holds", first)
    monkeypatch.setattr(plan, "confirm", confirmed)
    opened = arm(PAGE.with_name(f"index.html?side=32&kernel=copy{query}"))
    result = opened.result(TuneResult, TUNE, TuneOptions(seconds=QUICK))
    assert ["An empty kernel" in each for each in result.remarks] == [True] * is_doubted
