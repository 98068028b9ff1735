"""Steps for `--steps`: the page crashes once it has drawn for a while."""

import contextlib

from playwright.sync_api import Error


def steps(page):
    devtools = page.context.new_cdp_session(page)

    def crash(_message):
        with contextlib.suppress(Error):
            devtools.send("Page.crash")

    page.once("console", crash)
    page.wait_for_function("globalThis.drawn", polling=50)
    page.evaluate("const end = drawn + 200; setInterval(() => drawn > end && console.log(1), 50)")
