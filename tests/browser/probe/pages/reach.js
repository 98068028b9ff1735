// Each kind of context that a page can start, with reach/draw.js in it.

const draw = await (await fetch("reach/draw.js")).text();
const blobUrl = (source, type = "text/javascript") =>
  URL.createObjectURL(new Blob([source], { type }));
const dataUrl = (source) => `data:text/javascript,${encodeURIComponent(source)}`;
const here = (path) => new URL(path, location.href).href;
const otherSite = (path) => here(path).replace("127.0.0.1", "localhost");
const add = (tag, values) =>
  document.body.appendChild(Object.assign(document.createElement(tag), values));
const inline = `<script>${draw}</script>`;

export function dedicated() {
  new Worker("reach/draw.js", { name: "classic" });
  new Worker("reach/draw.js", { name: "module", type: "module" });
  new Worker(blobUrl(draw), { name: "blob" });
  new Worker(blobUrl(draw), { name: "blob module", type: "module" });
  new Worker(dataUrl(draw), { name: "data" });
  new Worker("reach/parent.js", { name: "worker" });
}

export function shared() {
  window.kept = [
    new SharedWorker("reach/draw.js", { name: "shared" }),
    new SharedWorker("reach/draw.js", { name: "shared module", type: "module" }),
    new SharedWorker(blobUrl(draw), { name: "shared blob" }),
  ];
}

export function frames() {
  add("iframe", { name: "same site", src: "reach/draw.html" });
  add("iframe", { name: "other site", src: otherSite("reach/draw.html") });
  add("iframe", { name: "srcdoc", srcdoc: inline });
  add("iframe", { name: "blob", src: blobUrl(inline, "text/html") });
  add("iframe", { name: "sandboxed", sandbox: "allow-scripts", src: "reach/draw.html" });
  add("iframe", { name: "sandboxed srcdoc", sandbox: "allow-scripts", srcdoc: inline });
}

export function popups() {
  open("reach/draw.html?name=opener");
  open("reach/draw.html?name=noopener", "_blank", "noopener");
  open(otherSite("reach/draw.html?name=other site"));
  add("a", { href: "reach/draw.html?name=link", target: "_blank" }).click();
  open("", "written").document.write(inline);
  open("", "middle").eval(`open("${here("reach/draw.html?name=of a pop-up")}")`);
}

export const popupsInARow = () => [1, 2, 3, 4].map(() => Symbol.for("gpulens.probe") in open());

/** Their scripts are inline, so no download gives the probe time to catch up. */
export function popupsWithoutOpener() {
  const seen = [];
  return new Promise((resolve) => {
    new BroadcastChannel("first line").onmessage = ({ data }) => {
      if (seen.push(data) === 2) resolve(seen);
    };
    open("reach/first-line.html", "_blank", "noopener");
    add("a", { href: "reach/first-line.html", target: "_blank" }).click();
  });
}

/** As Emscripten starts its threads. */
export function threadFromItsOwnUrl() {
  const start = `setTimeout(() => new Worker(location.href, { name: "thread" }), 50)`;
  new Worker(blobUrl(`if (self.name) {${draw}} else ${start}`));
}

export function whatAWorkerSees() {
  const url = blobUrl("postMessage(location.href)");
  const worker = new Worker(url);
  return new Promise((resolve) => {
    worker.onmessage = ({ data }) => resolve([data === url, Worker.toString()]);
  });
}

export function fetchInWorker(url) {
  const worker = new Worker("reach/fetch.js", { name: url });
  return new Promise((resolve) => (worker.onmessage = ({ data }) => resolve(data)));
}

export async function family(name) {
  window.kept = new SharedWorker("reach/draw.js", { name: `${name} shared` });
  open(`reach/draw.html?name=${name} pop-up`);
  await navigator.serviceWorker.register(`reach/service.js?name=${name} service`);
}

/** Neither has animation frames, and they share a thread. */
export function withPopup() {
  open("reach/draw.html?name=pop-up");
  self.given = "opener";
  (0, eval)(draw);
}
