"""A measurement made of one folder and one line reaches every client, on the simulated GPU."""

import json
import pickle

import pytest
from pytest import approx

import gpulens
from gpulens._cli import app
from gpulens._tasks import replay as replay_task
from pyengine.analysis.recorder import Recorder
from pyengine.capture import codec
from pyengine.measurements import registry
from pyengine.measurements.public import as_json
from pyengine.protocol import JobDone, decode_command
from tests.unit.commands.test_html_report import few_frames
from tests.unit.dashboard.scripted import Scripted
from tests.unit.released.stand_ins import TARGET, run_command
from tests.unit.replay.simulated.conftest import replay  # noqa: F401
from tests.unit.replay.simulated.frames import PIXELS, Draw, Frame
from webapp.dashboard.state.tabs import offered
from webapp.dashboard.tabs.more import choice

TOY = registry.Entry("toy", "tests.unit.measurements.toy", "Time each pass as a whole.")
ANSWER = "The toy timed sky and water."


@pytest.fixture
def step_ns():
    return 1


@pytest.fixture
def simulate(monkeypatch, replay):  # noqa: F811
    """Adds the one line, and puts the simulated GPU in the browser's place."""

    def run(job, options):
        frame = Frame()
        for name, pixel_ns in (("sky", 10), ("water", 50)):
            frame.render(name, [Draw(frame.painter(name, pixel_ns))])
        return codec.encode(replay(job, frame, options))

    def in_browser(target, setup, chooser, job, options, **_):
        return few_frames(), run(job, options)

    monkeypatch.setattr(replay_task, "_run", in_browser)
    registry.MEASUREMENTS.append(TOY)
    app._command_line.cache_clear()
    yield run
    registry.MEASUREMENTS.remove(TOY)
    app._command_line.cache_clear()


def test_without_its_line_the_toy_is_nowhere():
    assert not hasattr(gpulens, "toy") and run_command("toy", TARGET)[0] == 2
    scene = Scripted()
    scene.state.past_first_chart = True
    assert "More" not in offered(scene.state)


def test_toy_is_a_command_with_its_own_flags_and_the_shared_ones(simulate):
    assert f"toy {TOY.summary}" in " ".join(run_command("--help")[1].split())
    usage = " ".join(run_command("toy", "--help")[1].split())
    assert "--most-passes N Stop after this many passes." in usage and "--viewport WxH" in usage
    status, printed = run_command("toy", TARGET)
    assert status == 0 and ANSWER in printed
    assert "The toy timed sky." in run_command("toy", TARGET, "--most-passes", "1")[1]
    assert run_command("toy", TARGET, "--seconds", "0")[0] == 2


def test_toy_is_a_function_whose_result_is_what_json_prints(simulate):
    result = gpulens.toy(TARGET)
    sky, water = result.passes
    assert water.mean_ms - sky.mean_ms == approx(40 * PIXELS / 1e6, rel=0.05)
    assert isinstance(result, gpulens.Toy) and repr(result) == f"<gpulens.Toy: {ANSWER}>"
    assert {"toy", "Toy"} < set(dir(gpulens)) and gpulens.toy.__doc__ == TOY.summary
    assert result.to_dataframe().pass_name.tolist() == ["sky", "water"]
    assert pickle.loads(pickle.dumps(result)) == result
    printed = json.loads(run_command("toy", TARGET, "--json")[1])
    assert printed == json.loads(json.dumps(as_json(result)))
    assert (printed["passes"][1]["pass"], printed["verified"]) == ("water", True)


def test_toys_arguments_are_checked_by_their_declared_types(simulate):
    assert [each.pass_name for each in gpulens.toy(TARGET, pass_name="water").passes] == ["water"]
    with pytest.raises(gpulens.InputError, match=r"`most_passes` is 'two'\. Give a whole number"):
        gpulens.toy(TARGET, most_passes="two")
    with pytest.raises(TypeError, match="no argument or option `colour`"):
        gpulens.toy(TARGET, colour="red")


def test_toy_is_kept_in_a_capture_and_shown_in_reports(simulate, tmp_path):
    capture, own, exported = (tmp_path / name for name in ("a.gpulens", "a.html", "b.html"))
    assert run_command("toy", TARGET, "-o", capture)[0] == 0
    assert [each.kind for each in gpulens.load_capture(capture).measurements] == ["toy"]
    assert ANSWER in run_command("report", capture)[1]
    gpulens.toy(TARGET).save(own)
    run_command("export", capture, "-o", exported)
    assert all(ANSWER in page.read_text(encoding="utf-8") for page in (own, exported))


def test_dashboard_runs_the_toy_and_shows_it_live_and_from_a_capture(simulate):
    scene = Scripted()
    scene.draw(20)
    state = scene.state
    assert "More" not in offered(state)
    state.past_first_chart = True
    assert "More" in offered(state)
    assert (choice.refusal(state, TOY), choice.latest_result(state, TOY)) == (None, "")
    choice.start(state, TOY)
    asked = decode_command(scene.last("command"))
    state.receive(JobDone(asked.job, simulate(asked.name, asked.options)))
    assert ANSWER in choice.latest_result(state, TOY)
    state.shown.open(Recorder.from_capture(scene.save()), "file")
    assert "More" in offered(state) and ANSWER in choice.latest_result(state, TOY)
    assert "cannot be replayed" in choice.refusal(state, TOY)


def test_dashboard_sends_a_measurement_that_needs_an_option_to_the_command_line():
    assert "`gpulens try`" in choice.refusal(Scripted().state, registry.named("try"))
