"""Replay inside plain JavaScript pages: all of WebGPU, its proof, and the page afterwards."""

import asyncio

import pytest

from gpulens._sources.page import probe_code
from pyengine.measurements.tiles.options import TilesOptions
from pyengine.measurements.tiles.saved import TILES
from pyengine.protocol import (
    CancelJob,
    Capability,
    CpuFrames,
    Hello,
    JobDone,
    JobProgress,
    ProblemCause,
    SetPaused,
    TimingState,
)
from pyengine.replay.frozen import FrozenFrame
from pyengine.replay.proof.verify import verify
from tests.browser.replay.conformance import CHECKS, labelled, read, run_check


def test_executor_conforms_and_leaves_the_state_as_it_was(arm):
    page = arm("awkward.frame")
    for check in CHECKS:
        page.with_executor(lambda executor, check=check: run_check(check, executor))
    page.assert_unharmed(adds=101)


def test_every_feature_replays_to_the_same_bytes_draw_by_draw(arm):
    page = arm("features.frame&loop=paced", frames=3)
    result = page.draws(picture_side=16)
    passes = {item.name: item for item in result.passes}
    assert (result.quality.verified, result.quality.differences) == (True, ())
    assert len(passes) == 19
    assert all(draw.time for item in result.passes for draw in item.draws)
    assert [draw.pipeline for draw in passes["bundles"].draws] == ["green", "tinted"] * 2
    assert [(d.triangles, d.instances) for d in passes["indirect"].draws] == [
        (4, 2),
        (None, None),
        (None, None),
    ]
    assert passes["queries"].draws[2].name == "query 1 (draw 2)"
    assert tuple(passes["transient"].picture.rgb()[1:3]) == pytest.approx((64, 128), abs=1)
    page.assert_unharmed()


def test_unchanged_variants_of_every_pipeline_write_the_same_bytes(arm):
    page = arm("features.frame&loop=paced", frames=3)

    async def differences(executor):
        frame = FrozenFrame(executor, await executor.freeze())
        pipelines, found = frame.pipelines, []
        originals = [await pipelines.read(handle) for handle in frame.recorded.pipelines]
        recorded = frame.command_lists
        for old, new in (("", ""), ("vec4f(0.0, 1.0,", "vec4f(0.0, 0.5,")):
            edits = [{s: x.code.replace(old, new) for s, x in o.shaders.items()} for o in originals]
            variants = await asyncio.gather(*map(pipelines.vary, originals, edits))
            frame.command_lists = [
                await pipelines.swapped(commands, variants) if commands.outline else commands
                for commands in recorded
            ]
            found.append(await verify(frame))
        await executor.thaw()
        return found

    unchanged, darker = page.with_executor(differences)
    assert (unchanged, bool(darker)) == ((), True)
    page.assert_unharmed()


def test_tiles_of_a_transient_attachment_have_no_load_or_store(arm):
    page = arm("features.frame&only=transient")
    result = page.tiles(TilesOptions("transient", (2, 2), 0.01))
    (surface,) = result.surfaces
    assert result.quality.verified
    assert [stage.type for stage in surface.stages] == ["Binning", "Blit"]
    assert all(tile.time for tile in surface.grids[-1].bins)


@pytest.mark.parametrize(
    "how", ["within=worker", "within=iframe", "loop=awaited", "loop=timer&within=worker"]
)
def test_any_context_and_any_kind_of_loop_is_replayed_and_goes_on(arm, how):
    page = arm(f"features.frame&only=plain&{how}")
    result = page.draws(seconds=0.3)
    assert [item.name for item in result.passes] == ["count", "plain"]
    assert result.quality.verified
    assert result.frames == (2 if "loop" in how else 1)
    page.assert_unharmed()


def test_page_that_a_timer_drives_on_does_not_change_what_is_replayed(arm):
    page = arm("awkward.frame&loop=timer")

    async def count_twice(executor):
        frame = FrozenFrame(executor, await executor.freeze())
        executor.seek(frame.command_lists)
        counts = [await read(executor, labelled(frame, "count"))]
        await asyncio.sleep(0.3)
        counts.append(await read(executor, labelled(frame, "count")))
        await executor.thaw()
        return counts

    first, second = page.with_executor(count_twice)
    assert first == second
    assert page.page.evaluate("kit.state()")["count"] > first[0] + 2 * 101
    page.assert_unharmed(adds=101)


def test_cancel_gives_the_page_its_state_and_its_animation_back(arm):
    page = arm("features.frame&only=shortLived")
    page.start(TILES, TilesOptions(None, (32, 32), 600))
    page.until(lambda: any(report.fraction > 0 for report in page.all_of(JobProgress)))
    assert page.all_of(JobProgress)[0].activity == "waiting for a whole frame"
    held_at = page.page.evaluate("kit.frames")
    page.pump(0.2)
    assert page.page.evaluate("kit.frames") == held_at
    page.source.send(CancelJob(1))
    assert page.end() == JobDone(1, None)
    page.assert_unharmed()


def test_paused_page_with_timing_off_is_left_so(arm):
    page = arm("features.frame&only=plain", frames=0, timing=False)
    page.until(lambda: page.all_of(CpuFrames))
    page.source.send(SetPaused(True))
    page.until(lambda: page.status.paused)
    assert page.draws().quality.verified
    page.until(lambda: page.status and page.status.paused)
    assert page.status.timing is TimingState.OFF


def test_output_that_replay_cannot_reproduce_is_named(arm):
    quality = arm("features.frame&only=clocked").draws().quality
    (difference,) = quality.differences
    assert (quality.verified, difference.resource, difference.unsteady) == (False, "log", False)
    assert "of 4 words of 'log'" in quality.notes[0]


def test_racing_atomics_differ_from_themselves(arm):
    quality = arm("features.frame&only=racing&loop=paced").draws("count").quality
    (difference,) = quality.differences
    assert (difference.resource, difference.unsteady) == ("tickets", True)


def test_read_only_weights_are_not_copied_and_too_much_else_is_refused(arm, monkeypatch):
    monkeypatch.setattr(probe_code, "LIMIT_BYTES", 2**16)
    assert arm("features.frame&only=weights").draws().quality.verified
    page = arm("features.frame&only=plain&size=1024x1024&loop=paced")
    assert "writes to 4 MiB of buffers and textures or more" in page.refusal().message
    page.assert_unharmed()


def test_frame_that_webgpu_rejects_is_refused_in_its_words(arm):
    page = arm("features.frame&only=invalid")
    assert "No pipeline set" in page.refusal().message
    page.goes_on()


def test_reload_in_mid_replay_ends_the_job_and_the_new_page_runs(arm):
    page = arm("features.frame&only=plain")
    page.start(TILES, TilesOptions(None, (32, 32), 600))
    page.until(lambda: any(report.fraction > 0 for report in page.all_of(JobProgress)))
    page.page.reload()
    assert "reloaded" in page.end().problem.message
    page.assert_unharmed()


def test_page_that_has_stopped_drawing_is_told_so(arm, monkeypatch):
    page = arm("features.frame&only=plain&loop=once", frames=1)
    # Only now, so that the page may take as long to load as the machine needs.
    monkeypatch.setattr(page.source.replays, "_patience_s", 1.5)
    assert page.refusal().cause is ProblemCause.IDLE


def test_only_an_armed_page_gets_replay_code(arm):
    for arming in (None, probe_code.Arming()):
        page = arm("features.frame&only=plain", arming=arming)
        assert (Capability.REPLAY in page.all_of(Hello)[0].capabilities) == bool(arming)
        usage = page.page.evaluate("kit.count.usage")
        own_method = page.page.evaluate("String(GPURenderPassEncoder.prototype.setViewport)")
        assert (usage, "[native code]" in own_method) == (0x84, not arming)
