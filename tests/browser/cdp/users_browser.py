"""A browser as a user starts it, with a debugging port and none of the flags for automation."""

import contextlib
import json
import time
from pathlib import Path

from websockets.sync.client import connect

from gpulens._browser import chromium
from gpulens._browser.launch import find_browser
from gpulens._browser.process import run_browser
from gpulens._browser.router import Router

PATIENCE_S = 60
HOOKS = Path(__file__).with_name("hooks.js").read_text(encoding="utf-8")


def until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not (found := condition()):
        assert time.monotonic() < deadline, "gave up"
        time.sleep(0.05)
    return found


class UsersBrowser:
    """The test drives it through a pipe, and looks into a tab only for as long as it asks."""

    def __init__(self, router, port):
        self.port = port
        self._router = router

    def ask(self, method, **params):
        return self._router.ask(method, PATIENCE_S, **params)

    def targets(self, kind="page"):
        found = self.ask("Target.getTargets")["targetInfos"]
        return {each["targetId"]: each for each in found if each["type"] == kind}

    def open(self, url, ready="window.drawn > 0"):
        tab = self.ask("Target.createTarget", url=url)["targetId"]
        until(lambda: self.evaluate(tab, ready))
        return tab

    def evaluate(self, tab, expression, **more):
        url = f"ws://127.0.0.1:{self.port}/devtools/page/{tab}"
        params = {"expression": expression, "returnByValue": True, "awaitPromise": True, **more}
        with connect(url, proxy=None) as socket:
            socket.send(json.dumps({"id": 1, "method": "Runtime.evaluate", "params": params}))
            while "id" not in (answer := json.loads(socket.recv(PATIENCE_S))):
                pass
        return answer.get("result", {}).get("result", {}).get("value")

    def goes_on_unhooked(self, tab):
        assert self.evaluate(tab, HOOKS) == []
        drawn = self.evaluate(tab, "drawn")
        return until(lambda: self.evaluate(tab, "drawn") > drawn + 2)


@contextlib.contextmanager
def start_users_browser(profile):
    flags = chromium.webgpu_flags(software=True, headless=True)
    flags += ["--headless", "--no-sandbox", "--disable-dev-shm-usage", "--window-size=900,700"]
    flags += ["--remote-debugging-port=0", "about:blank"]
    with run_browser(find_browser(), flags, profile) as process:
        router = Router(process.messages(), process.send)
        assert router.answers(PATIENCE_S)
        told = profile / "DevToolsActivePort"
        port = until(lambda: told.exists() and told.read_text().rpartition("\n")[0])
        yield UsersBrowser(router, int(port))
