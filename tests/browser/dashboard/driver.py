"""Does in the dashboard what a user does, and reads what it shows."""

import contextlib
import time
from pathlib import Path

from playwright.sync_api import expect

from gpulens._tasks.relay import Relay, open_dashboard
from pyengine.analysis.recorder import Recorder
from pyengine.capture.file import save_capture
from pyengine.capture.model import AdapterInfo, StreamInfo
from pyengine.protocol import Frames, StreamOpened, encode_message

STOCK_CHROME = Path(__file__).with_name("stock_chrome.js").read_text(encoding="utf-8")
PATIENCE_S = 120

expect.set_options(timeout=PATIENCE_S * 1000)

_MODEL = "name => window.Bokeh?.documents[0]?.get_model_by_name(name)"
_COLUMNS = f"""name => {{
  const data = ({_MODEL})(name)?.data ?? {{}};
  const columns = data instanceof Map ? [...data] : Object.entries(data);
  return Object.fromEntries(columns.map(([key, values]) => [key, Array.from(values)]));
}}"""
_POINT = f"""([name, x, y]) => {{
  const view = Bokeh.index.get_one(({_MODEL})(name));
  const box = view.canvas_view.el.getBoundingClientRect();
  return [box.x + view.frame.x_scale.compute(x), box.y + view.frame.y_scale.compute(y)];
}}"""

_CALL = """async ([source, name, values]) => {
  if (!self.inWorker) {
    self.inWorker = pyodide.toPy({__name__: "__main__"});
    pyodide.runPython(source, {globals: inWorker});
  }
  const answer = await inWorker.get(name)(...values);
  return answer?.toJs?.() ?? answer;
}"""

_HOLD = """() => {
  const post = self.postMessage, held = [];
  self.postMessage = (...message) => held.push(message);
  self.letGo = () => {
    self.postMessage = post;
    for (const message of held) self.postMessage(...message);
  };
}"""


class Driver:
    def __init__(self, page):
        self.page = page
        self.requests = []
        self.complaints = []
        #: Carries an attached page's reports while `until` waits.
        self.relay = None
        page.set_default_timeout(PATIENCE_S * 1000)
        page.context.on("request", lambda request: self.requests.append(request.url))
        page.on("pageerror", lambda error: self.complaints.append(str(error)))
        page.on("console", self._console)

    def _console(self, message):
        if message.type in ("error", "warning"):
            self.complaints.append(message.text)

    def open(self, url, worker_prelude=STOCK_CHROME):
        def prepend(route):
            response = route.fetch()
            route.fulfill(response=response, body=f"{worker_prelude}\n{response.text()}")

        self.page.unroute("**/engine-worker.js")
        self.page.route("**/engine-worker.js", prepend)
        self.page.goto(url)
        self.page.locator("#dashboard-loading:not(.failed)").wait_for(state="hidden")
        assert self.page.locator("#dashboard-loading.failed").all_inner_texts() == []

    def until(self, condition, explain=str):
        deadline = time.monotonic() + PATIENCE_S
        while not (result := (not self.relay or self.relay.step()) and condition()):
            assert time.monotonic() < deadline, f"gave up waiting; {self.complaints} {explain()}"
            self.page.wait_for_timeout(100)
        return result

    def worker(self, name):
        (worker,) = (w for w in self.page.workers if w.url.endswith(f"{name}-worker.js"))
        return worker

    def in_engine(self, script):
        return self.worker("engine").evaluate(script)

    def ask(self, worker, function, *arguments):
        """Call a function of `in_worker/engine.py` or `in_worker/dashboard.py` in that worker."""
        source = (Path(__file__).parent / f"in_worker/{worker}.py").read_text(encoding="utf-8")
        return self.worker(worker).evaluate(_CALL, [source, function, list(arguments)])

    @contextlib.contextmanager
    def late_answers(self):
        """The page hears nothing from the dashboard's Python until the block ends."""
        self.worker("dashboard").evaluate(_HOLD)
        try:
            yield
        finally:
            self.worker("dashboard").evaluate("letGo()")

    def send(self, *commands):
        """Straight to the engine, which has obeyed by the time that this returns."""
        script = "texts => texts.forEach(text => service.receive(text))"
        self.worker("engine").evaluate(script, list(map(encode_message, commands)))

    def attach(self, source, site_url, folder):
        open_dashboard(self.page, site_url, folder)
        self.relay = Relay(source, self.page)
        self.until(self.page.locator("#dashboard-loading").is_hidden)

    def frame_number(self):
        return self.ask("engine", "frame_number")

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def tab(self, title):
        self.page.locator(".bk-tab", has_text=title).click()

    def set_timing(self, on):
        status = self.page.locator(".items")
        expect(status).to_contain_text("Timing")
        if ("Timing on" in status.text_content()) != on:
            self.page.locator(".timing .bk-body").click()
        expect(status).to_contain_text("Timing on" if on else "Timing off")

    def choose_scene(self, name):
        self.page.locator(".scene select").select_option(name)

    def card(self, title):
        return self.page.locator(".cards > div", has_text=title).first.locator("b")

    @property
    def status(self):
        return self.page.locator(".items")

    @property
    def problem(self):
        return self.page.get_by_role("alert")

    @property
    def pass_names(self):
        return self.page.locator(".passes tbody th")

    def columns(self, source):
        """A ColumnDataSource as BokehJS has it."""
        return self.page.evaluate(_COLUMNS, source)

    def model(self, name, expression):
        return self.page.evaluate(f"name => ({_MODEL})(name)?.{expression}", name)

    def point(self, chart, x, y):
        return self.page.evaluate(_POINT, [chart, x, y])

    def charted(self, at_least, after=-1):
        """Wait until the live chart has this many frames later than frame `after`."""

        def frames():
            numbers = [n for n in self.columns("stack").get("frame", []) if n > after]
            return numbers if len(numbers) >= at_least else None

        return self.until(frames)

    def charted_from_now(self, at_least):
        return self.charted(at_least, after=self.frame_number())

    def open_file(self, path):
        self.page.locator("#captures .open input").set_input_files(path)

    def save(self, folder):
        with self.page.expect_download() as download:
            self.page.locator("#captures").get_by_text("Save", exact=True).click()
        path = folder / download.value.suggested_filename
        download.value.save_as(path)
        return path


def capture_of(path, frames):
    recorder = Recorder()
    recorder.feed(StreamOpened(StreamInfo("s", AdapterInfo(description="Test GPU"))))
    recorder.feed(Frames("s", frames))
    save_capture(recorder.capture(), path)
    return path


@contextlib.contextmanager
def dashboard(browser, **context_options):
    options = {"viewport": {"width": 1280, "height": 720}, **context_options}
    context = browser.context.browser.new_context(**options)
    try:
        yield Driver(context.new_page())
    finally:
        context.close()
