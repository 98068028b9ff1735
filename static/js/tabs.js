// Makes Bokeh's tabs a tab list that the keyboard can work, with only those that are on offer.

/** The question that each tab on offer answers, by its title. @type {Record<string, string>} */
let offered = {};
/** @type {any} */
let view;

/** @param {Record<string, string>} questions */
export function offerTabs(questions) {
  offered = questions;
  if (view) describeTabs(view);
}

/**
 * Bokeh makes a tab's elements when it is first opened, and moves those of the tabs after it, which
 * lose their scroll positions. In the order of their opening, none has to move.
 * @param {any} prototype That of Bokeh's `TabsView`.
 */
export function keepTabsInPlace(prototype) {
  const inTabOrder = Object.getOwnPropertyDescriptor(prototype, "child_models")?.get;
  Object.defineProperty(prototype, "child_models", {
    get() {
      const made = inTabOrder?.call(this);
      return [...this._materialized_tabs].filter((tab) => made.includes(tab));
    },
  });
}

/** @param {any} tabsView Bokeh's, whose headings or choice may have changed. */
export function describeTabs(tabsView) {
  view = tabsView;
  const list = view.headers_wrapper_el;
  Object.assign(list, { role: "tablist", ariaLabel: "Views", onkeydown });
  /** @type {HTMLElement[]} */
  const headings = view.header_els;
  let leftBehind = false;
  for (const [index, heading] of headings.entries()) {
    const title = heading.textContent;
    const active = index === view.model.active;
    Object.assign(heading, {
      role: "tab",
      ariaSelected: String(active),
      tabIndex: active ? 0 : -1,
      hidden: !(title in offered),
      title: offered[title] ?? "",
    });
    const child = view.model.tabs[index].child;
    const page = view.child_views.find((/** @type {any} */ each) => each.model === child);
    leftBehind ||= !active && page?.el.matches(":focus-within");
    if (page) Object.assign(page.el, { role: "tabpanel", ariaLabel: title, inert: !active });
  }
  // A button has opened another tab. This also brings that tab into sight in a narrow window.
  if (leftBehind) headings[view.model.active].focus();
}

/** @param {KeyboardEvent} event */
function onkeydown(event) {
  /** @type {HTMLElement[]} */
  const headings = view.header_els.filter((/** @type {HTMLElement} */ each) => !each.hidden);
  const at = headings.indexOf(/** @type {HTMLElement} */ (event.target));
  const moves = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1, Enter: at, " ": at };
  if (!(event.key in moves) || event.altKey) return;
  event.preventDefault();
  const chosen = headings.at(moves[/** @type {"Home"} */ (event.key)] % headings.length);
  chosen?.focus();
  chosen?.click();
}
