"""Requests to one probe that await an answer."""

import contextlib
import itertools
import re
from collections.abc import Hashable
from concurrent.futures import Future, InvalidStateError

_ANSWER = re.compile(r'\{"kind":"ReplayAnswer","id":([0-9]{1,15})\b')


class Questions:
    def __init__(self) -> None:
        self._numbers = itertools.count(1)
        self._open: dict[tuple[Hashable, int], tuple[Future[str], Exception]] = {}

    def open(self, realm: Hashable, if_gone: Exception) -> tuple[int, Future[str]]:
        """The id to send, and the answer's text. Whoever asked parses it, in their own thread."""
        number = next(self._numbers)
        answer: Future[str] = Future()
        self._open[realm, number] = answer, if_gone
        return number, answer

    def take(self, realm: Hashable, text: str) -> bool:
        """Whether the text is an answer."""
        found = _ANSWER.match(text)
        if found and (asked := self._open.pop((realm, int(found[1])), None)):
            with contextlib.suppress(InvalidStateError):
                asked[0].set_result(text)
        return found is not None

    def forget(self, realm: Hashable) -> None:
        for key in [key for key in self._open if key[0] == realm]:
            answer, error = self._open.pop(key)
            with contextlib.suppress(InvalidStateError):
                answer.set_exception(error)
