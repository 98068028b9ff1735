"""`lines` blames the statement that does the work, once a real compiler has had its way.

Each page's costly statement takes over 90% of its time. A busy machine widens the intervals, so
these tests fail only on a share that is clearly wrong. tests/benchmarks/shader_blame.py holds the
means to the same figures.
"""

from pyengine.capture.estimate import Method
from pyengine.measurements.lines.options import LinesOptions
from pyengine.measurements.lines.saved import LINES, LinesResult
from tests.browser.probe.installed_apps import install_apps
from tests.browser.replay.conftest import INDEX
from tests.browser.replay.test_shader_lines import line_with


def lines(page, seconds):
    result = page.result(LinesResult, LINES, LinesOptions(stage="fragment", seconds=seconds))
    assert not any(line.invalid for line in result.lines)
    return result


def blamed(result):
    """Returns the statements that clearly take over 60%."""
    timed = (line for line in result.lines if line.time)
    return {line.text for line in timed if line.time.ci95_ms[0] > 0.6 * result.total.ci95_ms[1]}


def may_exceed(share, line, result):
    """Whether the line was timed, and its interval reaches above that share of the total."""
    return line.time.ci95_ms[1] > share * result.total.ci95_ms[0]


def test_three_js_material_has_only_its_costly_loop_blamed(arm):
    apps = install_apps()
    page = arm(apps / "three-material/index.html?rounds=2000&size=32x18", root=apps)
    result = lines(page, 4)
    loop, turn = line_with(result, "for ("), line_with(result, "sin(")
    assert may_exceed(0.5, loop, result)
    assert blamed(result) <= {loop.text, turn.text}


def test_comparison_before_a_short_circuit_is_not_charged_with_the_call_after_it(arm):
    result = lines(arm(INDEX.with_name("short-circuit.html")), 2)
    comparison, call = line_with(result, "let outside"), line_with(result, "let lit")
    assert comparison.method is Method.REPEATED
    assert may_exceed(0.5, call, result)


def test_call_in_a_switch_includes_its_body_on_a_software_adapter(arm):
    result = lines(arm(INDEX.with_name("slang-switch.html")), 2)
    assert may_exceed(0.4, line_with(result, "Ripple_eval_0(&"), result)
