"""Which third-party files go into the site, as `pins.toml` lists them."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Pins:
    pyodide_version: str
    python_version: str
    platforms: Sequence[str]
    #: File name to SHA-256, as is `wheels`.
    pyodide_files: dict[str, str]
    wheels: dict[str, str]

    @property
    def bytecode_tag(self) -> str:
        return "cpython-" + self.python_version.replace(".", "")

    @property
    def site_packages(self) -> str:
        return f"/lib/python{self.python_version}/site-packages"


def load_pins() -> Pins:
    data = tomllib.loads(Path(__file__).with_name("pins.toml").read_text(encoding="utf-8"))
    return Pins(**data)


def name_and_version(wheel: str) -> tuple[str, str]:
    name, version, *_ = wheel.split("-")
    return name, version
