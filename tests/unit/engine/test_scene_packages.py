"""A scene never runs on an older build of a package than the one that it names."""

import sys
from unittest import mock

import pytest

from pyengine.usercode.blame import UserCodeError
from pyengine.usercode.packages import Packages
from tests.unit.fakes import scenario


@scenario
async def test_new_version_of_a_compiled_package_asks_for_a_reload(monkeypatch):
    monkeypatch.setitem(sys.modules, "micropip", mock.AsyncMock())
    packages = Packages()
    for _ in range(2):
        await packages.install({"fast-1.0-cp314-cp314-pyodide_wasm32.whl": ""})
    with pytest.raises(UserCodeError, match=r"fast has changed.*Reload the page"):
        await packages.install({"fast-2.0-cp314-cp314-pyodide_wasm32.whl": ""})
