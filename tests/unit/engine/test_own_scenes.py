import asyncio
import sys

import pytest

from pyengine import protocol
from pyengine.engine.reload.wgsl import find_line
from pyengine.engine.service import EngineService
from pyengine.protocol import LoadScene, Problem, SceneFiles, SceneLoaded, StreamOpened
from tests.unit.fakes import Worker, scenario, settle

SCENE = """\
from pyengine import ComputePass, Control, Scene
import helper

class Mine(Scene):
    def controls(self):
        return [Control("moved", 1, 0, 9), Control("left", 1, 0, 9)]

    def build(self):
        self.device.createBuffer(size=4, usage=0)
        return [ComputePass(helper.NAME, [])]

    def update(self, time_s):
        import helper
        assert helper.NAME
"""


class Rig:
    """The engine's service on a fake worker."""

    def __init__(self, worker):
        self.worker, self.reports, self.watches = worker, [], []
        self.service = EngineService(
            lambda text: self.reports.append(protocol.decode_report(text)),
            lambda name: asyncio.sleep(0),
            lambda *watch: self.watches.append(watch),
        )

    async def send(self, command):
        if not self.service.engine:
            await self.service.start(self.worker.canvas)
        self.service.receive(protocol.encode_message(command))
        await settle()
        await settle()

    async def save(self, scene=SCENE, helper="NAME = 'first'"):
        files = SceneFiles("my scène.py", {"my scène.py": scene, "helper.py": helper})
        await self.send(LoadScene("my scène.py", files=files))

    async def running(self):
        device = self.worker.devices[-1]
        await self.worker.frames(5)
        device.ran.clear()
        await self.worker.frames()
        return [label for label, _ in device.ran]

    def of(self, kind):
        return [report for report in self.reports if isinstance(report, kind)]

    def close(self):
        if self.service._own:
            self.service._own.close()


@pytest.fixture
def rig(monkeypatch):
    made = Rig(Worker().install(monkeypatch))
    yield made
    made.close()
    assert "helper" not in sys.modules


@scenario
async def test_a_reload_keeps_the_stream_and_moved_controls_but_follows_new_defaults(rig):
    await rig.save()
    await rig.send(protocol.SetControl("moved", 5))
    await rig.save(SCENE.replace("1, 0, 9", "2, 0, 9"), "NAME = 'second'")
    assert await rig.running() == ["second"]
    assert rig.of(SceneLoaded)[-1].values == {"moved": 5, "left": 2}
    assert (len(rig.of(StreamOpened)), len(rig.worker.devices[0].live())) == (1, 1)
    await rig.save(SCENE.replace("0, 9", "0, 3"))
    assert rig.of(SceneLoaded)[-1].values == {"moved": 1, "left": 1}


@pytest.mark.parametrize(
    ("scene", "helper", "message"),
    [
        (SCENE, "\nNAME = (", "helper.py, line 2: SyntaxError"),
        (SCENE, "NAME = ''", "my scène.py, line 14: AssertionError"),
        (SCENE, "import sys; sys.exit(1)", "helper.py, line 1: SystemExit: 1"),
        (SCENE, "import absent", "helper.py, line 1: ModuleNotFoundError"),
        (SCENE.replace("return [Comp", "[Comp"), "NAME = 'x'", "my scène.py, line 8: TypeError"),
        (SCENE.replace("(Scene)", ""), "", "my scène.py must define one subclass"),
        (SCENE + "class Other(Scene): ...", "", "my scène.py must define one subclass"),
    ],
)
@scenario
async def test_a_bad_save_names_its_line_and_changes_nothing(rig, scene, helper, message):
    await rig.save()
    await rig.save(scene, helper)
    assert await rig.running() == ["first"]
    (problem,) = rig.of(Problem)
    assert problem.message.startswith(message)
    assert "gpulens-scene-" not in problem.detail
    assert len(rig.worker.devices[0].live()) == 1


@scenario
async def test_an_error_after_the_first_frame_brings_the_version_before_back(rig):
    await rig.save()
    await rig.save(SCENE + "        1 / (time_s < 0.02)\n", "NAME = 'second'")
    assert await rig.running() == ["first"]
    (problem,) = rig.of(Problem)
    assert problem.message.startswith("my scène.py, line 15: ZeroDivisionError")
    assert rig.reports.index(problem) > max(
        index for index, report in enumerate(rig.reports) if isinstance(report, SceneLoaded)
    )


@scenario
async def test_a_lost_device_restarts_the_users_scene(rig):
    await rig.save()
    rig.worker.devices[0].destroy()
    assert (await settle(), await rig.running()) == (None, ["first"])
    assert len(rig.worker.devices) == 2


@scenario
async def test_silence_counts_as_a_hang_only_while_the_users_code_may_run(rig):
    await rig.save()
    assert [watched for watched, _ in rig.watches] == [False, True, True]
    await rig.save(helper="NAME = 'second'")
    assert protocol.decode_command(rig.watches[-2][1]).files.texts["helper.py"] == "NAME = 'first'"
    rig.watches.clear()
    await rig.send(protocol.StartJob(1, "unknown"))
    assert [watched for watched, _ in rig.watches] == [False, True]


@scenario
async def test_a_replacement_engine_carries_on_the_numbers_and_the_timing(rig, monkeypatch):
    await rig.save()
    await rig.send(protocol.SetTiming(True))
    await rig.running()
    checkpoint = protocol.decode_command(rig.service.checkpoint())
    rig.close()
    new = Rig(Worker().install(monkeypatch))
    await new.send(checkpoint)
    await new.save()
    await new.running()
    new.service.engine._outbox.flush()
    new.close()
    (opened,) = new.of(StreamOpened)
    assert (opened.stream.id, opened.stream.cause) == ("engine-2", "device_loss")
    assert new.of(protocol.Frames)[0].frames[0].number == 6


TEXTS = {"a.wgsl": "a1\nsame\n", "b.wgsl": "b1\nsame\nb3 N", "s.py": 'x = 1\nW = """\nw1\nw2"""'}


@pytest.mark.parametrize(
    ("code", "line", "place"),
    [
        ("a1\nsame\n\nb1\nsame\nb3 N", 2, ("a.wgsl", 2)),
        ("a1\nsame\n\nb1\nsame\nb3 N", 5, ("b.wgsl", 2)),
        ("made up\nb1\nsame\nb3 N", 4, ("b.wgsl", 3)),
        ("\nw1\nw2", 3, ("s.py", 4)),
        ("b1\nsame\nb3 64", 1, ("b.wgsl", 1)),
        ("b1\nsame\nb3 64", 2, None),
    ],
)
def test_a_shaders_line_is_traced_to_its_file_or_not_guessed(code, line, place):
    assert find_line(code, line, TEXTS, "") == place


@scenario
async def test_a_control_after_a_bad_save_is_not_told_as_new_code(rig):
    await rig.save()
    await rig.save(helper="NAME = (")
    await rig.send(protocol.SetControl("moved", 5))
    await rig.save(helper="NAME = 'second'")
    first, moved, fixed = (loaded.version for loaded in rig.of(SceneLoaded))
    assert first == moved != fixed
    assert rig.of(Problem)[0].of_file


@scenario
async def test_a_rejected_upload_in_update_is_blamed_on_its_own_line(rig):
    await rig.send(protocol.SetPaused(False))
    device = rig.worker.devices[0]
    device.writeBuffer = lambda *_: device._scopes[-1].append("Write range does not fit.")
    await rig.save(SCENE + "        self.device.queue.writeBuffer(None, 0, b'1234')\n")
    (problem,) = rig.of(Problem)
    assert problem.message.startswith("my scène.py, line 15: WebGPU rejected this call. Write")


@scenario
async def test_a_resize_while_paused_draws_nothing_until_the_scene_goes_on(rig):
    await rig.save()
    await rig.send(protocol.SetPaused(True))
    await rig.running()
    rig.reports.clear()
    await rig.send(protocol.Resize(32, 16))
    assert (rig.of(SceneLoaded), rig.of(protocol.SourceStatus)) == ([], [])
    await rig.send(protocol.SetPaused(False))
    assert (len(rig.of(SceneLoaded)), rig.of(protocol.SourceStatus)[-1].width) == (1, 32)


@pytest.mark.parametrize("unfit", [{"renamed": "3"}, {"left": "50"}])
@scenario
async def test_scene_runs_in_the_dashboard_without_a_parameter_that_no_longer_fits(rig, unfit):
    files = SceneFiles("mine.py", {"mine.py": SCENE, "helper.py": "NAME = 'first'"})
    await rig.send(LoadScene("mine.py", {"moved": "2", **unfit}, files))
    assert rig.of(SceneLoaded) == [] and rig.of(Problem)[0].of_file
    for _ in range(2):
        await rig.send(LoadScene("mine.py", {"moved": "2", **unfit}, files, skip_unfit=True))
    assert await rig.running() == ["first"]
    assert rig.of(SceneLoaded)[-1].values == {"moved": 2, "left": 1}
    _, told = rig.of(Problem)
    assert f"'{next(iter(unfit))}'" in told.message and not told.of_file
