// Gives BokehJS's widgets the page's styles, and the names, roles and keys that they lack.
// It uses some of BokehJS's private names, so check it when Bokeh's pin moves.
import {
  followSideways,
  freeOldGrids,
  keepFiguresWhole,
  leaveFocusAlone,
  mendGrid,
  putBlanksLast,
} from "./grid.js";
import { mendShaderTab } from "./listing.js";
import { describeTabs, keepTabsInPlace } from "./tabs.js";

const STYLES = ["widgets", "panes", "tables", "views", "narrow"].map((name) => `css/${name}.css`);
const SCROLLING = ".passes, .changes, .usage, .bench-report, .listing, .trials";

/**
 * Every widget has a shadow root of its own. A link in each would load only after Bokeh had laid
 * the charts out, too wide.
 */
export async function shareStyles() {
  const read = async (/** @type {string} */ url) =>
    new CSSStyleSheet().replace(await (await fetch(url)).text());
  const sheets = await Promise.all(STYLES.map(read));
  const { attachShadow } = Element.prototype;
  Element.prototype.attachShadow = function (options) {
    return Object.assign(attachShadow.call(this, options), { adoptedStyleSheets: sheets });
  };
}

/** @param {any} Bokeh */
export function mendWidgets(Bokeh) {
  /**
   * @param {string} module
   * @param {string} path A class and its method.
   * @param {(self: any, ...given: any[]) => void} mend
   */
  function after(module, path, mend) {
    const [name, method] = path.split(".");
    const { prototype } = Bokeh.require(`models/${module}`)[name];
    const own = prototype[method];
    prototype[method] = function (/** @type {any[]} */ ...given) {
      own.apply(this, given);
      mend(this, ...given);
    };
  }
  keepTabsInPlace(Bokeh.require("models/layouts/tabs").TabsView.prototype);
  after("layouts/tabs", "TabsView.update_active", describeTabs);
  after("layouts/tabs", "TabsView._update_headers", describeTabs);
  after("layouts/layout_dom", "LayoutDOMView.render", ({ el }) => {
    if (el.matches(SCROLLING)) el.tabIndex = 0;
    mendShaderTab(el);
    followSideways(el);
  });
  after("widgets/sliders/abstract_slider", "AbstractSliderView.render", (view) => {
    view.slider_el.querySelector(".noUi-handle").ariaLabel = view.model.title;
  });
  after("widgets/checkbox", "CheckboxView.render", (view) => {
    view.checkbox_el.ariaLabel = view.model.label;
    view.label_el.onclick = () => view.checkbox_el.click();
  });
  after("widgets/switch", "SwitchView.render", mendSwitch);
  after("widgets/switch", "SwitchView._update_disabled", ({ el, model }) => {
    el.ariaDisabled = String(model.disabled);
  });
  const table = Bokeh.require("models/widgets/tables/data_table").DataTableView.prototype;
  freeOldGrids(table);
  leaveFocusAlone(table);
  keepFiguresWhole(Bokeh.require("models/widgets/tables/table_column").TableColumnView.prototype);
  after("widgets/tables/data_table", "DataTableView._render_table", mendGrid);
  after("widgets/tables/data_table", "TableDataProvider.sort_data", putBlanksLast);
  // For the charts' tooltips and the tables' cells, which Python gives numbers to sort and draw by.
  Object.assign(globalThis, { duration, timeTick });
}

/**
 * The role is on the whole switch, so the focus belongs there and not on its knob.
 * @param {any} view
 */
function mendSwitch(view) {
  view.knob_el.removeAttribute("tabindex");
  view.label_el.onclick = () => view.body_el.click();
  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => {
    if (event.key !== " " && event.key !== "Enter") return;
    event.preventDefault();
    view.body_el.click();
  };
  Object.assign(view.el, { tabIndex: 0, ariaLabel: view.model.label, onkeydown });
}

/**
 * As `duration` in `pyengine/present/units.py`.
 * @param {number} ms
 */
function duration(ms) {
  if (!Number.isFinite(ms)) return "\u2013";
  const [value, unit] = Math.abs(ms) >= 0.9995 ? [ms, "ms"] : [ms * 1000, "\u00b5s"];
  const size = Math.abs(value);
  const digits = size >= 99.95 || !size ? 0 : size >= 9.995 ? 1 : 2;
  const format = { minimumFractionDigits: digits, maximumFractionDigits: digits };
  return `${value.toLocaleString("en", format)} ${unit}`;
}

/**
 * Labels a tick of a time axis, in the unit that suits all its ticks and with every digit.
 * @param {number} us
 * @param {number[]} ticks
 */
function timeTick(us, ticks) {
  const [value, unit] = Math.max(...ticks) >= 1000 ? [us / 1000, "ms"] : [us, "\u00b5s"];
  return `${value.toLocaleString("en", { maximumFractionDigits: 6 })} ${unit}`;
}
