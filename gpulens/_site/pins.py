"""Which third-party files go into the site, as `pins.toml` lists them."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Pins:
    """The versions and hashes of Pyodide and of the wheels that the browser loads."""

    pyodide_version: str
    python_version: str
    platforms: Sequence[str]
    #: File name to SHA-256, as is `wheels`.
    pyodide_files: dict[str, str]
    wheels: dict[str, str]

    @property
    def bytecode_tag(self) -> str:
        """The tag in the names of the browser's `.pyc` files, such as "cpython-313"."""
        return "cpython-" + self.python_version.replace(".", "")

    @property
    def site_packages(self) -> str:
        """The path of the folder of packages inside Pyodide's file system."""
        return f"/lib/python{self.python_version}/site-packages"


def load_pins() -> Pins:
    """Reads `pins.toml`."""
    data = tomllib.loads(Path(__file__).with_name("pins.toml").read_text(encoding="utf-8"))
    return Pins(**data)


def name_and_version(wheel: str) -> tuple[str, str]:
    """Returns the project's name and version from a wheel's file name."""
    name, version, *_ = wheel.split("-")
    return name, version
