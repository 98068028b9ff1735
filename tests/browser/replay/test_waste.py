"""The experiments on repeated and oversized work run on a page, and see what they should.

Which of them stand out, and what they save, is tested in tests/unit/replay/simulated.
"""

import pytest

from pyengine.capture.model import AdapterInfo
from pyengine.measurements.why import unused
from pyengine.measurements.why.options import WhyOptions
from pyengine.measurements.why.saved import WHY, WhyResult
from pyengine.measurements.why.waste import passes, unchanged
from pyengine.replay.rewrites.outputs import same_output
from pyengine.replay.rewrites.workgroups import Kernel
from pyengine.replay.session import hold_frame
from tests.browser.probe.installed_apps import install_apps
from tests.browser.replay.conftest import INDEX, QUICK

PAGE = INDEX.with_name("waste") / "index.html"


@pytest.fixture
def tried(arm, choose_finding, monkeypatch):
    """Gives the function that returns a page's experiments of one kind, whatever they save."""
    choose_finding(None, None, None)
    monkeypatch.setattr(unused, "_ENOUGH_FRAMES", 1e-9)
    monkeypatch.setattr(unused, "FEWEST_FRAMES", 0)
    monkeypatch.setattr(unchanged, "_PAUSES_S", (0, 0, 0))
    monkeypatch.setattr(unchanged, "_PATIENCE_S", 60)
    monkeypatch.setattr(passes, "_LARGE_SHARE", 0)
    monkeypatch.setattr(passes, "_MOST_OF_FAMILY", 1)

    def run(query, kind, page=PAGE, **options):
        opened = arm(page.with_name(f"{page.name}?{query}"), **options)
        result = opened.result(WhyResult, WHY, WhyOptions(QUICK))
        opened.goes_on()
        assert (result.untold, result.quality.verified, opened.errors) == ((), True, [])
        return [each for each in result.trade_offs if each.kind == kind]

    return run


def test_depth_map_is_unchanged_unless_its_sun_moves(tried):
    (finding,) = tried("fault=shadow", "unchanged")
    assert (finding.pass_name, finding.evidence.resources) == ("shadow", ("sun map",))
    assert finding.evidence.frames > 3
    assert tried("fault=shadow&moving", "unchanged") == []


def test_shadow_map_of_three_js_is_unchanged(tried):
    apps = install_apps()
    (finding,) = tried(
        "map=64&segments=3", "unchanged", apps / "three-shadow/index.html", root=apps
    )
    assert finding.evidence.size == (64, 64)


def test_one_dispatch_of_a_pass_is_unchanged(tried):
    (finding,) = tried("fault=table", "unchanged")
    assert (finding.draw, finding.evidence.resources) == ("fill", ("table",))


def test_blur_chain_is_shortened_and_halved(tried):
    (facts,) = (each.evidence for each in tried("fault=blur&size=16x16&steps=12", "passes"))
    assert (facts.fix, facts.passes, facts.passes_after) == ("fewer", 12, 3)


def test_passes_that_go_on_drawing_to_one_target_are_merged(tried):
    (facts,) = (each.evidence for each in tried("fault=sprites", "passes"))
    assert (facts.fix, facts.passes, facts.passes_after) == ("merged", 10, 1)


def test_kernel_that_indexes_by_its_workgroup_writes_the_same_when_regrouped(tried):
    (finding,) = tried("fault=workgroup&odd", "workgroup")
    assert finding.evidence.workgroup_sizes == ((1, 1, 1), (16, 4, 1))


def test_large_texture_is_given_mipmaps(tried):
    (finding,) = tried("fault=mipmaps&size=16x16", "mipmaps")
    assert (finding.evidence.resources, finding.evidence.size) == (("gravel",), (1024, 1024))


def test_canvas_is_drawn_as_it_is_shown(tried):
    (finding,) = tried("fault=canvas", "canvas")
    assert (finding.evidence.size, finding.evidence.shown) == ((192, 144), (64, 48))


def test_other_size_is_the_same_only_where_the_kernel_does_not_rely_on_its_own(arm):
    async def verdicts(executor):
        async with hold_frame(executor) as frame:
            kernel, size = await Kernel.read(frame, frame.facts(0)[0].pipeline_key), (32, 1, 1)
            # As it is written, the kernel's index has a stride of one for each workgroup.
            regrouped, resized = [
                await kernel.passes_with(await vary(size), size)
                for vary in (kernel.regrouped, kernel.resized)
            ]
            return [
                await same_output(frame, regrouped),
                await same_output(frame, resized),
                # Its values are from 0 to 1.
                await same_output(frame, resized, tolerance=1),
            ]

    page = arm(PAGE.with_name("index.html?fault=workgroup"))
    assert page.with_executor(verdicts) == [True, False, True]


def test_trials_for_a_tile_based_gpu_are_valid(arm, monkeypatch):
    monkeypatch.setattr(AdapterInfo, "tile_based", True)
    page = arm("faults.fragment&size=64x32&loop=paced&rounds=4")
    result = page.draws()
    assert [row.time is not None for row in result.passes[0].draws] == [True] * 4
    assert (result.quality.left_out, result.quality.verified, page.errors) == ((), True, [])
