"""The launcher's ways round a machine with no GPU or no sandbox, and the window of `serve`."""

import os
import signal
import time
from pathlib import Path

import pytest

from gpulens._browser import chromium
from gpulens._browser.automation import with_automation
from gpulens._browser.launch import BrowserOptions, open_browser
from gpulens._browser.profile import MARKER, claim_profile
from gpulens._browser.window import open_window
from gpulens._cli.app import run
from gpulens._errors import Error
from tests.browser.cdp.users_browser import start_users_browser
from tests.browser.probe.driver import PAGES


def test_the_gpu_is_tried_first_and_swiftshader_is_used_only_without_one(monkeypatch):
    tried = []
    flags = chromium.webgpu_flags

    def spy(**options):
        tried.append(options["software"])
        return flags(**options)

    monkeypatch.setattr(chromium, "webgpu_flags", spy)
    monkeypatch.setattr(chromium, "may_have_gpu", lambda: True)
    # As root, this makes the browser refuse its sandbox, as it does in many containers.
    monkeypatch.setattr(chromium, "is_root", lambda: False)
    with open_browser() as browser:
        assert tried[0] is False
        assert browser.adapter.timestamps
        assert browser.adapter.software == browser.swiftshader == tried[-1]


def test_a_users_list_of_features_to_disable_adds_to_ours():
    flags = with_automation(["--disable-features=Mine", "--other"], headless=True, sandbox=True)
    (listed,) = [flag.partition("=")[2] for flag in flags if "--disable-features" in flag]
    assert {"Mine", "IsolateSandboxedIframes"} <= set(listed.split(","))
    assert flags[-1] == "--other"


def test_a_profile_in_use_is_named_and_a_killed_browser_leaves_no_folder(tmp_path):
    options = BrowserOptions(software=True, profile=tmp_path)
    with open_browser(options) as browser:
        with pytest.raises(Error, match="is in use"), open_browser(options):
            pass
        socket_folder = (tmp_path / "SingletonSocket").readlink().parent
        assert socket_folder.is_dir()
        os.kill(browser.process.pid, signal.SIGKILL)
    assert not socket_folder.exists()


def test_a_profile_that_an_ordinary_browser_made_is_refused_and_unchanged(tmp_path, capsys):
    with start_users_browser(tmp_path):
        pass
    before = {path: path.lstat().st_mtime_ns for path in tmp_path.rglob("*")}
    for folder in (tmp_path, tmp_path / "Default"):
        assert run(["why", str(PAGES), "--profile", str(folder)]) == 2
        assert "use --cdp" in capsys.readouterr().err
    assert {path: path.lstat().st_mtime_ns for path in tmp_path.rglob("*")} == before


def test_a_profile_of_our_own_is_known_without_its_marker(tmp_path):
    with open_browser(BrowserOptions(software=True, profile=tmp_path)):
        (tmp_path / MARKER).unlink()
    claim_profile(tmp_path)
    assert (tmp_path / MARKER).is_file()


@pytest.mark.parametrize("as_root", [False, True])
@pytest.mark.parametrize(
    ("target", "unsandboxed"),
    [
        (["https://example.invalid/"], False),
        (["http://localhost.example.invalid/"], False),
        (["http://example.invalid\\@localhost/"], False),
        (["https://example.invalid/", "--browser-flag=--no-sandbox"], True),
        ([str(PAGES)], True),
        (["localhost:5173"], True),
        (["http://[::1]:5173/"], True),
        (["calibration"], True),
    ],
)
def test_the_sandbox_is_turned_off_unasked_only_for_a_page_of_this_machine(
    target, unsandboxed, as_root, tmp_path, monkeypatch, capsys
):
    # It never starts, so no page is opened.
    stand_in = tmp_path / "browser"
    stand_in.write_text(
        f'#!/bin/sh\necho "$*" >> "{tmp_path}/starts"\n'
        'case "$*" in *--no-sandbox*) ;; *) echo "[1:FATAL] No usable sandbox!" >&2;; esac\n'
    )
    stand_in.chmod(0o755)
    monkeypatch.setattr(chromium, "is_root", lambda: as_root)
    assert run(["why", *target, "--browser", str(stand_in)]) == 3
    assert ("--no-sandbox" in (tmp_path / "starts").read_text()) == unsandboxed
    assert ("give --browser-flag=--no-sandbox" in capsys.readouterr().err) != unsandboxed


def test_a_browser_that_ends_at_once_is_quoted(tmp_path):
    stand_in = tmp_path / "browser"
    stand_in.write_text(
        f'#!/bin/sh\necho "$1" > "{tmp_path}/first"; echo "libnss3 is missing" >&2\n'
    )
    stand_in.chmod(0o755)
    options = BrowserOptions(stand_in, software=True)
    with pytest.raises(Error, match=r"did not start .*libnss3 is"), open_browser(options):
        pass
    flag, _, profile = (tmp_path / "first").read_text().strip().partition("=")
    assert flag == "--user-data-dir"
    assert not Path(profile).exists()


def test_the_window_gets_the_flags_that_worked_and_a_profile_of_its_own(
    browser, tmp_path, monkeypatch
):
    # The real browser when headless. Asked for a window, it notes its arguments instead.
    stand_in = tmp_path / "browser"
    stand_in.write_text(
        f'#!/bin/sh\ncase "$*" in *--headless*) exec "{browser.executable}" "$@";; esac\n'
        f'cd "{tmp_path}"; printf "%s\\n" "$@" > part; mv part arguments; exec sleep 600\n'
    )
    stand_in.chmod(0o755)
    monkeypatch.setattr("gpulens._browser.window.has_display", lambda: True)
    monkeypatch.setattr(chromium, "may_have_gpu", lambda: False)
    with open_window(
        "http://localhost/?scene=x", BrowserOptions(path=stand_in, flags=("--lang=fr",))
    ):
        deadline = time.monotonic() + 60
        while not (tmp_path / "arguments").exists() and time.monotonic() < deadline:
            time.sleep(0.05)
    *flags, profile, url = (tmp_path / "arguments").read_text().splitlines()
    assert url == "http://localhost/?scene=x"
    assert profile.startswith("--user-data-dir=")
    assert "--use-webgpu-adapter=swiftshader" in flags
    assert "--lang=fr" in flags
