"""How the script gets into a page, and what it does when it cannot record."""

import subprocess

import pytest

from gpulens._cli.app import run
from gpulens._site.server import serve_folder
from gpulens._sources.page import PageOptions, open_page
from pyengine import CaptureError, LostReason
from pyengine.analysis.opening import open_bytes, open_file
from tests.browser.dashboard.driver import dashboard
from tests.browser.probe.driver import PAGES, Watched, names, run_scenario
from tests.node_packages import node_package

STOP = "async () => [...new Uint8Array(await (await gpulens.stop()).arrayBuffer())]"


def stop(page):
    return bytes(page.evaluate(STOP))


def recorded(page, scenario="usage.counted", argument=3, **options):
    page.evaluate("options => gpulens.start(options)", options)
    run_scenario(page, scenario, argument)
    return open_bytes(stop(page))


@pytest.fixture
def console(page):
    said = []

    def note(message):
        if not message.location["url"].endswith("/favicon.ico"):
            said.append(message.text)

    page.on("console", note)
    page.on("pageerror", lambda error: said.append(error.message))
    return said


@pytest.fixture
def plain_url(script_pages):
    """For pages that need inline scripts."""
    with serve_folder(script_pages, isolated=False) as url:
        yield url


def test_before_start_and_after_stop_it_gives_the_gpu_nothing_and_never_makes_a_request(
    page, strict_url
):
    page.add_init_script(path=PAGES / "under-probe.js")
    page.goto(f"{strict_url}tagged.html")
    run_scenario(page, "usage.sized")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    only_the_pages = "async () => { calls = {}; await draw(20); return calls; }"
    assert page.evaluate("calls.createQuerySet") == 1
    assert page.evaluate(only_the_pages) == {"createCommandEncoder": 20, "submit": 20}
    page.evaluate("gpulens.start(), draw(2)")
    assert open_bytes(stop(page)).frame_count == 2
    assert page.evaluate(only_the_pages) == {"createCommandEncoder": 20, "submit": 20}
    assert requests == []


def test_a_bundlers_import_records(page, script_pages, plain_url):
    esbuild = node_package("esbuild") / "bin/esbuild"
    entry = 'import "./gpulens.js"; import { counted } from "./usage.js"; window.counted = counted;'
    command = [esbuild, "--bundle", "--minify", "--format=esm", "--outfile=bundled.js"]
    done = subprocess.run(command, input=entry, cwd=script_pages, text=True, capture_output=True)
    assert done.returncode == 0 and "WARNING" not in done.stderr
    page.goto(plain_url)
    page.evaluate("import('./bundled.js').then(() => (gpulens.start(), counted(3)))")
    assert open_bytes(stop(page)).frame_count == 3


def test_loaded_twice_it_records_each_frame_once(page, console, script_pages, strict_url):
    page.add_init_script(path=script_pages / "gpulens.js")
    page.goto(f"{strict_url}tagged.html")
    page.evaluate("import('./gpulens.js')")
    recorder = recorded(page)
    assert [[names(frame) for frame in stream.frames] for stream in recorder.streams] == [
        [["work", "paint"]] * 3
    ]
    assert console == []


def test_under_gpulens_record_it_stays_out_of_the_way(browser, plain_url):
    with open_page(browser, f"{plain_url}tagged.html", PageOptions(), timing=True) as source:
        watched = Watched(source)
        watched.page.wait_for_load_state()
        watched.page.evaluate("gpulens.start()")
        watched.run("usage.counted", 3)
        with pytest.raises(CaptureError, match="GPU Lens itself is in this page"):
            open_bytes(stop(watched.page))
        frames = watched.frames(3)
    assert [names(frame) for frame in frames] == [["work", "paint"]] * 3
    assert frames[-1].raw.usage.resources_created == 1 and watched.problems == []


def test_loaded_after_the_device_it_says_so(page, console, plain_url, tmp_path, capsys):
    page.goto(plain_url)
    run_scenario(page, "usage.sized")
    page.add_script_tag(url="gpulens.js")
    page.evaluate("gpulens.start(), draw(2)")
    with pytest.raises(CaptureError, match="loaded after a device was made"):
        open_bytes(stop(page))
    assert len(console) == 1 and "loaded after a device was made" in console[0]

    page.evaluate("gpulens.start(), draw(2)")
    run_scenario(page, "usage.counted", 3)
    (tmp_path / "mixed.gpulens").write_bytes(stop(page))
    assert run(["report", str(tmp_path / "mixed.gpulens")]) == 0
    assert "loaded after a device was made" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("lack", "said"),
    [
        ("delete Navigator.prototype.gpu", "no WebGPU"),
        ("GPU.prototype.requestAdapter = async () => null", "no adapter"),
        ("GPUSupportedFeatures.prototype.has = () => false", "no timestamp-query"),
    ],
)
def test_a_browser_that_cannot_time_gives_a_file_that_says_why(page, strict_url, lack, said):
    page.add_init_script(lack)
    page.goto(f"{strict_url}tagged.html")
    if page.evaluate("async () => Boolean(await navigator.gpu?.requestAdapter())"):
        run_scenario(page, "loops.idle")
    page.evaluate("gpulens.start()")
    with pytest.raises(CaptureError, match=said):
        open_bytes(stop(page))


def test_a_second_start_changes_nothing_and_misuse_gets_the_remedy(page, strict_url):
    page.goto(f"{strict_url}tagged.html")
    page.evaluate("gpulens.start()")
    run_scenario(page, "usage.sized")
    page.evaluate("draw(2).then(() => gpulens.start()).then(() => draw(3))")
    assert open_bytes(stop(page)).frame_count == 5
    with pytest.raises(Exception, match=r"Call gpulens\.start\(\) first"):
        stop(page)
    with pytest.raises(Exception, match=r"megabytes is 0\. Give 1 to 128"):
        page.evaluate("gpulens.start({megabytes: 0})")


def test_a_full_recording_keeps_no_more_and_counts_every_frame(page, console, strict_url):
    page.goto(f"{strict_url}tagged.html")
    recorder = recorded(page, "filling.submits", 300, megabytes=1)
    lost = recorder.main.lost
    assert lost[LostReason.DROPPED] > 0 and recorder.frame_count > lost[LostReason.ABANDONED]
    assert recorder.frame_count + lost[LostReason.DROPPED] == 300
    assert sum(fault.count for fault in recorder.faults) == 1
    (note,) = recorder.conditions.notes
    assert "is full" in note and console.count(f"GPU Lens: {note}") == 1


@pytest.mark.quick("script")
def test_the_button_saves_a_file_that_the_dashboard_opens(
    browser, page, console, strict_url, site_url, tmp_path
):
    page.set_viewport_size({"width": 390, "height": 640})
    page.goto(f"{strict_url}button.html")
    button = page.get_by_role("button", name="Record GPU")
    box = button.bounding_box()
    assert box["height"] >= 44 and 180 < box["x"] < 390 - box["width"] and box["y"] > 560
    button.click()
    run_scenario(page, "usage.counted", 4)
    with page.expect_download() as download:
        page.get_by_role("button", name="Stop and save").click()
    saved = tmp_path / download.value.suggested_filename
    download.value.save_as(saved)
    assert saved.suffix == ".gpulens" and open_file(saved).frame_count == 4
    assert button.is_visible() and console == []

    with dashboard(browser) as lens:
        lens.open(f"{site_url}?viewer", "delete WorkerNavigator.prototype.gpu;")
        lens.open_file(saved)
        lens.until(lambda: lens.pass_names.all_inner_texts()[:2] == ["work", "paint"])
