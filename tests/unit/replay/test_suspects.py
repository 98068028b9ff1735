"""Which draws `why` experiments on together."""

import pytest

from pyengine.measurements.why.suspects import suspects
from pyengine.replay.frame import Ref
from pyengine.replay.outline import Outline

DRAWS = 60


def groups(state_of, rough_ns):
    calls = [("setPipeline", (Ref(1),))]
    for draw in range(DRAWS):
        calls += [("setBindGroup", (0, *state_of(draw))), ("draw", (6,))]
    outline = Outline(calls)
    return suspects(outline, outline.facts([], {}), rough_ns, least_ns=10)


def times(slow):
    return [30 if draw == slow else 1 for draw in range(DRAWS)]


@pytest.mark.parametrize("interrupted", [0, 17, DRAWS - 1])
def test_stack_of_one_command_stays_whole_when_one_of_them_reads_high(interrupted):
    assert groups(lambda _: (Ref(2), [0]), times(interrupted)) == [list(range(DRAWS))]


@pytest.mark.parametrize("state_of", [lambda n: (Ref(2 + n),), lambda n: (Ref(2), [256 * n])])
def test_costly_draw_with_bindings_of_its_own_goes_apart(state_of):
    assert groups(state_of, times(17)) == [[n for n in range(DRAWS) if n != 17], [17]]


def test_crowd_of_one_name_leaves_the_few_other_objects_that_have_its_pipeline():
    outline = Outline([("setPipeline", (Ref(1),)), *[("draw", (6,))] * DRAWS])
    facts = [each._replace(stem="Pine") for each in outline.facts([], {})]
    facts[5] = facts[5]._replace(stem="Boat")
    pines = [n for n in range(DRAWS) if n != 5]
    assert suspects(outline, facts, times(None), least_ns=10) == [pines]
