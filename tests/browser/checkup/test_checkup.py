"""One load of a page gives one list, also where no experiment can be made."""

from pathlib import Path

import pytest

import gpulens

PAGE = Path(__file__).with_name("index.html")


@pytest.mark.parametrize("query", ["?frames=25", "?no-timestamps"])
def test_start_function_and_leak_are_in_one_list_and_in_its_capture(query, tmp_path):
    target = f"{PAGE}{query}"
    result = gpulens.why(target, frames=30, seconds=0.01)
    found = {(each.area, each.object): each for each in result.problems}
    planted = [("script", "think"), ("memory", "radar"), ("startup", "buildWorld")]
    assert [str(found[key].source) for key in planted] == ["main.js:9", "main.js:15", "main.js:5"]
    assert all(target in each.command for each in result.problems)
    assert result.capture.frames < 60, "Frames after the watch are not kept."
    if "timestamps" in query:
        assert "no timestamp queries" in result.failure and result.failure[:30] in result.markdown()
        assert (result.gpu_ms, result.live_gpu_ms, result.frame, result.verified) == (None,) * 4
    else:
        assert (result.failure, result.verified) == (None, True)
    result.save(tmp_path / "why.html")
    result.save(tmp_path / "why.gpulens")
    assert gpulens.load_capture(tmp_path / "why.gpulens").problems == result.problems
