"""`lines` finds the costliest shader, and gives each statement its share of it."""

from pytest import approx

from pyengine.capture.estimate import Method
from pyengine.measurements.lines.options import LinesOptions
from pyengine.measurements.lines.saved import LINES
from tests.unit.replay.simulated.costs import WORKGROUP_SIZE
from tests.unit.replay.simulated.frames import PIXELS, Draw, Frame

FRAGMENT = """let first = costs_20(seed);
let second = costs_70(first);
let third = costs_10(seed * 0.5);
return second + third;"""
VERTEX = """let near = costs_25(seed);
let far = costs_75(seed * 0.5);
return near + far;"""
# Without `step`, the loop would never end. The cost model counts one turn of it.
COMPUTE = """var distance = 0.0;
while distance < 2.0 {
let step = costs_60(seed + distance);
distance += step.x;
}
let colour = costs_40(seed * distance);
output[id.x] = colour;"""
AREA, TRIANGLES, WORKGROUPS = (0, 0, 320, 192), 10_000, 500


def one_pass_for_each_stage():
    frame = Frame()
    frame.compute("compute", [(frame.kernel("march", COMPUTE), WORKGROUPS)])
    frame.render("vertex", [Draw(frame.painter("scatter", vertex=VERTEX), AREA, TRIANGLES)])
    frame.render("fragment", [Draw(frame.painter("paint", FRAGMENT), AREA)])
    return frame


def line_with(result, text):
    (found,) = (line for line in result.lines if line.text.startswith(text))
    return found


def assert_costs(result, invocations, **true_ns):
    """Each `let` of those names must be right to 2% of the whole."""
    found_ms = {name: line_with(result, f"let {name} ").time.mean_ms for name in true_ns}
    true_ms = {name: invocations * ns / 1e6 for name, ns in true_ns.items()}
    assert found_ms == approx(true_ms, abs=0.02 * sum(true_ms.values()))


def test_costliest_pass_is_chosen_and_its_dependent_statements_are_told_apart(replay):
    result = replay(LINES, one_pass_for_each_stage(), LinesOptions())
    assert (result.pass_name, result.shader) == ("fragment", "paint")
    assert result.total.mean_ms == approx(101 * PIXELS / 4 / 1e6, rel=0.01)
    assert_costs(result, PIXELS / 4, first=20, second=70, third=10)


def test_statements_of_a_vertex_stage_get_their_shares(replay):
    result = replay(LINES, one_pass_for_each_stage(), LinesOptions(pass_name="vertex"))
    assert_costs(result, 3 * TRIANGLES, near=25, far=75)


def test_statement_that_steers_a_loop_gets_its_share_by_being_repeated(replay):
    result = replay(LINES, one_pass_for_each_stage(), LinesOptions(draw="march"))
    methods = [line_with(result, text).method for text in ("let step", "let colour")]
    assert methods == [Method.REPEATED, Method.REMOVED]
    assert_costs(result, WORKGROUPS * WORKGROUP_SIZE, step=60, colour=40)


def test_costly_statement_among_hundreds_is_reached_without_timing_each(replay):
    statements = []
    for at in range(200):
        before = f"v{at - 1}" if at % 50 else "seed"
        value = f"costs_100({before})" if at == 123 else f"{before} * 0.99 + 1e-3"
        statements.append(f"let v{at} = {value};")
    frame, body = Frame(), "\n".join([*statements, "return fract(v49 + v99 + v149 + v199);"])
    frame.render("graph", [Draw(frame.painter("graph", body), AREA)])
    result = replay(LINES, frame, LinesOptions())
    assert_costs(result, PIXELS / 4, v123=100)
    assert sum(bool(line.time) for line in result.lines) < len(result.lines) / 2
