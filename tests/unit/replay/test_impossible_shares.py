"""`draws` and `why` show no share over the whole, and call no clearly negative time noise."""

from dataclasses import replace
from types import SimpleNamespace

from pyengine.capture.estimate import ReplayQuality
from pyengine.measurements.draws import wording as draws
from pyengine.measurements.draws.saved import DrawTime
from pyengine.measurements.kernels.saved import KernelsResult
from pyengine.measurements.lines.saved import OTHER_WORK
from pyengine.measurements.why.saved import Evidence, Finding, Kind, WhyResult
from tests.unit.replay.results import ms, one_draw, result_of


def pass_of(*means_ms):
    rows = tuple(DrawTime(f"draw {at}", at, 1, ms(mean)) for at, mean in enumerate(means_ms))
    return replace(one_draw(0, "main", sum(means_ms)), draws=rows)


def shares(item):
    return [draws.share_text(item, row) for row in item.draws]


def test_draw_that_hides_an_earlier_one_leaves_neither_a_share():
    item = pass_of(13, -3)
    assert shares(item) == [OTHER_WORK, OTHER_WORK]
    assert list(draws.saved(result_of(item)))[1].title == "Costliest: draw 0, in main."


def test_noise_takes_no_share_over_the_whole():
    assert shares(pass_of(10.2, -0.2)) == ["100.0%", "in noise"]
    finding = Finding("main", None, Kind.UNUSED, ms(10.2), Evidence())
    assert WhyResult(1, 10, 0, (finding,), (), (), ReplayQuality()).share(finding) == 1


def test_noise_takes_no_kernel_over_the_time_of_all_kernels():
    result = SimpleNamespace(total=ms(11), fixed=ms(1))
    assert [KernelsResult.share(result, ms(mean)) for mean in (5, 10.2)] == [0.5, 1]
