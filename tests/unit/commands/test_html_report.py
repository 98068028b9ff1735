import base64
import dataclasses
import io
import re
from html.parser import HTMLParser

import numpy as np
import pytest
from PIL import Image

from gpulens._cli.app import run
from gpulens._cli.outputs import deliver
from gpulens._output.destination import Destination
from gpulens._output.formats import Format
from gpulens._tasks.captures import open_capture
from pyengine.analysis.recorder import Recorder
from pyengine.capture import codec
from pyengine.capture.contents import Measurement
from pyengine.capture.estimate import ReplayQuality
from pyengine.capture.file import save_capture
from pyengine.capture.model import AdapterInfo, Conditions, LostReason, StreamInfo
from pyengine.capture.pictures import LayerMap, Mask, Picture
from pyengine.measurements import sections as measurements
from pyengine.measurements.why.saved import Evidence, Finding, FramePicture, Kind, WhyResult
from tests.unit.analysis.synthetic import DATA, frame, frames_costing, layout, record
from tests.unit.analysis.synthetic_runs import Page as ModelPage
from tests.unit.lanes.simulated import page as sampled_page
from tests.unit.replay.results import api_result, crowd, ms, result_of

MARKUP = '"></title></style></svg><script>alert(1)</script><img src=//x> $title & 影'


class Report(HTMLParser):
    """What a browser would find in a page."""

    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.source = path.read_text(encoding="utf-8")
        self.feed(
            re.sub(r"<style>\s.*?</style>|<style>/\*.*?</style>", "", self.source, flags=re.S)
        )

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += f"{data}|"

    def all(self, name):
        return [attributes for tag, attributes in self.tags if tag == name]

    def bars(self, title):
        """In the panel of this title: for each row, where its bars begin and their widths, in %."""
        panel = self.source.partition(f"<h2>{title}")[2].partition("</section>")[0]
        rows = re.findall(r"</i>([^<]*)</th>(.*?)</tr>", panel)
        places = r"left:([\d.]+)%;width:([\d.]+)%"
        return {name: [*map(tuple, np.float64(re.findall(places, row)))] for name, row in rows}


@pytest.fixture
def exported(tmp_path):
    def export(recorder, name="report.html"):
        save_capture(recorder.capture(), tmp_path / "run.gpulens")
        assert run(["export", str(tmp_path / "run.gpulens"), "-o", str(tmp_path / name)]) == 0
        return Report(tmp_path / name)

    return export


def saved(recorder, kind, *results):
    recorder.measurements += [Measurement(kind, 4, codec.encode(each)) for each in results]
    return recorder


def few_frames():
    return record(frames_costing(np.ones((12, 2))))


def overdrawn(name="smoke"):
    layers = LayerMap.of(4, 2, np.arange(8, dtype="<u2").tobytes())
    finding = Finding("main", name, Kind.OVERDRAW, ms(3), Evidence(size=(4, 2)), layers)
    return WhyResult(4, 10, 0, (finding,), (), (), ReplayQuality(verified=True))


def test_labels_stay_text_in_every_part_of_the_page(exported):
    recorder = record(frames_costing(np.ones((20, 2)), layout(MARKUP, "lit")))
    recorder.conditions = Conditions(MARKUP)
    saved(saved(recorder, "draws", result_of(crowd(MARKUP[:45]))), "why", overdrawn(MARKUP[:55]))
    report = exported(recorder)
    assert not report.all("script") and len(report.all("svg")) == 2
    assert [image["src"][:16] for image in report.all("img")] == ["data:image/webp;"] * 2
    assert report.text.count(MARKUP) >= 3 and f"1. {MARKUP[:45]}: 6.00 ms" in report.text


def test_backticks_in_a_label_are_shown(exported):
    report = exported(record(frames_costing(np.ones((12, 1)), layout("a`b`c"))))
    assert "a`b`c: 1.00 ms" in report.text and not report.all("code")


def test_label_cannot_turn_the_figures_after_it_around(exported):
    report = exported(record(frames_costing(np.ones((12, 1)), layout("a\u202eb\x00"))))
    assert "a\\u202eb\\x00: 1.00 ms" in report.text
    assert not {"\u202e", "\x00"} & set(report.source)


def test_600_frames_of_many_passes_and_many_noisy_pictures_stay_under_3_mb(exported):
    rng = np.random.default_rng(1)
    names = [f"{n}" + "".join(rng.choice(list("abcdef<&影"), 200)) for n in range(250)]
    noise = Picture.of(320, 180, rng.bytes(320 * 180 * 3))
    passes = [dataclasses.replace(crowd(), name=f"p{n}", picture=noise) for n in range(20)]
    recorder = record(frames_costing(rng.uniform(0.01, 0.03, (600, 250)), layout(*names)))
    report = exported(saved(recorder, "draws", result_of(*passes)))
    assert len(report.source.encode()) < 3_000_000
    shown = len(report.all("img"))
    assert shown and f"to keep this file small: {20 - shown} more pictures" in report.text
    assert "227 other passes" in report.text and "210 other passes" in report.text


def test_timeline_places_each_pass_of_the_typical_frame_and_of_a_hitch(exported):
    usual, hitch = [(0, 1), (2, 4)], [(0, 1), (1, 20)]
    report = exported(record(frame(hitch if n == 20 else usual, n) for n in range(40)))
    assert report.bars("Timeline of a typical frame") == {"p0": [(0, 25)], "p1": [(50, 50)]}
    assert report.bars("Timeline of the slowest frame, number 20")["p1"] == [(5, 95)]
    assert (
        "4.00 ms from end to end" in report.text
        and "cut off; the tallest is 20.0 ms" in report.text
    )


def test_chart_of_a_long_capture_keeps_its_one_slow_frame(exported):
    costs = np.ones((2000, 1))
    costs[1234] = 2.5
    report = exported(record(frames_costing(costs)))
    assert "frame 1,234: 2.50 ms\np0: 2.50 ms" in report.text
    assert "Each column is the slowest of 5 frames." in report.text


def test_chart_stacks_the_passes_against_its_axis(exported):
    report = exported(record(frames_costing(np.outer(np.ones(12), [1, 3]))))
    upper, lower = [path["d"] for path in report.all("path") if "fill" in path][:2]
    assert "|0|1.00 ms|2.00 ms|3.00 ms|4.00 ms|" in report.text
    assert (upper.count("V0h1"), lower.count("V750h1")) == (12, 12)


def test_lost_frame_is_not_drawn_as_a_fast_one(exported):
    frames = frames_costing(np.ones((12, 2)))
    frames[5] = dataclasses.replace(frames[5], stamps=[], lost=LostReason.READBACK_BUSY)
    text = exported(record(frames)).text
    assert "frame 5: not measured" in text and "missing from its column" in text


def test_page_with_no_animation_is_shown_by_the_run(exported):
    page = ModelPage()
    for _ in range(12):
        page.infer()
    report = exported(page.recorder)
    assert "a run takes 10.0 ms" in report.text and "GPU time of each run" in report.text
    bars = report.bars("Timeline of a typical run")
    assert (bars["run (wall)"], bars["submits, on the CPU"]) == ([(0, 100)], [(0, 20)])
    assert bars["MatMul"] == [(0, 10), (15, 15)] and bars["Add"] == [(10, 5)]


@pytest.mark.parametrize(
    ("recorder", "words"),
    [
        (Recorder(), "No frames were recorded."),
        (record([]), "No frames were recorded."),
        (record([frame([], lost=LostReason.READBACK_BUSY)]), "No pass has a GPU time."),
        (record([frame([(1, 1)])]), "Timeline of a typical frame"),
    ],
    ids=["no device", "no frame", "no time", "one pass that read 0"],
)
def test_capture_with_next_to_nothing_in_it_still_gives_a_page(exported, recorder, words):
    assert words in exported(recorder, "REPORT.HTM").text


def test_damaged_picture_or_measurement_takes_nothing_else_with_it(exported):
    torn = dataclasses.replace(crowd(), picture=Picture(80, 40, "AAAA"))
    recorder = saved(few_frames(), "draws", result_of(torn))
    recorder.measurements += [Measurement("tiles", None, {}), Measurement("new", 7, [1])]
    text = exported(recorder).text
    assert "a picture is damaged" in text and "It is damaged" in text and "|statue|" in text


def test_capture_from_the_first_release_shows_its_heatmaps(tmp_path):
    assert run(["export", str(DATA / "released/tiles.gpulens"), "-o", f"{tmp_path}/t.html"]) == 0
    report = Report(tmp_path / "t.html")
    assert len(report.all("img")) == report.text.count("Heatmap of") > 0


def test_pass_with_no_tiles_is_a_line_and_no_panel_is_left_empty(exported):
    report = exported(open_capture(DATA / "released/tiles.gpulens"))
    assert "|work-1 (compute): 17.1 ms" in report.text and "</h2></section>" not in report.source


def test_replay_writes_its_page_with_the_answer_first_and_still_prints(tmp_path, capsys):
    deliver(
        api_result("why", few_frames(), overdrawn()),
        Destination(tmp_path / "why.html", Format.REPORT),
        as_json=False,
    )
    text = Report(tmp_path / "why.html").text
    order = (
        "2.00 ms a frame on the GPU",
        "main / smoke: its layers",
        "Timeline",
        "Verified",
        "overdraw, main / smoke",
        "7 layers",
    )
    assert sorted(order, key=text.index) == list(order)
    assert "1. main / smoke" in capsys.readouterr().out


def pictured(**objects):
    """A result whose findings are `objects`, each on a grey picture at its rows and columns."""
    masks = {}
    for name, place in objects.items():
        flags = np.zeros((40, 80), np.uint8)
        flags[place] = 1
        masks[name] = Mask.of(80, 40, flags.tobytes())
    findings = tuple(
        Finding("main", name, Kind.FRAGMENT, ms(9 - at), Evidence())
        for at, name in enumerate(objects)
    )
    picture = FramePicture(Picture.of(80, 40, bytes([128]) * 9600), masks)
    return WhyResult(4, 10, 0, findings, (), (), ReplayQuality(verified=True), picture=picture)


def test_objects_are_outlined_where_they_were_measured_and_numbered_as_in_the_list(exported):
    result = pictured(hidden=np.s_[:0], lake=np.s_[20:, 40:60], sky=np.s_[:10])
    report = exported(saved(few_frames(), "why", result))
    marks = [each.get("style") for each in report.all("li")]
    badges = re.findall(r'--x:(\d+).\d%;--y:(\d+).\d%;(--mark:#\w+)">(\d+)<', report.source)
    assert marks[0] is None and marks[1] != marks[2]
    assert badges == [("62", "74", marks[1], "2"), ("49", "12", marks[2], "3")]
    data = base64.b64decode(report.all("img")[0]["src"].partition(",")[2])
    row = np.asarray(Image.open(io.BytesIO(data)).convert("RGB"), int)[360]
    lines = np.flatnonzero(np.ptp(row, axis=1) > 90) / len(row)
    assert set(np.round(lines * 20) / 20) == {0.5, 0.75}


def test_number_of_a_small_object_at_the_top_goes_below_it(exported):
    report = exported(saved(few_frames(), "why", pictured(score=np.s_[1:3, 2:10])))
    assert 100 * 3 / 40 < float(re.search(r"--y:([\d.-]+)%", report.source)[1]) < 20


def test_damaged_picture_of_the_frame_leaves_the_list(exported):
    result = pictured(lake=np.s_[:])
    result.picture.objects["lake"] = Mask(80, 40, "AAAA")
    text = exported(saved(few_frames(), "why", result)).text
    assert "The frame cannot be shown" in text and "main / lake" in text


def test_report_names_the_users_target_date_and_commit_and_no_option(exported):
    names = ["main", *(f"bloom {n}" for n in range(8))]
    served = StreamInfo("s", AdapterInfo(), "http://127.0.0.1:4567/index.html", "page")
    recorder = record(frames_costing(np.ones((12, 9)), layout(*names)), stream=served)
    recorder.conditions = Conditions("dist", recorded_at="2026-03-01T09:30:00+00:00", commit="ab12")
    text = exported(recorder).text
    assert "|dist, 12 frames|1 March 2026, 09:30 UTC, commit ab12|" in text
    assert "share a row" in text and "--unfold" not in text and "127.0.0.1" not in text
    recorder.conditions = dataclasses.replace(recorder.conditions, uncommitted_changes=True)
    assert ", commit ab12 with uncommitted changes|" in exported(recorder).text


def test_sampled_page_has_its_lanes_flame_graph_and_calls(exported):
    report = exported(sampled_page({"tick flock": 60, "tick render@lib draw@": 20}))
    order = ("flock takes", "Call stacks of a frame", "WebGPU calls in a frame", "GPU time of each")
    assert sorted(order, key=report.text.index) == list(order)
    assert "|Browser|unknown|" in report.text


def test_comparison_folds_a_family_but_not_its_member_that_got_slower(tmp_path):
    names = layout("main", *(f"bloom {n}" for n in range(8)))
    wobble = 1 + 0.005 * np.random.default_rng(0).standard_normal((200, 9))
    for name, last in (("a", 1), ("b", 2)):
        frames = frames_costing(wobble * [*[1] * 8, last], names)
        save_capture(record(frames).capture(), tmp_path / f"{name}.gpulens")
    sides = [str(tmp_path / f"{name}.gpulens") for name in "ab"]
    assert run(["compare", *sides, "-o", str(tmp_path / "c.html")]) == 0
    text = Report(tmp_path / "c.html").text
    assert "(7 passes)|same|7.00 ms|7.00 ms|" in text and "|bloom 7|slower|" in text
    assert "bloom 0" not in text


def test_page_of_tiles_leads_with_the_costliest_render_pass_and_not_the_first_pass(tmp_path):
    recorder = open_capture(DATA / "released/tiles.gpulens")
    result = measurements.result_of(recorder.measurements[0])
    deliver(
        api_result("tiles", recorder, result),
        Destination(tmp_path / "tiles.html", Format.REPORT),
        as_json=False,
    )
    text = Report(tmp_path / "tiles.html").text
    assert "render pass: hot-corner, 17.5 ms. Its costliest tile, at 0,0, takes 5.35 ms." in text
    assert "Passes with no tiles|work-1 (compute): 17.1 ms" in text


@pytest.fixture
def two_captures(tmp_path):
    wobble = 1 + 0.01 * np.random.default_rng(0).standard_normal((200, 2))
    for name, costs in (("a", [1, 2]), ("b", [1, 3])):
        save_capture(record(frames_costing(wobble * costs)).capture(), tmp_path / f"{name}.gpulens")
    return [str(tmp_path / f"{name}.gpulens") for name in "ab"]


def test_failed_gate_keeps_its_status_and_its_markdown_beside_the_page(
    two_captures, tmp_path, capsys
):
    page = tmp_path / "compare.html"
    assert run(["compare", *two_captures, "--fail-above=5%", "--markdown", "-o", str(page)]) == 1
    assert capsys.readouterr().out.startswith("### GPU time")
    text = Report(page).text
    assert "FAIL: more than 5% slower: p1" in text and "|p1|slower|2.00 ms|3.00 ms|+50.0%|" in text


def test_comparison_is_still_printed_when_its_page_cannot_be_saved(
    two_captures, tmp_path, monkeypatch, capsys
):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    assert run(["compare", *two_captures, "-o", str(tmp_path / "compare.html")]) == 3
    printed = capsys.readouterr()
    assert "+50.0%" in printed.out and "No space left" in printed.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("compare app shadows -o out.json", "as out.json. End the name with .html"),
        ("compare app shadows -o nowhere/out.html", "folder does not exist"),
        ("compare shadows app -o app/index.html", "is the target itself"),
        ("why app/index.html?level=2 -o app/index.html", "is the target itself"),
        ("record app -o app/index.html", "is the target itself"),
        ("record rings.py?waves=2 -o rings.py", "is the target itself"),
        ("draws app/a.xhtml -o app/a.xhtml", "is the target itself"),
        ("attach app -o app/index.html", "is the target itself"),
        ("kernels app -o app/../app/index.html", "is the target itself"),
    ],
)
def test_bad_output_is_refused_before_a_browser_starts(
    tmp_path, monkeypatch, capsys, arguments, cause
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "app").mkdir()
    mine = [tmp_path / name for name in ("app/index.html", "app/a.xhtml", "rings.py")]
    for path in mine:
        path.write_text("mine")
    assert run([*arguments.split(), "--browser", "absent"]) == 2
    assert cause in capsys.readouterr().err and {path.read_text() for path in mine} == {"mine"}
