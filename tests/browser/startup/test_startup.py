"""`startup` on real pages. Accuracy is in tests/benchmarks/startup.py: here is what is exact."""

import pytest

import gpulens
from tests.browser.startup.planted import planted_page


@pytest.mark.quick("startup")
def test_planted_start_is_explained_on_both_visits(tmp_path):
    with planted_page() as url:
        page = f"{url}?download=400&spin=200&lines=50&twins"
        result = gpulens.startup(page, 1, seconds=0.1, gpu="software")
    assert result.until == "frame" and result.first_frame_ms > 600
    assert sum(phase.ms for phase in result.phases) == pytest.approx(result.first_frame_ms)
    causes = {(phase.name, cause.name): cause for phase in result.phases for cause in phase.causes}
    assert causes["download", "level.bin"].ms > 300
    assert str(causes["script", "buildTerrain"].source) == "main.js:5"
    assert {each.name for each in result.measures} == {"download", "function", "compile"}

    dragon, ground, copy, lit, culled = result.pipelines
    for each in result.pipelines:
        assert each.blocking and each.compile_ms > 0 and str(each.source) == "main.js:15"
    assert [each for each in result.pipelines if each.used_ms] == [ground]
    assert [each for each in result.pipelines if each.is_duplicate] == [copy]
    assert (dragon.name, lit.twin) == ("Dragon", ground.name)
    assert lit.difference == "`const LIGHTS = 2` in place of `const LIGHTS = 1`"
    assert culled.difference == "primitive.cullMode is back, not the default"
    assert len(result.second_visit.pipelines) == 5

    result.save(file := tmp_path / "start.gpulens")
    assert gpulens.startup(file).phases == result.phases


def test_why_lists_a_slow_download_of_its_own_load():
    with planted_page() as url:
        result = gpulens.why(f"{url}?download=2000", seconds=0.5, frames=10, gpu="software")
    (found,) = [p for p in result.problems if (p.area, p.kind) == ("startup", "download")]
    assert found.object == "level.bin" and found.cost_ms > 1900
