"""How a comparison learns whether a page has runs."""

from gpulens._tasks.comparing.turn_runs import TurnRuns
from pyengine.capture.model import MarkKind
from tests.unit.analysis.synthetic_runs import Page


def turn_of(page):
    turn, frames = TurnRuns(""), iter(page.recorder.main.frames)
    for report in page.reports:
        turn.feed(report, [next(frames) for _ in getattr(report, "frames", ())])
    return turn


def test_the_other_sides_turn_is_not_taken_for_a_page_that_never_waits():
    page = Page()
    page.submit(("MatMul", 1))
    page.wait(20_000, MarkKind.HELD)
    page.submit(("MatMul", 1))
    assert not turn_of(page).is_plain()
    page.wait(5)
    page.infer()
    assert [run.wall_ms for run in turn_of(page).found()] == [10]


def test_a_page_on_a_timer_is_soon_known_to_have_no_runs():
    page = Page()
    for _ in range(30):
        page.submit(("step", 1))
        page.rest(100)
    assert turn_of(page).is_plain() and not turn_of(page).found()
