"""`try` reads each word of a buffer as the type that the shader declares there."""

from pyengine.measurements.edit.options import TryOptions
from pyengine.measurements.edit.saved import TRY, TryResult
from tests.browser.replay.conftest import INDEX, QUICK

PAGE = INDEX.with_name("mixed") / "index.html"
CODE = PAGE.with_name("mixed.wgsl").read_text()


def test_whole_numbers_beside_floats_never_become_nan(arm):
    page = arm(PAGE)

    def first_output(old, new):
        options = TryOptions("mixed", CODE.replace(old, new), "", QUICK)
        first = page.result(TryResult, TRY, options).outputs[0]
        return first.resource, first.changed, first.not_finite, first.max_difference

    assert first_output("owner = 0u", "owner = 0xff800000u") == ("swarm", 4, 0, 0xFF800000)
    assert first_output("flag = 0u", "flag = 0x7fc00000u") == ("flags", 4, 0, 0x7FC00000)
    assert first_output("charge = 1", "charge = -1") == ("swarm", 4, 0, 2)
    assert first_output("speed = 0.5", "speed = 0.75") == ("swarm", 4, 0, 0.25)
    assert first_output("speed = 0.5", "speed = bitcast<f32>(0x7fc00000 | i)")[1:] == (4, 4, None)
