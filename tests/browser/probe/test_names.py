"""What the probe tells about a pass, apart from its time."""

import pytest

from pyengine.capture.model import Attachment, CpuEventKind, PassType, WorkKind
from tests.browser.probe.driver import names


def test_a_name_comes_from_the_best_clue_that_the_page_gives(watch):
    page = watch()
    page.run("names.everyClue")
    for frame in page.frames(4):
        assert names(frame) == [
            "set late",
            "lighting",
            "post: albedo",
            "post: tone map",
            "albedo",
            "tone map",
            "sky.wgsl",
            "rgba8unorm 64x32",
            "rgba8unorm 64x32 #2",
            "canvas",
            "compute 1",
        ]


def test_counters_leave_labels_from_the_first_frame_and_other_numbers_stay(watch):
    page = watch()
    page.run("names.counters")
    for frame in page.frames(8):
        assert names(frame) == [
            "shadow",
            "frame blur 1",
            "frame blur 2",
            "cascade 0",
            "cascade 1",
            "tick",
            "job",
            "compute 1",
        ]
        assert {info.regions for info in frame.raw.passes} == {("Frame",)}


def test_a_pass_keeps_its_name_when_its_draws_are_sorted_or_culled(watch):
    page = watch()
    page.run("names.sortedScene")
    assert [names(frame) for frame in page.frames(4)] == [["stone and others"]] * 4


def test_a_frame_that_differs_from_a_long_run_of_equal_ones_gets_its_own_names(watch):
    page = watch()
    page.run("names.steadyThenChanged")
    expected = [["usual", "sky", "stone", "day"] for _ in range(40)]
    for place, name in enumerate(["rare", "sea", "glass", "night"]):
        expected[8 * (place + 1)][place] = name
    assert [names(frame) for frame in page.frames(40)] == expected


def test_a_label_with_a_counter_that_changes_in_another_way_gets_its_own_name(watch):
    page = watch()
    page.run("names.countedThenChanged")
    found = [names(frame)[0] for frame in page.frames(100)]
    assert set(found[:90] + found[91:]) == {"blur (thin) +2"}
    assert "blur (wide) +2" in found[90]


def test_a_pass_has_its_type_attachments_counts_and_regions(watch):
    page = watch()
    page.run("names.details")
    (frame,) = page.frames(1)
    assert [(p.name, p.type, p.regions, p.draws, p.dispatches) for p in frame.raw.passes] == [
        ("world", PassType.SHADOW, ("world",), 0, 0),
        ("bundles", PassType.RENDER, ("world", "opaque"), 4, 0),
        ("resolved", PassType.RENDER, (), 0, 0),
        ("blit", PassType.POST_PROCESS, (), 1, 0),
        ("simulate", PassType.COMPUTE, (), 0, 1),
    ]
    assert [info.attachments for info in frame.raw.passes[:3]] == [
        (Attachment("depth32float", 32, 32, 1, "clear", "store", depth=True, label="sun"),),
        (Attachment("rgba8unorm", 32, 16, 1, "load", "store"),),
        (Attachment("rgba8unorm", 64, 32, 4, "clear", "discard", resolved=True, label="resolved"),),
    ]
    assert frame.raw.passes[-1].kind is WorkKind.COMPUTE
    assert page.errors == []


def test_pipelines_uploads_and_readbacks_go_to_the_cpu_lane_of_their_frame(watch):
    page = watch()
    page.run("names.cpuWork")
    events = {event.name: event for event in page.frames(2)[1].raw.cpu_events}
    assert events["createRenderPipeline late material"].kind is CpuEventKind.PIPELINE
    readback = events["mapAsync terrain (wait)"]
    assert (readback.kind, readback.size_bytes) == (CpuEventKind.READBACK, 1024)
    uploads = [e for e in page.frames(2)[1].raw.cpu_events if e.kind is CpuEventKind.UPLOAD]
    assert (uploads[0].name, uploads[0].size_bytes) == ("writeBuffer terrain", 2**20)
    assert sum(event.count for event in uploads[1:]) == 200
    assert sum(event.size_bytes for event in uploads[1:]) == 200 * 16
    assert uploads[0].timed and not events["small writes"].timed


@pytest.mark.parametrize(
    ("label", "name", "count", "in_a_submit", "tokens", "pause_ms"),
    [
        ("layer $", "layer $", 24, 4, 1, 250),
        ("blk.$.attn", "blk.$.attn", 200, 1, 1, 0),
        ("ffn_up-$", "ffn_up-$", 24, 4, 1, 0),
        ("ffn_up-$", "ffn_up-$", 600, 1, 2, 0),
        ("token @ ffn $", "token ffn $", 8, 1, 3, 0),
        ("step @", "step", 1, 1, 30, 0),
    ],
)
def test_each_layer_of_a_model_keeps_its_number_and_a_counter_does_not(
    watch, label, name, count, in_a_submit, tokens, pause_ms
):
    page = watch()
    model = {"count": count, "inASubmit": in_a_submit, "tokens": tokens, "pauseMs": pause_ms}
    page.run("names.layers", {"label": label, **model})
    seen = [each for frame in page.frames(tokens * count // in_a_submit) for each in names(frame)]
    assert seen == [name.replace("$", str(layer)) for layer in range(count)] * tokens


def test_multi_draws_are_counted(watch):
    page = watch()
    # A software GPU lacks the feature, so the methods are stand-ins.
    page.page.add_init_script(
        "for (const name of ['multiDrawIndirect', 'multiDrawIndexedIndirect'])"
        "  GPURenderPassEncoder.prototype[name] = () => {}"
    )
    page.page.reload()
    page.run("names.multiDraws")
    assert page.frames(1)[0].raw.passes[0].draws == 5 + 3 + 1
