"""A change that only reshapes the code leaves every output as it is."""

import pytest

from tests.unit.released.outputs import OUTPUTS, PINNED

REMEDY = "If the change is meant, run: python -m tests.unit.released.outputs"


@pytest.mark.parametrize("name", OUTPUTS)
def test_output_is_the_pinned_one(name):
    assert OUTPUTS[name]() == (PINNED / name).read_text(encoding="utf-8"), REMEDY


def test_every_pinned_file_is_checked():
    files = {path.relative_to(PINNED).as_posix() for path in PINNED.glob("*/*")}
    assert files | {"flags.txt"} == set(OUTPUTS), REMEDY
