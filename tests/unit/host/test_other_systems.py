"""Windows and macOS as far as their data goes, and the options that choose a GPU."""

import io
from pathlib import Path, PurePosixPath, PureWindowsPath

import pytest

from gpulens import _systems as systems
from gpulens._browser import chromium, launch, window
from gpulens._browser.interrupts import Interrupt
from gpulens._browser.launch import BrowserOptions
from gpulens._cli.app import run
from gpulens._errors import Error
from gpulens._sources.scene.publisher import Publisher
from gpulens._systems import LINUX, MACOS, WINDOWS
from gpulens._tasks.doctor import adapter_findings
from gpulens._tasks.recording import Length, Recording
from pyengine.capture.model import AdapterInfo
from pyengine.protocol import SourceStatus, TimingState

FAST = "--force-high-performance-gpu"


def flags_on(monkeypatch, system, **options):
    monkeypatch.setattr(systems, "THIS", system)
    chosen = BrowserOptions(**options)
    return chosen.webgpu_flags(software=chosen.software)


def test_browsers_are_looked_for_where_each_system_installs_them():
    environment = {"PROGRAMFILES(X86)": r"C:\Program Files (x86)", "LOCALAPPDATA": r"D:\Zoë {x}"}
    places = WINDOWS.browser_places(environment)
    assert len(places) == 6
    assert places[1] == PureWindowsPath(r"D:\Zoë {x}\Google\Chrome\Application\chrome.exe")
    assert str(places[4]) == r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe"
    chrome = "Applications/Google Chrome.app/Contents/MacOS/Google Chrome"
    places = MACOS.browser_places({"HOME": "/Users/zoë"})
    assert places[::3] == [PurePosixPath("/", chrome), PurePosixPath("/Users/zoë", chrome)]


@pytest.mark.parametrize("system", [WINDOWS, MACOS], ids=["Windows", "macOS"])
def test_of_two_gpus_the_fast_one_is_measured_unless_the_user_chooses(monkeypatch, system):
    assert {FAST, "--enable-webgpu-developer-features"} <= set(flags_on(monkeypatch, system))
    low_power = flags_on(monkeypatch, system, low_power=True)
    assert FAST not in low_power and "--force_low_power_gpu" in low_power
    assert chromium.may_have_gpu() and window.has_display()


@pytest.mark.parametrize("software", [False, True])
def test_an_elevated_chrome_on_windows_is_told_not_to_start_itself_again(monkeypatch, software):
    assert "--do-not-de-elevate" in flags_on(monkeypatch, WINDOWS, software=software)
    assert "--do-not-de-elevate" not in flags_on(monkeypatch, LINUX, software=software)


def test_the_users_flags_prevail_but_switch_off_no_feature_that_webgpu_needs(monkeypatch):
    flags = flags_on(monkeypatch, LINUX, flags=("--enable-features=A,B", "--use-angle=gl"))
    assert [flag for flag in flags if "features" in flag] == ["--enable-features=Vulkan,A,B"]
    assert [flag for flag in flags if "angle" in flag][-1] == "--use-angle=gl"


@pytest.mark.parametrize(
    "command",
    [
        "record calibration -o a.gpulens",
        "compare calibration shadows",
        "draws calibration",
        "tiles calibration",
        "attach http://localhost:1",
        "bench",
        "doctor",
    ],
)
def test_every_command_hands_the_choice_of_gpu_and_the_flags_to_the_browser(
    monkeypatch, tmp_path, command
):
    started = []

    def refuse(*arguments):
        *_, options, software = arguments
        started.append((software, options.flags))
        raise Error("no browser in this test")

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(launch, "_start", refuse)
    monkeypatch.setattr(chromium, "may_have_gpu", lambda: True)
    monkeypatch.setattr(chromium, "find_installed", lambda _: Path("chrome"))
    given = "--gpu Software --browser-flag=--lang=fr --browser-flag --mute-audio"
    assert run(f"{command} {given}".split()) == 3
    assert started == [(True, ("--lang=fr", "--mute-audio"))]


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ("--gpu=nvidia", "low-power"),
        ("--browser-flag=lang=fr", "with its dashes"),
        ("--browser-flag=--lang=fr --mute-audio", "one flag each time"),
        ("--browser-flag=--user-data-dir=mine", "use --profile"),
    ],
)
def test_a_bad_choice_is_refused_before_anything_is_built(capsys, option, words):
    assert run(["serve", option]) == 2
    assert words in capsys.readouterr().err


def test_a_gpu_without_timestamps_gets_a_message_that_names_the_option():
    class Untimed:
        def send(self, command):
            pass

        def poll(self, wait_s):
            return [SourceStatus(TimingState.UNSUPPORTED, "No timestamp-query.", False, 8, 8)]

    with pytest.raises(Error, match=r'No timestamp-query\. .*`gpu="software"`'):
        Recording(Length(frames=1)).run(Untimed(), Interrupt())
    *_, finding = adapter_findings(AdapterInfo(timestamps=False))
    assert '`gpu="software"`' in finding.remedy


@pytest.mark.parametrize(
    ("variable", "written"), [("", "影 µs".encode()), ("cp1252", b"\\u5f71 \xb5s")]
)
def test_redirected_output_on_windows_is_utf8_unless_the_user_chose(monkeypatch, variable, written):
    monkeypatch.setenv("PYTHONIOENCODING", variable)
    stream = io.TextIOWrapper(io.BytesIO(), encoding="cp1252")
    WINDOWS.prepare_output(stream)
    print("影 µs", end="", file=stream, flush=True)
    assert stream.buffer.getvalue() == written


def test_a_save_while_windows_holds_the_snapshot_open_is_published_afterwards(
    tmp_path, monkeypatch
):
    scene, site = tmp_path / "scene.py", tmp_path / "site"
    site.mkdir()
    (site / "manifest.json").write_text("{}")
    scene.write_text("first = 1")
    publisher = Publisher(scene, {})
    publisher.start(site)

    def in_use(*_):
        raise PermissionError(13, "The process cannot access the file")

    scene.write_text("second = 2")
    with monkeypatch.context() as windows:
        windows.setattr(Path, "replace", in_use)
        for _ in range(3):
            publisher.poll()
    assert "first" in (site / "scene.json").read_text()
    publisher.poll()
    assert "second" in (site / "scene.json").read_text()
