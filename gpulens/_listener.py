"""How a task talks to its client: notes, progress, and options named as that client spells them.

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


def as_keyword(name: str, value: object = None) -> str:
    """Spells an option for Python, as in `pass_name` or `gpu="software"`."""
    written = repr(value).replace("'", '"')
    return f"`{name}`" if value is None else f"`{name}={written}`"


class Listener(NamedTuple):
    """A client's callbacks. By default it hears nothing, and spells options for Python."""

    #: Takes what the user should know, and what is no part of the result.
    note: Callable[[str], None] = lambda _text: None
    #: Takes what is about to be done, and lasts until it has been.
    progress: Callable[[str], contextlib.AbstractContextManager[OnProgress]] = lambda _: _UNHEARD
    #: Takes the frames of each recording, however it ended.
    recorded: Callable[["Recorder"], None] = lambda _recorder: None
    #: Takes an option's Python name and a value or None, and returns what the user would type.
    spell: Callable[[str, object], str] = as_keyword
    #: Says whether to stop as on Ctrl-C. It is for a client that calls the API from a thread.
    cancelled: Callable[[], bool] = lambda: False


class _Current(threading.local):
    listener = Listener()


_current = _Current()


@contextlib.contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Makes `listener` this thread's client for the length of the block."""
    before, _current.listener = _current.listener, listener
    try:
        yield
    finally:
        _current.listener = before


def current() -> Listener:
    """Returns this thread's client."""
    return _current.listener


def option(name: str, value: object = None) -> str:
    """Returns an option as the client spells it in a message: `--pass`, or `pass_name`."""
    return _current.listener.spell(name, value)


def note(text: str) -> None:
    """Tells the client something that is no part of the result."""
    _current.listener.note(text)


def progress(activity: str) -> contextlib.AbstractContextManager[OnProgress]:
    """Tells the client that `activity` lasts for the block, which gets a function for updates."""
    return _current.listener.progress(activity)


def recorded(recorder: "Recorder") -> None:
    """Hands the client the frames of a recording that has ended."""
    _current.listener.recorded(recorder)
