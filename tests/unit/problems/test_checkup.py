"""The one answer of `why` and `report`: its headline, its length and its Markdown."""

import json

import pytest

from gpulens._errors import Error, InputError, QuietError
from gpulens._output.markdown import sections_markdown
from gpulens._tasks import replay
from pyengine.analysis.bottleneck import Bound, keeps_display_rate
from pyengine.capture import codec
from pyengine.capture.contents import Measurement
from pyengine.capture.estimate import ReplayQuality
from pyengine.capture.file import save_capture
from pyengine.capture.location import CodeLocation
from pyengine.capture.setting import Setting, with_setting
from pyengine.measurements.why import wording
from pyengine.measurements.why.checkup import Checkup, Limit, checkup_of
from pyengine.measurements.why.saved import WHY, Evidence, Finding, Kind, WhyResult
from pyengine.present.problems.problem import Area, Problem
from tests.unit.lanes.simulated import page
from tests.unit.released.stand_ins import SAVED, TARGET, measuring, run_command
from tests.unit.replay.results import ms

SAMPLE = SAVED / "why.gpulens"
FINDING = Finding("main", None, Kind.RESOLUTION, ms(3), Evidence(size=(4, 2)))
DISPLAY = Limit(Bound.DISPLAY, "Limited by the display.", 1)


def result(findings=(), trade_offs=(), untold=()):
    return WhyResult(4, 10, 0, findings, trade_offs, untold, ReplayQuality(verified=True))


def test_report_gives_the_list_that_why_gave_and_gives_it_once():
    with measuring(SAMPLE):
        asked = json.loads(run_command("why", TARGET, "--json")[1])["problems"]
    again = json.loads(run_command("report", SAMPLE, "--json")[1])["problems"]
    assert len(asked) == 2
    assert [each | {"command": ""} for each in again] == [each | {"command": ""} for each in asked]
    printed = run_command("report", SAMPLE)[1]
    assert printed.splitlines()[2] == f"1. {asked[0]['text']}"
    assert printed.count(asked[0]["text"]) == 1


def test_plain_capture_leads_with_what_its_samples_show(tmp_path):
    save_capture(page({"tick flock": 90}).capture(), file := tmp_path / "a.gpulens")
    headline, _, first, *_ = run_command("report", file)[1].splitlines()
    assert headline.startswith("Limited by JavaScript") and first.startswith("1. flock takes")


def test_result_from_before_a_change_of_the_scene_is_not_in_the_list():
    recorder = page({})
    saved = Measurement(WHY, 4, codec.encode(result((FINDING,))))
    for parameters, count in (({}, 1), ({"lights": 9}, 0)):
        recorder.measurements = [with_setting(saved, Setting(parameters))]
        assert len(checkup_of(recorder).problems) == count


def test_failed_experiments_leave_the_observed_problems_and_say_why():
    recorder = page({"tick flock": 90})
    checkup = checkup_of(recorder, WhyResult.failed("The device was lost.", "s", software=False))
    text = sections_markdown(wording.brief(recorder, checkup))
    assert text.index("flock takes") < text.index("The device was lost.")
    assert text.index("The device was lost.") < text.index("Watched 40 frames in 3.9 s.")


@pytest.mark.parametrize(
    ("command", "cause", "status", "said"),
    [
        ("why", Error("It hangs."), 0, "It hangs."),
        ("why", QuietError(), 0, "finishes its work"),
        ("why", InputError("Too many seconds."), 2, ""),
        ("draws", Error("It hangs."), 3, ""),
    ],
)
def test_only_why_outlives_a_failed_replay(command, cause, status, said, monkeypatch):
    def fail(*_, **__):
        raise replay._NoResultError(page({"tick flock": 90}), cause)

    monkeypatch.setattr(replay, "_run", fail)
    exited, text = run_command(command, TARGET)
    assert (exited, "flock takes" in text) == (status, not status) and said in text


def test_healthy_page_hears_of_no_trade_off_and_no_doubt():
    checkup = Checkup(DISPLAY, [], result(trade_offs=(FINDING,), untold=("msaa: noise.",)))
    assert [line.text for line in wording.lead(checkup).blocks] == ["No problem found."]
    assert list(wording.details(checkup)) == []


def test_markdown_is_short_keeps_each_area_and_shows_a_pages_text_as_text():
    label = "<img src=x> [a](b) @you www.x.org\n# big"
    where = CodeLocation("a`b\n.js", 3)
    rest = {"text": label, "source": where, "advice": "Mend it.", "command": "gpulens x '`y`'"}
    problems = [Problem(area=Area.GPU, kind="fragment", **rest)] * 99
    problems.append(Problem(area=Area.MEMORY, kind="leak", text="Leak.", advice=""))
    text = sections_markdown(wording.brief(page({}), Checkup(DISPLAY, problems)))
    assert len(text.splitlines()) < 60 and "12. **Leak.**" in text and "88 smaller" in text
    for markup in (" <img", "*<img", " [a]", "@you", "www.", "\n# big", "\n.js"):
        assert markup not in text
    assert "`` gpulens x '`y`' ``" in text


@pytest.mark.parametrize("command", [("why", TARGET), ("report", SAMPLE)])
def test_markdown_is_printed_alone(command):
    with measuring(SAMPLE):
        status, text = run_command(*command, "--markdown")
        assert status == 0 and text.startswith("### GPU-bound") and "\n1. **main / water" in text
        assert run_command(*command, "--markdown", "--json") == (2, "")


def test_markdown_of_a_report_has_its_budgets_and_their_exit_status():
    status, text = run_command("report", SAMPLE, "--markdown", "--budget=total=1")
    assert status == 1 and text.splitlines()[-1].startswith("- FAIL: total takes")


@pytest.mark.parametrize(
    ("periods_ms", "keeps"),
    [
        ([16.7] * 99 + [500], True),
        ([15, 18.4] * 50, True),
        ([6.9] * 100, True),
        ([16.7] * 80 + [33.3] * 20, False),
        ([18.5] * 100, False),
        ([27] * 100, False),
    ],
    ids=["one freeze", "jitter", "144 Hz", "50 fps on 60 Hz", "54 fps", "37 fps"],
)
def test_only_a_page_at_a_displays_rate_can_be_limited_by_it(periods_ms, keeps):
    assert keeps_display_rate(periods_ms) is keeps
