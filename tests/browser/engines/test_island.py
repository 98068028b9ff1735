"""One `why` on the example game's minified build.

A busy machine may hide a saving in noise, or leave too few frames for a leak. So all ten faults,
and the mended game, are left to tests/benchmarks/checkup/island.py.
"""

import gpulens
from tests.browser.engines.island import ISLAND, times_named
from tests.browser.vite import vite_build


def test_why_names_the_games_faults_once_each_and_at_the_games_own_lines():
    page = f"{vite_build(ISLAND)}?mend=sea,score,rewind"
    result = gpulens.why(page, 36, seconds=0.1, viewport="48x27", gpu="software", timeout=120)
    named = times_named(result.problems)
    steady = ("flock", "fireflies", "sonar", "lanterns", "planting")
    assert {fault: named[fault] for fault in steady} == dict.fromkeys(steady, 1), result.markdown()
    assert max(named.values()) == 1
    assert all(each.source.file.startswith("src/") for each in result.problems if each.source)
    assert "memory" not in {each.area for each in result.problems}
