import contextlib
import pickle

import pytest

import gpulens
import pyengine
from gpulens import _listener as listener
from gpulens._cli.app import run
from gpulens._cli.flags import as_flag
from gpulens._errors import Error
from gpulens._sources.problems import problem_error
from gpulens._tasks import record
from pyengine import protocol
from pyengine.engine import service
from pyengine.engine.parameters import ParameterError
from tests.unit.analysis.synthetic import DATA
from tests.unit.commands.test_html_report import few_frames

CAPTURE = DATA / "version-1.gpulens"
PAGE = DATA / "compare-page.html"
BAD_INPUT = {
    "Did you mean shadows?": lambda: gpulens.record("shadow"),
    "`target` is None": lambda: gpulens.why(None),
    "`frames` is 0. Give 1 or more": lambda: gpulens.record("shadows", 0),
    "`frames` is 2.5. Give a whole number": lambda: gpulens.record("shadows", 2.5),
    "either `frames` or `seconds`": lambda: gpulens.record("shadows", 5, seconds=1),
    "`viewport` is for web pages": lambda: gpulens.draws("shadows", viewport=(64, 64)),
    "`size` is for scenes": lambda: gpulens.record(PAGE, size="64x64"),
    "Give two whole numbers": lambda: gpulens.record("shadows", size=64),
    "`gpu` is 'best'. Give one of: fast": lambda: gpulens.record("shadows", gpu="best"),
    "`seconds` is nan": lambda: gpulens.why("shadows", seconds=float("nan")),
    "Cannot open ~old.gpulens": lambda: gpulens.load_capture("~old.gpulens"),
    "Give a path": lambda: gpulens.load_capture("a\0b"),
    "`by` is 'pass'": lambda: gpulens.draws("shadows", by="pass"),
    "`grid` is '0x4'": lambda: gpulens.tiles("shadows", grid=(0, 4)),
    "`run` is for web pages": lambda: gpulens.kernels("particles", "infer"),
    "two captures, or two targets": lambda: gpulens.compare(CAPTURE, "shadows"),
    "could mean 0.05% or 5%": lambda: gpulens.compare(CAPTURE, CAPTURE, fail_above=0.05),
    "`gate` 'fps' should be one of": lambda: gpulens.compare(CAPTURE, CAPTURE, gate="fps"),
    "Give a parameter and its values": lambda: gpulens.sweep(PAGE),
    "goes in a dict": lambda: gpulens.sweep(PAGE, size=[64, 128]),
    "Name the parameter": lambda: gpulens.sweep(PAGE, [1, 2]),
    "none of these is an option: `a`, `b`": lambda: gpulens.sweep(PAGE, a=[1, 2], b=3),
    "`work` is '12'. Give a list": lambda: gpulens.sweep(PAGE, work="12"),
    "`work` holds None": lambda: gpulens.sweep(PAGE, work=[1, None]),
    "`cdp` measures one tab": lambda: gpulens.sweep(PAGE, work=[1, 2], cdp="no address"),
    "the value 1 twice": lambda: gpulens.sweep(PAGE, work=[1, 1.0]),
    "from 2 to 16 values": lambda: gpulens.sweep(PAGE, work=range(10**15)),
}


@pytest.mark.parametrize("cause", BAD_INPUT)
def test_bad_input_names_the_argument_and_no_flag(cause):
    with pytest.raises(gpulens.InputError) as raised:
        BAD_INPUT[cause]()
    assert cause in str(raised.value) and " --" not in str(raised.value)
    assert isinstance(raised.value, ValueError)


def test_misspelt_option_is_a_type_error_with_the_likely_one():
    with pytest.raises(TypeError, match="Did you mean `viewport`"):
        gpulens.record(PAGE, viewprot=(64, 64))


@pytest.mark.parametrize("caught", [gpulens.CaptureError, gpulens.Error, pyengine.CaptureError])
def test_file_that_cannot_be_read_or_written_is_caught_by_either_packages_error(tmp_path, caught):
    with pytest.raises(caught, match=r"absent\.gpulens"):
        gpulens.load_capture(tmp_path / "absent.gpulens")
    with pytest.raises(caught, match="folder does not exist"):
        gpulens.load_capture(CAPTURE).save(tmp_path / "absent/report.html")


def test_failure_half_way_carries_the_frames_and_the_notes_so_far(monkeypatch, capsys):
    @contextlib.contextmanager
    def crashing(_setup):
        listener.note(f"Try a longer {listener.option('timeout')}.")
        listener.recorded(few_frames())
        raise Error("The page crashed.")
        yield

    monkeypatch.setattr(record, "start_opener", crashing)
    with pytest.raises(gpulens.Error, match="The page crashed") as raised:
        gpulens.record(PAGE)
    error = raised.value
    assert not isinstance(error, gpulens.InputError) and error.capture.frames == 12
    assert error.__notes__ == ["Try a longer `timeout`."] and capsys.readouterr() == ("", "")


def test_one_error_carries_its_option_and_each_client_spells_it(capsys):
    with pytest.raises(gpulens.InputError, match=r"^`fail_above` is 'much'") as raised:
        gpulens.compare(CAPTURE, CAPTURE, fail_above="much")
    assert raised.value.option == "fail_above"
    assert run(["compare", str(CAPTURE), str(CAPTURE), "--fail-above", "much"]) == 2
    assert capsys.readouterr().err.startswith("gpulens: --fail-above is 'much'")


def test_users_text_that_looks_like_a_flag_is_left_as_it_is():
    with pytest.raises(gpulens.InputError, match=r"^'use --force now' is not a scene"):
        gpulens.record("use --force now")


def test_error_keeps_its_option_in_another_process():
    with pytest.raises(gpulens.InputError) as raised:
        gpulens.record("shadows", frames=0)
    copied = pickle.loads(pickle.dumps(raised.value))
    assert (str(copied), copied.option) == (str(raised.value), "frames")


@pytest.mark.parametrize(
    ("spell", "ending"),
    [(listener.as_keyword, "`pass_name` or `draw`."), (as_flag, "--pass or --draw.")],
)
def test_remedy_from_a_replay_is_spelled_by_the_client_that_hears_it(spell, ending):
    remedy = protocol.Remedy("Choose another with", ("pass_name", "draw"))
    sent = service._problem(ParameterError("It is too long.", remedy), "")
    with listener.listening(listener.Listener(spell=spell)):
        error = problem_error(protocol.decode_report(protocol.encode_message(sent)))
    assert isinstance(error, gpulens.InputError)
    assert str(error) == f"It is too long. Choose another with {ending}"
