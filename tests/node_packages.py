"""The npm packages of package.json, for tests that check against them."""

from pathlib import Path

from tools.bootstrap import ROOT
from tools.bundle import install


def node_package(name: str) -> Path:
    folder = ROOT / "node_modules" / name
    assert folder.exists() or install(), f"npm could not install {name}."
    return folder
