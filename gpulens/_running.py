"""Runs a task in a thread of its own.

The caller's thread may be running Jupyter's event loop or the user's own Playwright, and either
would keep ours from starting there.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from gpulens._browser.interrupts import Forwarder
from gpulens._capture import Capture
from gpulens._errors import Error
from gpulens._listener import current, listening
from pyengine.analysis.recorder import Recorder

T = TypeVar("T")

#: Two measurements at once would slow each other.
_measuring = threading.Lock()
# On Windows, a wait with no limit does not notice Ctrl-C.
_WAKE_S = 0.2


def run_task(task: Callable[[], T]) -> tuple[T, list[str]]:
    """Returns the task's result and notes. A failure or an interrupt carries the frames so far."""
    notes: list[str] = []
    recorders: list[Recorder] = []
    listener = current()._replace(note=notes.append, recorded=recorders.append)

    def heard() -> T:
        with listening(listener):
            return task()

    try:
        return _in_thread(heard, listener.cancelled), notes
    except (Error, KeyboardInterrupt) as error:
        fullest = max(recorders, key=lambda recorder: recorder.frame_count, default=None)
        vars(error)["capture"] = (
            Capture(fullest, notes) if fullest and fullest.frame_count else None
        )
        for note in notes:
            error.add_note(note)
        raise


def _in_thread(task: Callable[[], T], cancelled: Callable[[], bool]) -> T:
    forwarder, outcome = Forwarder(), Future[T]()

    def work() -> None:
        forwarder.adopt_this_thread()
        with _measuring:
            if outcome.set_running_or_notify_cancel():
                try:
                    outcome.set_result(task())
                except BaseException as error:
                    outcome.set_exception(error)

    def finish() -> None:
        while not wait([outcome], _WAKE_S).done:
            pass

    try:
        threading.Thread(target=work, name="gpulens", daemon=True).start()
        while not wait([outcome], _WAKE_S).done:
            if cancelled():
                raise KeyboardInterrupt
    except BaseException:
        # Also a test runner's time limit: whatever ends the wait must end the browser.
        if not outcome.cancel():
            forwarder.interrupt()
            try:
                finish()
            finally:
                # A second Ctrl-C waits for nothing.
                forwarder.interrupt()
        raise
    return outcome.result()
