"""`lines` blames the statement that does the work, once a real compiler has had its way."""

from pyengine.measurements.lines.saved import LINES, LinesOptions, LinesResult, Method
from tests.browser.probe.installed_apps import install_apps
from tests.browser.replay.conftest import INDEX
from tests.browser.replay.test_shader_lines import line_with


def lines(page, seconds):
    result = page.result(LinesResult, LINES, LinesOptions(stage="fragment", seconds=seconds))
    assert not any(line.invalid for line in result.lines)
    return result


def blamed(result):
    """Returns the statements that clearly take over 60%. Each page's costly work takes over 90%."""
    timed = (line for line in result.lines if line.time)
    return {line.text for line in timed if line.time.ci95_ms[0] > 0.6 * result.total.mean_ms}


def test_three_js_material_has_only_its_costly_loop_blamed(arm):
    apps = install_apps()
    page = arm(apps / "three-material/index.html?rounds=2000&size=32x18", root=apps)
    result = lines(page, 4)
    loop, turn = line_with(result, "for ("), line_with(result, "sin(")
    assert loop.time.mean_ms > 0.5 * result.total.mean_ms
    assert blamed(result) <= {loop.text, turn.text}


def test_comparison_before_a_short_circuit_is_not_charged_with_the_call_after_it(arm):
    result = lines(arm(INDEX.with_name("short-circuit.html")), 2)
    comparison, call = line_with(result, "let outside"), line_with(result, "let lit")
    assert comparison.method is Method.REPEATED
    assert call.time.mean_ms > 0.5 * result.total.mean_ms


def test_call_in_a_switch_includes_its_body_on_a_software_adapter(arm):
    result = lines(arm(INDEX.with_name("slang-switch.html")), 2)
    assert line_with(result, "Ripple_eval_0(&").time.mean_ms > 0.4 * result.total.mean_ms
