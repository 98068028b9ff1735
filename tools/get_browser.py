"""Gets the tests a browser if there is none: Debian's Chromium where it can, else Playwright's."""

import os
import platform
import shutil
import subprocess
import sys

from webapp.host.browser.chromium import is_root
from webapp.host.browser.launch import find_browser
from webapp.host.errors import HostError, InputError
from webapp.host.output.terminal import note


def main() -> int:
    try:
        find_browser()
    except InputError as error:
        note(str(error))
        return error.status
    except HostError:
        note("No browser is installed, so the tests get Chromium.")
        if not (can_use_apt() and install_with_apt("chromium", "fonts-dejavu-core")):
            return subprocess.call([sys.executable, "-m", "playwright", "install", "chromium"])
    return 0


def can_use_apt() -> bool:
    """Only as root, so nothing asks for a password. Ubuntu's package is just a stub for a snap."""
    try:
        system = platform.freedesktop_os_release()["ID"]
    except OSError:
        return False
    return system == "debian" and is_root() and shutil.which("apt-get") is not None


def install_with_apt(*packages: str) -> bool:
    environment = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
    apt = ["apt-get", "--yes", "-o", "DPkg::Lock::Timeout=120"]
    # One unreachable source fails the update, though the one with the packages may have answered.
    subprocess.call([*apt, "update"], env=environment)
    return subprocess.call([*apt, "install", *packages], env=environment) == 0


if __name__ == "__main__":
    sys.exit(main())
