/**
 * Bokeh rebuilds a widget's elements when its label changes, and the focus goes with them.
 * @returns {() => void} Gives focus back to the widget that has it now, if it has been lost.
 */
export function rememberFocus() {
  let focused = document.activeElement;
  while (focused?.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
  const widget = focused?.getRootNode();
  if (!focused || !(widget instanceof ShadowRoot)) return () => {};
  const { tagName } = focused;
  const place = [...widget.querySelectorAll(tagName)].indexOf(focused);
  return () => {
    const successor = widget.querySelectorAll(tagName)[place];
    if (!focused.isConnected && document.activeElement === document.body) {
      if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
    }
  };
}
