"""How the dashboard looks and reads: with scrollbars, at each size, and to a screen reader."""

import contextlib
from unittest import mock

from gpulens._browser import automation
from gpulens._browser.launch import BrowserOptions, open_browser
from tests.node_packages import node_package

_SERIOUS = """async () => {
  // Preloading fetches every style sheet again, within a time limit, for a rule that is off.
  const { violations } = await axe.run({ resultTypes: ["violations"], preload: false });
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.slice(0, 3).map(({ html }) => `${id}: ${html.slice(0, 99)}`));
}"""
_CUT_OFF = """() => {
  const found = [];
  function visit(element, limit) {
    if (!element.checkVisibility({ visibilityProperty: true, opacityProperty: true })) return;
    const { right, width } = element.getBoundingClientRect();
    const { overflowX, textOverflow } = getComputedStyle(element);
    const name = `${element.localName}.${element.className} ${element.textContent.slice(0, 30)}`;
    if (width && right > limit + 1) return found.push(`${name}: ${right - limit} px over`);
    if (textOverflow === "ellipsis" && element.scrollWidth > element.clientWidth) found.push(name);
    // What scrolls can be reached, and grids, sliders and charts lay themselves out.
    if (overflowX === "auto" && element.id !== "side") return;
    if (element.matches(".grid, .noUi-target, .bk-Canvas")) return;
    const inner = element.matches(".tab") ? right - 12 : limit;
    for (const child of (element.shadowRoot ?? element).children) visit(child, inner);
  }
  visit(document.body, document.documentElement.clientWidth);
  return found;
}"""


@contextlib.contextmanager
def browser_with_scrollbars():
    flags = tuple(flag for flag in automation._HEADLESS if flag != "--hide-scrollbars")
    with contextlib.ExitStack() as stack:
        with mock.patch.object(automation, "_HEADLESS", flags):
            browser = stack.enter_context(open_browser(BrowserOptions(software=True)))
        yield browser


def serious_violations(page):
    if not page.evaluate("'axe' in window"):
        page.add_script_tag(path=node_package("axe-core") / "axe.min.js")
    return page.evaluate(_SERIOUS)


def cut_off(page):
    """What reaches past the window or its panel, or ends in an ellipsis."""
    return page.evaluate(_CUT_OFF)
