"""Counts, memory and errors of pages where each is known."""

import json
import shutil
from pathlib import Path

import pytest

from gpulens._cli.app import run
from pyengine.analysis.usage.counts import Count, by_pass, typical
from pyengine.analysis.usage.memory import memory_of
from tests.browser.probe.driver import PAGES, run_scenario
from tests.node_packages import node_package

MIB = 2**20


def raws(page, count):
    return [checked.raw for checked in page.frames(count)]


def test_every_call_of_a_frame_is_counted_with_its_bundles(watch):
    page = watch()
    page.run("usage.counted", 5)
    frames = raws(page, 5)
    assert {key: count.value for key, count in typical([f] for f in frames).items()} == {
        "draws": 2 + 4,
        "triangles": 2 * 2 * 5 + 2 + 4 * 100,
        "dispatches": 1,
        "upload_bytes": 16 * 4 + 8 * 4 * 4 + 16,
        "pipelines_created": 1,
        "bind_groups_created": 3,
        "resources_created": 1,
    }
    passes = {name: [c.value for c in counts.values()] for name, counts in by_pass(frames).items()}
    assert passes == {"work": [0, 0, 1], "paint": [6, 422, 0]}
    assert frames[-1].usage.peak_bytes == frames[-1].usage.live_bytes + 16
    assert page.errors == page.problems == page.recorder.faults == []


def test_triangles_of_an_indirect_draw_are_unknown(watch):
    page = watch()
    page.run("usage.indirect", 2)
    counts = typical([frame] for frame in raws(page, 2))
    assert (counts["draws"], counts["triangles"]) == (Count(2), Count(2, exact=False))


def test_more_direct_triangles_fail_the_gate_beside_an_indirect_draw(capsys):
    a, b = (f"{PAGES}/index.html?usage.{name}" for name in ("indirect", "moreBesideIndirect"))
    assert run(["compare", a, b, "--gate", "triangles", "--seconds", "2"]) == 1
    assert "FAIL: direct triangles 2 to 1,000" in capsys.readouterr().out


def test_an_indexed_strip_has_at_most_the_triangles_of_its_index_count(watch):
    page = watch()
    page.run("usage.strips")
    assert typical([raws(page, 1)])["triangles"] == Count.between(4, 16, direct=16)
    assert page.errors == []


def test_bytes_written_through_mapped_buffers_are_uploads(watch):
    page = watch()
    page.run("usage.staged", 6)
    assert [frame.usage.upload_bytes for frame in raws(page, 6)] == [MIB] * 6
    assert page.errors == []


def test_only_the_objects_that_webgpu_took_are_counted(watch):
    page = watch()
    taken = page.run("usage.refused")
    counted = {each.name for each in memory_of(raws(page, 1)).objects}
    assert counted == {*taken, "(no label)"} and 10 < len(taken) < 25


def test_eight_runs_of_onnxruntime_are_no_leak(apps, minilm, tmp_path, capsys):
    capture = str(tmp_path / "minilm.gpulens")
    assert run(["record", str(minilm), "--root", str(apps), "--runs", "8", "-o", capture]) == 0
    assert run(["report", capture, "--budget", "memory-growth=0"]) == 0
    assert "No leak" in capsys.readouterr().out


def test_objects_made_before_timing_came_on_have_their_exact_sizes(watch):
    page = watch(timing=False)
    page.run("usage.sized")
    page.switch_timing(True)
    page.page.evaluate("draw(3)")
    frames = raws(page, 3)
    mips = 100 * 60 + 50 * 30 + 25 * 15 + 12 * 7 + 6 * 3 + 3 * 1 + 1
    expected = {
        ("mips", "texture"): 4 * mips,
        ("layers", "texture"): 4 * 6 * (256 + 64),
        ("volume", "texture"): 2 * (512 + 64 + 8 + 1),
        ("samples", "texture"): 4 * 4 * 64 * 32,
        ("named later", "buffer"): 1000,
        ("(no label)", "buffer"): 256,
        ("queries", "query set"): 40,
        ("canvas#view", "canvas"): 4 * 50 * 20,
    }
    memory = memory_of(frames)
    assert {(each.name, each.type): each.bytes for each in memory.objects} == expected
    assert memory.live_bytes == memory.peak_bytes == sum(expected.values())
    assert frames[0].usage.resources_created == 0
    assert page.errors == page.problems == []


def test_a_leak_is_named_with_its_rate_and_line_and_fails_its_budget(tmp_path, capsys):
    capture = str(tmp_path / "leak.gpulens")
    assert (
        run(["record", f"{PAGES}/index.html?usage.leaking", "--frames", "40", "-o", capture]) == 0
    )
    capsys.readouterr()
    assert run(["report", capture, "--json", "--budget", "memory-growth=64kB"]) == 1
    memory = json.loads(capsys.readouterr().out)["memory"]
    source = (PAGES / "usage.js").read_text(encoding="utf-8").splitlines()
    line = next(number for number, text in enumerate(source, 1) if text.endswith("// The leak."))
    leak, *others = memory["objects"]
    assert (leak["name"], leak["growth_bytes_per_frame"]) == ("trail #", MIB // 16)
    assert leak["made_at"].startswith(f"usage.js:{line}, from kit.js:")
    assert memory["growth_bytes_per_frame"] == MIB // 16
    assert [each["growth_bytes_per_frame"] for each in others] == [0, 0]


def test_two_live_pages_are_gated_on_their_counts_and_leaks(capsys):
    a, b = (f"{PAGES}/index.html?usage.{name}" for name in ("steady", "leaking"))
    assert run(["compare", a, b, "--gate", "dispatches,resources,memory-growth", "--json"]) == 1
    rows = json.loads(capsys.readouterr().out)["figures"]
    assert {row["name"]: (row["a"], row["b"], row["gate"]) for row in rows if row["gate"]} == {
        "dispatches": (1, 1, "pass"),
        "resources": (20, 21, "fail"),
        "memory-growth": (0, MIB // 16, "fail"),
    }


def test_loading_and_destroying_as_much_as_is_made_are_no_leak(watch):
    page = watch()
    page.run("usage.leaking", [30, False])
    memory = memory_of(raws(page, 30))
    assert (memory.growth_bytes_per_frame, memory.collected) == (0, 0)
    assert memory.live_bytes == 10 * MIB + 20 * 4096 + 256


def test_tracking_keeps_nothing_alive_and_counts_what_the_collector_took(watch):
    page = watch()
    page.run("usage.dropping")
    devtools = page.page.context.new_cdp_session(page.page)

    def collected():
        devtools.send("HeapProfiler.collectGarbage")
        seen = page.page.evaluate("dropped()")
        memory = memory_of(raws(page, 1))
        return seen == 3 and memory.collected >= 3

    page.until(collected)
    memory = memory_of(raws(page, 1))
    assert (memory.collected_bytes, memory.live_bytes) == (3 * 1024, 256)


def test_errors_are_counted_and_the_page_hears_of_them_as_before(watch, browser, pages_url):
    plain = browser.context.new_page()
    plain.goto(pages_url)
    heard = run_scenario(plain, "usage.failing")
    plain.close()
    page = watch()
    assert page.run("usage.failing") == heard
    page.until(lambda: sum(fault.count for fault in page.recorder.faults) == 4)
    faults = {(f.kind, f.message, f.caught, f.count) for f in page.recorder.faults}
    assert faults == {("validation", heard[0], True, 1), ("validation", heard[0], False, 3)}
    assert page.errors == []


def test_a_page_s_own_stack_settings_are_left_alone(watch):
    page = watch()
    assert page.run("usage.ownStackFormat") == [0, 0, True]
    (made,) = (each for each in memory_of(raws(page, 2)).objects if each.name == "made")
    assert made.made_at.startswith("usage.js:")


@pytest.mark.parametrize("app", ["three", "three-timestamp", "babylon-lite", "tfjs"])
def test_memory_agrees_with_webgpu_memory(watch, apps, app):
    folder = apps / f"{app}-counted"
    shutil.copytree(apps / app, folder, dirs_exist_ok=True)
    code = (node_package("webgpu-memory") / "dist/1.x/webgpu-memory.js").read_text(encoding="utf-8")
    # It multiplies both sides by the sample count, so that 4 samples count as 16.
    assert "height * texture.sampleCount" in code
    code = code.replace("height * texture.sampleCount", "height")
    (folder / "webgpu-memory.js").write_text(code, encoding="utf-8")
    html = (folder / "index.html").read_text(encoding="utf-8")
    counter = '<script src="webgpu-memory.js"></script>'
    (folder / "index.html").write_text(html.replace("<script", f"{counter}<script", 1), "utf-8")
    page = watch(Path(folder), root=apps)
    page.frames(20)
    theirs = page.page.evaluate("webgpuMemory.getWebGPUMemoryUsage().memory")
    ours = memory_of(raws(page, page.recorder.frame_count + 1)).by_type
    theirs["canvas"] //= 2  # It assumes two textures for each.
    names = {"buffer": "buffer", "texture": "texture", "canvas": "canvas", "query set": "querySet"}
    assert ours["buffer"] > 0
    assert {own: ours.get(own, 0) for own in names} == {
        o: theirs.get(n, 0) for o, n in names.items()
    }
