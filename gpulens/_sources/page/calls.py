"""DevTools calls whose answers are waited for, up to a limit."""

from collections.abc import Iterable
from concurrent.futures import Future, wait

from gpulens._browser.devtools import Link, Params, TargetChannel

Call = tuple[TargetChannel, str, Params]


def call_each(link: Link, calls: Iterable[Call], limit_s: float) -> list[Params]:
    """Sends the calls together, and returns their results. Call it without the link's lock.

    A result is empty if its call failed or took too long.
    """
    answers: list[Future[Params]] = []
    with link.lock:
        for channel, method, params in calls:
            answers.append(Future())
            channel.send(method, answers[-1].set_result, **params)
    wait(answers, limit_s)
    return [answer.result() if answer.done() else {} for answer in answers]
