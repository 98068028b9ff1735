// Installs devtools as an extension and as a page do, and plays engines from the future to them.
async () => {
  const heard = [];
  const extension = `if (!window.__THREE_DEVTOOLS__) {
    Object.defineProperty(window, "__THREE_DEVTOOLS__", { value: target, configurable: false });
  }
  //# sourceURL=chrome-extension://devtools/bridge.js`;
  const target = new EventTarget();
  for (const type of ["register", "observe"]) {
    target.addEventListener(type, () => heard.push(`extension: ${type}`));
  }
  new Function("target", extension)(target);
  const inspector = Symbol.for("playcanvas.inspector");
  window.__PIXI_RENDERER_INIT__ = () => heard.push("page: pixi");
  window[inspector] = { register: () => heard.push("page: playcanvas") };
  await null;

  const tell = (type, detail) => __THREE_DEVTOOLS__.dispatchEvent(new CustomEvent(type, { detail }));
  tell("register", { revision: "999" });
  tell("observe", { isScene: true });
  __PIXI_RENDERER_INIT__({ gpu: {} }, "9.0.0");
  window[inspector].register({}, { version: "3.0.0" });
  return heard;
}
