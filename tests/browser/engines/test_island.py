"""One `why` on the example game's minified build.

A busy machine may hide a saving in noise, or one fault behind another. So all ten faults at once,
and the mended game, are left to tests/benchmarks/checkup/island.py.
"""

import gpulens
from tests.browser.engines.island import FAULTS, ISLAND, times_named
from tests.browser.vite import vite_build

#: A lantern rises in frame 30, and the first frame may arrive as 16 more, one for each readback.
FRAMES = 56


def test_why_names_the_games_faults_once_each_and_at_the_games_own_lines():
    steady = ("fireflies", "sonar", "lanterns", "planting")
    page = f"{vite_build(ISLAND)}?mend={','.join(sorted(FAULTS.keys() - steady))}"
    result = gpulens.why(page, FRAMES, seconds=0.1, viewport="48x27", gpu="software", timeout=120)
    named = times_named(result.problems)
    assert {fault: named[fault] for fault in steady} == dict.fromkeys(steady, 1), result.markdown()
    assert max(named.values()) == 1
    assert all(each.source.file.startswith("src/") for each in result.problems if each.source)
    assert "memory" not in {each.area for each in result.problems}
