"""Keeps a stdout or stderr that cannot be written from ending a measurement or its saving."""

import contextlib
import errno
import io
import os
import sys
from collections.abc import Callable, Iterator
from typing import Any, TextIO, cast


class GuardedStream:
    """Stands in for a stream. After a write has failed, it keeps the cause and drops the rest."""

    def __init__(self, stream: TextIO | None, on_failure: Callable[[OSError], None]) -> None:
        self.failed = False
        self._stream = stream or _ClosedStream()
        self._on_failure = on_failure

    def write(self, text: str) -> int:
        """Writes text to the stream, and returns its length even if the write fails."""
        with self._guard():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        """Flushes the stream, and treats a failure as that of a write."""
        with self._guard():
            self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    @contextlib.contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            # Python flushes the stream again as it exits, and would end with status 120.
            with contextlib.suppress(OSError), open(os.devnull, "wb") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), self._stream.fileno())
            # A reader that has left, as `head` does, has all that it wants.
            if not (self.failed or isinstance(error, BrokenPipeError)):
                self.failed = True
                self._on_failure(error)


class _ClosedStream(io.TextIOBase):
    """Python has None for a stream that was closed before it started."""

    def write(self, text: str) -> int:
        raise OSError(errno.EBADF, "It is closed")


@contextlib.contextmanager
def guarded_streams(note: Callable[[str], None]) -> Iterator[GuardedStream]:
    """Gives stdout, whose failure is noted at once. Nothing is left to tell of stderr's."""

    def tell(error: OSError) -> None:
        note(
            f"gpulens: Cannot write to stdout. {error.strerror or error}: "
            "send the output somewhere else."
        )

    stdout, stderr = GuardedStream(sys.stdout, tell), GuardedStream(sys.stderr, lambda _: None)
    with (
        contextlib.redirect_stdout(cast(TextIO, stdout)),
        contextlib.redirect_stderr(cast(TextIO, stderr)),
    ):
        try:
            yield stdout
        finally:
            stdout.flush()
            stderr.flush()
