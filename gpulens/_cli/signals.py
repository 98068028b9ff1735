"""A polite kill, as from a CI timeout or a closing terminal, saves and cleans up as Ctrl-C does."""

import math
import os
import signal
import time

_ENDINGS = [
    getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)
]
_ECHO_S = 3


def end_as_on_ctrl_c() -> None:
    """Makes the signals that ask a process to end act as Ctrl-C, so that results are saved."""
    terminals = [descriptor for descriptor in (1, 2) if os.isatty(descriptor)]
    heard_at = -math.inf

    def on_ending(_number: int, _frame: object) -> None:
        nonlocal heard_at
        for descriptor in terminals:
            if not os.isatty(descriptor):
                # It has been closed, and a write to it would fail in the middle of the saving.
                os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
        # `timeout` and shells signal a process and then its group. That is no second Ctrl-C.
        if time.monotonic() - heard_at > _ECHO_S:
            heard_at = time.monotonic()
            signal.raise_signal(signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    for ending in _ENDINGS:
        # Under `nohup` it is ignored, and stays so.
        if signal.getsignal(ending) is not signal.SIG_IGN:
            signal.signal(ending, on_ending)
