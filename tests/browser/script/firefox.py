"""Real Firefox, headless, on Mesa's software driver. Nothing drives it: its page does the work."""

import contextlib
import json
import os
import subprocess
from pathlib import Path

from tools.get import find_firefox, get_firefox, lavapipe

PREFERENCES = {
    "dom.webgpu.enabled": True,
    "gfx.webgpu.ignore-blocklist": True,
    # It has nothing to ask of any other machine, so it gets no name resolved.
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "browser.shell.checkDefaultBrowser": False,
    "browser.aboutwelcome.enabled": False,
    "browser.preonboarding.enabled": False,
    "browser.startup.homepage_override.mstone": "ignore",
}


@contextlib.contextmanager
def firefox_at(url: str, folder: Path):
    """Yields the process. `folder` takes its profile, and `firefox.log`."""
    get_firefox()
    program = find_firefox()
    assert program, "These tests need Firefox 141 or later, and a Vulkan driver. Install them."
    profile = folder / "profile"
    profile.mkdir()
    lines = (f'user_pref("{name}", {json.dumps(value)});' for name, value in PREFERENCES.items())
    (profile / "user.js").write_text("\n".join(lines))
    environment = os.environ | {"HOME": str(folder)}
    if lavapipe().exists():
        driver = {"library_path": str(lavapipe()), "api_version": "1.3.0"}
        manifest = folder / "lavapipe.json"
        manifest.write_text(json.dumps({"file_format_version": "1.0.0", "ICD": driver}))
        environment["VK_ICD_FILENAMES"] = str(manifest)
    command = [program, "--headless", "--no-remote", "--profile", profile, url]
    with (
        (folder / "firefox.log").open("w") as log,
        subprocess.Popen(command, env=environment, stdout=log, stderr=log) as process,
    ):
        try:
            yield process
        finally:
            # Its other processes end when this one does.
            process.kill()
