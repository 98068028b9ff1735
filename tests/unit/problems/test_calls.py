"""Whom a priced fix to the calls is charged to."""

import pytest

from pyengine.analysis.bottleneck import Bound
from pyengine.capture.estimate import Estimate, ReplayQuality
from pyengine.measurements.why.calls.change import is_shared
from pyengine.measurements.why.calls.saved import CallPrices, Fix, PricedFix, Subject
from pyengine.measurements.why.problems import problems
from pyengine.measurements.why.saved import WhyResult


@pytest.mark.parametrize(
    ("counts", "start"),
    [
        ([("Score", 2), ("", 32)], "Score and others: 1 texture and 33 buffers are made anew"),
        ([("Score", 2), ("Sonar", 32)], "Score and others: 1 texture"),
        ([("Score_1", 17), ("Score_2", 16), ("Sonar", 1)], "Score: 1 texture"),
    ],
)
def test_one_object_is_not_charged_with_many_calls_of_others(counts, start):
    made = {"createTexture": 1, "createBuffer": 33}
    subject = Subject(made, name="Score", shared=is_shared("Score", counts))
    fix = PricedFix(Fix.KEPT, subject, Estimate(5, (4, 6), 10), in_script=False)
    result = WhyResult(59, 1.0, 0, (), (), (), ReplayQuality(), calls=CallPrices(20, (fix,)))
    (found,) = problems(result, Bound.BROWSER)
    assert found.text.startswith(start)
    assert found.object == "Score"
