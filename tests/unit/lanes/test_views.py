"""The lanes and the flame graph as HTML, on a simulated page whose true times are known."""

from xml.etree import ElementTree

from pytest import approx

from pyengine.analysis.lanes.account import account_of
from pyengine.analysis.lanes.bars import stack_bars
from pyengine.present.views.flame import flame_graphs
from pyengine.present.views.lanes import lane_bars
from tests.unit.lanes.simulated import ORIGIN_MS, page


def parsed(markup):
    return ElementTree.fromstring(f"<body>{markup}</body>")


def share(element):
    return float(element.get("style").partition(":")[2].rstrip("%"))


def test_lanes_are_as_long_as_their_share_of_the_frame_and_an_unmeasured_one_is_unknown():
    work = {"tick": 60, "tick draw@": 20}
    script, browser, gpu, _ = parsed(lane_bars(account_of(page(work, gpu_ms=30))))[0]
    bars = {each.get("class"): share(each) for lane in (script, gpu) for each in lane.iter("u")}
    assert bars == approx({"functions": 60, "calls": 20, "gpu": 30}, abs=1)
    assert script.get("class") == "limit"
    assert list(browser.itertext()) == ["Browser", "unknown"]
    assert not list(browser.iter("u"))


def test_a_flame_graph_tells_own_code_from_libraries_and_keeps_names_as_text():
    work = {"tick <b>&": 20, "tick render@lib": 45, "tick render@lib draw@": 15}
    graph = parsed(flame_graphs(account_of(page(work)))).find("div[@class='flame']")
    boxes = {
        box[0].text.strip(): (box[0].get("class"), round(share(box) / 5) * 5)
        for box in graph.iterfind(".//div")
    }
    assert boxes == {
        "tick": ("own", 100),
        "render": ("library", 75),
        "draw": ("calls", 25),
        "<b>&": ("own", 25),
    }


def test_without_samples_there_is_no_flame_graph():
    assert flame_graphs(account_of(page({}))) == ""


def test_stack_bars_say_when_each_function_ran_without_the_probes_wrappers():
    work = {"v@probe tick flock": 30, "v@probe tick @probe draw@": 20, "v@probe tick log@probe": 10}
    [thread] = page(work).lanes.threads
    bars = sorted(stack_bars(thread, ORIGIN_MS + 110, ORIGIN_MS + 190), key=lambda bar: bar[:3])
    found = {
        bar.function.location.function: (
            bar.depth,
            bar.start_ms - ORIGIN_MS,
            bar.end_ms - ORIGIN_MS,
        )
        for bar in bars
    }
    wanted = {"tick": (0, 110, 160), "flock": (1, 110, 130), "draw": (1, 130, 150)}
    wanted["(GPU Lens)"] = 1, 150, 160
    assert len(bars) == len(wanted)
    for name, (depth, *times_ms) in wanted.items():
        assert found[name][0] == depth and found[name][1:] == approx(times_ms, abs=1.5)
