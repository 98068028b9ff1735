"""Requests to one probe that await an answer."""

import contextlib
import itertools
import re
from collections.abc import Hashable
from concurrent.futures import Future, InvalidStateError

_ANSWER = re.compile(r'\{"kind":"ReplayAnswer","id":([0-9]{1,15})\b')


class Questions:
    """Matches the probes' answers to the requests that wait for them."""

    def __init__(self) -> None:
        self._numbers = itertools.count(1)
        self._open: dict[tuple[Hashable, int], tuple[Future[str], Exception]] = {}

    def open(self, realm: Hashable, if_gone: Exception) -> tuple[int, Future[str]]:
        """Returns the id to send with a request, and the future of its answer's text."""
        number = next(self._numbers)
        answer: Future[str] = Future()
        self._open[realm, number] = answer, if_gone
        return number, answer

    def take(self, realm: Hashable, text: str) -> bool:
        """Returns whether the text is an answer, and if so hands it to whoever waits."""
        found = _ANSWER.match(text)
        if found and (asked := self._open.pop((realm, int(found[1])), None)):
            with contextlib.suppress(InvalidStateError):
                asked[0].set_result(text)
        return found is not None

    def forget(self, realm: Hashable) -> None:
        """Fails every open request to a probe that is gone."""
        for key in [key for key in self._open if key[0] == realm]:
            answer, error = self._open.pop(key)
            with contextlib.suppress(InvalidStateError):
                answer.set_exception(error)
