"""The script's own file, which no Python has cleaned."""

import gzip
import json

from gpulens._site.server import serve_folder
from tests.secret_addresses import CLEANED, SECRET, SECRET_PAGES, UNCHANGED

RECORD = """async (labels) => {
    const device = await (await navigator.gpu.requestAdapter()).requestDevice();
    gpulens.start();
    window.labelled = labels.map((label) => device.createBuffer({ label, size: 4, usage: 8 }));
    device.queue.submit([device.createCommandEncoder().finish()]);
    for (const until = drawn + 3; drawn < until; ) await new Promise(requestAnimationFrame);
    return [...new Uint8Array(await (await gpulens.stop()).arrayBuffer())];
}"""


def test_the_scripts_file_holds_no_query_by_the_same_rules_as_a_capture(browser, script_pages):
    with serve_folder(SECRET_PAGES, isolated=False) as url, browser.new_page() as page:
        page.add_init_script(path=script_pages / "gpulens.js")
        page.goto(f"{url}?access_token={SECRET}#{SECRET}")
        page.wait_for_function("window.drawn")
        text = gzip.decompress(bytes(page.evaluate(RECORD, [*CLEANED, *UNCHANGED]))).decode()
    assert SECRET not in text and f"{url}draw.js:" in text
    saved = json.loads(text)
    assert saved["conditions"]["target"] == url
    events = [event for each in saved["messages"] for event in json.loads(each).get("usage") or []]
    labels = {event[3] for event in events if event[0] == "made"}
    assert labels >= {*CLEANED.values(), *UNCHANGED}
