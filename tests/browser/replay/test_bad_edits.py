"""`try` with an edit that makes NaN, or that never ends."""

import json

import pytest

from pyengine.measurements.edit.options import TryOptions
from pyengine.measurements.edit.saved import TRY, TryResult
from pyengine.measurements.edit.wording import changes
from tests.browser.replay.conftest import INDEX, QUICK, printed

PAGE = INDEX.with_name("floats") / "index.html"
CODE = PAGE.with_name("floats.wgsl").read_text()
NAN = "bitcast<f32>(bitcast<u32>(input.z) | 0x7fc00000u)"
# No compiler can tell that it never ends, and its stores cannot be left out.
ENDLESS = "while (input.y < 0) { values[i] += 1; }"


def test_values_that_become_nan_or_infinite_are_counted(arm):
    page = arm(PAGE)

    def first_output(old, new):
        result = page.result(
            TryResult, TRY, TryOptions("floats", CODE.replace(old, new), "", QUICK)
        )
        first = result.outputs[0]
        found = (first.resource, first.changed, first.not_finite, first.max_difference)
        return found, changes(result).text

    found, text = first_output("green = input.x", f"green = select(0.25, {NAN}, at.x < 2)")
    assert found == ("target", 64, 16, None)
    assert text.endswith("16 pixels became NaN or infinite.")
    found, text = first_output("values[i] = input.x", "values[i] = select(1 / input.z, 0.5, i > 2)")
    assert found == ("values", 3, 3, None)
    assert first_output("red = input.x", "red = input.x / 2")[0] == ("target", 64, 0, 0.25)
    found, text = first_output("blue = 1 / input.z", "blue = input.z")
    assert found == ("target", 64, 0, None)
    assert text.endswith("some of which were NaN or infinite.")


def test_json_has_no_largest_difference_for_nan(start_gpulens, tmp_path):
    (tmp_path / "nan.wgsl").write_text(CODE.replace("green = input.x", f"green = {NAN}"))
    options = ["--shader", "floats=nan.wgsl", "--seconds", QUICK, "--json"]
    tried = json.loads(printed(start_gpulens("try", PAGE, *options)))
    assert (tried["changed_pixels_pct"], tried["not_finite"]) == (100, 64)
    assert tried["max_difference"] is None


@pytest.mark.usefixtures("site")
def test_endless_loop_ends_at_the_timeout_and_names_the_edit(start_gpulens, tmp_path):
    (tmp_path / "loop.wgsl").write_text(CODE.replace("values[i] = input.x;", ENDLESS))
    process = start_gpulens("try", PAGE, "--shader", "floats=loop.wgsl", "--timeout", 8)
    _, errors = process.communicate(timeout=120)
    assert process.returncode == 3
    assert "loop.wgsl did not finish on the GPU in 8 s" in " ".join(errors.split())
