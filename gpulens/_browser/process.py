"""A browser's process, and the pipe that carries DevTools messages to it and from it.

Unlike a debugging port, a pipe is closed to other programs, and the browser ends when it closes: so
none is left behind even if GPU Lens is killed.
"""

import contextlib
import os
import queue
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import IO

_EXIT_TIMEOUT_S = 5
_CHUNK = 2**20
_END = b"\0"
_MAX_LOG = 2**16


class BrowserProcess:
    """A running browser process, with its DevTools pipe and its log."""

    def __init__(self, command: list[str], profile: Path, log: IO[bytes]) -> None:
        self._profile = profile
        self._log = log
        self._outgoing: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        its_input, to_browser = os.pipe()
        self._from_browser, its_output = os.pipe()
        try:
            self._process = _spawn(command, its_input, its_output, log)
        except OSError:
            os.close(to_browser)
            os.close(self._from_browser)
            raise
        finally:
            os.close(its_input)
            os.close(its_output)
        self.pid = self._process.pid
        threading.Thread(target=self._write, args=(to_browser,), daemon=True).start()

    def send(self, text: str) -> None:
        """Queues a DevTools message. It never waits, even if the browser has stopped reading."""
        self._outgoing.put(text)

    def messages(self) -> Iterator[str]:
        """Yields the browser's DevTools messages until it ends."""
        begun: list[bytes] = []
        with os.fdopen(self._from_browser, "rb", buffering=0) as pipe:
            while chunk := pipe.read(_CHUNK):
                *ends, rest = chunk.split(_END)
                for end in ends:
                    yield b"".join([*begun, end]).decode(errors="replace")
                    begun.clear()
                begun.append(rest)

    def stop(self) -> None:
        """Lets the browser save its profile and end, and kills it if it does not."""
        self._outgoing.put(None)
        try:
            self.exit_status()
        finally:
            self.kill()

    def kill(self) -> None:
        """Kills the browser, so that every pending call fails. Any thread may call this."""
        if sys.platform == "win32":
            self._process.kill()
        else:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, signal.SIGKILL)
        if self._process.wait() < 0:
            self._remove_socket()

    def exit_status(self) -> int | None:
        """Waits a few seconds for the browser to end, and returns its status or None."""
        with contextlib.suppress(subprocess.TimeoutExpired):
            return self._process.wait(_EXIT_TIMEOUT_S)
        return None

    def log(self) -> str:
        """Returns the start of what the browser has printed. Call this once it has ended."""
        self._log.seek(0)
        return self._log.read(_MAX_LOG).decode(errors="replace")

    def _write(self, descriptor: int) -> None:
        with contextlib.suppress(OSError), os.fdopen(descriptor, "wb") as pipe:
            for text in iter(self._outgoing.get, None):
                pipe.write(text.encode() + _END)
                pipe.flush()

    def _remove_socket(self) -> None:
        """Removes the temporary folder of a killed browser, through which others find it."""
        with contextlib.suppress(OSError):
            if (self._profile / "SingletonLock").readlink().name.endswith(f"-{self.pid}"):
                folder = (self._profile / "SingletonSocket").readlink().parent
                for name in ("SingletonSocket", "SingletonCookie"):
                    (folder / name).unlink(missing_ok=True)
                folder.rmdir()


@contextlib.contextmanager
def run_browser(executable: Path, flags: list[str], kept: Path | None) -> Iterator[BrowserProcess]:
    """Runs a browser during the block, with the `kept` profile or else a temporary one."""
    with contextlib.ExitStack() as stack:
        profile = kept.absolute() if kept else Path(tempfile.mkdtemp(prefix="gpulens-profile-"))
        if not kept:
            stack.callback(shutil.rmtree, profile, ignore_errors=True)
        log = stack.enter_context(tempfile.TemporaryFile())
        command = [str(executable), f"--user-data-dir={profile}", "--remote-debugging-pipe", *flags]
        process = BrowserProcess(command, profile, log)
        stack.callback(process.stop)
        yield process


def _spawn(command: list[str], reads: int, writes: int, log: IO[bytes]) -> subprocess.Popen[bytes]:
    """Starts the browser in its own process group, so that a Ctrl-C loses no last frames."""
    if sys.platform == "win32":
        import msvcrt

        handles = [msvcrt.get_osfhandle(each) for each in (reads, writes)]
        for handle in handles:
            os.set_handle_inheritable(handle, True)
        return subprocess.Popen(
            [*command, f"--remote-debugging-io-pipes={handles[0]},{handles[1]}"],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            startupinfo=subprocess.STARTUPINFO(lpAttributeList={"handle_list": handles}),
            creationflags=subprocess.CREATE_NEW_PROCESS_GROUP,
        )
    # The browser expects the pipe as descriptors 3 and 4, which `subprocess` cannot arrange.
    renumber = ["/bin/sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh"]
    return subprocess.Popen(
        [*renumber, *command], stdin=reads, stdout=writes, stderr=log, start_new_session=True
    )
