"""The recording loop and the job runner, on a scripted source."""

import contextlib
import dataclasses
import signal

import pytest

from gpulens._cli.app import run
from gpulens._errors import Error, InputError, QuietError
from gpulens._listener import listening
from gpulens._output.deliver import save_recording
from gpulens._output.destination import Destination
from gpulens._output.formats import Format
from gpulens._output.terminal import TERMINAL, show
from gpulens._tasks.doctor import Verdict, adapter_findings, clock_finding
from gpulens._tasks.jobs import run_job
from gpulens._tasks.record import record_source
from gpulens._tasks.recording import Length
from pyengine.analysis.recorder import CUT_SHORT
from pyengine.analysis.runs import find_runs
from pyengine.capture.file import read_capture
from pyengine.capture.model import (
    AdapterInfo,
    Conditions,
    LostReason,
    PassInfo,
    RawFrame,
    StreamInfo,
)
from pyengine.present.report import of_main_stream
from pyengine.protocol import (
    CancelJob,
    Capability,
    Flush,
    Frames,
    Hello,
    JobDone,
    JobFailed,
    JobProgress,
    Problem,
    ProblemCause,
    SetTiming,
    SourceStatus,
    StreamOpened,
    TimingState,
)
from tests.unit.analysis.synthetic_runs import model

PASSES = (PassInfo("main"),)


class Script:
    """Each poll plays one step: reports, an exception, or a function of the commands so far."""

    def __init__(self, *steps):
        self.steps = list(steps)
        self.commands = []

    def send(self, command):
        self.commands.append(command)

    def poll(self, wait_s):
        step = self.steps.pop(0) if self.steps else []
        if isinstance(step, Exception):
            raise step
        return step(self.commands) if callable(step) else step


def ctrl_c(_commands):
    signal.raise_signal(signal.SIGINT)
    return []


def opened(stream="a"):
    return StreamOpened(StreamInfo(stream, AdapterInfo("test")))


def frames(first, last, stream="a"):
    def frame(n):
        return RawFrame(n, PASSES, [(n + 1) * 10**7, (n + 1) * 10**7 + 999], cpu_start_ms=n * 10)

    return Frames(stream, [frame(n) for n in range(first, last + 1)])


@pytest.fixture
def output(tmp_path):
    return tmp_path / "out.gpulens"


def saving(output):
    return lambda recorder: save_recording(recorder, Destination(output, Format.CAPTURE))


def record(output, length, *steps):
    source = Script(*steps)
    recorded = record_source(source, length, Conditions(target="script"), saving(output))
    show(of_main_stream(recorded.checked()))
    return source


def saved(output):
    return [[frame.number for frame in stream.frames] for stream in read_capture(output).streams]


def test_the_warmup_is_left_out_and_exactly_the_frames_asked_for_are_kept(output, capsys):
    late = Problem(ProblemCause.SCENE_ERROR, "after the end")
    steps = [opened(), frames(0, 1)], [frames(2, 9), frames(10, 12), late]
    source = record(output, Length(4, warmup_frames=3), *steps)
    assert source.commands == [SetTiming(True)]
    assert saved(output) == [[3, 4, 5, 6]]
    assert read_capture(output).conditions == Conditions(target="script", warmup_frames=3)
    assert "main" in capsys.readouterr().out


def test_a_report_given_as_a_capture_is_called_a_report(output, tmp_path, capsys):
    record_source(
        Script([opened(), frames(0, 3)]), Length(4, warmup_frames=0), Conditions(), saving(output)
    )
    assert run(["export", str(output), "-o", str(tmp_path / "out.html")]) == 0
    assert run(["report", str(tmp_path / "out.html")]) == 2
    assert "it is a report" in capsys.readouterr().err


def test_a_pages_bad_messages_are_told_once_and_recording_goes_on(output, capsys):
    bad = Problem(ProblemCause.INTERNAL, "A message was not valid.")
    source = Script([bad, opened(), bad, frames(0, 9)])
    with listening(TERMINAL):
        record_source(source, Length(2), Conditions(), saving(output), foreign=True)
    assert saved(output) == [[0, 1]]
    assert capsys.readouterr().err.count("not valid") == 1


def test_a_task_prints_nothing_unless_someone_listens(output, capsys):
    recorded = record_source(
        Script([opened(), frames(0, 9)]), Length(2), Conditions(), saving(output)
    )
    assert recorded.checked().frame_count == 2
    assert capsys.readouterr() == ("", "")


def test_seconds_count_from_the_first_frame(output):
    record(output, Length(seconds=1e-9), [opened()], [], [frames(0, 2)], [frames(3, 4)])
    assert saved(output)[0][:3] == [0, 1, 2]


def test_recording_goes_on_after_a_device_loss_and_warms_up_again(output):
    lost = Problem(ProblemCause.DEVICE_LOST, "lost")
    steps = [opened(), frames(0, 2), lost], [opened("b"), frames(0, 9, "b")]
    record(output, Length(4, warmup_frames=1), *steps)
    assert saved(output) == [[1, 2], [1, 2]]


@pytest.mark.parametrize(
    ("ending", "raised", "cause"),
    [
        (Error("The browser crashed"), Error, "crashed"),
        (QuietError("No frame"), QuietError, "No frame"),
        (RuntimeError("a bug"), RuntimeError, "a bug"),
        ([Problem(ProblemCause.SCENE_ERROR, "Broke.", "trace\nKeyError: 1")], Error, "KeyErr"),
        ([SourceStatus(TimingState.FAILED, "No query set.")], Error, "No query set"),
    ],
)
def test_a_failure_keeps_the_frames_so_far(output, ending, raised, cause):
    with pytest.raises(raised, match=cause):
        record(output, Length(99), [opened(), frames(0, 2)], ending)
    assert saved(output) == [[0, 1, 2]]


def test_a_silent_source_ends_and_leaves_an_older_capture_alone(output):
    output.write_text("older")
    with pytest.raises(Error, match="No frame arrived"):
        record(output, Length(9, silence_s=0.01), [opened()])
    assert output.read_text() == "older"


def test_ctrl_c_collects_what_the_browser_still_holds(output):
    with pytest.raises(KeyboardInterrupt):
        record(output, Length(99), [opened(), frames(0, 1)], ctrl_c, [frames(2, 3)])
    assert saved(output) == [[0, 1, 2, 3]]


def test_a_signal_that_also_ends_the_browser_is_an_interrupt_and_no_failure(output):
    def both(commands):
        ctrl_c(commands)
        raise Error("The browser crashed")

    with pytest.raises(KeyboardInterrupt):
        record(output, Length(99), [opened(), frames(0, 1)], both)
    assert saved(output) == [[0, 1]]


def test_a_second_ctrl_c_gets_out_of_a_stuck_poll_and_still_saves(output):
    with pytest.raises(KeyboardInterrupt):
        record(output, Length(99), [opened(), frames(0, 1)], lambda c: ctrl_c(c) + ctrl_c(c))
    assert saved(output) == [[0, 1]]


@pytest.mark.parametrize(
    ("last_lost", "ending", "notes"),
    [
        (None, Error("The browser crashed"), (CUT_SHORT,)),
        (LostReason.ABANDONED, QuietError("No frame"), (CUT_SHORT,)),
        (None, QuietError("No frame"), ()),
    ],
    ids=["crashed", "hung", "finished"],
)
def test_a_capture_says_when_its_last_frames_may_be_uncounted(output, last_lost, ending, notes):
    last = frames(2, 2)
    if last_lost:
        last.frames[0].stamps, last.frames[0].lost = [], last_lost
    with contextlib.suppress(Error):
        record(output, Length(99, may_end=True), [opened(), frames(0, 1), last], ending)
    assert read_capture(output).conditions.notes == notes


def test_a_page_that_finishes_during_its_warmup_keeps_its_only_frame(output):
    length = Length(300, warmup_frames=5, may_end=True)
    record(output, length, [opened(), frames(0, 0)], QuietError("No frame"))
    assert saved(output) == [[0]]
    assert read_capture(output).conditions.warmup_frames == 0


def test_a_recording_in_which_every_frame_was_lost_is_saved_but_fails(output):
    (frame,) = frames(0, 0).frames
    lost = dataclasses.replace(frame, stamps=[], lost=LostReason.READBACK_FAILED)
    with pytest.raises(Error, match="No pass"):
        record(output, Length(1), [opened(), Frames("a", [lost])])
    assert saved(output) == [[0]]


def test_a_job_returns_its_own_result_and_not_another_jobs():
    def answer(commands):
        job = commands[0].job
        return [JobDone(job + 1, "other"), JobProgress(job, 0.5, "half"), JobDone(job, "mine")]

    source = Script([], answer)
    assert run_job(source, "draws", {"pass_name": "main"}) == "mine"
    assert (source.commands[0].name, source.commands[0].options) == ("draws", {"pass_name": "main"})


def test_a_job_that_is_given_an_unknown_pass_is_bad_input():
    problem = Problem(ProblemCause.BAD_INPUT, "There is no pass 'x'.")
    with pytest.raises(InputError, match="no pass 'x'"):
        run_job(Script(lambda commands: [JobFailed(commands[0].job, problem)]), "draws")


def test_ctrl_c_cancels_a_job():
    source = Script(ctrl_c, lambda commands: [JobDone(commands[0].job, None)])
    with pytest.raises(KeyboardInterrupt):
        run_job(source, "draws")
    assert source.commands[1:] == [CancelJob(source.commands[0].job)]


@pytest.mark.parametrize(
    ("adapter", "verdicts"),
    [
        (None, [Verdict.FAILED]),
        (AdapterInfo("gpu"), [Verdict.OK, Verdict.OK]),
        (AdapterInfo("cpu", software=True), [Verdict.WARNING, Verdict.OK]),
        (AdapterInfo("gpu", timestamps=False), [Verdict.OK, Verdict.FAILED]),
    ],
)
def test_doctor_gives_a_remedy_for_each_kind_of_adapter(adapter, verdicts):
    findings = list(adapter_findings(adapter))
    assert [finding.verdict for finding in findings] == verdicts
    assert all(bool(f.remedy) == (f.verdict is not Verdict.OK) for f in findings)


def test_doctor_knows_the_stock_clock_and_how_to_leave_it():
    assert clock_finding(32).verdict is Verdict.OK
    assert "enable-webgpu-developer-features" in clock_finding(65_536).remedy
    assert clock_finding(None).verdict is Verdict.FAILED


@pytest.mark.parametrize(("length", "ending"), [(Length(seconds=1e-9), []), (Length(99), [ctrl_c])])
def test_a_source_that_holds_frames_is_asked_for_them_at_the_end(output, length, ending):
    def the_rest(commands):
        return [frames(3, 4)] if Flush() in commands else []

    first = [Hello((Capability.FLUSH,)), opened(), frames(0, 2)]
    record_source(Script(first, *ending, the_rest), length, Conditions(), saving(output))
    assert saved(output) == [[0, 1, 2, 3, 4]]


@pytest.mark.parametrize("name", ["", "infer"])
def test_a_recording_of_runs_ends_with_the_last_one_asked_for(name):
    length = Length(runs=5, run_name=name)
    recorder = record_source(Script(model(9).reports), length, Conditions()).recorder
    assert (len(find_runs(recorder.streams, name)), recorder.frame_count) == (5, 10)
    assert recorder.conditions.run_name == name


def test_asking_an_animation_for_runs_fails_with_the_cause():
    with pytest.raises(Error, match="Only a page with no animation has runs"):
        record_source(
            Script([opened(), frames(0, 9)]), Length(runs=5, run_timeout_s=0), Conditions()
        )


def test_frames_of_the_first_batch_count_towards_the_seconds(output):
    record(output, Length(seconds=0.2), [opened()], [frames(0, 24)], [], [frames(25, 30)])
    assert saved(output)[0] == list(range(25))
