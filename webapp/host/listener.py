"""How work in the host tells of its progress. Nobody hears it unless a caller listens.

The listener is set around a task, not handed down, because notes come from as deep as the
browser's launch, a scene's reader and Playwright's event handlers.
"""

import contextlib
import threading
from collections.abc import Callable, Iterator

#: Takes what is being done now, and the part of the whole that is done, from 0 to 1.
OnProgress = Callable[[str, float], None]


class Listener:
    """This one is deaf."""

    def note(self, text: str) -> None:
        """Something that the user should know, and that is no part of the result."""

    def progress(self, activity: str) -> contextlib.AbstractContextManager[OnProgress]:
        return contextlib.nullcontext(lambda _activity, _fraction: None)


class _Current(threading.local):
    listener = Listener()


_current = _Current()


@contextlib.contextmanager
def listening(listener: Listener) -> Iterator[None]:
    before, _current.listener = _current.listener, listener
    try:
        yield
    finally:
        _current.listener = before


def note(text: str) -> None:
    _current.listener.note(text)


def progress(activity: str) -> contextlib.AbstractContextManager[OnProgress]:
    return _current.listener.progress(activity)
