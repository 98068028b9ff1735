"""The fixture that the engine's tests share."""

import pytest

from tests.unit.engine.rig import Rig
from tests.unit.fakes import Worker


@pytest.fixture
def rig(monkeypatch):
    return Rig(Worker().install(monkeypatch))
