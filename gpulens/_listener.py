"""How work in the host tells of its progress. Nobody hears it unless a caller listens.

The listener is set around a task, not handed down, because notes come from as deep as the
browser's launch, a scene's reader and Playwright's event handlers.
"""

import contextlib
import threading
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from pyengine.analysis.recorder import Recorder

#: Takes what is being done now, and the part of the whole that is done, from 0 to 1.
OnProgress = Callable[[str, float], None]
_UNHEARD = contextlib.nullcontext(lambda _activity, _fraction: None)


class Listener(NamedTuple):
    #: Takes what the user should know, and what is no part of the result.
    note: Callable[[str], None] = lambda _text: None
    #: Takes what is about to be done, and lasts until it has been.
    progress: Callable[[str], contextlib.AbstractContextManager[OnProgress]] = lambda _: _UNHEARD
    #: Takes the frames of each recording, however it ended.
    recorded: Callable[["Recorder"], None] = lambda _recorder: None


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


def recorded(recorder: "Recorder") -> None:
    _current.listener.recorded(recorder)
